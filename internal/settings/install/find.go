package install

import (
	"time"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/settingsedit"
)

// Key tells one hook in a file from the others.
type Key struct {
	Event   string `json:"event"` // the agent's own name for it
	Matcher string `json:"matcher,omitempty"`
	Command string `json:"command"`
}

// Found is a hook in a settings file, whoever put it there.
type Found struct {
	Key
	Handler []byte
	Timeout time.Duration // zero when the file gives none
	Path    settingsedit.Path
	Line    int

	// Kind, Program and Args are set for Vanzik's own hooks.
	Kind    feature.Kind
	Program string
	Args    []string

	// item is the element of the event's list: the group, or the handler itself.
	item settingsedit.Path
	// grouped is true when the handler is in a group.
	grouped bool
	// shared is true when the group has other handlers; last, when none follows this one.
	shared, last bool
}

// Mode returns the failure mode of one of Vanzik's hooks, if it has one.
func (f Found) Mode() hookargs.Mode { return feature.ModeOf(f.Kind, f.Args) }

// Find lists the hooks in an agent's settings, in order. Besides any program
// named vanzik, those at the given paths count as Vanzik.
func Find(doc *settingsedit.Document, agent agents.Agent, programs ...string) []Found {
	layout := agent.Layout()
	var all []Found
	add := func(f Found, event, matcher string, handler settingsedit.Value) {
		if handler.Kind() != settingsedit.Object {
			return
		}
		f.Handler, f.Line = handler.JSON(), handler.Position().Line
		f.Key = KeyOf(layout, agents.Entry{Event: event, Matcher: matcher, Handler: f.Handler})
		if f.grouped {
			f.Matcher = matcher
		}
		if layout.TimeoutKey != "" {
			f.Timeout = layout.Timeout(gjson.GetBytes(f.Handler, layout.TimeoutKey).Float())
		}
		if program, args, ok := layout.Command(f.Handler); ok && isVanzik(program, programs) {
			if f.Kind = feature.Recognise(agent.Info().ID, args); f.Kind != "" {
				f.Program, f.Args = program, args
			}
		}
		all = append(all, f)
	}

	root := layout.EventsIn(doc.Name())
	events, _ := doc.Get(root)
	for _, event := range events.Keys() {
		list, _ := events.Get(settingsedit.Path{event})
		for i, element := range list.Elements() {
			item := root.Child(event, i)
			inner, hasHandlers := element.Get(settingsedit.Path{"hooks"})
			isGroup := layout.Grouped || layout.ReadsGroups && hasHandlers
			if !isGroup {
				add(Found{Path: item, item: item}, event, "", element)
				continue
			}
			matcher, _ := element.Get(settingsedit.Path{"matcher"})
			handlers := inner.Elements()
			for j, handler := range handlers {
				f := Found{Path: item.Child("hooks", j), item: item, grouped: true, shared: len(handlers) > 1, last: j == len(handlers)-1}
				add(f, event, matcher.Text(), handler)
			}
		}
	}
	return all
}

// KeyOf returns the key that an entry has once it is in a file.
func KeyOf(layout agents.Layout, e agents.Entry) Key {
	key := Key{Event: e.Event, Matcher: e.Matcher}
	if !layout.Grouped {
		key.Matcher = gjson.GetBytes(e.Handler, "matcher").String()
	}
	for _, name := range layout.CommandKeys {
		if key.Command = gjson.GetBytes(e.Handler, name).String(); key.Command != "" {
			break
		}
	}
	return key
}
