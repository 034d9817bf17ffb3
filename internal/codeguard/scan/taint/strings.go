package taint

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

var (
	// fixedHost matches the start of a URL that nothing after it can send elsewhere.
	fixedHost = regexp.MustCompile(`^(?:[a-zA-Z\x00]+:)?//[^/?#]+[/?#]|^/[^/\\]|^[^/:]+/[^/]|^[^/:]+/$|[?#=]`)
	verb      = regexp.MustCompile(`%(?:\((\w+)\)|\[(\d+)\])?[-+# 0-9.*]*([a-zA-Z%])`)
	braces    = regexp.MustCompile(`\{\{|\}\}|\{(\w*)((?:\.\w+|\[\w+\])*)(?:![rsa])?(:[^{}]*)?\}`)
)

func fixesHost(prefix string) bool { return fixedHost.MatchString(prefix) }

// concat joins strings, or lists. Data that comes after a URL's host cannot change it.
func (r *run) concat(n *ir.Node, parts ...*value) *value {
	if len(parts) == 2 && parts[0].form == list && !parts[1].form.isText() {
		return extended(parts[0], parts[1])
	}
	v := &value{form: exact}
	for _, part := range parts {
		if taints := part.flat(); len(taints) > 0 {
			var s safety
			if fixesHost(v.text) {
				s = safeFor(urls)
			} else if strings.HasSuffix(v.text, hole) && len(v.taints) == 0 { // after an unknown base
				s.maybe = urls
			}
			v.taints = mergeTaints(v.taints, changed(taints, func(t *taint) {
				t.safety = t.or(s).or(r.checked.of(t.id))
				t.structured, t.text, t.normalised = false, true, false
			}))
		}
		if part.form != exact {
			v.form = built
		}
		if piece := part.text; len(v.text) < maxText {
			if !part.form.isText() {
				piece = hole
			}
			v.text += piece
		}
	}
	// Text such as %name% or name.json gives the data no meaning that it did not have.
	if len(v.taints) > 0 && strings.ContainsAny(v.text, " '\"</=") {
		here := r.stepAt(n)
		v.taints = changed(v.taints, func(t *taint) { t.built = &step{here, t.built} })
	}
	return v.sealed()
}

// address returns as text a URL object whose host has been set to request data, or nil.
func (r *run) address(url *value, n *ir.Node) *value {
	isParsed := url.form.isText()
	for _, key := range []string{"Host", "host", "hostname"} {
		if host := url.field(key); host != nil && host.live && (url.foreign || isParsed) {
			return r.concat(n, text("//"), host, text("/"))
		}
	}
	return nil
}

// format fills in a printf template. A verb for a number makes its operand harmless.
func (r *run) format(n *ir.Node, template *value, args []*value) *value {
	if len(args) == 1 && args[0].form == list && args[0].rest == nil && strings.Count(template.text, "%") > 1 {
		tuple := args[0]
		args = nil
		for _, f := range tuple.fields {
			args = append(args, f.value)
		}
	}
	next := 0
	return r.fillIn(n, template, verb, args, func(m []string) *value {
		if m[3] == "%" {
			return text("%")
		}
		if position, err := strconv.Atoi(m[2]); err == nil {
			next = max(position-1, 0)
		}
		v := (&call{args: args}).arg(next)
		if m[1] != "" {
			v = r.attr(v, m[1], nil)
		} else {
			next++
		}
		if strings.ContainsAny(m[3], "dfxXeEgtb") {
			return unknown
		}
		return v
	})
}

// formatBraces fills in a template of Python's str.format.
func (r *run) formatBraces(c *call) *value {
	next := 0
	return r.fillIn(c.node, c.recv, braces, c.values(), func(m []string) *value {
		var v *value
		switch position, err := strconv.Atoi(m[1]); {
		case m[0] == "{{" || m[0] == "}}":
			return text(m[0][:1])
		case strings.HasSuffix(m[3], "d") || strings.HasSuffix(m[3], "f"):
			next++
			return unknown
		case err == nil:
			v = c.arg(position)
		case m[1] == "":
			v = c.arg(next)
			next++
		default:
			v = join(c.keyword(m[1]), holding(r.part(c.spread, "."+m[1], nil)))
		}
		for _, member := range strings.FieldsFunc(m[2], func(c rune) bool { return strings.ContainsRune(".[]", c) }) {
			v = r.attr(v, member, nil)
		}
		return v
	})
}

func (r *run) fillIn(n *ir.Node, template *value, slot *regexp.Regexp, args []*value, operand func([]string) *value) *value {
	if !template.form.isText() || len(template.text) >= maxText {
		return r.concat(n, append([]*value{template, text(" ")}, args...)...)
	}
	var parts []*value
	if template.form == built {
		parts = append(parts, (&value{taints: template.taints, form: built}).sealed())
	}
	rest := template.text
	for m := slot.FindStringSubmatch(rest); m != nil; m = slot.FindStringSubmatch(rest) {
		before, after, _ := strings.Cut(rest, m[0])
		parts, rest = append(parts, text(before), operand(m)), after
	}
	return r.concat(n, append(parts, text(rest))...)
}

// joined puts a separator between the elements of a list.
func (r *run) joined(n *ir.Node, operands []*value) *value {
	i := slices.IndexFunc(operands, func(v *value) bool { return v.form == list || v.live })
	if i < 0 {
		return unknown
	}
	items, separator := operands[i], text(",")
	if len(operands) > 1 {
		separator = operands[1-min(i, 1)]
	}
	parts := []*value{text("")}
	for _, f := range items.fields {
		parts = append(parts, f.value, separator)
	}
	if items.rest != nil {
		parts = append(parts, items.rest, separator)
	}
	if len(items.taints) > 0 {
		parts = append(parts, holding(items.taints), separator)
	}
	return r.concat(n, parts[:max(1, len(parts)-1)]...)
}

// lastPiece is the member of split text that comes after the last separator.
const lastPiece = "-1"

// split cuts text. What follows its last dot or slash cannot climb out of a folder.
func split(function string, whole, separator *value) *value {
	if len(whole.taints) == 0 {
		return nil
	}
	pieces := (&value{taints: derived(whole.taints, function), text: whole.text, form: whole.form.altered()}).sealed()
	ofPath := separator == unknown // Its last part or its extension is cut off.
	if separator.text != "." && separator.text != "/" && !ofPath {
		return pieces
	}
	last := holding(derived(pieces.taints, lastPiece)).cleaned(safeFor(rules.Path))
	if function == "rsplit" || ofPath { // These give two pieces.
		pieces = pieces.with("1", last)
	}
	return pieces.with(lastPiece, last)
}

// path joins the parts of a file's path.
func (r *run) path(n *ir.Node, operands []*value, normalised bool) *value {
	parts := []*value{text("")}
	for i, part := range operands {
		if i > 0 {
			parts = append(parts, text("/"))
		}
		parts = append(parts, part)
	}
	v := r.concat(n, parts...)
	// A path that is put after a root cannot climb once it is normalised by itself.
	rooted := normalised && strings.HasPrefix(v.text, "/"+hole) && len(operands) == 1 && r.dialect.JoinKeepsRoot
	return v.edit(func(t *taint) {
		t.normalised, t.text = normalised, false // It may be an object with a name and a parent.
		if rooted {
			t.safety = t.or(safeFor(rules.Path))
		}
	})
}

// decoded returns data with an encoding undone, and with it any protection that it gave.
func decoded(v *value) *value {
	return v.edit(func(t *taint) {
		if t.safe != rules.All {
			t.safety, t.normalised = safety{}, false
		}
	})
}
