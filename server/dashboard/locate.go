package dashboard

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode/utf16"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/engine/shell"
	"github.com/vanzik/vanzik/server"
)

// A larger script is shown without marks. The page lists its pieces all the same.
const (
	maxLocated    = 32 << 10 // bytes
	maxStatements = 500
	maxTargets    = 200
)

// span is a part of a text.
type span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// postLocate says where in a command the targets of its pieces stand, counting
// in UTF-16 units, as a browser does.
func (dashboard) postLocate(w http.ResponseWriter, r *http.Request, _ server.Caller) error {
	var body struct {
		Request engine.Request `json:"request"`
		Targets []string       `json:"targets"`
	}
	if err := server.ReadJSON(r, &body); err != nil {
		return err
	}
	units := func(bytes int) int { return len(utf16.Encode([]rune(body.Request.Command[:bytes]))) }
	spans := []span{}
	for _, s := range locate(body.Request, body.Targets[:min(len(body.Targets), maxTargets)]) {
		spans = append(spans, span{units(s.Start), units(s.End)})
	}
	server.Reply(w, http.StatusOK, spans)
	return nil
}

// locate returns the statements that run a target or name it as a file or an
// address, in order and apart. The same words in a string or a comment are none.
func locate(req engine.Request, targets []string) []span {
	if len(req.Command) > maxLocated {
		return nil
	}
	meta := req.Meta
	opts := shell.Options{Dir: meta[engine.MetaCwd], Home: meta[engine.MetaHome], PowerShell: meta[engine.MetaShell] == engine.ShellPowerShell}
	found := map[string][]span{}
	for _, s := range slices.Backward(statements(req.Command)) { // inner ones first
		script := shell.Analyze(req.Command[s.Start:s.End], opts)
		for _, target := range targets {
			within := func(inner span) bool { return s.Start <= inner.Start && inner.End <= s.End }
			if yields(script, target) && !slices.ContainsFunc(found[target], within) {
				found[target] = append(found[target], s)
			}
		}
	}
	var all []span
	for _, spans := range found {
		all = append(all, spans...)
	}
	return merge(all)
}

// statements returns the simple commands and the pipelines of a script, each
// before those inside it. A script that does not parse has none.
func statements(script string) []span {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	var all []span
	for node := range syntax.Preorder(file) {
		stmt, ok := node.(*syntax.Stmt)
		if !ok || len(all) == maxStatements {
			continue
		}
		binary, _ := stmt.Cmd.(*syntax.BinaryCmd)
		_, simple := stmt.Cmd.(*syntax.CallExpr)
		pipeline := binary != nil && (binary.Op == syntax.Pipe || binary.Op == syntax.PipeAll)
		if !simple && !pipeline && len(stmt.Redirs) == 0 {
			continue
		}
		start, end := int(stmt.Pos().Offset()), min(int(stmt.End().Offset()), len(script))
		if start < end {
			all = append(all, span{start, start + len(strings.TrimRight(script[start:end], "; \t\n"))})
		}
	}
	return all
}

// yields reports whether a script has a piece with that target. The engine cuts
// a long target short, and adds where a link leads.
func yields(script *shell.Script, target string) bool {
	target, _, _ = strings.Cut(target, " -> ")
	start, cut := strings.CutSuffix(target, "…")
	is := func(text string) bool { return text == target || cut && strings.HasPrefix(text, start) }
	for _, c := range script.Commands {
		names := func(f shell.File) bool { return is(path.Clean(f.Path)) }
		if is(c.Text()) || slices.ContainsFunc(c.Files, names) || slices.ContainsFunc(c.URLs, is) {
			return true
		}
	}
	return slices.ContainsFunc(script.Unreadable, func(u shell.Unreadable) bool { return is(u.Text) }) ||
		slices.ContainsFunc(script.Pipelines, func(text string) bool { return is(strings.Join(strings.Fields(text), " ")) })
}

func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.Start, b.Start) })
	var merged []span
	for _, s := range spans {
		last := len(merged) - 1
		if last >= 0 && s.Start < merged[last].End {
			merged[last].End = max(merged[last].End, s.End)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
