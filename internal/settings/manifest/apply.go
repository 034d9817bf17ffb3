package manifest

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/setup"
)

// Result is what planning a manifest found.
type Result struct {
	// Changed lists the files that differ from the manifest.
	Changed []string
	// Warnings name what some agent does not get, or may not make sense of.
	Warnings []string
}

// planner is one run of [Plan].
type planner struct {
	session *install.Session
	m       *Manifest
	gaps    []gap
}

// Plan adds to the session what the manifest declares, and removes what an
// earlier run added and the manifest no longer declares.
func Plan(s *install.Session, m *Manifest) (Result, error) {
	locks, err := readLocks(s.Dir(), m.File)
	if err != nil {
		return Result{}, err
	}
	p := &planner{session: s, m: m}
	now, err := p.plan(locks.applied)
	if err != nil {
		return Result{}, err
	}
	result := Result{s.Changed(), p.warnings()}
	return result, locks.write(s, now, true)
}

// InForce reports whether the settings hold all that a manifest declares. It uses up the session.
func InForce(s *install.Session, m *Manifest) bool {
	_, err := (&planner{session: s, m: m}).plan(nil)
	return err == nil && len(s.Changed()) == 0
}

// PlanPolicy adds the blocks that a manifest needs to the user's policy, if there is one.
func PlanPolicy(s *install.Session, m *Manifest) (setup.Rules, error) {
	var ids []string
	if m.Own[feature.Firewall] {
		ids = m.ids()
	}
	if m.UsesGateway() {
		ids = append(ids, feature.GatewayID)
	}
	return setup.ExtendPolicy(s, m.Scope, ids...)
}

// SetProject makes the folder of a manifest of the default name the session's project. The path is absolute.
func SetProject(s *install.Session, path string) {
	if filepath.Base(path) == FileName {
		s.Host.Dir = filepath.Dir(path)
	}
}

func (m *Manifest) ids() []string {
	var ids []string
	for _, agent := range m.Agents {
		ids = append(ids, agent.Info().ID)
	}
	return ids
}

// plan returns what apply answers for once the session's edits are made.
func (p *planner) plan(before []Applied) ([]Applied, error) {
	if err := p.checkHooks(); err != nil {
		return nil, err
	}
	var now []Applied
	var claims []install.Claim
	for _, agent := range p.m.Agents {
		had := find(before, agent.Info().ID, p.m.Scope)
		a, err := p.putHooks(agent, had)
		if err != nil {
			return nil, err
		}
		now, claims = append(now, a), append(claims, p.claim(agent, had))
	}
	for _, had := range before {
		agent, ok := registry.Lookup(had.Agent)
		if !ok {
			return nil, hint.Wrap(fmt.Errorf("the lock file names an unknown agent, %q", had.Agent), "upgrade Vanzik")
		}
		still := find(now, had.Agent, had.Scope)
		if err := p.retireHooks(agent, had, still); err != nil {
			return nil, err
		}
		if still.Agent == "" {
			claims = append(claims, install.Claim{Target: p.session.Target(agent, had.Scope), Before: had.Values})
		}
	}
	owned, err := p.session.Settle(claims...)
	if err != nil {
		return nil, hint.Wrap(err, "nothing was written")
	}
	for i := range now {
		now[i].Values = owned[i]
	}
	if p.m.UsesGateway() {
		p.session.UsesProgram()
	}
	return now, nil
}

func (p *planner) claim(agent agents.Agent, had Applied) install.Claim {
	c := install.Claim{Target: p.session.Target(agent, p.m.Scope), Before: had.Values}
	for _, r := range p.m.Render(c.Target) {
		c.Want = append(c.Want, r.Values...)
		if r.Err != nil {
			p.gaps = append(p.gaps, gap{r.Line, r.Err.Error(), agent.Info().Name, errors.Unwrap(r.Err).Error()})
		}
	}
	return c
}

// gap is a warning about one line of the manifest.
type gap struct {
	line    int
	message string
	// Gaps of the same agent and reason are counted, once a few have been named.
	agent, reason string
}

func (p *planner) warnings() []string {
	const named = 5
	slices.SortStableFunc(p.gaps, func(a, b gap) int { return a.line - b.line })
	var warnings []string
	var many []gap
	counts := map[gap]int{}
	for _, g := range p.gaps {
		kind := gap{agent: g.agent, reason: g.reason}
		counts[kind]++
		if counts[kind] <= named {
			warnings = append(warnings, fmt.Sprintf("%s:%d: %s", p.m.File, g.line, g.message))
		} else if counts[kind] == named+1 {
			many = append(many, kind)
		}
	}
	for _, kind := range many {
		warnings = append(warnings, fmt.Sprintf("%s: the same holds for %d more in %s: %s", p.m.File, counts[kind]-named, kind.agent, kind.reason))
	}
	return warnings
}
