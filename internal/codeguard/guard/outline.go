package guard

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
)

// DefaultMinLines is the length from which a file is outlined.
const DefaultMinLines = 400

// outlinePercent is the most that an outline takes of its file's size, with room for the agent's own wording.
const outlinePercent = 14

// ReadOutline answers a whole-file read of a long file with its outline. Any
// other call, and any that it cannot answer, passes in silence.
func ReadOutline(ctx context.Context, agent agents.Agent, minLines int, stdin io.Reader, host agents.Host) (reply agents.Reply) {
	in := &invocation{agent: agent, installedFor: agent, host: host}
	var text string
	defer func() {
		_ = recover() // The read then passes.
		reply = in.agent.Reply(in.payload, agents.Outcome{Block: text != "", Reason: text})
	}()
	if in.read(ctx, stdin) == nil {
		text = in.outline(ctx, minLines)
	}
	return reply
}

func (in *invocation) outline(ctx context.Context, minLines int) string {
	reader, ok := in.agent.(agents.Reader)
	if !ok {
		return ""
	}
	read, err := reader.Read(in.payload)
	if err != nil || read.Ranged || !HasOutline(read.Path) {
		return ""
	}
	src, _ := readFile(read.Path)
	lines := bytes.Count(bytes.TrimSuffix(src, []byte("\n")), []byte("\n")) + 1
	if lines < minLines || bytes.IndexByte(src, 0) >= 0 || !in.allowed(ctx) {
		return ""
	}
	scanner, err := in.scanner()
	if err != nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, in.deadline())
	defer cancel()
	symbols, err := scanner.Outline(ctx, read.Path, src)
	if err != nil {
		return ""
	}
	head := term.Line(fmt.Sprintf("%s has %d lines, so here is its outline. To read a range, or all of it from line 1, %s.",
		filepath.Base(read.Path), lines, read.HowToRange))
	return fit(head, symbols, min(len(src)*outlinePercent/100, maxOutline))
}

// HasOutline reports whether a file is of a kind that can be outlined.
func HasOutline(path string) bool {
	return ir.LanguageOf(path) != "" || slices.Contains([]string{".md", ".markdown", ".mdx"}, strings.ToLower(filepath.Ext(path)))
}

// Outline returns the symbols of src, which is the text of the file at path. It keeps nothing.
func (s Scanner) Outline(ctx context.Context, path string, src []byte) ([]protocol.Symbol, error) {
	s.Dir = ""
	req := protocol.Request{Op: protocol.Outline, Changes: []protocol.Change{{Path: filepath.Base(path), Content: src}}}
	answer, err := s.Run(ctx, ".", req, nil)
	return answer.Symbols, err
}

// FormatOutline returns head, and below it as many of the symbols as stay readable.
func FormatOutline(head string, symbols []protocol.Symbol) string {
	return cmp.Or(fit(head, symbols, maxOutline), head)
}

// maxOutline keeps the outline of a huge file readable, in bytes.
const maxOutline = 16 << 10

// fit returns the fullest outline that is no longer than size, or "". It gives
// up parameters first, then inner symbols, and then joins neighbours into one range.
func fit(head string, symbols []protocol.Symbol, size int) string {
	if len(symbols) == 0 {
		return ""
	}
	symbols = slices.Clone(symbols)
	for step := 0; ; step++ {
		var b strings.Builder
		b.WriteString(head)
		top, deepest := symbols[0].Depth, 0
		for _, s := range symbols {
			top, deepest = min(top, s.Depth), max(deepest, s.Depth)
		}
		for _, s := range symbols {
			fmt.Fprintf(&b, "\n%s%d-%d %s", strings.Repeat(" ", s.Depth-top), s.Line, s.EndLine, term.Line(s.Signature))
		}
		outer := slices.DeleteFunc(slices.Clone(symbols), func(s protocol.Symbol) bool { return s.Depth == deepest })
		switch {
		case b.Len() <= size:
			return b.String()
		case len(symbols) == 1:
			return ""
		case step == 0:
			for i, s := range symbols {
				symbols[i].Signature = withoutParameters(s.Signature)
			}
		case len(outer) >= minOuter:
			symbols = outer
		default:
			symbols = paired(symbols)
		}
	}
}

// minOuter is the fewest symbols that still make an outline.
const minOuter = 5

// withoutParameters cuts a signature at its parameters. A receiver or a route stays.
func withoutParameters(signature string) string {
	for i := 1; i < len(signature); i++ {
		if signature[i] == '(' && signature[i-1] != ' ' && !strings.ContainsAny(signature[i:min(i+2, len(signature))], "'\"`") {
			return signature[:i]
		}
	}
	return signature
}

func paired(symbols []protocol.Symbol) []protocol.Symbol {
	var out []protocol.Symbol
	for pair := range slices.Chunk(symbols, 2) {
		first, last := pair[0], pair[len(pair)-1]
		if len(pair) == 2 {
			from, _, _ := strings.Cut(first.Signature, " … ")
			parts := strings.Split(last.Signature, " … ")
			first.Signature, first.EndLine = from+" … "+parts[len(parts)-1], max(first.EndLine, last.EndLine)
		}
		out = append(out, first)
	}
	return out
}
