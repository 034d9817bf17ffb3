package verify

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/policy/rulebook"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/manifest"
	"github.com/vanzik/vanzik/internal/settings/posture"
)

// This file, permissions.go, safeguards.go and servers.go find what a change has made weaker than the base.

const undoOrAccept = "undo that, or accept it in the manifest with a reason"

// loadBase reads the base's manifest. One that is missing or invalid declared nothing.
func (r *run) loadBase() {
	file := filepath.Join(r.Dir, manifest.FileName)
	r.base.values = &feature.Files{Read: r.base.read}
	r.base.manifestText, _ = r.base.read(file)
	var err error
	if r.base.manifest, err = manifest.Parse(file, r.base.manifestText); err != nil {
		r.base.manifest = manifest.New(file)
	}
}

// manifestPlace returns the line of the first of some keys that the manifest has.
func (r *run) manifestPlace(keys ...string) findings.Place {
	for _, key := range keys {
		if line := r.manifest.Lines[key]; line > 0 {
			return r.place(r.manifest.File, line, 0)
		}
	}
	return r.place(r.manifest.File, 1, 0)
}

// weaker compares one agent's settings with the base's.
func (r *run) weaker(now posture.Posture) {
	before := r.base.posture(now.Agent, r.Dir)
	for _, f := range feature.OwnHooks() {
		if f.Own.Protects && !r.weakerDeclaration(now.Agent, f) {
			r.weakerEntry(now, before, f)
		}
	}
	r.weakerPermissions(now.Agent)
	judged := r.weakerSafeguards(now.Agent)
	for i, n := range now.Notes {
		same := func(other agents.Note) bool {
			return other.Kind == n.Kind && other.File == n.File && other.Message == n.Message
		}
		isJudged := slices.ContainsFunc(judged, func(at agents.Location) bool {
			return at.File == n.File && slices.Equal(feature.PathOf(at.Keys), n.Path)
		})
		if n.Kind == agents.Loosens && !isJudged && count(now.Notes[:i+1], same) > count(before.Notes, same) {
			r.add(now.Agent, permissionWidened, findings.Error, r.place(n.File, n.Line, n.Column), "new since "+r.Base+": "+n.Message, undoOrAccept)
		}
	}
}

func count(notes []agents.Note, counts func(agents.Note) bool) int {
	n := 0
	for _, note := range notes {
		if counts(note) {
			n++
		}
	}
	return n
}

// weakerDeclaration reports whether the manifest asks less of one of Vanzik's hooks than it did, and adds the finding.
func (r *run) weakerDeclaration(agent agents.Agent, f feature.Feature) bool {
	old, m := r.base.manifest, r.manifest
	was, declared := old.OwnHook(agent, f.Kind)
	if !declared || r.unreadable {
		return false
	}
	is, still := m.OwnHook(agent, f.Kind)
	var at findings.Place
	var message string
	switch {
	case len(m.Lines) == 0:
		at, message = r.manifestPlace(), fmt.Sprintf("the manifest is gone, and with it the demand for Vanzik's %s hook", f.Kind)
	case !m.Own[f.Kind]:
		at, message = r.manifestPlace(f.Key), fmt.Sprintf("the manifest no longer declares Vanzik's %s hook", f.Kind)
	case !still:
		at, message = r.manifestPlace("agents"), fmt.Sprintf("the manifest no longer declares Vanzik's %s hook for %s", f.Kind, agent.Info().Name)
	case old.Scope == agents.Project && m.Scope != agents.Project:
		at, message = r.manifestPlace("scope"), fmt.Sprintf("the manifest no longer declares Vanzik's %s hook for everyone in the project", f.Kind)
	case f.Own.Strength != nil && f.Own.Strength(is.Args) < f.Own.Strength(was.Args):
		at, message = r.manifestPlace("fail_mode"), fmt.Sprintf("the %s hook is fail-%s, and was fail-%s", f.Kind, m.FailMode, old.FailMode)
	default:
		return false
	}
	r.add(nil, guardWeakened, findings.Error, at, "since "+r.Base+", "+message, undoOrAccept)
	return true
}

// weakerEntry compares one of Vanzik's hooks in the committed settings, however it got there.
func (r *run) weakerEntry(now, before posture.Posture, f feature.Feature) {
	was, existed := committed(before, f.Kind)
	is, exists := committed(now, f.Kind)
	name := now.Agent.Info().Name
	switch {
	case !existed:
	case !exists:
		r.add(now.Agent, guardWeakened, findings.Error, r.hooksPlace(now, was.File.Path), fmt.Sprintf("%s has lost the %s hook that it had in %s", name, f.Kind, r.Base), undoOrAccept)
	case f.Own.Strength != nil && f.Own.Strength(is.Args) < f.Own.Strength(was.Args):
		message := fmt.Sprintf("the %s hook of %s is less strict than in %s", f.Kind, name, r.Base)
		if is.Mode() != "" {
			message += fmt.Sprintf(": fail-%s, and it was fail-%s", is.Mode(), was.Mode())
		}
		r.add(now.Agent, guardWeakened, findings.Error, r.entryPlace(is), message, undoOrAccept)
	}
}

// committed returns the weakest entry of a kind in the project's files.
func committed(p posture.Posture, kind feature.Kind) (posture.Entry, bool) {
	entries := slices.DeleteFunc(slices.Clone(p.Entries), func(e posture.Entry) bool { return e.Kind != kind || e.File.Scope != agents.Project })
	if len(entries) == 0 {
		return posture.Entry{}, false
	}
	if strength := feature.Of(kind).Own.Strength; strength != nil {
		return slices.MinFunc(entries, func(a, b posture.Entry) int { return strength(a.Args) - strength(b.Args) }), true
	}
	return entries[0], true
}

// projectRules checks the manifest's policy section, and compares it with the base's.
func (r *run) projectRules() {
	file := r.manifest.File
	text, _ := r.files.read(file)
	now, err := rulebook.ProjectEntries(file, text)
	if err != nil && !r.unreadable {
		r.invalid(file, err)
	}
	if err != nil || r.base == nil {
		return
	}
	before, _ := rulebook.ProjectEntries(file, r.base.manifestText)
	for _, e := range now {
		isOld := slices.ContainsFunc(before, func(old rulebook.Entry) bool { return old.Identity() == e.Identity() })
		if e.Kind == rulebook.Allow && !isOld {
			r.add(nil, exceptionAdded, findings.Error, r.place(file, e.Line, 0), fmt.Sprintf("the exception for %s `%s` is new or changed since %s", e.Scope, e.Target, r.Base), undoOrAccept)
		}
	}
	for _, old := range before {
		hasEnded := !old.Until.IsZero() && old.Until.Before(time.Now())
		if old.Kind != rulebook.Allow && !hasEnded && !slices.ContainsFunc(now, func(e rulebook.Entry) bool { return upholds(e, old) }) {
			r.add(nil, denialDropped, findings.Error, r.manifestPlace("policy"), fmt.Sprintf("the project's rule `%s %s %s` is gone, or weaker than in %s", old.Kind, old.Scope, old.Target, r.Base), undoOrAccept)
		}
	}
}

// upholds reports whether a rule stops what an older one did, at least as firmly and as long.
func upholds(e, old rulebook.Entry) bool {
	asFirm := e.Kind == old.Kind || e.Kind == rulebook.Deny
	endsSooner := old.Until.IsZero() || e.Until.Before(old.Until)
	asLong := e.Until.IsZero() || !endsSooner
	return e.Scope == old.Scope && e.Target == old.Target && asFirm && asLong
}
