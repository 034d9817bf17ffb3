package viewer

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/base/repo"
)

// In a repository with more files than this, a folder that no step touched is
// shown without its contents.
const fullTreeLimit = 5000

type folder struct {
	folders        map[string]*folder
	files          map[string]string // the path, by name
	total, touched int               // files at any depth
}

func (f *folder) add(path string, touched bool) {
	for rest := path; ; {
		if f.total == 0 {
			f.folders, f.files = map[string]*folder{}, map[string]string{}
		}
		f.total++
		if touched {
			f.touched++
		}
		name, below, deeper := strings.Cut(rest, "/")
		if !deeper {
			f.files[name] = path
			return
		}
		if f.folders[name] == nil {
			f.folders[name] = &folder{}
		}
		f, rest = f.folders[name], below
	}
}

func (s *site) drawTree(ctx context.Context, p *page) {
	var root folder
	for path := range s.files {
		root.add(path, true)
	}
	var others []string
	var err error
	if s.Repo != nil {
		others, err = s.Repo.Files(ctx, repo.WorkingCopy)
	}
	for _, path := range others {
		if s.files[path] == nil {
			root.add(path, false)
		}
	}
	s.begin(p, "Files", "files")
	p.heading("Files", "Steps touched "+grouped(root.touched)+" of "+count(root.total, "file")+". A bar is the share of a file's lines that agents were shown.")
	if err != nil {
		p.put(`<p class="notice hold"><strong>The files that were not read are missing here.</strong> {}</p>`, err.Error())
	}
	if root.total == 0 {
		p.empty("No files yet", `A file appears here once an agent has read it. <code>--repo</code> adds the others.`)
	} else {
		p.put(`<div class="card tree">`)
		s.drawFolder(p, &root, "", root.total <= fullTreeLimit)
		p.put(`</div>`)
	}
	p.end()
}

func (s *site) drawFolder(p *page, f *folder, path string, full bool) {
	for _, name := range slices.Sorted(maps.Keys(f.folders)) {
		sub := f.folders[name]
		p.put(`<details id="{}"{}><summary><code class="clip">{}/</code><span class="muted">{} of {}</span></summary>`,
			"dir-"+slug(path+name), when(sub.touched > 0, " open"), name, grouped(sub.touched), count(sub.total, "file"))
		if full || sub.touched > 0 {
			s.drawFolder(p, sub, path+name+"/", full)
		} else {
			p.put(`<p class="file muted">Nothing here was read.</p>`)
		}
		p.put("</details>\n")
	}
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		s.drawFile(p, name, s.files[f.files[name]])
	}
}

// drawFile shows the version of which most was read, or the latest of equals.
func (s *site) drawFile(p *page, name string, versions []*version) {
	if versions == nil {
		p.put(`<p class="file muted"><code class="clip">{}</code><span>not read</span></p>`, name)
		return
	}
	var best *version
	var most coverage
	notes := 0
	for _, v := range versions {
		notes += len(v.notes)
		if c := v.coverage(); best == nil || c.percent() >= most.percent() {
			best, most = v, c
		}
	}
	p.put(`<a class="file" href="{}"><code class="clip">{}</code>`, best.page, name)
	if len(versions) > 1 {
		p.put(`<span class="badge plain">{}</span>`, count(len(versions), "version"))
	}
	if notes > 0 {
		p.put(`<span class="badge hold">{}</span>`, count(notes, "note"))
	}
	p.meter(most)
	p.put("</a>\n")
}
