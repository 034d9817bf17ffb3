package viewer

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/tracing/trace"
	"github.com/vanzik/vanzik/internal/tracing/viewer/highlight"
)

// How many of a file's steps, and of its neighbouring versions, its page lists.
const (
	stepsPerFile   = 20
	versionsAround = 5
)

// A browser lays out only the visible blocks of a long file.
const (
	longFile      = 1000
	linesPerBlock = 200 // The stylesheet knows their height.
)

// drawSource draws a file as it was when read, with its notes beside their lines.
func (s *site) drawSource(ctx context.Context, p *page, v *version) {
	s.begin(p, path.Base(v.File), "files")
	s.drawFileHead(p, v)
	s.drawChange(ctx, p, v)
	s.drawOtherNotes(p, v)
	data, err := s.Log.Content(ctx, s.Repo, v.Version)
	if err != nil {
		p.put(`<p class="notice hold"><strong>The code cannot be shown as it was when read.</strong> `+
			`Its copy is not in <code>{}</code> beside the log, and the repository no longer has this content.</p>`, path.Base(strings.ReplaceAll(s.Log.Store(), `\`, "/")))
	}
	lines := trace.Lines(data)
	notesAt := map[int][]int{} // by first line; 0 for notes that have none to stand beside
	var noted []trace.Range
	for _, n := range v.notes {
		r := s.steps[n].Range
		if r.Start > len(lines) {
			r = trace.Range{}
		}
		notesAt[r.Start], noted = append(notesAt[r.Start], n), append(noted, r)
	}
	s.drawNotes(p, notesAt[0])
	if len(lines) > 0 {
		s.drawLines(p, v, lines, notesAt, merge(noted))
	}
	p.put(`</main>`)
	if s.live && err == nil {
		drawNoteForm(p, v)
	}
	p.put("</body></html>\n")
}

func (s *site) drawFileHead(p *page, v *version) {
	c := v.coverage()
	dir, name := path.Split(v.File)
	p.put(`<header><h1><span class="muted">{}</span>{}</h1><p class="muted">{} of {} read · `, dir, name, grouped(c.seen), count(c.lines, "line"))
	switch {
	case v.Committed:
		p.put(`commit <code>{}</code>`, shortRev(v.Rev))
	case v.Rev != "":
		p.put(`working copy on <code>{}</code>`, shortRev(v.Rev))
	default:
		p.put(`working copy`)
	}
	p.put(` · <code title="{}">{}</code></p></header>`, v.Hash, term.Shorten(v.Hash, 20))

	if all := s.files[v.File]; len(all) > 1 {
		at := slices.Index(all, v)
		p.put(`<nav class="cluster" aria-label="Versions"><span class="muted">The file was seen in {}:</span>`, count(len(all), "version"))
		for i := max(0, at-versionsAround); i < min(len(all), at+versionsAround+1); i++ {
			p.put(`<a class="button" href="{}"{}>{}</a>`, all[i].page, when(i == at, ` aria-current="page"`), i+1)
		}
		p.put(`</nav>`)
	}

	s.drawFold(p, "steps", count(len(v.steps), "step"), v.steps, false)
}

// drawChange says so if the working copy no longer has this version.
func (s *site) drawChange(ctx context.Context, p *page, v *version) {
	now := s.present(ctx, v.File)
	switch {
	case now.gone:
		p.put(`<p class="notice hold"><strong>The working copy does not have this file.</strong></p>`)
	case now.hash != "" && now.hash != v.Hash:
		p.put(`<p class="notice hold"><strong>The working copy differs from this version.</strong>`)
		if current := s.versions[versionKey{v.File, now.hash}]; current != nil {
			p.put(` <a href="{}">See the present one.</a>`, current.page)
		}
		p.put(`</p>`)
	}
}

// drawOtherNotes lists the notes on the file's other versions, which have no lines here.
func (s *site) drawOtherNotes(p *page, v *version) {
	var notes []int
	for _, other := range s.files[v.File] {
		if other != v {
			notes = append(notes, other.notes...)
		}
	}
	slices.Sort(notes)
	if len(notes) > 0 {
		s.drawFold(p, "other-notes", count(len(notes), "note")+" on other versions", notes, true)
	}
}

// drawFold draws the latest of some steps under a heading that folds them away.
func (s *site) drawFold(p *page, id, heading string, steps []int, open bool) {
	p.put(`<details id="{}" class="card fold"{}><summary>{}{}</summary><ol class="steps">`,
		id, when(open, " open"), heading, when(len(steps) > stepsPerFile, ", of which these are the latest"))
	for _, n := range steps[max(0, len(steps)-stepsPerFile):] {
		s.drawStep(p, n)
	}
	p.put(`</ol></details>`)
}

// drawLines starts a new block at each line that has notes, which stand beside it.
func (s *site) drawLines(p *page, v *version, lines []string, notesAt map[int][]int, noted cursor) {
	read, glimpsed, clipped := cursor(merge(v.read)), cursor(merge(v.glimpsed)), cursor(merge(v.clipped))
	long := len(lines) > longFile
	line, blockStart := 0, 0
	startLine := func() {
		line++
		blockIsFull := long && line-blockStart == linesPerBlock
		if line == 1 || notesAt[line] != nil || blockIsFull {
			blockStart = line
			p.put(when(line > 1, `</div></div>`) + `<div class="block">`)
			s.drawNotes(p, notesAt[line])
			p.put(`<div class="lines">`)
		}
		var class markup
		switch {
		case read.has(line):
			class = "read"
		case glimpsed.has(line):
			class = "glimpsed"
		case clipped.has(line):
			class = "clipped"
		}
		p.put(`<p id="L{}" class="{}{}"><i>{}</i><code>`, line, class, when(noted.has(line), " noted"), line)
	}
	p.put(`<p class="cluster key"><span class="read">Read</span><span class="glimpsed">Shown by a search or a diff</span>{}<span>Not seen</span></p>`,
		when(v.seenInPart(), `<span class="clipped">Shown in part</span>`))
	p.put(`<div class="card source{}{}">`, when(len(v.notes) > 0, " annotated"), when(long, " long"))
	startLine()
	for class, text := range highlight.Tokens(v.File, strings.Join(lines, "\n")) {
		for more := true; more; {
			var piece string
			piece, text, more = strings.Cut(text, "\n")
			if class == highlight.Plain {
				p.text(piece, false)
			} else {
				p.put(`<span class="{}">{}</span>`, markup(class), piece)
			}
			if more {
				p.put("</code></p>\n")
				startLine()
			}
		}
	}
	p.put(`</code></p></div></div></div>`)
}

func (s *site) drawNotes(p *page, notes []int) {
	if len(notes) == 0 {
		return
	}
	p.put(`<div class="notes">`)
	for _, n := range notes {
		r := &s.steps[n]
		a := s.byName[r.Agent]
		p.put(`<article class="note" id="note-{}"><header class="cluster"><span class="badge hold">{}</span><span class="agent clip a{}">{}</span>`+
			`<code class="muted">{}</code><a href="{}#step-{}" title="{}"><time>{}</time></a></header><p class="prose">{}</p></article>`,
			n+1, r.Kind, a.colour, a.label(), lineSuffix(r.Range), s.all.pageName(n/stepsPerPage+1), n+1,
			r.Time.Local().Format(time.RFC1123), r.Time.Local().Format("15:04"), r.Text)
	}
	p.put(`</div>`)
}

// drawNoteForm draws the form outside <main>, which live updates replace.
func drawNoteForm(p *page, v *version) {
	p.put(`<form id="add-note" method="post" action="{}"><p class="notice deny" role="alert" hidden></p>`+
		`<label class="field"><span>Lines</span><input name="lines" placeholder="12-20" autocomplete="off"{}></label>`+
		`<label class="field"><span>Kind</span><input name="kind" value="note" list="kinds" maxlength="32" required></label>`+
		`<datalist id="kinds"><option value="finding"><option value="question"><option value="todo"></datalist>`+
		`<label class="field"><span>Note</span><textarea name="text" rows="1" placeholder="Click a line number, or shift-click for a range" required></textarea></label>`+
		`<button class="primary">Add note</button></form><script type="module" src="note.js"></script>`, v.page, when(v.Lines > 0, " required"))
}
