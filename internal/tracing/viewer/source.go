package viewer

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/vanzik/vanzik/internal/tracing/trace"
	"github.com/vanzik/vanzik/internal/tracing/viewer/highlight"
)

// How many of a file's steps, and of its neighbouring versions, its page lists.
const (
	stepsPerFile   = 20
	versionsAround = 5
)

// drawSource draws a file as it was when read, with its notes beside their lines.
func (s *site) drawSource(ctx context.Context, p *page, v *version) {
	s.begin(p, path.Base(v.File), "files")
	s.drawFileHead(p, v)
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
	p.put(` · <code title="{}">{}</code></p></header>`, v.Hash, clip(v.Hash, 19))

	if all := s.files[v.File]; len(all) > 1 {
		at := slices.Index(all, v)
		p.put(`<nav class="cluster" aria-label="Versions"><span class="muted">The file was seen in {}:</span>`, count(len(all), "version"))
		for i := max(0, at-versionsAround); i < min(len(all), at+versionsAround+1); i++ {
			p.put(`<a class="button" href="{}"{}>{}</a>`, all[i].page, when(i == at, ` aria-current="page"`), i+1)
		}
		p.put(`</nav>`)
	}

	p.put(`<details id="steps" class="card"><summary>{}{}</summary><ol class="steps">`,
		count(len(v.steps), "step"), when(len(v.steps) > stepsPerFile, ", of which these are the latest"))
	for _, n := range v.steps[max(0, len(v.steps)-stepsPerFile):] {
		s.drawStep(p, n)
	}
	p.put(`</ol></details><p class="cluster key"><span class="read">Read</span><span class="glimpsed">Shown by a search or a diff</span><span>Not seen</span></p>`)
}

// cursor tells whether lines, asked for in order, lie in merged ranges.
type cursor []trace.Range

func (c *cursor) has(line int) bool {
	for len(*c) > 0 && (*c)[0].End < line {
		*c = (*c)[1:]
	}
	return len(*c) > 0 && (*c)[0].Start <= line
}

// drawLines starts a new block at each line that has notes, which stand beside it.
func (s *site) drawLines(p *page, v *version, lines []string, notesAt map[int][]int, noted cursor) {
	read, glimpsed := cursor(merge(v.read)), cursor(merge(v.glimpsed))
	line := 0
	startLine := func() {
		line++
		if line == 1 || notesAt[line] != nil {
			p.put(when(line > 1, `</div></div>`) + `<div class="block">`)
			s.drawNotes(p, notesAt[line])
			p.put(`<div class="lines">`)
		}
		class := when(glimpsed.has(line), "glimpsed")
		if read.has(line) {
			class = "read"
		}
		p.put(`<p id="L{}" class="{}{}"><i>{}</i><code>`, line, class, when(noted.has(line), " noted"), line)
	}
	p.put(`<div class="card source{}">`, when(len(v.notes) > 0, " annotated"))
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
		`<button class="primary">Add note</button></form>`, v.page, when(v.Lines > 0, " required"))
}
