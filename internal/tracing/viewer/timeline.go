package viewer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

const (
	stepsPerPage = 500
	noteTeaser   = 600 // characters of a note in a listing; its file's page has all of it
	filesPerStep = 6
	laneCells    = 80
)

func (l *listing) pageCount() int { return max(1, (len(l.steps)+stepsPerPage-1)/stepsPerPage) }

func (l *listing) pageName(n int) string {
	if n == 1 {
		return l.name + ".html"
	}
	return l.name + "-" + strconv.Itoa(n) + ".html"
}

func (a *agent) label() string { return cmp.Or(term.Shorten(a.id, 100), "unnamed agent") }

// drawListing draws page n of the timeline, of the notes, of the refusals, or of agent a's steps.
func (s *site) drawListing(p *page, l *listing, a *agent, n int) {
	switch {
	case a != nil:
		s.begin(p, a.label(), s.all.name)
		p.put(`<a href="index.html">← All agents</a>`)
		p.heading(a.label(), count(len(a.steps), "step")+" and "+count(a.notes, "note")+" in "+count(len(a.sessions), "session")+".")
	case l == &s.notes:
		s.begin(p, "Notes", l.name)
		p.heading("Notes", "What agents and people made of the code.")
		if len(l.steps) == 0 {
			p.empty("No notes yet", `An agent pins a note to lines with <code>vanzik vr note</code>.`+when(s.live, ` You can add one on any file's page.`))
		}
	case l == &s.refused:
		s.begin(p, "Refused", l.name)
		p.heading("Refused", "What agents tried to read and were not shown.")
		if len(l.steps) == 0 {
			p.empty("Nothing was refused", `A step appears here when the reader or a confinement stops an agent.`)
		}
	default:
		s.begin(p, "Timeline", l.name)
		p.heading("Timeline", "Every step, in the order that it was taken.")
		if len(l.steps) == 0 {
			p.empty("Nothing was read yet", `Steps appear here when an agent runs <code>vanzik vr</code> with <code>VR_LOG</code> set to this log.`)
		} else if n == 1 {
			s.drawSummary(p)
		}
	}
	drawPager(p, l, n)
	day := ""
	for _, step := range l.steps[(n-1)*stepsPerPage : min(n*stepsPerPage, len(l.steps))] {
		if d := s.steps[step].Time.Local().Format("Monday, 2 January 2006 (MST)"); d != day {
			p.put(`{}<h2>{}</h2><ol class="card steps">`, when(day != "", `</ol>`), d)
			day = d
		}
		s.drawStep(p, step)
	}
	p.put(when(day != "", `</ol>`))
	drawPager(p, l, n)
	p.end()
}

func drawPager(p *page, l *listing, n int) {
	last := l.pageCount()
	if last == 1 {
		return
	}
	link := func(to int, rel, label string) {
		if to != n && to >= 1 && to <= last {
			p.put(`<a class="button" rel="{}" href="{}">{}</a>`, rel, l.pageName(to), label)
		}
	}
	p.put(`<nav class="cluster" aria-label="Pages of this list">`)
	link(1, "first", "First")
	link(n-1, "prev", "Earlier")
	p.put(`<span class="muted">Page {} of {}</span>`, n, last)
	link(n+1, "next", "Later")
	link(last, "last", "Latest")
	p.put(`</nav>`)
}

// drawSummary draws the totals, and a lane for each agent that shows when it was busy.
func (s *site) drawSummary(p *page) {
	p.put(`<div class="tiles"><div class="card tile"><span class="muted">Steps</span><b>{}</b></div>`+
		`<a class="card tile" href="files.html"><span class="muted">Files</span><b>{}</b></a>`+
		`<a class="card tile" href="notes.html"><span class="muted">Notes</span><b>{}</b></a>`+
		`<a class="card tile{}" href="refused.html"><span class="muted">Refused</span><b>{}</b></a></div><div class="card lanes">`,
		grouped(len(s.steps)), grouped(len(s.files)), grouped(len(s.notes.steps)), when(len(s.refused.steps) > 0, " deny"), grouped(len(s.refused.steps)))
	byTime := func(a, b trace.Record) int { return a.Time.Compare(b.Time) }
	start := slices.MinFunc(s.steps, byTime).Time
	length := slices.MaxFunc(s.steps, byTime).Time.Sub(start).Seconds() + 1e-3
	for _, a := range s.agents {
		var busy [laneCells]bool
		for _, step := range a.steps {
			busy[min(laneCells-1, int(laneCells*s.steps[step].Time.Sub(start).Seconds()/length))] = true
		}
		p.put(`<a class="lane a{}" href="{}"><b class="agent clip">{}</b><svg viewBox="0 0 {} 1" preserveAspectRatio="none" aria-hidden="true">`,
			a.colour, a.pageName(1), a.label(), laneCells)
		for x, on := range busy {
			if on {
				p.put(`<rect x="{}" width=".8" height="1"/>`, x)
			}
		}
		p.put(`</svg><span class="muted">{}, {}</span></a>`, count(len(a.steps), "step"), count(a.notes, "note"))
	}
	p.put(`</div>`)
}

func toneOf(op trace.Op) markup {
	switch op {
	case trace.OpRead:
		return "info"
	case trace.OpNote:
		return "hold"
	case trace.OpRefused:
		return "deny"
	}
	return "plain"
}

func (s *site) drawStep(p *page, n int) {
	r := &s.steps[n]
	a := s.byName[r.Agent]
	p.put(`<li id="step-{}"><time class="muted">{}</time><a class="agent clip a{}" href="{}" title="Session {}">{}</a>`+
		`<span><span class="badge {}">{}</span></span><div class="what">`,
		n+1, r.Time.Local().Format(time.TimeOnly), a.colour, a.pageName(1), term.Shorten(r.Session, 100), a.label(),
		toneOf(r.Op), term.Shorten(cmp.Or(r.Kind, string(r.Op)), 32))
	if v := s.version(r.Version); v != nil {
		anchor := "L" + strconv.Itoa(r.Start)
		if r.Op == trace.OpNote {
			anchor = "note-" + strconv.Itoa(n+1)
		}
		p.put(`<a href="{}#{}"><code>{}{}</code></a>`, v.page, anchor, r.File, lineSuffix(r.Range))
	} else {
		p.put(`<code>{}</code>`, term.Shorten(cmp.Or(r.Query, r.File), noteTeaser))
	}
	if r.Committed {
		p.put(` <span class="muted">at <code>{}</code></span>`, shortRev(r.Rev))
	}
	if r.Text != "" {
		p.put(`<p class="prose">{}</p>`, term.Shorten(r.Text, noteTeaser))
	}
	if r.Op != trace.OpRead && len(r.Shown) > 0 {
		s.drawShown(p, r.Shown)
	}
	p.put("</div></li>\n")
}

// drawShown lists the files whose lines a search or a diff printed.
func (s *site) drawShown(p *page, shown []trace.Excerpt) {
	p.put(`<p class="shown">`)
	for _, e := range shown[:min(len(shown), filesPerStep)] {
		line := 1
		if ranges := merge(e.Ranges, e.Clipped); len(ranges) > 0 {
			line = ranges[0].Start
		}
		p.put(`<a href="{}#L{}">{}</a> `, s.version(e.Version).page, line, e.File)
	}
	if len(shown) > filesPerStep {
		p.put(`<span class="muted">and {} more</span>`, grouped(len(shown)-filesPerStep))
	}
	p.put(`</p>`)
}

func lineSuffix(r trace.Range) string {
	switch r.End {
	case 0:
		return ""
	case r.Start:
		return fmt.Sprintf(":%d", r.Start)
	}
	return fmt.Sprintf(":%d-%d", r.Start, r.End)
}

func shortRev(rev string) string { return rev[:min(len(rev), 10)] }
