// Package viewer shows a trace of reading as web pages: the timeline by
// agent, a tree of the files with how much of each was read, and the source as
// it was then, with its notes. [Viewer] serves the pages live, and [Render]
// writes the same ones to a folder.
package viewer

import (
	"cmp"
	"context"
	"embed"
	"io/fs"
	"iter"
	"path/filepath"

	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/tracing/trace"
	"github.com/vanzik/vanzik/server/theme"
)

//go:embed static
var static embed.FS

// Options say what to show.
type Options struct {
	Log trace.Log
	// Repo supplies the files as they are now, read or not. If it is nil,
	// the folder that the log names is used, where that still exists.
	Repo *repo.Repo
	// Title defaults to the log's name.
	Title string
}

// site is the pages of one log.
type site struct {
	Options
	*model
	live bool
	// etag names the state that a live page is drawn from.
	etag string
}

// drawer writes one page or asset.
type drawer func(context.Context, *page)

func (s *site) add(batch trace.Batch) {
	root := ""
	if s.Repo != nil {
		root = s.Repo.Root
	}
	s.model.add(batch, root)
	s.findRepo()
}

// pages lists the site. All names are in one folder, so links are plain names.
func (s *site) pages() iter.Seq2[string, drawer] {
	asset := func(files fs.FS, name string) drawer {
		return func(_ context.Context, p *page) {
			data, _ := fs.ReadFile(files, name) // It is embedded.
			p.Write(data)
		}
	}
	return func(yield func(string, drawer) bool) {
		more := true
		emit := func(name string, draw drawer) { more = more && yield(name, draw) }
		paged := func(l *listing, a *agent) {
			for n := 1; n <= l.pageCount(); n++ {
				emit(l.pageName(n), func(_ context.Context, p *page) { s.drawListing(p, l, a, n) })
			}
		}
		emit("theme.css", asset(theme.Files, "theme.css"))
		emit("icon.svg", asset(theme.Files, "icon.svg"))
		emit("trace.css", asset(static, "static/trace.css"))
		if s.live {
			emit("live.js", asset(static, "static/live.js"))
			emit("note.js", asset(static, "static/note.js"))
		}
		emit("files.html", s.drawTree)
		paged(&s.all, nil)
		paged(&s.notes, nil)
		paged(&s.refused, nil)
		for _, a := range s.agents {
			paged(&a.listing, a)
		}
		for _, v := range s.versions {
			emit(v.page, func(ctx context.Context, p *page) { s.drawSource(ctx, p, v) })
		}
	}
}

// begin starts a page. The tab is the page of the menu that it belongs to.
func (s *site) begin(p *page, name, tab string) {
	title := cmp.Or(s.Title, filepath.Base(string(s.Log)))
	p.put(`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">{}
<title>`, when(!s.live, `
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'self' file:; img-src 'self' file:">`))
	p.text(name+" · "+title, true)
	p.put(`</title>
<link rel="icon" href="icon.svg"><link rel="stylesheet" href="theme.css"><link rel="stylesheet" href="trace.css">{}
</head><body>
<header class="top"><a class="brand" href="index.html"><img src="icon.svg" width="26" height="26" alt=""><span class="clip">{}</span></a><nav aria-label="Pages">`,
		when(s.live, `<script type="module" src="live.js"></script>`), title)
	for _, link := range [][2]string{{"index", "Timeline"}, {"files", "Files"}, {"notes", "Notes"}, {"refused", "Refused"}} {
		p.put(`<a href="{}.html"{}>{}</a>`, link[0], when(link[0] == tab, ` aria-current="page"`), link[1])
	}
	p.put(`</nav>`)
	if s.live {
		p.put(`<span id="connection" class="badge allow" role="status" data-etag="{}">Live</span>`, s.etag)
	}
	p.put("</header>\n" + `<main class="stack">`)
	s.drawDamage(p)
}

func (s *site) drawDamage(p *page) {
	const listed = 5
	skipped := s.skipped()
	if len(skipped) == 0 {
		return
	}
	p.put(`<div class="notice hold"><strong>{} of the log could not be read.</strong><ul>`, count(len(skipped), "line"))
	for _, damage := range skipped[max(0, len(skipped)-listed):] {
		p.put(`<li>{}</li>`, term.Shorten(damage.String(), 300))
	}
	p.put(`</ul></div>`)
}

func (p *page) end() { p.put("</main></body></html>\n") }

func (p *page) heading(title, subtitle string) {
	p.put(`<header><h1>{}</h1><p class="muted">{}</p></header>`, title, subtitle)
}

func (p *page) empty(title string, advice markup) {
	p.put(`<div class="card empty"><h2>{}</h2><p>{}</p></div>`, title, advice)
}

func (p *page) meter(c coverage) {
	p.put(`<span class="meter"><progress max="100" value="{}" aria-label="{} of {} read"></progress><span class="number">{}%</span></span>`,
		c.percent(), grouped(c.seen), count(c.lines, "line"), c.percent())
}
