package viewer

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/tracing/trace"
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

// unread returns the repository's files that no step touched. The trace and its
// rendered copies are not among them.
func (s *site) unread(ctx context.Context) ([]string, error) {
	if s.Repo == nil {
		return nil, errors.New("the repository is not where the log says; name it with --repo")
	}
	files, err := s.Repo.Files(ctx, repo.WorkingCopy)
	store, _ := filepath.Abs(s.Log.Store())
	storeName, _ := s.Repo.Resolve(store)    // It is empty for a trace that lies outside.
	rendered := map[string]map[string]bool{} // by folder
	return slices.DeleteFunc(files, func(file string) bool {
		dir, name := path.Split(file)
		if rendered[dir] == nil {
			rendered[dir] = renderedIn(os.DirFS(s.Repo.Path(dir)))
		}
		isTrace := file+trace.StoreSuffix == storeName || repo.Within(file, storeName)
		return s.files[file] != nil || isTrace || name == manifest || rendered[dir][name]
	}), err
}

func (s *site) drawTree(ctx context.Context, p *page) {
	var root folder
	for path := range s.files {
		root.add(path, true)
	}
	unread, err := s.unread(ctx)
	for _, path := range unread {
		root.add(path, false)
	}
	s.begin(p, "Files", "files")
	if err == nil {
		p.heading("Files", "Steps touched "+grouped(root.touched)+" of "+count(root.total, "file")+". A bar is the share of a file's present lines that agents were shown.")
	} else {
		p.heading("Files", "Steps touched "+count(root.touched, "file")+". A bar is the share of a file's lines that agents were shown when they last saw it.")
	}
	if err != nil && len(s.steps) > 0 {
		p.put(`<p class="notice hold"><strong>The files that were not read cannot be listed:</strong> {}.</p>`, err.Error())
	}
	if root.total == 0 {
		p.empty("No files yet", `A file appears here once an agent has read it. <code>--repo</code> adds the others.`)
	} else {
		p.put(`<div class="card tree">`)
		s.drawFolder(ctx, p, &root, "", root.total <= fullTreeLimit)
		p.put(`</div>`)
	}
	p.end()
}

func (s *site) drawFolder(ctx context.Context, p *page, f *folder, path string, full bool) {
	for _, name := range slices.Sorted(maps.Keys(f.folders)) {
		sub := f.folders[name]
		p.put(`<details id="{}"{}><summary><code class="name">{}/</code><span class="muted">{} of {}</span></summary>`,
			"dir-"+slug(path+name), when(sub.touched > 0, " open"), name, grouped(sub.touched), count(sub.total, "file"))
		if full || sub.touched > 0 {
			s.drawFolder(ctx, p, sub, path+name+"/", full)
		} else {
			p.put(`<p class="file muted">Nothing here was read.</p>`)
		}
		p.put("</details>\n")
	}
	for _, name := range slices.Sorted(maps.Keys(f.files)) {
		s.drawFile(ctx, p, name, s.files[f.files[name]])
	}
}

func (s *site) drawFile(ctx context.Context, p *page, name string, versions []*version) {
	if versions == nil {
		p.put(`<p class="file muted"><code class="name">{}</code><span>not read</span></p>`, name)
		return
	}
	now := s.standing(ctx, versions)
	p.put(`<p class="file touched"><a class="name" href="{}"><code>{}</code></a>`, now.version.page, name)
	if len(versions) > 1 {
		p.put(`<span class="badge plain">{}</span>`, count(len(versions), "version"))
	}
	if now.doubt != "" {
		p.put(`<span class="badge info">{}</span>`, now.doubt)
	}
	if now.version.seenInPart() {
		p.put(`<span class="badge info">lines cut short</span>`)
	}
	var notes []int
	for _, v := range versions {
		notes = append(notes, v.notes...)
	}
	if len(notes) > 0 {
		latest := slices.Max(notes)
		p.put(`<a class="badge hold" href="{}#note-{}">{}</a>`, s.version(s.steps[latest].Version).page, latest+1, count(len(notes), "note"))
	}
	if now.doubt != deleted {
		p.meter(now.coverage)
	}
	p.put("</p>\n")
}
