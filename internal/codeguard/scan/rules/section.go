package rules

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
)

func (c *compiler) section(language ir.Language, s section) {
	c.language = c.set.Languages[language]
	key := string(language)
	for _, n := range c.names(s.Inert...) {
		n.Inert = true
	}
	each(c, s.Types, c.addType, key, "types")
	each(c, s.Handlers, c.addHandler, key, "handlers")
	each(c, s.Sources, c.addSource, key, "sources")
	each(c, s.Sinks, c.addSink, key, "sinks")
	each(c, s.Effects, c.addEffect, key, "effects")
	each(c, s.Sanitisers, c.addSanitiser, key, "sanitisers")
	each(c, s.Guards, c.addGuard, key, "guards")
	each(c, s.Checks, c.addCheck, key, "checks")
}

func (c *compiler) addType(e typeEntry) {
	c.need(e.Type.text != "" && len(e.Values) > 0, "type and values")
	if e.Type.text == "" {
		return
	}
	types := c.names(e.Type)
	for _, n := range c.names(e.Values...) {
		n.is = append(n.is, types...)
	}
}

func (c *compiler) addHandler(e handlerEntry) {
	h := &Handler{
		Filter: c.filter(e.filterEntry), Types: c.names(e.Types...), Params: c.names(e.Params...),
		Functions: e.Functions.texts(), Files: e.Files.texts(), Without: e.Without.text, Directive: e.Directive.text, TypedBy: e.TypedBy.text,
	}
	for _, names := range e.Signature {
		h.Signature = append(h.Signature, strings.Split(names.text, "|"))
	}
	for _, glob := range e.Files {
		if !doublestar.ValidatePattern(glob.text) {
			c.failf(glob.line, "%q is not a valid pattern", glob.text)
		}
	}
	if e.Inputs.text != "" {
		h.Inputs = c.oneOf(e.Inputs, "inputs", "route", "all", "unrouted")
	}
	if e.Returns != nil {
		h.Returns = c.sink(*e.Returns)
	}
	c.need(len(h.Params) > 0 || h.Inputs != "" || h.Returns != nil, "params, inputs or returns")
	for _, n := range c.names(e.Calls...) {
		n.Registers = append(n.Registers, h)
	}
	for _, n := range c.names(e.Decorators...) {
		n.Decorates = append(n.Decorates, h)
	}
	if len(e.Calls)+len(e.Decorators) == 0 {
		c.need(len(h.Signature)+len(h.Types)+len(h.Functions)+len(h.Files)+len(h.Directive) > 0, "calls, decorators, signature, types, functions, files or directive")
		c.language.Conventions = append(c.language.Conventions, h)
	}
}

func (c *compiler) addSource(e sourceEntry) {
	c.need(len(e.Values) > 0, "values")
	source := &Source{
		Filter: c.filter(e.filterEntry), Except: c.kinds(e.Except, 0), RawWith: e.RawWith.text, Into: -1,
		Structured: e.Structured, Text: e.Text, Uploads: e.Uploads, Validated: e.Validated, Piped: e.Piped, Routed: e.Routed,
	}
	if e.Into != nil {
		source.Into = int(*e.Into)
	}
	for _, n := range c.names(e.Values...) {
		n.Source = source
	}
}

func (c *compiler) sink(e sinkEntry) *Sink {
	s := &Sink{Filter: c.filter(e.filterEntry), Kind: c.kinds(words{e.Kind}, 0), Rule: c.set.rules[e.Kind.text], Args: e.Args.texts()}
	s.DoubtedBy, s.HarmlessWith = e.DoubtedBy.texts(), e.HarmlessWith.texts()
	if len(s.Args) == 0 {
		s.Args = []string{"0"}
	}
	if e.When.text != "" {
		s.When = c.oneOf(e.When, "condition", conditions...)
	}
	return s
}

func (c *compiler) calls(patterns words) []*Name {
	c.need(len(patterns) > 0, "calls")
	for _, w := range patterns {
		if c.custom && strings.HasSuffix(w.text, "()") { // It would mean a call of the result.
			c.failf(w.line, "name the function without its brackets: %s", strings.TrimSuffix(w.text, "()"))
		}
	}
	return c.names(patterns...)
}

func (c *compiler) addSink(e sinkEntry) {
	s := c.sink(e)
	for _, n := range c.calls(e.Calls) {
		n.Sinks = append(n.Sinks, s)
	}
}

// addEffect puts later entries first, so that a project's own decide.
func (c *compiler) addEffect(e effectEntry) {
	effect := &Effect{Filter: c.filter(e.filterEntry), Name: c.oneOf(e.Effect, "effect", effects...)}
	for _, n := range c.calls(e.Calls) {
		n.Effects = slices.Insert(n.Effects, 0, effect)
	}
}

func (c *compiler) addSanitiser(e sanitiserEntry) {
	effect := &Effect{Filter: c.filter(e.filterEntry), Name: "clean", Kinds: c.kinds(e.Kinds, All)}
	for _, n := range c.names(e.Values...) {
		n.Cleans |= effect.Kinds
	}
	if len(e.Calls) > 0 || len(e.Values) == 0 {
		for _, n := range c.calls(e.Calls) {
			n.Effects = slices.Insert(n.Effects, 0, effect)
		}
	}
}

func (c *compiler) addGuard(e guardEntry) {
	g := &Guard{Filter: c.filter(e.filterEntry), Kinds: c.kinds(e.Kinds, All), When: "true"}
	if e.When.text != "" {
		g.When = c.oneOf(e.When, "outcome", "true", "false", "returns")
	}
	for _, n := range c.calls(e.Calls) {
		n.Guards = append(n.Guards, g)
	}
}

func (c *compiler) addCheck(e checkEntry) {
	check := &Check{Filter: c.filter(e.filterEntry), Rule: c.rule(e.Rule)}
	for _, name := range e.Settings.texts() {
		c.language.Settings[name] = append(c.language.Settings[name], check)
	}
	if len(e.Calls) > 0 || len(e.Settings) == 0 {
		for _, n := range c.calls(e.Calls) {
			n.Checks = append(n.Checks, check)
		}
	}
}
