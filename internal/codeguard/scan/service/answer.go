package service

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vanzik/vanzik/internal/codeguard/scan/index"
	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/codeguard/scan/resolve"
)

// project answers requests about one folder, one at a time.
type project struct {
	root, saved, build string
	index              *index.Index
	// progress, if set, is told how far a full update has got.
	progress func(protocol.Progress)
}

// answer counts the request's time from when it arrived.
func (p *project) answer(ctx context.Context, req protocol.Request, arrived time.Time) protocol.Response {
	if req.Version != protocol.Version {
		return protocol.Response{Error: "vanzik and vanzik-scan are from different releases; install both again"}
	}
	var answer protocol.Response
	switch req.Op {
	case protocol.Ping:
	case protocol.Judge:
		answer = p.judge(ctx, req, arrived)
	case protocol.Scan, protocol.Since:
		p.index.Notice()
		if err := p.index.RulesError(); err != nil {
			return protocol.Response{Error: err.Error()}
		}
		if !p.updateFully(ctx) {
			return protocol.Response{Error: "interrupted"}
		}
		if req.Op == protocol.Scan {
			answer = p.index.Scan(req.Files)
		} else {
			answer = p.index.Judge(ctx, req.Changes, true)
		}
	default:
		return protocol.Response{Error: fmt.Sprintf("unknown request %q", req.Op)}
	}
	answer.Partial = append(answer.Partial, p.index.Limits()...)
	answer.Files, answer.Lines = p.index.Size()
	return answer
}

func (p *project) judge(ctx context.Context, req protocol.Request, arrived time.Time) protocol.Response {
	catchUp := ctx
	if req.Within > 0 {
		// A third of the time may go to the index. The rest is for the edit itself.
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, arrived.Add(req.Within))
		defer cancel()
		catchUp, cancel = context.WithDeadline(ctx, arrived.Add(req.Within/3))
		defer cancel()
	}
	p.index.Notice()
	// Only code can matter to other files.
	isCode := slices.ContainsFunc(req.Changes, func(c protocol.Change) bool { return ir.LanguageOf(c.Path) != "" || resolve.IsConfig(c.Path) })
	complete := !isCode || !req.Shallow && p.index.Update(catchUp)
	answer := p.index.Judge(ctx, req.Changes, false)
	switch {
	case complete:
	case req.Shallow:
		answer.Partial = append(answer.Partial, "the file is in no project, so code that calls it was not looked for")
	default:
		answer.Partial = append(answer.Partial, "the project is still being indexed, so code that calls the changed files may have been missed")
	}
	if err := p.index.RulesError(); err != nil {
		answer.Partial = append(answer.Partial, "the project's own rules were not used: "+err.Error())
	}
	return answer
}

func (p *project) updateFully(ctx context.Context) bool {
	last := time.Now()
	p.index.OnProgress = func(now protocol.Progress) {
		if p.progress != nil && time.Since(last) > 200*time.Millisecond {
			last = time.Now()
			p.progress(now)
		}
	}
	defer func() { p.index.OnProgress = nil }()
	return p.index.Update(ctx)
}
