package findings

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/vanzik/vanzik/internal/base/term"
)

// Format is a way to render a report. A pointer to one is a command-line flag.
type Format string

// The formats.
const (
	Text   Format = "text"
	JSON   Format = "json"
	SARIF  Format = "sarif"
	GitHub Format = "github"
)

func (f *Format) String() string { return string(*f) }

// Type names the flag's value in help.
func (*Format) Type() string { return "format" }

// Set accepts only a known format.
func (f *Format) Set(name string) error {
	switch format := Format(name); format {
	case Text, JSON, SARIF, GitHub:
		*f = format
		return nil
	}
	return fmt.Errorf("choose from %s, %s, %s, %s", Text, JSON, SARIF, GitHub)
}

// Write renders the report. The formats for people leave out accepted findings,
// and print nothing when there are no others.
func (r Report) Write(w io.Writer, format Format, colours term.Palette) error {
	switch format {
	case JSON:
		return writeJSON(w, struct {
			Findings []Finding `json:"findings"`
			Totals
		}{append([]Finding{}, r.Findings...), r.Totals()})
	case SARIF:
		return writeJSON(w, r.sarif())
	}
	var b strings.Builder
	for _, f := range r.Findings {
		switch {
		case f.Accepted != "":
		case format == GitHub:
			b.WriteString(f.annotation())
		default:
			b.WriteString(f.text(colours))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func writeJSON(w io.Writer, v any) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}

// String returns "file:line:column", as far as those are known.
func (p Place) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// String returns a summary such as "1 error, 2 warnings".
func (t Totals) String() string {
	count := func(n int, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return fmt.Sprint(n, " ", noun)
	}
	s := count(t.Errors, "error") + ", " + count(t.Warnings, "warning")
	if t.Accepted > 0 {
		s += fmt.Sprintf(", %d accepted", t.Accepted)
	}
	return s
}

// details returns the lines that follow the message.
func (f Finding) details() []string {
	var lines []string
	for _, step := range f.Flow {
		lines = append(lines, term.Line(step.String()+": "+step.Message))
	}
	if f.Fix != "" {
		lines = append(lines, term.Line("fix: "+f.Fix))
	}
	return lines
}

func (f Finding) text(colours term.Palette) string {
	paint := colours.Yellow
	if f.Severity == Error {
		paint = colours.Red
	}
	head := fmt.Sprintf("%s: %s: %s %s",
		colours.Bold(term.Line(f.String())), paint(string(f.Severity)), term.Line(f.Message), colours.Dim("["+term.Line(f.Rule)+"]"))
	return strings.Join(append([]string{head}, f.details()...), "\n    ") + "\n"
}

// annotation returns a workflow command of GitHub Actions.
func (f Finding) annotation() string {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	place := fmt.Sprintf("file=%s,line=%d", property.Replace(term.Line(f.File)), max(f.Line, 1))
	if f.Column > 0 {
		place += fmt.Sprintf(",col=%d", f.Column)
	}
	message := strings.Join(append([]string{term.Line(f.Message)}, f.details()...), "\n")
	return fmt.Sprintf("::%s %s,title=%s::%s\n", f.Severity, place, property.Replace(term.Line(f.Rule)), data.Replace(message))
}
