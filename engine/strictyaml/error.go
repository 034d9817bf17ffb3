package strictyaml

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// Error is one fault in a file.
type Error struct {
	File       string `json:"file"`
	Line       int    `json:"line,omitempty"` // 0 when the fault is the whole file's
	Message    string `json:"message"`
	Suggestion string `json:"suggestion,omitempty"`
}

func (e *Error) Error() string {
	text := e.File
	if e.Line > 0 {
		text += ":" + strconv.Itoa(e.Line)
	}
	text += ": " + e.Message
	if e.Suggestion != "" {
		text += "; " + e.Suggestion
	}
	return text
}

// SyntaxError restates the YAML parser's complaint about data with a line and
// a likely cause.
func SyntaxError(file string, data []byte, err error) *Error {
	e := &Error{File: file, Message: strings.TrimPrefix(err.Error(), "yaml: ")}
	if _, scanErr := fmt.Sscanf(e.Message, "line %d:", &e.Line); scanErr == nil {
		_, e.Message, _ = strings.Cut(e.Message, ": ")
	} else {
		// The parser names no line for faults in line 1, the encoding or an alias.
		e.Line = firstFailingLine(data, err)
	}
	lines := bytes.Split(data, []byte("\n"))
	tabbed := func(line []byte) bool { return bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("\t")) }
	nearby := lines[min(max(e.Line-1, 0), len(lines)):min(e.Line+1, len(lines))]
	switch has := func(s string) bool { return strings.Contains(e.Message, s) }; {
	case slices.ContainsFunc(nearby, tabbed):
		e.Line += slices.IndexFunc(nearby, tabbed)
		e.Suggestion = "indent with spaces, not tabs"
	case bytes.HasPrefix(data, []byte("```")):
		e.Suggestion = "remove the Markdown fence"
	case bytes.Contains(data, []byte(":\u00a0")):
		e.Suggestion = "replace the no-break space after a colon with a plain one"
	case has("UTF-8"), has("control characters"):
		e.Suggestion = "save the file as UTF-8"
	case has("alphabetic or numeric"), has("unknown anchor"):
		e.Suggestion = "put a value that starts with * or & in quotes"
	case has("escape"), has("hexdecimal"):
		e.Suggestion = "put a value with backslashes in single quotes"
	default:
		e.Suggestion = "check the indentation, quotes and brackets from this line on"
	}
	e.Message = "not valid YAML: " + e.Message
	return e
}

// firstFailingLine finds the shortest run of lines that fails as all of data does.
func firstFailingLine(data []byte, want error) int {
	var ends []int
	end := 0
	for line := range bytes.Lines(data) {
		end += len(line)
		ends = append(ends, end)
	}
	i, _ := slices.BinarySearchFunc(ends, 0, func(end, _ int) int {
		if err := yaml.Unmarshal(data[:end], new(yaml.Node)); err != nil && err.Error() == want.Error() {
			return 1
		}
		return -1
	})
	return min(i+1, len(ends))
}
