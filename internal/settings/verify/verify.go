// Package verify checks the agent settings that a repository holds. It needs no
// server, network or home folder, and runs nothing that those settings name.
package verify

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/manifest"
	"github.com/vanzik/vanzik/internal/settings/posture"
)

// maxMessage cuts a message that quotes a whole script.
const maxMessage = 240

// Options says what to check.
type Options struct {
	Dir string
	// Require lists agents whose settings must hold the firewall, besides the manifest's.
	Require []agents.Agent
	// Base is a revision. Code that is new or changed since then is an error, and so is a weaker guard.
	Base string
}

// run is one verification.
type run struct {
	Options
	files    *workingCopy
	base     *baseCopy
	manifest *manifest.Manifest
	// unreadable is true when there is a manifest, and manifest is not it.
	unreadable bool
	// values reads the files that hold servers, permissions and settings, and held has the declared ones that are in them.
	values *feature.Files
	held   []agents.Location

	found   []findings.Finding
	seen    map[findingKey]bool
	secrets []string
}

type findingKey struct {
	rule, message string
	place         findings.Place
}

// Run checks a folder. Files are named from the top of its repository.
func Run(ctx context.Context, options Options) (findings.Report, error) {
	report := findings.Report{Tool: "vanzik verify", Rules: Rules()}
	repository, err := repo.Find(options.Dir)
	if err != nil {
		return report, err
	}
	r := &run{Options: options, seen: map[findingKey]bool{}}
	if r.files, err = openWorkingCopy(ctx, repository, options.Dir); err != nil {
		return report, err
	}
	r.Dir = r.files.dir
	if options.Base != "" {
		if r.base, err = openBase(ctx, r.files, options.Base); err != nil {
			return report, err
		}
		defer r.base.tree.Close()
	}
	r.loadManifest()
	if r.base != nil {
		r.loadBase()
	}
	r.declaredValues()
	r.projectRules()

	for _, agent := range registry.All() {
		site, asked := recording(r.files.site(r.Dir))
		top := posture.Of(agent, site)
		r.guards(top)
		r.teamHooks(top)
		r.settings(top)
		if r.base != nil {
			r.weaker(top)
		}
		// An agent that starts in a subfolder reads the settings there.
		for _, dir := range r.files.foldersHolding(*asked) {
			r.settings(posture.Of(agent, r.files.site(dir)))
		}
	}
	if r.base != nil {
		r.weakerServers()
		if r.base.err != nil {
			return report, r.base.err
		}
	}

	r.accept()
	for i, f := range r.found {
		r.found[i].Message = term.Shorten(r.redact(f.Message), maxMessage)
		r.found[i].File = path.Join(r.files.prefix, f.File)
	}
	report.Findings = r.found
	report.Sort()
	return report, nil
}

func (r *run) loadManifest() {
	file := filepath.Join(r.Dir, manifest.FileName)
	m, err := manifest.Load(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.unreadable = true
		r.invalid(file, err)
	}
	r.manifest = cmp.Or(m, manifest.New(file))
}

// invalid reports each fault of a manifest.
func (r *run) invalid(file string, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, one := range joined.Unwrap() {
			r.invalid(file, one)
		}
		return
	}
	fault, ok := errors.AsType[*manifest.Error](err)
	if !ok {
		fault = &manifest.Error{File: file, Message: err.Error()}
	}
	r.add(nil, manifestInvalid, findings.Error, r.place(fault.File, fault.Line, 0), fault.Message, cmp.Or(fault.Suggestion, "mend the manifest"))
}

func (r *run) place(file string, line, column int) findings.Place {
	name, _ := filepath.Rel(r.Dir, file) // Both are absolute.
	return findings.Place{File: filepath.ToSlash(name), Line: max(line, 1), Column: column}
}

// add records a finding once, however many agents or folders lead to it.
func (r *run) add(agent agents.Agent, rule string, severity findings.Severity, at findings.Place, message, fix string) {
	key := findingKey{rule, message, at}
	if rule == hooksOff {
		key.message = "" // One switch can bind several agents.
	}
	if r.seen[key] {
		return
	}
	r.seen[key] = true
	f := findings.Finding{Rule: rule, Severity: severity, Place: at, Message: message, Fix: fix}
	if agent != nil {
		f.Properties = map[string]any{"agent": agent.Info().ID}
	}
	r.found = append(r.found, f)
}

// accept marks the findings that the manifest accepts, and reports the acceptances that are of no use.
func (r *run) accept() {
	var ids []string
	for _, rule := range Rules() {
		ids = append(ids, rule.ID)
	}
	found := r.found
	// These come and go with --base, and with a base the first stands in for runs-code.
	ofAChange := []string{codeChanged, guardWeakened, denialDropped, permissionWidened, exceptionAdded}
	if r.base != nil {
		ofAChange = append(ofAChange, runsCode)
	}
	for _, a := range r.manifest.Accept {
		used := false
		for i, f := range found {
			matched, _ := path.Match(a.File, f.File)
			inFile := a.File == "" || matched || path.Clean(a.File) == f.File
			if f.Rule == a.Rule && inFile && strings.Contains(f.Message, a.Match) {
				r.found[i].Accepted, used = a.Reason, true
			}
		}
		at := r.place(r.manifest.File, a.Line, 0)
		if _, err := hint.OneOf("rule", a.Rule, ids); err != nil {
			r.add(nil, manifestInvalid, findings.Error, at, err.Error(), "use a rule id as `vanzik verify` prints it")
		} else if !used && !slices.Contains(ofAChange, a.Rule) {
			r.add(nil, acceptanceUnused, findings.Warning, at, "no finding matches this acceptance of "+a.Rule, "remove it")
		}
	}
}
