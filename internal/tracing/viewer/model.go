package viewer

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/vanzik/vanzik/internal/tracing/trace"
)

// model is a log, indexed for showing. Steps are referred to by their position.
type model struct {
	steps   []trace.Record
	damaged []trace.Damage
	torn    *trace.Damage

	roots    roots
	all      listing
	notes    listing
	refused  listing
	agents   []*agent // in order of appearance
	byName   map[string]*agent
	versions map[versionKey]*version
	files    map[string][]*version // in order of appearance
}

// listing is some of the steps, shown over pages that are named after it.
type listing struct {
	name  string
	steps []int
}

type agent struct {
	listing
	id       string
	colour   int
	sessions map[string]bool
	notes    int
}

type versionKey struct{ file, hash string }

// version is one content of a file, with all that happened to it.
type version struct {
	trace.Version
	page     string
	read     []trace.Range // by `vr read`
	glimpsed []trace.Range // in the output of a search or a diff
	clipped  []trace.Range // in part, being too long
	steps    []int
	notes    []int
	carried  carried
}

const agentColours = 6

func newModel() *model {
	return &model{
		all: listing{name: "index"}, notes: listing{name: "notes"}, refused: listing{name: "refused"},
		byName: map[string]*agent{}, versions: map[versionKey]*version{}, files: map[string][]*version{},
	}
}

// add takes in a batch. Its steps may lie in a repository at root, which can be empty.
func (m *model) add(batch trace.Batch, root string) {
	if batch.Restarted {
		*m = *newModel()
	}
	widened := m.roots.add(root)
	for i := range batch.Records {
		widened = m.roots.add(batch.Records[i].Root) || widened
	}
	if widened { // The earlier steps' files get other names, so they are indexed anew.
		batch.Records, batch.Damaged = slices.Concat(m.steps, batch.Records), slices.Concat(m.damaged, batch.Damaged)
		known := m.roots
		*m = *newModel()
		m.roots = known
	}
	m.damaged, m.torn = append(m.damaged, batch.Damaged...), batch.Torn
	first := len(m.steps)
	if first == 0 {
		m.steps = batch.Records
	} else {
		m.steps = append(m.steps, batch.Records...)
	}
	for n := first; n < len(m.steps); n++ {
		m.roots.rename(&m.steps[n])
		m.index(n, &m.steps[n])
	}
}

func (m *model) index(n int, r *trace.Record) {
	a := m.agent(r.Agent)
	a.sessions[r.Session] = true
	a.steps, m.all.steps = append(a.steps, n), append(m.all.steps, n)
	switch r.Op {
	case trace.OpRefused:
		m.refused.steps = append(m.refused.steps, n)
	case trace.OpNote:
		a.notes++
		v := m.touch(n, r.Version)
		v.notes, m.notes.steps = append(v.notes, n), append(m.notes.steps, n)
	case trace.OpOutline:
		if r.File != "" {
			m.touch(n, r.Version)
		}
	}
	for _, seen := range r.Seen() {
		v := m.touch(n, seen.Version)
		v.clipped = append(v.clipped, seen.Clipped...)
		if r.Op == trace.OpRead {
			v.read = append(v.read, seen.Ranges...)
		} else {
			v.glimpsed = append(v.glimpsed, seen.Ranges...)
		}
	}
}

func (m *model) agent(id string) *agent {
	a := m.byName[id]
	if a == nil {
		a = &agent{listing: listing{name: "agent-" + slug(id)}, id: id, colour: len(m.agents) % agentColours, sessions: map[string]bool{}}
		m.byName[id], m.agents = a, append(m.agents, a)
	}
	return a
}

func (m *model) version(of trace.Version) *version { return m.versions[versionKey{of.File, of.Hash}] }

// touch notes that step n concerns a version.
func (m *model) touch(n int, of trace.Version) *version {
	v := m.version(of)
	if v == nil {
		v = &version{Version: of, page: "source-" + slug(of.File+"\x00"+of.Hash) + ".html"}
		m.versions[versionKey{of.File, of.Hash}], m.files[of.File] = v, append(m.files[of.File], v)
	}
	v.Lines = max(v.Lines, of.Lines)
	if v.Committed && !of.Committed { // The working copy had this content too.
		v.Rev, v.Committed = of.Rev, false
	}
	if len(v.steps) == 0 || v.steps[len(v.steps)-1] != n {
		v.steps = append(v.steps, n)
	}
	return v
}

// slug names a page without using the log's text, so that the name is safe on
// any file system.
func slug(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:10])
}

// skipped returns the lines of the log that are not records.
func (m *model) skipped() []trace.Damage {
	if m.torn == nil {
		return m.damaged
	}
	return append(slices.Clip(m.damaged), *m.torn)
}
