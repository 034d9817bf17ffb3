package rulebook

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/settingsedit"
)

// PlanAdd plans to add entries, all in the project around cwd. It refuses one that could have no effect.
func (b *Book) PlanAdd(cwd string, drafts ...Draft) (*Edit, error) {
	p, err := b.open(cwd)
	if err != nil {
		return nil, err
	}
	edit := &Edit{}
	for _, d := range drafts {
		d.Cwd = cmp.Or(d.Cwd, cwd)
		probes := p.probes(d)
		before := p.decideAll(probes)
		entry, isNew, err := p.add(d)
		if err != nil {
			return nil, err
		}
		edit.Entries = append(edit.Entries, entry)
		if d.Kind == Allow && isNew {
			note, err := exceptionEffect(d, before, p.decideAll(probes))
			if err != nil {
				return nil, err
			}
			if note != "" {
				edit.Notes = append(edit.Notes, note)
			}
		}
	}
	return p.finish(edit), nil
}

// add returns the draft's entry, and reports whether it had to be written.
func (p *pages) add(d Draft) (Entry, bool, error) {
	if err := p.checkDraft(d); err != nil {
		return Entry{}, false, err
	}
	it, err := placed{d, p.project, p.book.source}.item()
	if err == nil && d.Shared {
		err = p.openShared()
	}
	if err != nil {
		return Entry{}, false, err
	}
	before, old := *p, p.entries(d.Shared)
	it.ID = slug(d.Target, slices.Concat(p.entries(false), p.entries(true)))
	err = p.change(d.Shared, func(name string, text []byte, section string) ([]byte, error) {
		key, line, err := lineFor(d, it)
		if err != nil {
			return nil, err
		}
		return settingsedit.AppendYAMLReversibly(name, text, []string{section, key}, line)
	})
	if fault, ok := errors.AsType[*engine.Error](err); ok {
		// The file loaded before, so the fault is the draft's, and is in no file yet.
		return Entry{}, false, hint.Wrap(errors.New(fault.Message), "%s", fault.Suggestion)
	} else if err != nil {
		return Entry{}, false, err
	}
	all := p.entries(d.Shared)
	entry := all[slices.IndexFunc(all, func(e Entry) bool { return e.name() == it.ID })]
	twin := slices.IndexFunc(old, func(e Entry) bool { return e.Identity() == entry.Identity() })
	if twin >= 0 {
		*p, entry = before, old[twin]
	}
	if d.Shared && d.Kind == Allow {
		p.trusted = append(p.trusted, entry.exception)
	}
	return entry, twin < 0, nil
}

func (p *pages) checkDraft(d Draft) error {
	switch {
	case strings.TrimSpace(d.Target) == "":
		return errors.New("the target is empty")
	case p.project == nil && (d.Here || d.Shared):
		return errors.New("the project is not known")
	case d.Scope == engine.ScopeCost:
		return hint.Wrap(errors.New("a cost has no rules"), "set the limits of scope cost with `vanzik policy edit`")
	}
	_, err := hint.OneOf("scope", d.Scope, p.scopes())
	return err
}

// lineFor returns an item as one line of YAML, and the key of the list that it goes into.
func lineFor(d Draft, it item) (key string, line []byte, err error) {
	var node yaml.Node
	if err := node.Encode(it); err != nil {
		return "", nil, err
	}
	key = "exceptions"
	if d.Kind != Allow {
		rule := node
		word := func(s string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s} }
		list := &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{&rule}}
		key, node.Content = "rules", []*yaml.Node{word("scope"), word(d.Scope), word(d.Kind.list()), list}
	}
	node.Style = yaml.FlowStyle
	line, err = yaml.Marshal([]*yaml.Node{&node})
	return key, line, err
}
