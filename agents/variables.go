package agents

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Variable is ${NAME} or ${NAME:-default} in the text of an [MCPServer].
type Variable struct {
	Name string
	// Default is ":-" and the text for when the variable is unset, or empty.
	Default string
}

func (v Variable) String() string { return "${" + v.Name + v.Default + "}" }

// reference matches an escaped "${", a variable, or a "${" that is neither.
var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\$\{|\$\{([A-Za-z_]\w*)(:-[^{}]*)?\}|\$\{`)
})

// MapVariables returns text with each variable as spell writes it, and with
// the escape "$${" as a plain "${". No variable's value is ever looked up.
func MapVariables(text string, spell func(Variable) (string, error)) (string, error) {
	if !strings.Contains(text, "${") {
		return text, nil
	}
	var failure error
	mapped := reference().ReplaceAllStringFunc(text, func(found string) string {
		switch found {
		case "$${":
			return "${"
		case "${":
			failure = errors.New("`${` starts no variable; write ${NAME} or ${NAME:-default}, or `$${` for the characters themselves")
			return found
		}
		parts := reference().FindStringSubmatch(found)
		spelled, err := spell(Variable{parts[1], parts[2]})
		if err != nil {
			failure = err
		}
		return spelled
	})
	return mapped, failure
}

// Variables lists the variables in a text, in order.
func Variables(text string) ([]Variable, error) {
	var all []Variable
	_, err := MapVariables(text, func(v Variable) (string, error) {
		all = append(all, v)
		return "", nil
	})
	return all, err
}

// MapTexts returns a copy of s in which each text that may hold variables is as change returns it.
func (s MCPServer) MapTexts(change func(string) (string, error)) (MCPServer, error) {
	var failure error
	one := func(text string) string {
		changed, err := change(text)
		if failure == nil {
			failure = err
		}
		return changed
	}
	each := func(texts map[string]string) map[string]string {
		if len(texts) == 0 {
			return nil
		}
		changed := make(map[string]string, len(texts))
		for _, name := range slices.Sorted(maps.Keys(texts)) { // The same failure comes first each time.
			changed[name] = one(texts[name])
		}
		return changed
	}
	out := MCPServer{Name: s.Name, Command: one(s.Command), Env: each(s.Env), URL: one(s.URL), Headers: each(s.Headers), SSE: s.SSE}
	for _, arg := range s.Args {
		out.Args = append(out.Args, one(arg))
	}
	return out, failure
}
