package viewer

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vanzik/vanzik/internal/tracing/trace"
)

// Viewer serves the pages of a growing log to browsers on this machine, and
// appends the notes that they send.
type Viewer struct {
	author  string
	session string
	handler http.Handler

	mu       sync.Mutex
	site     site
	tail     *trace.Tail
	revision int // counts the changes of the log
}

// NewViewer reads the log, which need not exist yet. Notes are signed by author.
func NewViewer(options Options, author string) (*Viewer, error) {
	v := &Viewer{
		author:  author,
		session: "viewer-" + strings.ToLower(rand.Text()[:8]),
		site:    site{Options: options, model: newModel(), live: true},
		tail:    options.Log.Tail(),
	}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", http.RedirectHandler("index.html", http.StatusFound))
	mux.HandleFunc("GET /{page}", v.servePage)
	mux.HandleFunc("POST /{page}", v.addNote)
	v.handler = http.NewCrossOriginProtection().Handler(mux)
	return v, v.catchUp()
}

// Skipped returns the lines of the log so far that are not records.
func (v *Viewer) Skipped() []trace.Damage {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.site.skipped()
}

func (v *Viewer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Any site can point a name of its own at this address, and would then be the same origin.
	if host := (&url.URL{Host: r.Host}).Hostname(); host != "localhost" && !net.ParseIP(host).IsLoopback() {
		http.Error(w, "the viewer answers only at localhost", http.StatusForbidden)
		return
	}
	h := w.Header()
	h.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "+
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
	v.handler.ServeHTTP(w, r)
}

func (v *Viewer) catchUp() error {
	batch, err := v.tail.Next()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if batch.Restarted || len(batch.Records)+len(batch.Damaged) > 0 || (batch.Torn == nil) != (v.site.torn == nil) {
		v.revision++
	}
	v.site.add(batch)
	return err
}

func (v *Viewer) servePage(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("page")
	p, etag, err := v.draw(r, name)
	switch {
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	case p == nil:
		http.NotFound(w, r)
	default:
		w.Header().Set("ETag", etag)
		http.ServeContent(w, r, name, time.Time{}, strings.NewReader(p.String()))
	}
}

// draw returns nil for an unknown page, and an empty one if the browser's is current.
func (v *Viewer) draw(r *http.Request, name string) (p *page, etag string, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if err := v.catchUp(); err != nil {
		return nil, "", err
	}
	p, etag = &page{}, fmt.Sprintf(`"%s-%d-%x"`, v.session, v.revision, v.site.workingState(name))
	v.site.etag = etag
	if r.Header.Get("If-None-Match") == etag {
		return p, etag, nil
	}
	for candidate, draw := range v.site.pages() {
		if candidate == name {
			draw(r.Context(), p)
			return p, etag, nil
		}
	}
	return nil, "", nil
}

// workingState changes when the working copy of a file on a page does, which the log does not tell.
func (s *site) workingState(pageName string) (state int64) {
	if s.Repo == nil {
		return 0
	}
	for file, versions := range s.files {
		onPage := pageName == "files.html" || slices.ContainsFunc(versions, func(v *version) bool { return v.page == pageName })
		if !onPage {
			continue
		}
		if info, err := os.Stat(s.Repo.Path(file)); err == nil {
			state += info.ModTime().UnixNano() + info.Size()
		}
	}
	return state
}

// addNote pins a note to the version of a file whose page sent it.
func (v *Viewer) addNote(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 4*trace.MaxNoteSize) // A form spells a byte with up to three.
	if err := r.ParseForm(); err != nil {
		http.Error(w, "the note is longer than 1 MiB, or not a form", http.StatusBadRequest)
		return
	}
	name := r.PathValue("page")
	note, ok := v.noteOn(name)
	if !ok {
		http.Error(w, "this file is no longer in the log", http.StatusNotFound)
		return
	}
	note.Kind = strings.TrimSpace(r.PostFormValue("kind"))
	note.Text = strings.ReplaceAll(r.PostFormValue("text"), "\r\n", "\n")
	var err error
	note.Range, err = parseLines(r.PostFormValue("lines"), note.Lines)
	if err := errors.Join(err, trace.CheckNote(note.Kind, note.Text)); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if err := v.site.Log.Append(&note); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Location", name+"#L"+strconv.Itoa(note.Start))
	w.WriteHeader(http.StatusSeeOther)
}

func (v *Viewer) noteOn(pageName string) (trace.Record, bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, file := range v.site.versions {
		if file.page == pageName {
			root := v.site.steps[file.steps[0]].Root
			return trace.Record{Op: trace.OpNote, Agent: v.author, Session: v.session, Root: root, Version: file.Version}, true
		}
	}
	return trace.Record{}, false
}

// parseLines reads "12" or "12-20" for a file of that many lines.
func parseLines(s string, lines int) (trace.Range, error) {
	if lines == 0 {
		return trace.Range{}, nil
	}
	first, last, isRange := strings.Cut(s, "-")
	if !isRange {
		last = first
	}
	start, startErr := strconv.Atoi(strings.TrimSpace(first))
	end, endErr := strconv.Atoi(strings.TrimSpace(last))
	if startErr != nil || endErr != nil || start < 1 || end < start || end > lines {
		return trace.Range{}, fmt.Errorf("give a line, or a range such as 1-%d, from 1 to %[1]d; not %.20q", lines, s)
	}
	return trace.Range{Start: start, End: end}, nil
}
