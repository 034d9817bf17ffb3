package taint

import (
	"regexp"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// This file judges what routers let through as the parameters of a path.

var (
	// pathParam matches :name with the bracket that opens any constraint, or {name: before one.
	pathParam = regexp.MustCompile(`(?:^|[/.-]):(\w+)([({<]?)|/\{(\w+):`)
	// narrowType matches those of Fiber's constraints that leave no room for an injection.
	narrowType = regexp.MustCompile(`(^|;)(int|bool|float|alpha|guid|min|max|range|datetime)\b`)
	closing    = map[byte]byte{'(': ')', '{': '}', '<': '>'}
)

// pathParams returns the parameters of a route's path, each with the kinds that its constraint makes it harmless for.
func pathParams(path string) map[string]rules.Kinds {
	params := map[string]rules.Kinds{}
	rest := path
	for _, m := range pathParam.FindAllStringSubmatch(path, -1) {
		_, rest, _ = strings.Cut(rest, m[0])
		name, bracket := m[1]+m[3], m[2]
		if m[3] != "" {
			bracket = "{"
		}
		params[name] = 0
		if bracket != "" {
			params[name] = constrainedTo(bracket, enclosed(rest, bracket[0]))
		}
	}
	return params
}

// enclosed returns text up to the bracket that closes one which was opened before it, or "".
func enclosed(text string, opening byte) string {
	depth := 1
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case opening:
			depth++
		case closing[opening]:
			depth--
		}
		if depth == 0 {
			return text[:i]
		}
	}
	return ""
}

func constrainedTo(bracket, constraint string) rules.Kinds {
	if bracket == "<" {
		if narrowType.MatchString(constraint) {
			return rules.All
		}
		_, source, found := strings.Cut(constraint, "regex(")
		if !found {
			return 0
		}
		constraint = enclosed(source, '(')
	}
	// In Express 5, as in /:file{.:ext}, braces hold an optional part of the path.
	if constraint == "" || constraint[0] == '/' || strings.HasPrefix(constraint, ".:") {
		return 0
	}
	// Routers match before they decode, so a percent sign lets any character through.
	source := "^(?:" + constraint + ")$"
	if re, err := regexp.Compile(source); err == nil && re.MatchString("%2F") {
		return 0
	}
	return allowedBy(source)
}

// The keys of [Constraints]: for a parameter that a path constrains, and for one that has a callback of its own.
func pathKey(language ir.Language, param string) string { return string(language) + " path " + param }
func hookKey(language ir.Language, param string) string { return string(language) + " hook " + param }

// Constraints returns what a file's routers may refuse in parameters, by a key
// for each name. Their handlers can be anywhere in the project.
func Constraints(file *ir.File) map[string]rules.Kinds {
	found := map[string]rules.Kinds{}
	file.Body.Walk(func(n *ir.Node) bool {
		switch {
		case n.Op == ir.Str && mayBePath(n.Text):
			for param, kinds := range pathParams(n.Text) {
				if kinds != 0 {
					found[pathKey(file.Language, param)] |= kinds
				}
			}
		case isParamHook(n):
			for _, param := range append([]*ir.Node{n.Kids[1]}, n.Kids[1].Kids...) { // a name, or a list of them
				if param.Op == ir.Str {
					found[hookKey(file.Language, param.Text)] = rules.All
				}
			}
		}
		return true
	})
	if len(found) == 0 {
		return nil
	}
	return found
}

func mayBePath(text string) bool {
	return len(text) < maxText && strings.Contains(text, ":") && strings.ContainsAny(text, "({<") && !strings.Contains(text, "\n")
}

// isParamHook reports whether n is a call like router.param("id", check).
func isParamHook(n *ir.Node) bool {
	isCall := n.Op == ir.Call && len(n.Kids) == 3 && n.Kids[0].Op == ir.Attr && n.Kids[0].Text == "param"
	return isCall && n.Kids[2].Op != ir.Str && n.Kids[2].Op != ir.Const
}

// byRoute returns what is known of a route's parameter. The path that is being served decides
// if it has the parameter. Otherwise any route of the project may be the one that leads here.
func (r *run) byRoute(t *taint) safety {
	_, param, _ := strings.Cut(t.input(), ".")
	anywhere := func(key string) rules.Kinds {
		r.reads[ir.MethodSymbol(key)] = struct{}{}
		return r.program.Constrained(key)
	}
	hooked := safety{maybe: anywhere(hookKey(r.file.Language, param))}
	if kinds, found := pathParams(r.routePath)[param]; found {
		return hooked.or(safeFor(kinds))
	}
	return hooked.or(safety{maybe: anywhere(pathKey(r.file.Language, param))})
}
