package manifest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
)

func (p *parser) hooks(n *yaml.Node) {
	for _, item := range p.list(n) {
		h := p.hook(item)
		if i := slices.IndexFunc(p.m.Hooks, h.overlaps); i >= 0 {
			p.fail(item, "line %d declares this hook already; merge the two", p.m.Hooks[i].Line)
		}
		p.m.Hooks = append(p.m.Hooks, h)
	}
}

// overlaps reports whether two hooks would be the same entry of some agent.
func (h Hook) overlaps(other Hook) bool {
	sameSlot := h.Event == other.Event && h.Tools == other.Tools && h.Matcher == other.Matcher
	return sameSlot && h.Command == other.Command && h.Overlaps(other.Audience)
}

func (p *parser) hook(item *yaml.Node) Hook {
	h := Hook{Line: item.Line}
	p.mapping(item, fields{
		"name":    func(n *yaml.Node) { h.Name = p.text(n) },
		"command": func(n *yaml.Node) { h.Command = strings.TrimSpace(p.text(n)) },
		"event":   func(n *yaml.Node) { h.Event = p.event(n) },
		"tools":   func(n *yaml.Node) { h.Tools = oneOf(p, n, "kind of tool", feature.ToolKinds()) },
		"matcher": func(n *yaml.Node) { h.Matcher = p.text(n) },
		"async":   func(n *yaml.Node) { h.Async = p.flag(n) },
		"agents":  func(n *yaml.Node) { h.Audience = p.audience(n) },
		"timeout": func(n *yaml.Node) {
			var err error
			if h.Timeout, err = ParseTimeout(p.text(n)); err != nil {
				p.fail(n, "%v", err)
			}
		},
	}, "event", "command")
	common := feature.TranslateEvent(h.Event)
	switch {
	case h.Tools == agents.AllTools:
	case h.Matcher != "":
		p.fail(item, "`matcher` stands in for `tools`; keep one of the two")
	case common != "" && common != agents.BeforeTool && common != agents.AfterTool:
		p.fail(item, "the %s event is not about tools; remove `tools`", h.Event)
	}
	return h
}

// event takes a common name, or one that any agent has.
func (p *parser) event(n *yaml.Node) string {
	name := p.text(n)
	isOwn := func(agent agents.Agent) bool { return slices.Contains(agent.Layout().OwnEvents(), name) }
	if feature.TranslateEvent(name) != "" || slices.ContainsFunc(p.m.Agents, isOwn) {
		return name
	}
	known := feature.Events()
	for _, agent := range p.m.Agents {
		for _, own := range agent.Layout().OwnEvents() {
			known = append(known, agents.Event(own))
		}
	}
	return string(oneOf(p, n, "event", known))
}

// ParseTimeout reads a duration such as 30s or 2m. A bare number below 1000 counts seconds.
func ParseTimeout(text string) (time.Duration, error) {
	withUnit := text
	if number, err := strconv.ParseFloat(text, 64); err == nil && number >= 1000 {
		// It may have been copied from an agent that counts in milliseconds.
		return 0, fmt.Errorf("the timeout %[1]s could be seconds or milliseconds; write %[1]ss or %[1]sms", text)
	} else if err == nil {
		withUnit += "s"
	}
	timeout, err := time.ParseDuration(withUnit)
	if err != nil || timeout <= 0 {
		return 0, fmt.Errorf("the timeout %q is no length of time; write it as 30s or 2m", text)
	}
	return timeout, nil
}
