package rules

import (
	"gopkg.in/yaml.v3"
)

// document is a rules file. docs/code-guard-rules.md describes its keys.
type document struct {
	Rules      map[string]ruleEntry
	Secrets    []secretEntry
	JavaScript section `yaml:"javascript"`
	Python     section
	Go         section
}

type section struct {
	Types      []typeEntry
	Inert      words
	Handlers   []handlerEntry
	Sources    []sourceEntry
	Sinks      []sinkEntry
	Sanitisers []sanitiserEntry
	Guards     []guardEntry
	Effects    []effectEntry
	Checks     []checkEntry
}

type ruleEntry struct{ Title, Severity, Fix word }

type secretEntry struct {
	Rule, Label, Matches word
	Contains             words
}

type typeEntry struct {
	Type   word
	Values words
}

type filterEntry struct{ Matches, Unless word }

type handlerEntry struct {
	filterEntry                                                   `yaml:",inline"`
	Calls, Decorators, Signature, Types, Functions, Files, Params words
	Without, Directive, Inputs                                    word
	TypedBy                                                       word `yaml:"typed_by"`
	Returns                                                       *sinkEntry
}

type sourceEntry struct {
	filterEntry                                         `yaml:",inline"`
	Values, Except                                      words
	Into                                                *uint8
	RawWith                                             word `yaml:"raw_with"`
	Structured, Text, Uploads, Validated, Piped, Routed bool
}

type sinkEntry struct {
	filterEntry  `yaml:",inline"`
	Calls, Args  words
	Kind, When   word
	DoubtedBy    words `yaml:"doubted_by"`
	HarmlessWith words `yaml:"harmless_with"`
}

type sanitiserEntry struct {
	filterEntry          `yaml:",inline"`
	Calls, Values, Kinds words
}

type guardEntry struct {
	filterEntry  `yaml:",inline"`
	Calls, Kinds words
	When         word
}

type effectEntry struct {
	filterEntry `yaml:",inline"`
	Calls       words
	Effect      word
}

type checkEntry struct {
	filterEntry     `yaml:",inline"`
	Calls, Settings words
	Rule            word
}

// word is a scalar that remembers its line, which is 0 when it was left out.
type word struct {
	text string
	line int
}

func (word) Shape(*yaml.Node) any { return "" }

func (w *word) UnmarshalYAML(n *yaml.Node) error {
	*w = word{n.Value, n.Line}
	return nil
}

// words is a list, which may be written as its only item.
type words []word

func (words) Shape(n *yaml.Node) any {
	if n.Kind == yaml.SequenceNode {
		return []string{}
	}
	return ""
}

func (w *words) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.SequenceNode {
		return n.Decode((*[]word)(w))
	}
	*w = make(words, 1)
	return n.Decode(&(*w)[0])
}

func (w words) texts() []string {
	var out []string
	for _, item := range w {
		out = append(out, item.text)
	}
	return out
}

// Effects are what a call can be said to do.
var effects = []string{
	"same", "json", "wrap", "derive", "structure", "decode", "path", "normalise", "concat", "format", "braces", "join", "split", "last", "print",
	"append", "prepend", "appended", "put", "fill", "get", "entries", "keys", "values", "enumerate", "zip", "pairs", "list", "chain", "sublist",
	"map", "filter", "every", "promise", "chunks", "invoke", "partial",
	"number", "equal", "contains", "prefix", "suffix", "match", "regex", "replacer", "replace", "replace-first", "substitute",
	"argument", "doubt", "probe", "is-object", "is-file", "is-text", "content-type", "html-type", "exit", "assert",
	"inert", "checked", "any-url", "depend", "serializer", "supply", "field",
	"free-text", "base64", "free", "fixed", "shape", "array", "any-of", "pattern", "refine", "transform", "pipe", "unjudged",
	"parse", "safe-parse", "validator", "described-route",
}

// conditions are what a sink can ask of its argument.
var conditions = []string{"sql", "text", "html", "sniffed", "argv", "deep", "upload", "path"}
