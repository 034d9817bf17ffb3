package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
)

// This file follows an imported hook through an edit of its declaration, so
// that it keeps the fields and the matcher's spelling that a manifest does not have.

// declared is one entry of one of the manifest's hooks.
type declared struct {
	Hook
	want agents.Entry
}

// couldBe reports whether the entry differs from a hook in only its command, or only its matcher.
func (d declared) couldBe(agent agents.Agent, found install.Found) bool {
	key := install.KeyOf(agent.Layout(), d.want)
	return found.Event == key.Event && (found.Command == key.Command || d.Accepts(agent, key.Event, key.Matcher, found.Matcher))
}

// predecessor returns the index of the imported hook that a new entry takes the
// place of, or -1. If that is in doubt, it warns of what the entry does not get.
func (p *planner) predecessor(agent agents.Agent, d declared, written []install.Found, before Applied) int {
	if len(before.Imported) == 0 {
		return -1
	}
	stillDeclared := map[int]bool{}
	var newcomers []declared
	for _, h := range p.m.HooksFor(agent) {
		entries, _ := h.Entries(p.session.Target(agent, p.m.Scope))
		for _, want := range entries {
			if i := Match(agent, h.TeamHook, want, written); i >= 0 {
				stillDeclared[i] = true
			} else if !before.Wrote(install.KeyOf(agent.Layout(), want)) {
				newcomers = append(newcomers, declared{h, want})
			}
		}
	}
	var dropped []int
	for i, found := range written {
		if slices.Contains(before.Imported, found.Key) && !stillDeclared[i] && d.couldBe(agent, found) {
			dropped = append(dropped, i)
		}
	}
	for _, i := range dropped {
		rivals := slices.DeleteFunc(slices.Clone(newcomers), func(other declared) bool { return !other.couldBe(agent, written[i]) })
		isClear := len(dropped) == 1 && len(rivals) == 1
		p.tellOfFields(agent, d, written[i], isClear)
		if isClear {
			return i
		}
	}
	return -1
}

// tellOfFields says what becomes of the parts of an imported hook that the entry would not give it.
func (p *planner) tellOfFields(agent agents.Agent, d declared, found install.Found, areKept bool) {
	layout, name := agent.Layout(), agent.Info().Name
	var fields []string
	for key := range gjson.ParseBytes(successor(agent, d, found).Handler).ForEach {
		if !gjson.GetBytes(d.want.Handler, gjson.Escape(key.Str)).Exists() && key.Str != "matcher" {
			fields = append(fields, "`"+key.Str+"`")
		}
	}
	matcher := install.KeyOf(layout, d.want).Matcher
	if !areKept && matcher != found.Matcher && !feature.SelectsAll(found.Matcher) {
		fields = append(fields, "the matcher `"+found.Matcher+"`")
	}
	if len(fields) == 0 {
		return
	}
	format := "in %s, this hook is written afresh, without %s of the imported `%s`; to keep that, edit one hook at a time"
	if areKept {
		format = "in %s, this hook keeps %s of the imported `%s`, whose place it takes"
	}
	message := fmt.Sprintf(format, name, strings.Join(fields, ", "), feature.HideCommand(found.Command))
	p.gaps = append(p.gaps, gap{d.Line, message, name, message})
}

// successor returns an imported hook as its edited declaration wants it.
func successor(agent agents.Agent, d declared, found install.Found) agents.Entry {
	layout := agent.Layout()
	key := install.KeyOf(layout, d.want)
	keepsMatcher := d.Accepts(agent, key.Event, key.Matcher, found.Matcher)
	entry := agents.Entry{Event: found.Event, Matcher: d.want.Matcher, Handler: feature.Amend(layout, found.Handler, d.want.Handler, true)}
	// Editing a plain key in a valid object cannot fail.
	for _, name := range layout.CommandKeys {
		if gjson.GetBytes(entry.Handler, name).Str == found.Command {
			entry.Handler, _ = sjson.SetBytes(slices.Clone(entry.Handler), name, key.Command)
		}
	}
	switch {
	case keepsMatcher:
		entry.Matcher = found.Matcher
	case layout.Grouped:
	case key.Matcher == "":
		entry.Handler, _ = sjson.DeleteBytes(slices.Clone(entry.Handler), "matcher")
	default:
		entry.Handler, _ = sjson.SetBytes(slices.Clone(entry.Handler), "matcher", key.Matcher)
	}
	return entry
}
