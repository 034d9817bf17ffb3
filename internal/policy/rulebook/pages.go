package rulebook

import (
	"path/filepath"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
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
