package shell

import (
	"path"
	"slices"
	"strings"
)

// stream is what is known of the text in a pipe, a here-document or a file.
// Its methods accept nil, which is the terminal.
type stream struct {
	text     []byte
	from     []string // the programs that it came from
	opaque   bool     // there is more than text, and it cannot be known
	vague    bool     // text has spellings such as $NAME
	branched bool     // text has the output of branches that exclude each other
	names    bool     // each line of text stands for files that were looked for by name
	dropped  bool     // text has a stand-in for values that were forgotten
	stored   bool     // it is a file on the disk
}

// maxProducers bounds the names in stream.from.
const maxProducers = 256

func (s *stream) size() int {
	if s == nil {
		return 0
	}
	return len(s.text)
}

func (s *stream) producers() []string {
	if s == nil {
		return nil
	}
	return slices.Clip(s.from)
}

// word returns what is known of the text.
func (s *stream) word() word {
	if s == nil {
		return word{}
	}
	return word{text: string(s.text), unknown: s.vague}
}

// exact reports whether text is all that the stream holds.
func (s *stream) exact() bool { return s != nil && !s.opaque && !s.branched && !s.stored }

// credit notes that what goes into s came from these programs.
func (w *walker) credit(s *stream, names ...string) {
	for _, name := range names {
		if s == nil || !w.spend(1) || slices.Contains(s.from, name) {
			continue
		}
		s.from = append(s.from, name)
		if len(s.from) > maxProducers {
			w.stop("it joins the output of too many programs")
		}
	}
}

func (w *walker) print(s *stream, v word) {
	if s != nil && w.spend(len(v.text)) {
		s.text = append(s.text, v.text...)
		s.vague = s.vague || v.unknown
		s.dropped = s.dropped || v.has(dropped)
		w.credit(s, v.origin.producers()...)
	}
}

// pour adds the content of one stream to another.
func (w *walker) pour(to, from *stream) {
	switch {
	case to == nil || to == from:
	case from == nil:
		to.opaque = true
	default:
		w.print(to, word{text: string(from.text), unknown: from.vague, origin: from})
		to.opaque = to.opaque || from.opaque || from.stored && len(from.text) == 0
		to.dropped = to.dropped || from.dropped
		to.branched, to.names = to.branched || from.branched, to.names || from.names
	}
}

// content returns what reading the file that v names would give.
func (w *walker) content(v word) *stream {
	switch {
	case v.pipe:
		return v.origin
	case isStdin(v.text):
		return w.in
	}
	if w.written != nil {
		if s := w.written[path.Clean(w.locate(v).text)]; s != nil {
			return s
		}
	}
	return &stream{stored: true}
}

// create returns the stream that collects what is written to a file.
func (w *walker) create(f File) *stream {
	name := path.Clean(f.Path)
	if w.written == nil {
		w.written = map[string]*stream{}
	}
	if w.written[name] == nil {
		w.written[name] = &stream{stored: true}
	}
	return w.written[name]
}

func isStdin(name string) bool {
	return name == "-" || name == "/dev/stdin" || name == "/dev/fd/0" || name == "/proc/self/fd/0"
}

// isPseudoFile reports whether a name stands for no file on the disk.
func isPseudoFile(name string) bool {
	if fd, ok := strings.CutPrefix(name, "/dev/fd/"); ok {
		return isNumber(fd)
	}
	return isStdin(name) || slices.Contains([]string{"", "/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/zero", "/dev/random", "/dev/urandom"}, name)
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func isAbs(name string) bool {
	return strings.HasPrefix(name, "/") || strings.HasPrefix(name, `\\`) || len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
}

// usualDirLength is how much of the working directory a path gets for free.
const usualDirLength = 256

// locate returns the path that v names from the working directory.
func (w *walker) locate(v word) word { return w.join(w.dir(), v) }

func (w *walker) join(dir, v word) word {
	fromHome := w.home == "~" && strings.HasPrefix(v.text, "~")
	fromDrive := w.powerShell && strings.HasPrefix(v.text, `\`)
	if dir.text == "" || isAbs(v.text) || fromHome || fromDrive {
		return v
	}
	if !w.spend(wordCost * max(len(dir.text)-usualDirLength, 0)) {
		return v
	}
	joined := word{text: dir.text + "/" + v.text, unknown: dir.unknown || v.unknown, doubts: dir.doubts | v.doubts}
	if v.unknown {
		joined.doubts &^= inTemp
	}
	if dir.glob != "" || v.glob != "" {
		joined.glob = dir.pattern() + "/" + v.pattern()
	}
	return joined
}

// enter returns the folder that v names from dir. One that is only known at run
// time, such as $ROOT, is not taken to lie in dir: most are absolute.
func (w *walker) enter(dir, v word) word {
	v = w.usualFolder(v)
	if v.startsUnknown() {
		dir = w.start[0]
	}
	return w.join(dir, v)
}

// pathFrom returns the path that the operand v names from dir.
func (w *walker) pathFrom(dir, v word) word {
	if strings.Contains(v.text, "/") {
		return w.enter(dir, v)
	}
	return w.join(dir, w.usualFolder(v))
}

// file returns the file that v names from dir, unless it names none.
func (w *walker) file(dir, v word, action Action) (File, bool) {
	cost := fileCost + folderCost*strings.Count(v.text, "/")
	if v.pipe || isPseudoFile(v.text) || w.remote || !w.spend(cost) {
		return File{}, false
	}
	v = w.pathFrom(dir, v)
	if v.has(dropped) {
		w.forgot(v.text)
	}
	f := File{Path: v.text, Action: action, Unknown: v.unknown}
	if v.glob != "" {
		f.Path, f.Glob = v.glob, true
		w.spend(3 * cost)
	}
	return f, !w.stopped
}
