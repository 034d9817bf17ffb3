package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/settingsedit"
)

// identity is the same for two values that are one thing: a key, or an item's meaning.
func identity(t feature.Target, v feature.Value) string {
	id := fmt.Sprintf("%s %q", v.At.File, v.At.Keys)
	if feature.Of(v.Kind).Values.InList {
		id += v.Meaning(t)
	}
	return id
}

// adoptValues declares an agent's values, joining another agent's declaration where that fits.
func (r *run) adoptValues(st *stock) []install.Owned {
	id := st.Agent.Info().ID
	// open has the values that are still to be declared. A list may hold an item twice.
	open := map[string][]feature.Existing{}
	for _, e := range st.values {
		key := identity(st.Target, e.Value)
		open[key] = append(open[key], e)
	}
	for _, declared := range r.m.Render(st.Target) {
		for _, v := range declared.Values {
			delete(open, identity(st.Target, v))
		}
	}
	for _, e := range st.values {
		if key := identity(st.Target, e.Value); open[key] != nil && r.isDisabled(st.Target, e) {
			r.leave(e.At.File, e.Line, e.Specs[0].String(), "it is switched off, and a declaration would switch it on in other agents")
			delete(open, key)
		}
	}

	var owned []install.Owned
	// take owns the values that a spec stands for, if they are in force and still open.
	take := func(spec feature.Spec) bool {
		values, err := feature.Render(st.Target, spec)
		isTaken := func(v feature.Value) bool { return open[identity(st.Target, v)] == nil }
		if err != nil || slices.ContainsFunc(values, isTaken) || !r.files.HoldsAll(st.Target, values) {
			return false
		}
		for _, v := range values {
			key := identity(st.Target, v)
			for _, e := range open[key] {
				owned = append(owned, install.Owned{Kind: v.Kind, Keys: v.At.Keys, Value: v.JSON, Kept: feature.KeptLevels(st.Target, v)})
				r.leaveFields(e.At.File, e.Line, spec.String(), e.Undeclared)
			}
			delete(open, key)
		}
		return true
	}
	for i, d := range r.values {
		if isPortable(d.Spec) && take(d.Spec) {
			r.values[i].Audience = append(r.values[i].Audience, id)
		}
	}
	// One declaration can stand for several values, so all get their best way before any falls back on the next.
	for way := range 2 {
		for _, e := range st.values {
			if way < len(e.Specs) && check(e.Specs[way]) == nil && take(e.Specs[way]) {
				r.values = append(r.values, feature.Declaration{Spec: e.Specs[way], Audience: feature.Audience{id}})
				r.Counts[e.Kind]++
			}
		}
	}
	for _, e := range st.values {
		if open[identity(st.Target, e.Value)] != nil {
			r.leaveValue(e)
		}
	}
	return owned
}

// isDisabled reports whether a value is a server that its entry, or a list of the agent's, switches off.
func (r *run) isDisabled(t feature.Target, e feature.Existing) bool {
	server, ok := e.Specs[0].(feature.Server)
	if !ok {
		return false
	}
	entry := gjson.ParseBytes(e.JSON)
	if entry.Get("enabled").Type == gjson.False || entry.Get("disabled").Type == gjson.True {
		return true
	}
	disabler, ok := t.Agent.(agents.ServerDisabler)
	return ok && slices.ContainsFunc(r.files.Get(disabler.DisabledServers(t.Host, t.Scope)).Elements(), func(name settingsedit.Value) bool {
		return name.Text() == server.Name
	})
}

// isPortable reports whether a spec can mean the same to another agent.
func isPortable(spec feature.Spec) bool {
	permission, isPermission := spec.(feature.Permission)
	return spec.Kind() != feature.Settings && (!isPermission || permission.Action != feature.Native)
}

func check(spec feature.Spec) error {
	if permission, ok := spec.(feature.Permission); ok && permission.Decision == "" {
		return errors.New("no permission of a manifest says the same")
	}
	return spec.Check()
}

func (r *run) leaveValue(e feature.Existing) {
	// A permission is its own text, which may be the secret.
	what, why := "a permission", "no declaration would give this value"
	if e.Kind != feature.Permissions {
		what = e.Specs[0].String()
	}
	if err := check(e.Specs[0]); err != nil {
		why, _, _ = strings.Cut(err.Error(), "\n")
	}
	r.leave(e.At.File, e.Line, what, why)
}
