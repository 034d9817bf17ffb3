// Package rules holds what the analysis knows about libraries: the built-in
// YAML files, and what a project adds to them.
package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
)

// Kinds is a set of kinds of flow.
type Kinds uint8

// The kinds of flow.
const (
	SQL Kinds = 1 << iota
	Command
	Code
	Path
	SSRF
	XSS
	Redirect
	Deserialisation

	All = ^Kinds(0)
)

// kindRules names the rule of each kind, in the order of their bits.
var kindRules = []string{
	"sql-injection", "command-injection", "code-evaluation", "path-traversal",
	"ssrf", "xss", "open-redirect", "unsafe-deserialisation",
}

// Set is all the rules for one project.
type Set struct {
	Languages map[ir.Language]*Language
	Secrets   []Secret
	rules     map[string]*Rule
}

// Rule describes a finding.
type Rule struct {
	ID, Title, Fix string
	Severity       protocol.Severity
}

// Finding returns a finding of the rule.
func (r *Rule) Finding(hops ...protocol.Hop) protocol.Finding {
	return protocol.Finding{Rule: r.ID, Title: r.Title, Severity: r.Severity, Fix: r.Fix, Hops: hops}
}

// Secret is a credential that is known by its spelling.
type Secret struct {
	Rule  *Rule
	Label string
	// Contains is a quick test: some text that every match holds.
	Contains []string
	Matches  *regexp.Regexp
}

// Language is the rules for one language.
type Language struct {
	// Root leads to modules and global names, and Any to members of any object.
	Root, Any *Name
	// Conventions are the handlers that are known without a call or a decorator.
	Conventions []*Handler
	// Settings has the checks of keywords, fields and variables by their name.
	Settings map[string][]*Check
}

// Name is a place in the tree of library names, such as flask.request.args.
// The step "()" leads from a function to its result, and from a type to its values.
type Name struct {
	Label string
	// Method is true for a member of a value, as opposed to one of a module.
	Method bool
	// Loose is true for a member of any object, unless the project's own rules name it.
	Loose bool
	// Custom is true when the project's own rules name it.
	Custom bool
	// Inert values cannot hold an injection, whatever a request puts in them.
	Inert bool
	// Carrier values lead to a source.
	Carrier bool

	Source    *Source
	Cleans    Kinds // reading the value is a sanitiser
	Sinks     []*Sink
	Effects   []*Effect
	Guards    []*Guard
	Checks    []*Check
	Registers []*Handler // a call makes handlers of its arguments
	Decorates []*Handler

	kids map[string]*Name
	is   []*Name
}

// Callback is the step from a function to what it passes first to a callback.
const Callback = "=>"

// Step appends to out the names that one step leads to from any of names.
func Step(out, names []*Name, step string) []*Name {
	for _, n := range names {
		out = n.Step(out, step)
	}
	return out
}

// Step appends to out the names that one step leads to from n.
func (n *Name) Step(out []*Name, step string) []*Name { return n.kids[step].Expand(out) }

// Expand appends to out n and the types that it has.
func (n *Name) Expand(out []*Name) []*Name {
	if n == nil || slices.Contains(out, n) {
		return out
	}
	out = append(out, n)
	for _, t := range n.is {
		out = t.Expand(out)
	}
	return out
}

// Module returns the names of a module.
func (l *Language) Module(module string) []*Name {
	names := []*Name{l.Root}
	for step := range strings.SplitSeq(module, ".") {
		names = Step(nil, names, step)
	}
	return names
}

// Source is request data.
type Source struct {
	Filter
	// Except has the kinds that the value is harmless for as it is.
	Except Kinds
	// RawWith is an option that cancels Except in a file that turns it on.
	RawWith string
	// Into is the argument that the call fills, or -1.
	Into int
	// Structured data is an object, whose members are text.
	Structured bool
	// Text is true when the data, or each member of structured data, can only be text.
	Text bool
	// Uploads is true for a form, whose members may be files.
	Uploads bool
	// Validated data has passed the schema that the route's middleware has for it.
	Validated bool
	// Piped data may be checked by any argument but its key.
	Piped bool
	// Routed data is the parameters of a route, which its path may constrain.
	Routed bool
}

// Filter narrows a rule by the text of a call.
type Filter struct{ Matches, Unless *regexp.Regexp }

// Accepts reports whether the rule applies to an expression.
func (f Filter) Accepts(n *ir.Node) bool {
	if f.Matches == nil && f.Unless == nil {
		return true
	}
	text := n.String()
	return (f.Matches == nil || f.Matches.MatchString(text)) && (f.Unless == nil || !f.Unless.MatchString(text))
}

// Sink is a call that must not get request data.
type Sink struct {
	Filter
	Rule *Rule
	Kind Kinds
	// Args are positions, keywords, "receiver" or "all". Dots lead on to members.
	Args []string
	When string
	// DoubtedBy are members whose use in the sink's file leaves a flow for review.
	DoubtedBy []string
	// HarmlessWith are options that make the call harmless, and methods that do
	// when they are called at once on its result.
	HarmlessWith []string
}

// Effect says what a call does with its operands: the receiver of a method, then the arguments.
type Effect struct {
	Filter
	Name  string
	Kinds Kinds // what "clean" removes
}

// Guard is a call whose outcome vouches for its operands.
type Guard struct {
	Filter
	Kinds Kinds
	When  string // "true", "false" or "returns"
}

// Check is a finding without a flow.
type Check struct {
	Filter
	Rule *Rule
}

// Handler says which functions answer requests, and what they get.
type Handler struct {
	Filter
	// A convention applies when all that it sets hold.
	Signature [][]string // the names of the first parameters
	Types     []*Name    // the types of neighbouring parameters
	Functions []string
	Files     []string
	Without   string // a file that is not in the same folder
	Directive string // a string that starts the function, or the file of a top-level one

	Params []*Name
	// Inputs says which further parameters are request data: those in the "route",
	// "all", or the "unrouted" ones that have no default and are not named like a number.
	Inputs string
	// TypedBy is the member of the handler's class that holds the class of its inputs, or "self".
	TypedBy string
	// Returns is the sink that the result goes to.
	Returns *Sink
}
