// Package doctor tells what is connected, and whether a tool call would really
// be checked in a folder.
package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/codeguard/guard"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/posture"
)

// The states that are no plugin's or flaw's own word.
const (
	stateActive       = "active"
	stateTrusted      = "trusted"
	stateNotConnected = "not connected"
	stateNotInstalled = "not installed"
	stateGone         = "entry missing"
	stateIgnored      = "file ignored"
	stateNoProgram    = "program missing"
	stateElsewhere    = "not read here"
)

// Row is one of Vanzik's hooks in one scope of one agent.
type Row struct {
	Agent    string        `json:"agent"`
	Hook     feature.Kind  `json:"hook"`
	Scope    agents.Scope  `json:"scope,omitempty"`
	File     string        `json:"file,omitempty"`
	FailMode hookargs.Mode `json:"fail_mode,omitempty"`
	// State is "active", "trusted" where the agent asks for that, or the first thing that is wrong.
	State string `json:"state"`
	// Lacks has the hooks that should come with this one.
	Lacks []Lack `json:"lacks,omitempty"`

	place   install.Place
	args    []string
	entries []posture.Entry
	causes  []Check
}

// Status lists Vanzik's hooks: those that agents load in dir, and those in the
// other files that Vanzik wrote to. It runs none of them.
func Status(s *install.Session, dir string) []Row {
	rows := []Row{}
	for _, agent := range registry.All() {
		found, _ := rowsAt(s, agent, dir, s.Host.Dir)
		for _, place := range s.Remembered() {
			if place.Agent.Info().ID == agent.Info().ID && !slices.ContainsFunc(found, func(r Row) bool { return r.File == place.Path }) {
				found = append(found, rowsElsewhere(s, place)...)
			}
		}
		if len(found) == 0 && agent.Detect(s.Host) {
			found = []Row{{Agent: agent.Info().ID, Hook: feature.Firewall, State: stateNotConnected}}
		}
		rows = slices.Concat(rows, found, declaredRows(s, agent))
	}
	return rows
}

// Remaining returns the firewall entries that some agents have outside one scope.
func Remaining(s *install.Session, list []agents.Agent, except agents.Scope) []Row {
	return slices.DeleteFunc(Status(s, s.Host.Dir), func(r Row) bool {
		isListed := slices.ContainsFunc(list, func(agent agents.Agent) bool { return agent.Info().ID == r.Agent })
		return !isListed || !isFirewall(r) || r.File == "" || r.State == stateGone || r.Scope == except
	})
}

// Switches returns the settings and variables that turn off the firewall in a
// place, and the reason if the agent does not read that place from here.
func Switches(s *install.Session, place install.Place) []Check {
	return slices.DeleteFunc(firewallIn(s, place).causes, func(c Check) bool { return c.Level != Problem || !c.isSwitch })
}

func firewallIn(s *install.Session, place install.Place) Row {
	rows, _ := rowsAt(s, place.Agent, s.Host.Dir, s.Host.Dir)
	for _, row := range rows {
		if isFirewall(row) && row.File == place.Path {
			return row
		}
	}
	return Row{}
}

// rowsElsewhere describes a file in another project, or one that the agent does not read as it is set up now.
func rowsElsewhere(s *install.Session, place install.Place) []Row {
	if place.Project != "" {
		rows, _ := rowsAt(s, place.Agent, place.Project, place.Project)
		return slices.DeleteFunc(rows, func(r Row) bool { return r.File != place.Path })
	}
	var rows []Row
	file, err := s.File(place)
	_, written := s.Written(place.Path)
	for _, kind := range feature.HookKinds() {
		if args, ok := written[kind]; ok {
			row := newRow(place, kind, args)
			row.State = stateGone
			if err == nil && slices.ContainsFunc(file.Hooks(), func(h install.Found) bool { return h.Kind == kind }) {
				row.State = stateElsewhere
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func newRow(place install.Place, kind feature.Kind, args []string) Row {
	mode := feature.ModeOf(kind, args)
	return Row{Agent: place.Agent.Info().ID, Hook: kind, Scope: place.Scope, File: place.Path, FailMode: mode, place: place, args: args}
}

// rowsAt judges the hooks of an agent that starts in dir, in the repository at top.
func rowsAt(s *install.Session, agent agents.Agent, dir, top string) ([]Row, posture.Posture) {
	host := s.Host
	host.Dir = dir
	programs := []string{s.Program.Path}
	for _, place := range s.Remembered() {
		program, _ := s.Written(place.Path)
		programs = append(programs, program)
	}
	p := posture.Of(agent, agents.OnDisk(host, top), programs...)
	place := func(scope agents.Scope, path string) install.Place {
		place := install.Place{Agent: agent, Scope: scope, Path: path}
		if scope == agents.Project || scope == agents.Local {
			place.Project = top
		}
		return place
	}

	var rows []Row
	for _, g := range p.Guards() {
		row := newRow(place(g.Scope, g.Entries[0].File.Path), g.Kind, g.Entries[0].Args)
		row.entries, row.causes, row.Lacks = g.Entries, causes(p, g), lacks(p, g)
		rows = append(rows, row)
	}
	host.Dir = top
	for _, scope := range agents.Scopes() {
		if path, ok := agent.File(host, scope); ok {
			rows = append(rows, lost(s, p, place(scope, path), rows)...)
		}
	}
	for i, row := range rows {
		rows[i].State = stateActive
		if j := slices.IndexFunc(row.causes, isProblem); j >= 0 {
			rows[i].State = row.causes[j].State
		} else if agent.Info().NeedsTrust && row.Scope != agents.Managed {
			rows[i].State = stateTrusted
		}
	}
	return rows, p
}

// causes returns all that keeps a guard from checking every call.
func causes(p posture.Posture, g posture.Guard) []Check {
	var all []Check
	for _, e := range g.Entries {
		if problem, ok := e.File.Ignored(); ok {
			all = append(all, ignored(problem))
		}
		if program, err := locate(p.Host, e.Program); err != nil {
			c := Check{Level: Problem, State: stateNoProgram, File: e.File.Path, Line: e.Line, Message: err.Error(), Fixable: true}
			if g.Scope == agents.Project && !strings.ContainsAny(e.Program, `/\`) {
				c.Fixable, c.Fix = false, "put vanzik in a folder on your PATH"
			}
			all = append(all, c)
		} else if err := findScanner(p.Host, program); err != nil && feature.Of(g.Kind).Own.NeedsScanner {
			all = append(all, Check{Level: Problem, State: stateNoProgram, File: e.File.Path, Line: e.Line, Message: err.Error(), Fix: guard.HowToGetScanner})
		}
	}
	for _, f := range p.Faults(g) {
		all = append(all, Check{Level: Problem, State: string(f.Flaw), File: f.File, Line: f.Line, Message: f.Message, Fixable: true})
	}
	for _, n := range p.Stopping(g) {
		if n.Kind != agents.Async && n.Kind != agents.Narrowed { // Those are among the faults.
			all = append(all, noted(n))
		}
	}
	return all
}

func ignored(p agents.Problem) Check {
	return Check{Level: Problem, State: stateIgnored, File: p.File, Line: p.Line, Message: p.Message, Fix: p.Fix}
}

func noted(n agents.Note) Check {
	isSwitch := n.Kind == agents.SwitchedOff || n.Kind == agents.Unread
	c := Check{Level: Problem, State: n.State, File: n.File, Line: n.Line, Message: n.Message, Fix: n.Fix, Fixable: n.Rewrite, isSwitch: isSwitch}
	c.ofFolder = n.OfFolder
	if n.Unsure {
		c.Level = Warning
	}
	return c
}

// lost returns the hooks that should be in a file, and cannot be found there.
func lost(s *install.Session, p posture.Posture, place install.Place, have []Row) []Row {
	_, written := s.Written(place.Path)
	cause := Check{Level: Problem, State: stateGone, File: place.Path, Fixable: true}
	if i := slices.IndexFunc(p.Files, func(f *agents.Settings) bool { return f.Path == place.Path && f.Doc == nil }); i >= 0 {
		problem, _ := p.Files[i].Ignored()
		cause = ignored(problem)
		// An entry that was added by hand, or by a teammate, is remembered nowhere.
		data, _ := agents.ReadSettings(place.Path)
		if args := hookargs.Args(place.Agent.Info().ID, ""); len(written) == 0 && strings.Contains(string(data), strings.Join(args, " ")) {
			written = map[feature.Kind][]string{feature.Firewall: args}
		}
	}
	var rows []Row
	for _, kind := range feature.HookKinds() {
		args, ok := written[kind]
		if !ok || slices.ContainsFunc(have, func(r Row) bool { return r.Hook == kind && (r.File == place.Path || r.Scope == place.Scope) }) {
			continue
		}
		row, cause := newRow(place, kind, args), cause
		if cause.Fixable {
			cause.Message = fmt.Sprintf("the %s hook that Vanzik put here is gone", kind)
		}
		row.causes = []Check{cause}
		rows = append(rows, row)
	}
	return rows
}
