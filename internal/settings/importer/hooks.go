package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/manifest"
)

// adoptHooks declares an agent's hooks, joining another agent's declaration where that fits. It returns their keys.
func (r *run) adoptHooks(st *stock) []install.Key {
	id := st.Agent.Info().ID
	var usable []placedHook
	var found []install.Found
	for _, h := range st.hooks {
		if why := unfit(h); why != "" && h.Kind == "" {
			r.leave(h.file, h.Line, "a hook under "+h.Event, why)
		} else if h.Kind == "" {
			usable, found = append(usable, h), append(found, h.Found)
		}
	}
	covered := map[install.Key]bool{}
	for _, h := range r.m.HooksFor(st.Agent) {
		entries, _ := h.Entries(st.Target)
		for _, want := range entries {
			if i := manifest.Match(st.Agent, h.TeamHook, want, found); i >= 0 {
				covered[found[i].Key] = true
			}
		}
	}

	var keys []install.Key
	// take covers the hooks that a declaration stands for, if it is in force and they are still to be had.
	take := func(h feature.TeamHook, needed *install.Key) bool {
		entries, matched := inForce(st.Target, h, found)
		isCovered := func(i int) bool { return covered[found[i].Key] }
		isNeeded := func(i int) bool { return needed == nil || found[i].Key == *needed }
		if slices.ContainsFunc(matched, isCovered) || !slices.ContainsFunc(matched, isNeeded) {
			return false
		}
		for n, i := range matched {
			covered[found[i].Key], keys = true, append(keys, found[i].Key)
			r.leaveFields(usable[i].file, usable[i].Line, "the hook under "+found[i].Event, ownFields(found[i], entries[n]))
		}
		return true
	}
	for i, h := range r.hooks {
		if take(h.TeamHook, nil) {
			r.hooks[i].Audience = append(r.hooks[i].Audience, id)
		}
	}
	for _, h := range usable {
		for _, way := range waysToDeclare(st.Agent, h.Found) {
			if !covered[h.Key] && take(way, &h.Key) {
				r.hooks = append(r.hooks, manifest.Hook{TeamHook: way, Audience: feature.Audience{id}})
				r.Counts[feature.TeamHooks]++
			}
		}
		if !covered[h.Key] {
			r.leave(h.file, h.Line, "a hook under "+h.Event, "no declaration would give this event, matcher and timeout")
		}
	}
	return keys
}

// unfit says why a hook can have no declaration, if so.
func unfit(h placedHook) string {
	handler := gjson.ParseBytes(h.Handler)
	switch {
	case h.Command == "" || handler.Get("args").Exists():
		return "a manifest's hooks are command lines"
	case feature.HideCommand(h.Command) != h.Command:
		return "its command holds what looks like a secret"
	case h.Command != strings.TrimSpace(h.Command) || h.Matcher != strings.TrimSpace(h.Matcher):
		return "its command or matcher starts or ends with a space"
	}
	return ""
}

// inForce returns a declaration's entries, and the index of the hook that does
// for each. It returns none unless apply would leave all of them as they are.
func inForce(t feature.Target, h feature.TeamHook, found []install.Found) ([]agents.Entry, []int) {
	entries, err := h.Entries(t)
	if err != nil {
		return nil, nil
	}
	var matched []int
	for _, want := range entries {
		i := manifest.Match(t.Agent, h, want, found)
		if i < 0 || feature.Canonical(feature.Amend(t.Agent.Layout(), found[i].Handler, want.Handler, true)) != feature.Canonical(found[i].Handler) {
			return nil, nil
		}
		matched = append(matched, i)
	}
	return entries, matched
}

// waysToDeclare returns the declarations that a hook might come from, the most portable first.
func waysToDeclare(agent agents.Agent, found install.Found) []feature.TeamHook {
	layout, handler := agent.Layout(), gjson.ParseBytes(found.Handler)
	h := feature.TeamHook{Name: strings.TrimSpace(handler.Get("name").Str), Command: found.Command, Timeout: max(found.Timeout, 0), Async: handler.Get("async").Bool()}
	if h.Timeout == 0 && layout.TimeoutAlias != "" {
		h.Timeout = max(layout.Timeout(handler.Get(layout.TimeoutAlias).Float()), 0)
	}
	var ways []feature.TeamHook
	h.Event = string(feature.CommonEvent(agent, found.Event))
	if h.Event != "" {
		for _, tools := range append([]agents.Tools{agents.AllTools}, feature.ToolKinds()...) {
			ofKind := h
			ofKind.Tools = tools
			ways = append(ways, ofKind)
		}
	}
	if !feature.SelectsAll(found.Matcher) {
		h.Matcher = found.Matcher
	}
	if h.Event != "" {
		ways = append(ways, h)
	}
	h.Event = found.Event
	return append(ways, h)
}

// ownFields returns the keys of a handler that its declaration would not give.
func ownFields(found install.Found, want agents.Entry) []string {
	var keys []string
	for key, value := range gjson.ParseBytes(found.Handler).ForEach {
		isDeclared := value.Str == found.Command || slices.Contains([]string{"matcher", "timeout"}, key.Str)
		if !isDeclared && feature.Canonical([]byte(value.Raw)) != feature.Canonical([]byte(gjson.GetBytes(want.Handler, gjson.Escape(key.Str)).Raw)) {
			keys = append(keys, key.Str)
		}
	}
	return keys
}

func (r *run) leaveFields(file string, line int, of string, keys []string) {
	if len(keys) > 0 {
		r.leave(file, line, fmt.Sprintf("`%s` of %s", strings.Join(keys, "`, `"), of), "the declaration does not cover this, which stays in the file alone")
	}
}
