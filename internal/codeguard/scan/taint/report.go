package taint

import (
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

const (
	maxFindings = 500
	maxShown    = 80
)

// report records a flow for each piece of request data in v that can harm a sink.
func (r *run) report(s *rules.Sink, v *value, n *ir.Node, doubt string) {
	taints := v.flat()
	if s.When == "deep" {
		taints = v.all()
	}
	for _, t := range taints {
		known := t.or(r.checked.of(t.id))
		if t.routed {
			known = known.or(r.byRoute(t))
		}
		if known.safe&s.Kind != 0 || IsTest(t.origin.file) {
			continue
		}
		var sink string
		switch n.Op {
		case ir.Return:
			sink = "the response"
		case ir.Index:
			sink = shown(n)
		default:
			sink = shown(n.Kids[0]) + "()"
		}
		hops := []protocol.Hop{{File: r.frame.file.Path, Line: int(n.Line), Text: sink}}
		for h := t.trail; h != nil; h = h.back {
			hops = append(hops, protocol.Hop{File: h.file, Line: int(h.line), Text: h.note + shown(h.node)})
		}
		slices.Reverse(hops)
		f := Finding{Finding: s.Rule.Finding(hops...), Input: t.input(), From: t.origin.function, In: r.frame.name(), Shape: sink + v.text}
		f.Handler, f.Steps = r.handler, []Step{r.stepAt(n)}
		for s := t.built; s != nil; s = s.back {
			f.Steps = slices.Insert(f.Steps, 0, s.Step)
		}
		f.Proven = true
		switch {
		case t.guessed != "":
			f.ForReview(t.guessed)
		case r.guess != "":
			f.ForReview(r.guess)
		case known.maybe&s.Kind != 0:
			f.ForReview("a check or a prefix on the way may make it harmless")
		case doubt != "":
			f.ForReview(doubt)
		}
		r.record(f)
	}
}

func (r *run) stepAt(n *ir.Node) Step {
	step := Step{r.frame.file.Path, r.frame.name(), int(n.Line), int(n.Line)}
	n.Walk(func(part *ir.Node) bool {
		step.EndLine = max(step.EndLine, int(part.Line))
		return part.Op != ir.Lambda
	})
	return step
}

func shown(n *ir.Node) string {
	if n == nil {
		return ""
	}
	s := []rune(n.String())
	if len(s) > maxShown {
		return "…" + string(s[len(s)-maxShown:])
	}
	return string(s)
}

// Same reports whether two findings of one version of a project are the same flow.
func (f Finding) Same(other Finding) bool {
	a, b := f.Source(), other.Source()
	return f.Rule == other.Rule && f.Input == other.Input && f.Sink() == other.Sink() && a.File == b.File && a.Line == b.Line
}

func (r *run) record(f Finding) {
	found := r.result.Findings
	switch i := slices.IndexFunc(found, f.Same); {
	case i >= 0 && f.Proven && !found[i].Proven:
		found[i] = f
	case i < 0 && len(found) < maxFindings:
		r.result.Findings = append(r.result.Findings, f)
	case i < 0:
		r.result.Cut = true
	}
}

// check reports the findings without a flow that a call is.
func (r *run) check(c *call, names []*rules.Name) {
	for _, name := range names {
		r.flag(name.Checks, c.node)
	}
}

// setting reports those that a keyword or a member of a literal is.
func (r *run) setting(name string, n *ir.Node) { r.flag(r.lang.Settings[name], n) }

// assignment is like setting, for a variable, a member or a key that is assigned.
func (r *run) assignment(target, value *ir.Node) {
	name := target.Text
	if target.Op == ir.Index {
		name = target.Kids[1].Text
	}
	if checks := r.lang.Settings[name]; checks != nil {
		r.flag(checks, ir.Named(ir.Keyword, target.Line, name, value))
	}
}

func (r *run) flag(checks []*rules.Check, n *ir.Node) {
	for _, c := range checks {
		if r.reporting() && r.frame.file == r.file && c.Accepts(n) {
			// The arguments of a call could hold a secret.
			text := shown(n)
			if n.Op != ir.Keyword {
				text, _, _ = strings.Cut(n.Kids[0].String(), "(")
				text += "()"
			}
			r.record(Finding{
				Finding: c.Rule.Finding(protocol.Hop{File: r.file.Path, Line: int(n.Line), Text: text}),
				From:    r.frame.name(), In: r.frame.name(), Shape: text,
			})
		}
	}
}
