package taint

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

var (
	sqlText = regexp.MustCompile(`(?is)^[\s(\x00]*(select\s.*\bfrom\b|select\s+\w+\(|insert\s+(\w+\s+)*into\s|replace\s+into\s|update\s.*\sset\s|delete\s+from\s|` +
		`(create|drop|alter|truncate)\s+(\w+\s+)*(table|index|view|database|schema)\s|with\s.*\sas\s*\(|pragma\s|call\s+[\w.]+\()|\s(where\s.*(=|\slike\s|\sin\s*\()|order\s+by\s)`)
	markup    = regexp.MustCompile(`<[a-zA-Z!/]`)
	shell     = regexp.MustCompile(`(?i)(^|[/\\])((ba|z|da|k)?sh|cmd|powershell|pwsh|python3?|node|perl|ruby)(\.exe)?$`)
	shellFlag = regexp.MustCompile(`(?i)^([-/][a-z]?[ce]|-command)$`)
	pathText  = regexp.MustCompile(`^[\w.\x00/-]*(/[\w.\x00-]*|\.\w+)$`)
	// otherExtension has the short names of types that a browser does not run.
	otherExtension = regexp.MustCompile(`^\.?(text|txt|json|csv|pdf|zip|png|jpe?g|gif|webp|avif)$`)
	otherType      = regexp.MustCompile(`^(text/(plain|csv|css|event-stream)|application/|image/[^s])`)
)

// sinks reports the request data that reaches a call, and whether it is a sink at all.
func (r *run) sinks(c *call, names []*rules.Name) bool {
	isSink := false
	for _, name := range names {
		for _, s := range name.Sinks {
			isSink = isSink || !name.Loose
			if !c.live() || !r.reporting() || !s.Accepts(c.node) || slices.ContainsFunc(s.HarmlessWith, c.given) {
				continue
			}
			for _, v := range r.targets(c, s) {
				if doubt, ok := r.applies(s, v, c); ok {
					isSink = true
					r.report(s, v, c.node, doubt)
				}
			}
		}
	}
	return isSink
}

// keySinks reports request data that is stored under a key which the rules name, as in headers["Location"] = v.
func (r *run) keySinks(target *ir.Node, v *value) {
	if v.live && target.Op == ir.Index && target.Kids[1].Op == ir.Str && isPlace(target) {
		names := rules.Step(nil, r.eval(target.Kids[0]).names, target.Kids[1].Text+"=")
		r.sinks(&call{node: target, args: []*value{v}}, names)
	}
}

// targets returns the values that a sink is about.
func (r *run) targets(c *call, s *rules.Sink) []*value {
	var out []*value
	for _, arg := range s.Args {
		steps := strings.Split(arg, ".")
		for _, v := range arguments(c, s, steps[0]) {
			for _, key := range steps[1:] {
				v = r.member(v, key)
			}
			if s.Kind&urls != 0 {
				v = cmp.Or(r.address(v, c.node), v)
			}
			if v.live {
				out = append(out, v)
			}
		}
	}
	return out
}

// arguments returns the values that a sink means by a position or a name.
func arguments(c *call, s *rules.Sink, arg string) []*value {
	switch i, err := strconv.Atoi(arg); {
	case s.When == "argv" && err == nil:
		return commandLine(c, i)
	case err == nil && i >= 0:
		return []*value{c.arg(i)}
	case arg == "all":
		return c.values()
	case arg == "receiver" && c.recv != nil:
		return []*value{c.recv}
	}
	// A keyword, or a member of the options.
	out := []*value{c.keyword(arg)}
	for i, options := range c.args {
		if (i == 0 || !slices.Contains(s.Args, "0")) && options.form == objectForm && options.field(arg) != nil {
			out = append(out, options.field(arg))
		}
	}
	return out
}

// commandLine returns the words of a command that decide what runs: all of them
// under a shell, the script after "sh -c", and otherwise only the program.
func commandLine(c *call, from int) []*value {
	var words []*value
	for _, v := range append(slices.Clip(c.after(from)), c.keyword("args")) {
		switch {
		case v.form == objectForm:
		case v.form == list:
			for _, f := range v.fields {
				words = append(words, f.value)
			}
			if v.rest != nil {
				words = append(words, v.rest)
			}
		case v != unknown || len(words) == 0 && len(c.args) > from:
			words = append(words, v)
		}
	}
	if usesShell(c) || len(words) == 0 {
		return words
	}
	for i := 1; i+1 < len(words); i++ {
		if shell.MatchString(words[0].text) && shellFlag.MatchString(words[i].text) {
			return words[i+1 : i+2]
		}
	}
	if before, _, _ := strings.Cut(words[0].text, hole); strings.Contains(before, " ") {
		return nil // a line that was split into words
	}
	return words[:1]
}

// usesShell reports whether a call's keyword or option asks for a shell.
func usesShell(c *call) bool {
	return c.keyword("shell").truth > 0 || slices.ContainsFunc(c.args, func(options *value) bool {
		option := options.field("shell")
		return options.form == objectForm && option != nil && (option.truth > 0 || option.form == exact)
	})
}

// applies reports whether a sink's condition holds, or gives a doubt when it only may.
func (r *run) applies(s *rules.Sink, v *value, c *call) (doubt string, ok bool) {
	if s.DoubtedBy != nil {
		doubts := func(n *ir.Node) bool {
			isHandler := n.Op == ir.Keyword && len(n.Kids) > 0 && n.Kids[0].Func != nil && len(n.Kids[0].Func.Decorators) > 0
			return (n.Op == ir.Attr || n.Op == ir.Keyword) && !isHandler && slices.Contains(s.DoubtedBy, n.Text)
		}
		if use := r.frame.file.Body.Find(doubts); use != nil {
			return "the file's use of " + use.Text + " may make it harmless", true
		}
		if c.recv != nil && c.recv.checked != 0 {
			return "the client was made with a transport of its own, which may refuse some hosts", true
		}
	}
	if s.Kind == rules.SSRF && c.recv != nil && c.recv.instance && c.recv.foreign {
		return "the project's own " + c.recv.class.name + " may refuse some hosts", true
	}
	if words := c.arg(0); s.When == "argv" && words.rest != nil && len(words.fields) == 0 && !usesShell(c) {
		return "the order of the command's words is not known", true
	}
	if s.When == "deep" || s.When == "argv" {
		return "", true
	}
	if s.When == "upload" {
		return "", c.recv != nil && len(c.recv.taints) > 0 && v.form == built
	}
	// Many loaders take either a file's content or its path.
	if isPath := v.form == built && pathText.MatchString(v.text); s.When == "path" || isPath && s.Kind == rules.Deserialisation {
		return "", isPath && s.When == "path"
	}
	// An object is not text: a library will encode it, or read its fields.
	structured := v.class != nil || len(v.taints) > 0 && !slices.ContainsFunc(v.taints, func(t *taint) bool { return !t.structured })
	if (structured || v.form == list || v.form == objectForm) && (s.Kind == rules.XSS || s.Kind == rules.SQL) {
		return "", false
	}
	html := r.checked.has(sendsHTML)
	switch declared := mediaType(c.values(), false); s.When {
	case "sql":
		return "", sqlText.MatchString(v.text) || slices.ContainsFunc(v.taints, func(t *taint) bool { return strings.HasSuffix(t.id, ".sql") })
	case "html":
		return "", html || declared == sendsHTML
	case "text", "sniffed":
		switch {
		case html || declared == sendsHTML:
			return "", true
		case declared == sendsOther || r.checked.has(sendsOther):
			return "", false
		case markup.MatchString(v.text):
			return "", true
		case r.mentionsOtherType():
			return "", false
		case v.form == anything && len(v.taints) > 0 && !slices.ContainsFunc(v.taints, func(t *taint) bool { return !t.parsed }):
			return "the response is HTML only if the parsed JSON is a string", true
		case s.When == "sniffed" && v.text != "" && !strings.HasPrefix(v.text, hole):
			return "the response is HTML only if its type is set so elsewhere", true
		}
	}
	return "", true
}

// mediaType returns the fact about the response that some arguments declare, or "".
// Express also takes short names, such as "html".
func mediaType(values []*value, short bool) string {
	short = short && len(values) == 1
	for _, v := range values {
		if strings.HasPrefix(v.text, "text/html") || short && v.text == "html" {
			return sendsHTML
		}
		if otherType.MatchString(v.text) || short && otherExtension.MatchString(v.text) {
			return sendsOther
		}
		for _, f := range v.fields {
			if key := strings.ToLower(f.key); key == "headers" || key == "content-type" {
				if id := mediaType([]*value{f.value}, false); id != "" {
					return id
				}
			}
		}
	}
	return ""
}

// mentionsOtherType reports whether the current function may set the type after making the response.
func (r *run) mentionsOtherType() bool {
	fn := r.frame.fn
	isType := func(n *ir.Node) bool { return n.Op == ir.Str && otherType.MatchString(n.Text) }
	mentions := func(part *ir.Node) bool { return part.Find(isType) != nil }
	return fn != nil && (mentions(fn.Body) || slices.ContainsFunc(fn.Decorators, mentions))
}

// respond treats what a handler returns as the argument of a sink.
func (r *run) respond(s *rules.Sink, v *value, n *ir.Node) {
	if s == nil || !v.live || !r.reporting() {
		return
	}
	c := &call{args: []*value{v}}
	if status := v.field("1"); v.form == list && status != nil && !status.live { // body, status, headers
		c.args = []*value{r.position(v, "0"), status, r.position(v, "2")}
	}
	for _, arg := range s.Args { // a path of members
		target := c.arg(0)
		for key := range strings.SplitSeq(arg, ".") {
			if key != "0" {
				target = r.member(target, key)
			}
		}
		if doubt, ok := r.applies(s, target, c); ok {
			r.report(s, target, n, doubt)
		}
	}
}
