// Package importer declares the agents' existing settings in a manifest. It
// declares only what it can show to be in force, so no settings file has to change.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/manifest"
	"github.com/vanzik/vanzik/server/mask/token"
	"github.com/vanzik/vanzik/settingsedit"
)

// Result says what an import declares.
type Result struct {
	Scope agents.Scope
	// Agents are those that the manifest gains, and Counts the declarations, by kind.
	Agents []agents.Agent
	Counts map[feature.Kind]int
	// LeftOut is what stays in the settings without being declared.
	LeftOut []LeftOut
	// Unguarded is true when the manifest is given `firewall: false`.
	Unguarded bool
	// Pending is true when the manifest already declared something that is not in force.
	Pending bool
}

// LeftOut is something that was not imported.
type LeftOut struct {
	// File is empty for what is in no single file.
	File      string
	Line      int
	What, Why string
}

// run is one import.
type run struct {
	Result
	session *install.Session
	files   *feature.Files
	// m is the manifest so far, without the new declarations.
	m *manifest.Manifest
	// own has the kinds of Vanzik's hook whose key is added.
	own     []feature.Kind
	hooks   []manifest.Hook
	values  []feature.Declaration
	adopted []manifest.Applied
}

// Plan adds the manifest at path, new or extended, and its lock file to the
// session. An empty scope stands for the manifest's own, or else the project's.
func Plan(ctx context.Context, s *install.Session, path string, scope agents.Scope) (Result, error) {
	file, err := settingsedit.Read(path)
	if err != nil {
		return Result{}, err
	}
	r := &run{Result: Result{Counts: map[feature.Kind]int{}}, session: s, files: &feature.Files{Read: agents.ReadSettings}}
	if r.m, err = start(file, scope); err != nil {
		return Result{}, hint.Wrap(err, "nothing was written")
	}
	r.Scope, r.Pending = r.m.Scope, !r.inForce(r.m.Agents...)
	r.leaveIgnoredFiles(ctx, path)

	stocks, err := r.takeStock()
	if err != nil {
		return Result{}, err
	}
	if len(r.m.Agents) == 0 {
		r.chooseOwnHooks(stocks)
	}
	for _, st := range stocks {
		if r.admit(st.Agent) {
			r.adopt(st)
		}
	}
	for _, err := range r.files.Unreadable {
		r.leaveUnreadable(err)
	}
	slices.SortStableFunc(r.LeftOut, func(a, b LeftOut) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	if len(r.Agents)+len(r.hooks)+len(r.values) == 0 {
		return r.Result, manifest.FinishAdoption(s, path)
	}

	text, err := r.write(file)
	if err != nil {
		return r.Result, err
	}
	if _, err := manifest.Parse(path, text); err != nil {
		return r.Result, fmt.Errorf("the imported settings would make no valid manifest: %w", err)
	}
	s.Write(settingsedit.Change{File: file, New: text})
	return r.Result, manifest.Adopt(s, path, text, r.adopted)
}

// start returns the manifest that is extended.
func start(file settingsedit.File, scope agents.Scope) (*manifest.Manifest, error) {
	m, err := manifest.Load(file.Path)
	isBlank := file.Exists && isEmptyYAML(file.Data)
	_, invalid := errors.AsType[*manifest.Error](err)
	if err != nil && !isBlank && (file.Exists || invalid) {
		return nil, err
	}
	if m == nil {
		m = manifest.New(file.Path)
	}
	isSettled := len(m.Agents) > 0 || m.Lines["scope"] > 0
	switch {
	case scope == "" || scope == m.Scope:
	case isSettled:
		return nil, hint.Wrap(fmt.Errorf("%s is about the %s scope", file.Path, m.Scope), "import the %s scope into another manifest, with --file", scope)
	default:
		m.Scope = scope
	}
	return m, nil
}

// leaveIgnoredFiles hides the files that git ignores from an import into a manifest that it does not ignore.
func (r *run) leaveIgnoredFiles(ctx context.Context, manifestPath string) {
	repository, err := repo.Find(r.session.Host.Dir)
	if err != nil || r.m.Scope != agents.Project {
		return
	}
	isIgnored := func(path string) bool {
		name, err := repository.Resolve(path)
		return err == nil && repository.Ignores(ctx, name)
	}
	if isIgnored(manifestPath) {
		return
	}
	r.files.Read = func(path string) ([]byte, error) {
		data, err := agents.ReadSettings(path)
		if err == nil && isIgnored(path) {
			r.leave(path, 1, "the whole file", "git ignores it, and the manifest is to be committed; to share it, take it out of .gitignore")
			return nil, fs.ErrNotExist
		}
		return data, err
	}
}

// inForce reports whether apply would change nothing for some agents.
func (r *run) inForce(list ...agents.Agent) bool {
	trial := *r.m
	trial.Agents = list
	// A hook that only the manifest's other agents can have is no fault of these.
	trial.Hooks = slices.DeleteFunc(slices.Clone(trial.Hooks), func(h manifest.Hook) bool { return trial.Useless(r.session.Host, h) != nil })
	scratch, err := install.Open(r.session.Host, r.session.Dir(), r.session.Program)
	return err == nil && manifest.InForce(scratch, &trial)
}

// chooseOwnHooks declares each of Vanzik's hooks that every agent has, as apply would write it.
func (r *run) chooseOwnHooks(stocks []*stock) {
	var list []agents.Agent
	for _, st := range stocks {
		list = append(list, st.Agent)
	}
	wanted := maps.Clone(r.m.Own)
	for _, f := range feature.OwnHooks() {
		if f.Key == "" || r.m.Lines[f.Key] > 0 {
			continue
		}
		wanted[f.Kind] = false
		if i := slices.IndexFunc(stocks, func(st *stock) bool { return st.own(f.Kind) != nil }); i >= 0 {
			found, mode := stocks[i].own(f.Kind), r.m.FailMode
			if found.Mode() != "" && r.m.Lines["fail_mode"] == 0 {
				r.m.FailMode = found.Mode()
			}
			r.m.Own = map[feature.Kind]bool{f.Kind: true}
			wanted[f.Kind] = r.inForce(list...)
			if !wanted[f.Kind] {
				r.m.FailMode = mode
			}
		}
		if wanted[f.Kind] || f.Own.ByDefault {
			r.own = append(r.own, f.Kind)
		}
	}
	r.m.Own = wanted
	r.Unguarded = !wanted[feature.Firewall] && slices.Contains(r.own, feature.Firewall) && len(stocks) > 0
}

// admit adds an agent to the manifest, unless that would give it something that it lacks.
func (r *run) admit(agent agents.Agent) bool {
	if r.m.Has(agent) {
		return true
	}
	if !r.inForce(agent) {
		info := agent.Info()
		r.leave("", 0, "the settings of "+info.Name, "they lack what the manifest declares for all its agents; add "+info.ID+" to `agents`, apply, and import again")
		return false
	}
	r.m.Agents, r.Agents = append(r.m.Agents, agent), append(r.Agents, agent)
	return true
}

// adopt declares what one agent has, and notes that apply answers for it.
func (r *run) adopt(st *stock) {
	a := manifest.Applied{Agent: st.Agent.Info().ID, Scope: st.Scope}
	for _, f := range feature.OwnHooks() {
		found := st.own(f.Kind)
		if _, declared := r.m.OwnHook(st.Agent, f.Kind); declared && found != nil {
			a.Kinds = append(a.Kinds, f.Kind)
		} else if found != nil {
			r.leave(found.file, found.Line, fmt.Sprintf("Vanzik's %s hook", f.Kind), "the manifest does not declare it for all its agents")
		}
	}
	a.Hooks = r.adoptHooks(st)
	a.Imported, a.Values = a.Hooks, r.adoptValues(st)
	r.adopted = append(r.adopted, a)
}

func (r *run) leave(file string, line int, what, why string) {
	left := LeftOut{file, line, token.Hide(what), why}
	if !slices.Contains(r.LeftOut, left) {
		r.LeftOut = append(r.LeftOut, left)
	}
}

func (r *run) leaveUnreadable(err error) {
	if fault, ok := errors.AsType[*settingsedit.Error](err); ok {
		r.leave(fault.File, fault.Line, "the whole file", fault.Msg)
	} else {
		r.leave("", 0, "a file", err.Error())
	}
}

// candidates returns every agent that has the scope, the manifest's own first.
func (r *run) candidates() []agents.Agent {
	others := slices.DeleteFunc(registry.All(), func(agent agents.Agent) bool {
		_, hasScope := agent.File(r.session.Host, r.m.Scope)
		return r.m.Has(agent) || !hasScope
	})
	return slices.Concat(r.m.Agents, others)
}

// Path returns the manifest that an import writes by default: the one in the working folder, or else the project's.
func Path(s *install.Session) string {
	if here, err := filepath.Abs(manifest.FileName); err == nil {
		if file, _ := settingsedit.Read(here); file.Exists {
			return here
		}
	}
	return filepath.Join(s.Host.Dir, manifest.FileName)
}
