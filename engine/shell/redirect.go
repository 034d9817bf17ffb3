package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	readingOps     = []syntax.RedirOperator{syntax.RdrIn, syntax.RdrInOut, syntax.DplIn}
	hereOps        = []syntax.RedirOperator{syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc}
	overwritingOps = []syntax.RedirOperator{syntax.RdrOut, syntax.RdrClob, syntax.RdrAll, syntax.DplOut}
)

// redirection is what the redirects of one statement come to.
type redirection struct {
	in, out *stream
	files   []File
}

// redirect applies redirects to w.in and w.out, and returns their files.
func (w *walker) redirect(redirs []*syntax.Redirect) []File {
	to := redirection{in: w.in, out: w.out}
	for _, r := range redirs {
		input := &stream{}
		w.eachChoice(func() {
			switch r.Op {
			case syntax.Hdoc, syntax.DashHdoc:
				w.print(input, w.heredoc(r))
			case syntax.WordHdoc:
				w.print(input, w.single(r.Word))
				w.print(input, word{text: "\n"})
			default:
				for _, v := range w.fields([]*syntax.Word{r.Word}) {
					input = w.redirectTo(&to, r, v, input)
				}
			}
		})
		reads := slices.Contains(readingOps, r.Op) || slices.Contains(hereOps, r.Op)
		if reads && isDescriptor(r, "0") {
			to.in = input
		}
	}
	w.in, w.out = to.in, to.out
	return to.files
}

// isDescriptor reports whether a redirect names that descriptor, or none.
func isDescriptor(r *syntax.Redirect, number string) bool { return r.N == nil || r.N.Value == number }

// redirectTo follows a redirect to the word v, and returns what it would read.
func (w *walker) redirectTo(to *redirection, r *syntax.Redirect, v word, input *stream) *stream {
	duplicates := r.Op == syntax.DplIn || r.Op == syntax.DplOut
	if duplicates && (isNumber(strings.TrimSuffix(v.text, "-")) || v.text == "-" || v.unknown) {
		input.opaque = true
		return input
	}
	if address, ok := socket(v.text); ok {
		w.Commands = append(w.Commands, Command{URLs: []string{address}})
		return &stream{opaque: true}
	}
	action := Write
	if slices.Contains(readingOps, r.Op) {
		action, input = Read, w.content(v)
	}
	f, isFile := w.file(w.dir(), v, action)
	if action == Write && isDescriptor(r, "1") {
		to.out = nil
		if isFile {
			to.out = w.create(f)
		}
	}
	if !isFile {
		return input
	}
	f.Direct = true
	to.files = append(to.files, f)
	if r.Op == syntax.RdrInOut {
		f.Action = Write
		to.files = append(to.files, f)
	}
	if slices.Contains(overwritingOps, r.Op) {
		w.Redirected = append(grown(w.Redirected), w.lossOf(Overwritten, w.dir(), v))
	}
	return input
}

// discardsOutput reports whether the last redirect of a command's output is to /dev/null.
func discardsOutput(redirs []*syntax.Redirect) bool {
	for _, r := range slices.Backward(redirs) {
		if isDescriptor(r, "1") && !slices.Contains(readingOps, r.Op) && !slices.Contains(hereOps, r.Op) {
			return r.Word.Lit() == "/dev/null"
		}
	}
	return false
}

// socket turns bash's /dev/tcp/HOST/PORT into a URL.
func socket(name string) (string, bool) {
	if !strings.HasPrefix(name, "/dev/tcp/") && !strings.HasPrefix(name, "/dev/udp/") {
		return "", false
	}
	return name[5:8] + "://" + name[9:], true
}

func (w *walker) heredoc(r *syntax.Redirect) word {
	if r.Hdoc == nil {
		return word{}
	}
	var v word
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		v.text = r.Hdoc.Lit()
	} else {
		b := builder{w: w, whole: true}
		b.parts(r.Hdoc.Parts, inHeredoc)
		v = b.current()
	}
	if r.Op == syntax.DashHdoc {
		var text strings.Builder
		for line := range strings.Lines(v.text) {
			text.WriteString(strings.TrimLeft(line, "\t"))
		}
		v.text = text.String()
	}
	return v
}
