package teamlink

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/version"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
)

const (
	// pollWait is how long the team's server holds a poll while nothing changes.
	pollWait = 30 * time.Second
	// lookEvery is how often the laptop looks whether its report is still true.
	lookEvery = 5 * time.Second
)

// policies is a bundle that has loaded.
type policies struct {
	bundle         api.Bundle
	inForce, trial *server.Versioned
}

// Policies returns the team's policy, and its trial.
func (l *Link) Policies() (inForce, trial *server.Versioned) {
	p := l.policies.Load()
	return p.inForce, p.trial
}

// load leaves out a trial that this version cannot read: that must not keep a policy out of force.
func load(bundle api.Bundle) (*policies, error) {
	policy, err := engine.Load("team policy", []byte(bundle.Text))
	if err != nil {
		return nil, fmt.Errorf("version %s: %w", bundle.Version, err)
	}
	p := &policies{bundle: bundle, inForce: &server.Versioned{PolicyText: bundle.PolicyText, Policy: policy}}
	if trial, err := engine.Load("team trial", []byte(bundle.Trial.Text)); bundle.Trial.Version != "" && err == nil {
		p.trial = &server.Versioned{PolicyText: bundle.Trial, Policy: trial}
	}
	return p, nil
}

func (l *Link) readCopy() (bundle api.Bundle, err error) {
	err = l.opts.Team.Dir.ReadJSON(state.TeamPolicyFile, &bundle)
	return bundle, err
}

func (l *Link) loadCopy() error {
	bundle, err := l.readCopy()
	if err != nil {
		return err
	}
	p, err := load(bundle)
	if err == nil {
		l.policies.Store(p)
	}
	return err
}

// keepCopy makes the file say what is in force, also after it was lost or changed.
// Commands, and hooks that find no server, decide from it.
func (l *Link) keepCopy() error {
	p := l.policies.Load()
	kept, err := l.readCopy()
	isCurrent := err == nil && kept == p.bundle
	if p.inForce == nil || isCurrent {
		return nil
	}
	return l.opts.Team.Dir.WriteJSON(state.TeamPolicyFile, p.bundle)
}

// followPolicy polls the team's server until ctx ends. Whatever fails, the last policy stays in force.
func (l *Link) followPolicy(ctx context.Context) {
	polling := retrier{log: l.opts.Log, what: "get the team's policy"}
	keeping := retrier{log: l.opts.Log, what: "keep a copy of the team's policy"}
	host, _ := os.Hostname()
	report := api.Report{Host: host, Version: version.Version}
	renewed := false
	for pause := time.Duration(0); sleep(ctx, pause); {
		if !renewed {
			renewed = l.renew(ctx)
		}
		keeping.after(l.keepCopy())
		have := l.policies.Load().bundle
		report.PolicyVersion, report.TrialVersion = have.Version, have.Trial.Version
		report.Unsent, report.Agents = max(0, l.head.Load()-l.acked.Load()), l.opts.Agents()
		wait := pollWait
		if !renewed {
			wait = 0 // So that the renewal follows as soon as the server is back.
		}
		bundle, err := l.poll(ctx, report, wait)
		if err == nil {
			err = l.take(bundle)
			report.Problem = ""
			if err != nil {
				report.Problem = fmt.Sprintf("%.500s", err)
			}
		}
		pause = polling.after(err)
	}
}

// renew gets the whole bundle, whatever its version, and reports whether the
// server answered. A copy that was edited while this one was stopped still has
// the right version, so no poll would replace it.
func (l *Link) renew(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	bundle, err := l.Sync(ctx, api.Report{}, 0)
	if err == nil {
		_ = l.take(bundle) // The poll that follows reports one that does not load.
	}
	return err == nil
}

// take puts a bundle in force, unless it is the one that is.
func (l *Link) take(bundle api.Bundle) error {
	have := l.policies.Load().bundle
	onlyVersions := bundle.Text == "" && bundle.Version == have.Version && bundle.Trial.Version == have.Trial.Version
	if onlyVersions || bundle == have {
		return nil
	}
	p, err := load(bundle)
	if err == nil {
		l.policies.Store(p)
		l.opts.Log.Info("got the team's policy", "version", bundle.Version, "trial", bundle.Trial.Version)
	}
	return err
}

// poll waits for a new bundle. It ends early, as canceled, when an agent's state
// changes, or when the laptop has slept and the connection is likely dead.
func (l *Link) poll(ctx context.Context, report api.Report, wait time.Duration) (api.Bundle, error) {
	ctx, cancel := context.WithTimeout(ctx, wait+10*time.Second)
	defer cancel()
	go func() {
		defer cancel()
		for awake := time.Now().Round(0); sleep(ctx, lookEvery); awake = time.Now().Round(0) {
			slept := time.Since(awake) > 3*lookEvery // By the wall clock, which counts sleep.
			if slept || !slices.Equal(l.opts.Agents(), report.Agents) {
				return
			}
		}
	}()
	return l.Sync(ctx, report, wait)
}
