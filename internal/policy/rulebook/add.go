package rulebook

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/policy/inquiry"
	"github.com/vanzik/vanzik/internal/policy/layers"
	"github.com/vanzik/vanzik/settingsedit"
)

// newManifest starts a manifest that Vanzik makes. One with nothing more in it is deleted again.
const newManifest = "# This project's rules for coding agents; see `vanzik rule --help`.\nversion: 1\n"

// pages is the text of the files while an edit is planned.
type pages struct {
	book    *Book
	project *layers.Project // may be nil
	user    settingsedit.Change
	policy  *engine.Policy
	// shared and rules are set once the project's file is opened.
	shared settingsedit.Change
	rules  *engine.ProjectRules
	// trusted has the project's exceptions that this edit adds.
	trusted []engine.Exception
	// userEdited keeps a policy that does not exist yet from being written for nothing.
	userEdited bool
}

func (b *Book) open(cwd string) (*pages, error) {
	user, policy, err := b.read()
	return &pages{book: b, project: b.source.Project(cwd), user: user, policy: policy}, err
}

func (p *pages) openShared() error {
	if p.rules != nil {
		return nil
	}
	file, err := settingsedit.Read(p.project.File())
	if err != nil {
		return err
	}
	p.shared = settingsedit.Change{File: file, New: file.Data}
	if !file.Exists {
		if err := p.project.Problem(); err != nil {
			return err
		}
		if p.shared.File, err = settingsedit.Read(filepath.Join(p.project.Root, layers.ManifestName)); err != nil {
			return err
		}
		p.shared.New = []byte(newManifest)
	}
	p.rules, err = engine.LoadProject(p.shared.File.Path, p.shared.New)
	return hint.Wrap(err, "mend the file, then try again; nothing was written")
}

// change rewrites one of the two files, and loads the result.
func (p *pages) change(shared bool, rewrite func(name string, text []byte, section string) ([]byte, error)) (err error) {
	if !shared {
		p.userEdited = true
		if p.user.New, err = rewrite(p.user.File.Path, p.user.New, userKey); err == nil {
			p.policy, err = engine.Load(p.user.File.Path, p.user.New)
		}
		return err
	}
	if err := p.openShared(); err != nil {
		return err
	}
	if p.shared.New, err = rewrite(p.shared.File.Path, p.shared.New, engine.ProjectKey); err == nil {
		p.rules, err = engine.LoadProject(p.shared.File.Path, p.shared.New)
	}
	return err
}

func (p *pages) entries(shared bool) []Entry {
	switch {
	case !shared:
		return entriesOf(p.policy.UserRules(), p.policy.UserExceptions())
	case p.rules != nil:
		return entriesOf(p.rules.Rules(), p.rules.Exceptions())
	case p.project != nil:
		return entriesOf(p.project.Rules().Rules(), p.project.Rules().Exceptions())
	}
	return nil
}

// explain judges a request by the files as they would be.
func (p *pages) explain(req engine.Request) engine.Explanation {
	return p.book.source.Trying(p.policy, req, p.rules, p.trusted...).Explain(req, engine.Env{})
}

func (p *pages) finish(edit *Edit) *Edit {
	edit.dir = p.book.source.Dir
	if p.userEdited {
		edit.Plan = append(edit.Plan, p.user)
	}
	if p.rules != nil {
		p.shared.Remove = string(p.shared.New) == newManifest || len(p.shared.New) == 0
		edit.Plan = append(edit.Plan, p.shared)
	}
	for _, e := range p.trusted {
		edit.then = append(edit.then, func() error { return p.project.SetTrust(e, true) })
	}
	return edit
}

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
	it, err := placed{d, p.project, p.book.source.Home}.item()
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

// probes returns the calls that a draft is most plainly about, one for each connected agent.
func (p *pages) probes(d Draft) []engine.Request {
	actions := []string{d.Action}
	if d.Scope == engine.ScopeFilesystem && d.Action == "" {
		actions = []string{engine.ActionRead, engine.ActionWrite}
	}
	var probes []engine.Request
	for _, action := range actions {
		q := inquiry.Question{Scope: d.Scope, Target: d.Target, Action: action, Cwd: d.Cwd, PowerShell: d.PowerShell}
		req, err := q.Request()
		// A call with other arguments is not what the draft is about.
		if err != nil || d.Arguments != nil {
			continue
		}
		req = p.book.observe(req)
		agents := p.policy.Agents()
		if agents == nil {
			agents = []string{""}
		}
		for _, req.AgentID = range agents {
			probes = append(probes, req)
		}
	}
	return probes
}

func (p *pages) decideAll(probes []engine.Request) []engine.Decision {
	decisions := make([]engine.Decision, len(probes))
	for i, req := range probes {
		decisions[i] = p.explain(req).Decision
	}
	return decisions
}

// ErrNeedsForce is the error for an exception to a denial, without [Draft.Force].
var ErrNeedsForce = errors.New("a rule denies this")

// exceptionEffect refuses an exception that changes nothing about a call that is stopped.
func exceptionEffect(d Draft, before, after []engine.Decision) (note string, err error) {
	var stands *engine.Decision
	helps := false
	for i := range after {
		helps = helps || after[i].Decision == engine.Allow && before[i].Decision != engine.Allow
		if after[i].Decision != engine.Allow && (stands == nil || after[i].Decision == engine.Deny) {
			stands = &after[i]
		}
	}
	switch {
	case stands == nil && !helps && len(after) > 0 && !strings.ContainsAny(d.Target, "*?"):
		return "no rule objects to this at present", nil
	case stands == nil:
		return "", nil
	}
	why := fmt.Sprintf("%s (%s)", stands.Reason, stands.MatchedRule)
	switch {
	case helps:
		return "in some cases a rule still applies: " + why, nil
	case stands.Layer == engine.LayerTeam:
		return "", hint.Wrap(errors.New("the team's policy stops this: "+why), "ask whoever keeps the team's policy; nothing was written")
	case stands.Decision == engine.Deny && !d.Force:
		return "", hint.Wrap(fmt.Errorf("%w: %s", ErrNeedsForce, why), "to lift a denial, add --force; nothing was written")
	}
	return "", hint.Wrap(errors.New("this exception would not lift the rule: "+why),
		"no exception lifts the rules that protect Vanzik, nor a project's those for keys; a link needs an exception for where it leads")
}
