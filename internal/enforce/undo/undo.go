// Package undo saves what a tool call would destroy, so that it can be brought back.
//
// The hook surveys a call before it is checked, because the check's record has
// to name the snapshot, and an approval has to say what is at stake. It copies
// only once the call may go ahead. This package is that sequence, and finds
// snapshots again; capture, restore, store and gitstate do the work.
package undo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/enforce/undo/capture"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
	"github.com/vanzik/vanzik/internal/local/state"
)

// Timeout is how long the survey and the copy may take together.
const Timeout = 5 * time.Second

// Pending is a snapshot that has been surveyed, and not yet taken. A nil one
// stands for a call that destroys nothing, and all its methods accept that.
type Pending struct {
	store   *store.Store
	survey  *capture.Survey
	summary store.Summary
	// destructive has the places of the checks whose losses must be saved.
	destructive []int
	timeLeft    time.Duration
	surveyed    time.Time
	// empty and stake are the survey's, which work that was abandoned may still be using.
	empty bool
	stake string
	tried bool
	// failure says why there can be no copy.
	failure error
}

// Survey finds what the checks of a tool call would destroy. They have been through [engine.Observe].
func Survey(ctx context.Context, home state.Dir, config state.Config, tool string, checks []engine.Request) *Pending {
	var call capture.Call
	var destructive []int
	for i, req := range checks {
		if !engine.Destroys(req) {
			continue
		}
		own := engine.Losses(req)
		git := readGitUse(req.Command)
		call.Reshuffles = call.Reshuffles || git.movers > 1
		for j := range own {
			// Which repository such a command works on is only known at run time.
			own[j].Unknown = own[j].Unknown || git.foreach
		}
		call.Losses = append(call.Losses, own...)
		if slices.ContainsFunc(own, mustBeSaved) {
			destructive = append(destructive, i)
		}
	}
	if len(call.Losses) == 0 {
		return nil
	}
	first := checks[0]
	call.Cwd, call.Home = realFolder(first.Meta[engine.MetaCwd]), realFolder(first.Meta[engine.MetaHome])

	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	p := &Pending{store: store.Open(home, config), destructive: destructive}
	p.survey = capture.New(ctx, repo.RealPath(p.store.Dir()), capture.Most)
	p.failure = abandonLate(ctx, func() error { return p.survey.AddCall(call) })
	if p.failure != nil && len(destructive) == 0 {
		return nil
	}
	if p.failure == nil {
		p.empty, p.stake = p.survey.Empty(), p.survey.Stake()
	}
	p.surveyed = time.Now()
	p.timeLeft = Timeout - p.surveyed.Sub(start)
	p.summary = store.Summary{
		ID: store.NewID(), Agent: first.AgentID, Session: first.SessionID, Command: describeCall(tool, checks),
		Routine: !slices.ContainsFunc(call.Losses, func(loss engine.Loss) bool { return !loss.Routine }),
	}
	if call.Cwd != "" {
		p.summary.Project = store.Text(repo.Project(call.Cwd, call.Home))
	}
	return p
}

// mustBeSaved is false for an overwrite, which passes even if it cannot be saved.
func mustBeSaved(loss engine.Loss) bool {
	return loss.Kind != engine.LossOverwrite && loss.Kind != engine.LossMove
}

func realFolder(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	return repo.RealPath(path)
}

func describeCall(tool string, checks []engine.Request) string {
	const most = 2000
	text := checks[0].Command
	if text == "" {
		text = tool + " " + checks[0].Target()
	}
	return strings.ToValidUTF8(text[:min(len(text), most)], "")
}

// Describe returns checks whose meta tells the policy of the snapshot: its id and
// what is at stake, or why there can be none.
func (p *Pending) Describe(checks []engine.Request) []engine.Request {
	if p == nil || p.empty {
		return checks
	}
	checks = slices.Clone(checks)
	for i := range checks {
		meta := maps.Collect(maps.All(checks[i].Meta))
		switch {
		case p.failure == nil:
			meta[engine.MetaSnapshot] = p.summary.ID
			if p.stake != "" {
				meta[engine.MetaAtStake] = p.stake
			}
		case slices.Contains(p.destructive, i):
			meta[engine.MetaUnsaved] = explain(p.failure)
		}
		checks[i].Meta = meta
	}
	return checks
}

// Fresh reports whether the survey has only just succeeded, and nothing has been made of it.
func (p *Pending) Fresh() bool {
	return p != nil && p.failure == nil && !p.tried && time.Since(p.surveyed) < time.Second
}

// Resume makes this the snapshot that a held check was described with. It is
// surveyed anew after a wait, since the files may have changed meanwhile.
func (p *Pending) Resume(held engine.Request) {
	if id := held.Meta[engine.MetaSnapshot]; p != nil && id != "" {
		p.summary.ID = id
	}
}

// Save takes the snapshot, once. An error means that the call must not go ahead
// unless a person accepts that, and [Pending.Describe] then tells of it.
func (p *Pending) Save(ctx context.Context) error {
	if p == nil {
		return nil
	}
	if p.failure != nil || p.tried || p.empty {
		return p.failure
	}
	ctx, cancel := context.WithTimeout(ctx, p.timeLeft)
	defer cancel()
	p.tried = true
	required := p.survey.Required()
	err := abandonLate(ctx, func() error {
		tx, err := p.store.Begin(ctx)
		if err != nil {
			return err
		}
		defer tx.Close() // For a panic.
		_, err = p.survey.Save(ctx, tx, p.summary)
		return errors.Join(err, tx.Close())
	})
	if required {
		p.failure = err
	}
	return p.failure
}

// abandonLate waits for work until shortly after ctx ends. A read from a dead
// mount or a pipe may never return, and must not keep the call from its verdict.
func abandonLate(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if p := recover(); p != nil {
				done <- fmt.Errorf("it failed: %v", p)
			}
		}()
		done <- work()
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(250 * time.Millisecond):
		return ctx.Err()
	}
}

// Failed reports whether it is known that there can be no copy.
func (p *Pending) Failed() bool { return p != nil && p.failure != nil }

// Failure says why there can be none.
func (p *Pending) Failure() string { return explain(p.failure) }

// explain words a failure for a person. The same trouble gets the same words, so
// that an approval for the session covers the next call too.
func explain(err error) string {
	pathErr, isPathErr := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("it takes more than %d seconds", Timeout/time.Second)
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return "the disk is full"
	case isPathErr:
		return pathErr.Error()
	}
	first, _, _ := strings.Cut(err.Error(), "\n")
	return first
}
