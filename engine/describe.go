package engine

import (
	"maps"
	"slices"
	"strings"
)

// subject words what m matches, without its action unless that is all it has.
func (m *matcher) subject() string {
	parts := []string{m.pattern, strings.Join(m.command, "|")}
	for _, names := range m.args {
		parts = append(parts, strings.Join(names, "|"))
	}
	for _, names := range m.flags {
		spelt := make([]string, len(names))
		for i, name := range names {
			spelt[i] = "--"[:min(len(name), 2)] + name
		}
		parts = append(parts, strings.Join(spelt, "|"))
	}
	if m.pipedFrom != nil {
		parts = append(parts, "piped from "+strings.Join(m.pipedFrom, "|"))
	}
	if m.runsOutputOf != nil {
		parts = append(parts, "runs output of "+strings.Join(m.runsOutputOf, "|"))
	}
	parts = append(parts, m.effects.describe()...)
	if m.forkBomb {
		parts = append(parts, "fork bomb")
	}
	for _, line := range m.words {
		words := make([]string, len(line))
		for i, choices := range line {
			words[i] = strings.Join(choices, "|")
		}
		parts = append(parts, "("+strings.Join(words, " ")+")")
	}
	for _, p := range m.paths {
		parts = append(parts, p.text)
	}
	for _, d := range m.domains {
		parts = append(parts, d.text)
	}
	parts = append(parts, m.url)
	for _, name := range slices.Sorted(maps.Keys(m.arguments)) {
		parts = append(parts, name+"="+strings.Join(m.arguments[name], "|"))
	}
	if m.branches != nil {
		parts = append(parts, "on branch "+strings.Join(m.branches, "|"))
	}
	if m.projects != nil {
		parts = append(parts, "in "+strings.Join(m.projects, "|"))
	}
	parts = slices.DeleteFunc(slices.Compact(parts), func(s string) bool { return s == "" })
	if len(parts) == 0 {
		return m.action
	}
	return strings.Join(parts, " ")
}

func (m *matcher) describe() string {
	text := m.subject()
	if m.action != "" && text != m.action {
		return m.action + " " + text
	}
	return text
}

func (r *rule) describe() string {
	parts := []string{r.matcher.describe()}
	for _, exception := range r.unless {
		parts = append(parts, "unless "+exception.describe())
	}
	for _, c := range r.conditions {
		parts = append(parts, c.String())
	}
	return strings.Join(parts, ", ")
}
