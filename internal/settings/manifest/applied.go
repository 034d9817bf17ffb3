package manifest

import (
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
)

// Applied is what apply answers for in one agent's settings.
type Applied struct {
	Agent string         `json:"agent"`
	Scope agents.Scope   `json:"scope"`
	Kinds []feature.Kind `json:"vanzik,omitempty"`
	Hooks []install.Key  `json:"hooks,omitempty"`
	// Imported are those of Hooks that someone wrote, and that keep the fields which no manifest has.
	Imported []install.Key   `json:"imported,omitempty"`
	Values   []install.Owned `json:"values,omitempty"`
}

// Wrote reports whether apply wrote a hook, which is then held to the manifest in every field.
func (a Applied) Wrote(key install.Key) bool {
	return slices.Contains(a.Hooks, key) && !slices.Contains(a.Imported, key)
}

func (a *Applied) own(key install.Key, imported bool) {
	a.Hooks = with(a.Hooks, key)
	if imported {
		a.Imported = with(a.Imported, key)
	}
}

func with[T comparable](list []T, more ...T) []T {
	list = slices.Clone(list)
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// union returns all that either list answers for.
func union(first, second []Applied) []Applied {
	all := slices.Clone(first)
	for _, more := range second {
		i := slices.IndexFunc(all, func(a Applied) bool { return a.Agent == more.Agent && a.Scope == more.Scope })
		if i < 0 {
			all = append(all, more)
			continue
		}
		a := &all[i]
		a.Kinds, a.Hooks, a.Imported = with(a.Kinds, more.Kinds...), with(a.Hooks, more.Hooks...), with(a.Imported, more.Imported...)
		had := map[string]bool{}
		for _, o := range a.Values {
			had[o.ID()] = true
		}
		a.Values = slices.Concat(a.Values, slices.DeleteFunc(slices.Clone(more.Values), func(o install.Owned) bool { return had[o.ID()] }))
	}
	return all
}
