package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/manifest"
	"github.com/vanzik/vanzik/internal/settings/posture"
	"github.com/vanzik/vanzik/server/mask/token"
)

// Level says how a check came out.
type Level string

// The levels. Only a problem means that calls go unchecked.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Problem Level = "problem"
)

// Check is one thing that was looked at.
type Check struct {
	// Subject is "server", "key", "policy", "team", "undo", "project", "manifest", "agents" or an agent's id.
	Subject string       `json:"subject"`
	Hook    feature.Kind `json:"hook,omitempty"`
	Scope   agents.Scope `json:"scope,omitempty"`
	Level   Level        `json:"level"`
	State   string       `json:"state,omitempty"`
	File    string       `json:"file,omitempty"`
	Line    int          `json:"line,omitempty"`
	Message string       `json:"message"`
	Fix     string       `json:"fix,omitempty"`
	// Fixable is true for what `doctor --fix` mends.
	Fixable bool `json:"fixable,omitempty"`

	// isSwitch marks a setting that turns the hook off, and ofFolder a cause that holds only in this folder.
	isSwitch, ofFolder bool
}

// Diagnosis is the doctor's answer.
type Diagnosis struct {
	Checks []Check
	// ServerDown is true when this machine's own server is needed, and does not run.
	ServerDown bool

	rewrite []Row
}

// Problems counts the checks that failed.
func (d *Diagnosis) Problems() int {
	return len(slices.DeleteFunc(slices.Clone(d.Checks), func(c Check) bool { return c.Level != Problem }))
}

func (d *Diagnosis) add(c Check) {
	c.Message = token.Hide(c.Message) // It may quote a command, or what one printed.
	// The entries of one hook mostly share their faults.
	if !slices.ContainsFunc(d.Checks, func(had Check) bool {
		return had.Subject == c.Subject && had.Level == c.Level && had.File == c.File && had.Message == c.Message
	}) {
		d.Checks = append(d.Checks, c)
	}
}

// Mend plans the rewriting of the entries that are damaged or gone.
func (d *Diagnosis) Mend(s *install.Session) error {
	for _, row := range d.rewrite {
		h, _ := feature.HookOf(row.Agent, row.Hook, row.args)
		if _, err := s.Put(row.place, h); err != nil {
			return err
		}
	}
	return nil
}

// examination is one run of the doctor.
type examination struct {
	*Diagnosis
	session *install.Session
	backend *backend
	// declared lists the agents for which the project's manifest asks for the firewall.
	declared []string
}

// Diagnose tells whether the calls of agents that start in dir would be
// checked. With no agents named, it looks at all that are connected or installed.
func Diagnose(ctx context.Context, s *install.Session, dir string, named []agents.Agent) *Diagnosis {
	x := examination{Diagnosis: &Diagnosis{}, session: s}
	list := named
	if len(list) == 0 {
		list = registry.All()
	}
	rows, postures := make([][]Row, len(list)), make([]posture.Posture, len(list))
	for i, agent := range list {
		rows[i], postures[i] = rowsAt(s, agent, dir, s.Host.Dir)
	}
	all := slices.Concat(rows...)
	x.backend = examineBackend(ctx, x.Diagnosis, s, len(all) == 0 || slices.ContainsFunc(all, isFirewall))
	examineSnapshots(ctx, x.Diagnosis, s.Dir())
	x.readManifest()
	x.examineRules(dir)

	inUse := slices.ContainsFunc(all, func(r Row) bool { return r.place.Agent.Detect(s.Host) })
	for i, agent := range list {
		info := agent.Info()
		// A team's repository has entries for agents that this user may not have.
		if inUse && len(named) == 0 && !agent.Detect(s.Host) && x.onlyTeammates(rows[i]) {
			x.add(Check{Subject: info.ID, Level: OK, State: stateNotInstalled, Message: info.Name + " does not look installed; to check it anyway, run `vanzik doctor " + info.ID + "`"})
			continue
		}
		x.agent(ctx, postures[i], rows[i])
		x.declaredValues(agent)
		if slices.ContainsFunc(rows[i], isFirewall) {
			continue
		}
		c := Check{
			Subject: info.ID, Hook: feature.Firewall, Level: Problem, State: stateNotConnected,
			Message: info.Name + " is not connected, so its calls are not checked", Fix: "run `vanzik connect " + info.ID + "`",
		}
		switch {
		case slices.Contains(x.declared, info.ID):
			c.Fix = "run `vanzik apply`"
		case len(named) > 0:
		case !agent.Detect(s.Host):
			continue
		case len(all) > 0:
			c.Level = Warning // Leaving one out is the user's choice.
		}
		x.add(c)
	}
	if len(all) == 0 && !slices.ContainsFunc(x.Checks, func(c Check) bool { return c.State == stateNotConnected }) {
		x.add(Check{Subject: "agents", Level: Problem, State: stateNotConnected, Message: "no agent is connected", Fix: "run `vanzik connect AGENT`"})
	}
	return x.Diagnosis
}

// onlyTeammates reports whether there are rows, and all are a project's entries that this user did not write.
func (x *examination) onlyTeammates(rows []Row) bool {
	isOwn := func(r Row) bool {
		_, written := x.session.Written(r.File)
		return r.Scope != agents.Project || len(written) > 0
	}
	return len(rows) > 0 && !slices.ContainsFunc(rows, isOwn)
}

func isProblem(c Check) bool { return c.Level == Problem }

func isFirewall(r Row) bool { return r.Hook == feature.Firewall }

func (x *examination) readManifest() {
	file := filepath.Join(x.session.Host.Dir, manifest.FileName)
	m, err := manifest.Load(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		x.add(Check{Subject: "manifest", Level: Warning, Message: err.Error(), Fix: "mend the manifest"})
	} else if err == nil && m.Own[feature.Firewall] {
		for _, agent := range m.Agents {
			x.declared = append(x.declared, agent.Info().ID)
		}
	}
}

func (x *examination) agent(ctx context.Context, p posture.Posture, rows []Row) {
	id := p.Agent.Info().ID
	for i, row := range rows {
		if isFirewall(row) && row.works() {
			rows[i].causes = append(rows[i].causes, x.canary(ctx, p, row)...)
		}
	}
	for _, row := range rows {
		// Another scope's entry may do the job.
		covered := slices.ContainsFunc(rows, func(other Row) bool { return other.Hook == row.Hook && other.works() })
		for _, c := range row.causes {
			c.Subject, c.Hook, c.Scope = id, row.Hook, row.Scope
			if c.Fixable {
				x.offerFix(&c, row)
			}
			if covered {
				c.Level = Warning
			}
			x.add(c)
		}
		if row.works() {
			x.add(Check{Subject: id, Hook: row.Hook, Scope: row.Scope, Level: OK, State: row.State, File: row.File, Message: x.summary(row)})
			for _, lack := range row.Lacks {
				x.add(Check{Subject: id, Hook: lack.Hook, Scope: row.Scope, Level: Warning, File: row.File, Message: lack.Message, Fix: lack.Fix})
			}
		}
	}
	if len(rows) > 0 {
		x.surroundings(p)
	}
	if slices.ContainsFunc(rows, isFirewall) && x.backend.policy != nil && !x.backend.policy.HasAgent(id) {
		x.add(Check{
			Subject: id, Level: Warning, File: x.session.Dir().Policy(),
			Message: "the policy has no rules for " + id + ", so its base rules apply", Fix: "to add them, run `vanzik policy add " + id + "`",
		})
	}
}

func (r Row) works() bool { return !slices.ContainsFunc(r.causes, isProblem) }

func (x *examination) summary(row Row) string {
	text := fmt.Sprintf("the %s hook is %s", row.Hook, row.State)
	switch {
	case !isFirewall(row):
		return text
	case x.backend.works && len(row.causes) == 0:
		return fmt.Sprintf("%s (fail-%s), and blocked a test call", text, row.FailMode)
	}
	return fmt.Sprintf("%s (fail-%s)", text, row.FailMode)
}

// offerFix leaves to the user what is not theirs to write, or not ours to render.
func (x *examination) offerFix(c *Check, row Row) {
	_, known := feature.HookOf(row.Agent, row.Hook, row.args)
	switch {
	case !known:
		c.Fixable, c.Fix = false, fmt.Sprintf("install the %s hook again", row.Hook)
	case row.Scope == agents.Managed:
		c.Fixable, c.Fix = false, fmt.Sprintf("have an administrator install the %s hook again, with --scope managed", row.Hook)
	default:
		c.Fix = "run `vanzik doctor --fix`"
		if c.State == stateGone && isFirewall(row) {
			c.Fix += fmt.Sprintf(", or `vanzik disconnect %s --scope %s` if that was meant", row.Agent, row.Scope)
		}
		// A file that the agent ignores is not written to.
		if !slices.ContainsFunc(row.causes, func(c Check) bool { return c.State == stateIgnored }) {
			x.rewrite = append(x.rewrite, row)
		}
	}
}

// surroundings reports what else in an agent's settings bears on its hooks.
func (x *examination) surroundings(p posture.Posture) {
	id := p.Agent.Info().ID
	for _, f := range p.Files {
		if problem, ok := f.Ignored(); ok && !slices.ContainsFunc(x.Checks, func(c Check) bool { return c.Subject == id && c.Message == problem.Message }) {
			x.add(Check{Subject: id, Level: Warning, File: f.Path, Line: problem.Line, Message: problem.Message, Fix: problem.Fix})
		}
	}
	for _, n := range p.Notes {
		c := noted(n)
		c.Subject = id
		switch {
		case n.Kind == agents.SetsVanzik && n.Subject != "":
			x.add(c) // A pin is kept in the home folder, so it does not help against moving that.
		case n.Kind == agents.SetsVanzik && !x.backend.pinned:
			c.Fix += ", or pin your configuration with `vanzik setup --pin-server`"
			x.add(c)
		case n.Kind == agents.Redirects:
			c.Level = Warning
			x.add(c)
		}
	}
}
