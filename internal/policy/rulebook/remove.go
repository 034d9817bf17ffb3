package rulebook

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/engine/strictyaml"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/settingsedit"
)

// PlanRemove plans to remove an entry of the user, or of the project around
// cwd. The id is one from [Book.List], or its last part.
func (b *Book) PlanRemove(cwd, id string) (*Edit, error) {
	p, err := b.open(cwd)
	if err != nil {
		return nil, err
	}
	all, _ := p.list() // A broken manifest only matters if it is the one to edit.
	i, err := find(all, id)
	if err != nil {
		return nil, err
	}
	entry := all[i]
	// The engine lists entries of one kind and scope in the order of their file.
	nth := 0
	for _, other := range all[:i] {
		if other.Layer == entry.Layer && other.Kind == entry.Kind && (other.Scope == entry.Scope || entry.Kind == Allow) {
			nth++
		}
	}
	shared := entry.Layer == engine.LayerProject
	err = p.change(shared, func(name string, text []byte, section string) ([]byte, error) {
		path, found := pathOf(text, section, entry, nth)
		if !found {
			return nil, hint.Wrap(fmt.Errorf("%s is not written under %s", entry.ID, section), "remove it by hand from %s:%d", entry.File, entry.Line)
		}
		return settingsedit.RemoveYAML(name, text, path)
	})
	if err != nil {
		return nil, err
	}
	edit := p.finish(&Edit{Entries: []Entry{entry}})
	if shared && entry.Kind == Allow {
		edit.then = append(edit.then, func() error { return p.project.SetTrust(entry.exception, false) })
	}
	return edit, nil
}

func find(entries []Entry, id string) (int, error) {
	if i := slices.IndexFunc(entries, func(e Entry) bool { return e.ID == id }); i >= 0 {
		return i, nil
	}
	found, matching, names := -1, []string{}, []string{}
	for i, e := range entries {
		names = append(names, e.name())
		if e.name() == id {
			found, matching = i, append(matching, e.ID)
		}
	}
	if len(matching) > 1 {
		return 0, hint.Wrap(fmt.Errorf("several entries are named %q", id), "give one of %s", strings.Join(matching, ", "))
	}
	if found >= 0 {
		return found, nil
	}
	advice := "`vanzik rule list` shows the ids; to switch a built-in rule off, see `vanzik policy packs`"
	if near, ok := strictyaml.Nearest(id[strings.LastIndexByte(id, ':')+1:], names); ok {
		advice = fmt.Sprintf("did you mean %q?", near)
	}
	return 0, hint.Wrap(fmt.Errorf("neither you nor this project have a rule %q", id), "%s", advice)
}

// pathOf returns where the nth entry of a kind and scope is written.
func pathOf(text []byte, section string, entry Entry, nth int) (settingsedit.Path, bool) {
	if entry.Kind == Allow {
		return settingsedit.Path{section, "exceptions", nth}, true
	}
	var file map[string]yaml.Node
	var content struct{ Rules []map[string]any }
	if yaml.Unmarshal(text, &file) != nil {
		return nil, false
	}
	if node := file[section]; node.Decode(&content) != nil {
		return nil, false
	}
	for i, group := range content.Rules {
		rules, _ := group[entry.Kind.list()].([]any)
		switch {
		case group["scope"] != entry.Scope:
		case nth >= len(rules):
			nth -= len(rules)
		case len(rules) == 1 && len(group) == 2:
			return settingsedit.Path{section, "rules", i}, true
		default:
			return settingsedit.Path{section, "rules", i, entry.Kind.list(), nth}, true
		}
	}
	return nil, false
}
