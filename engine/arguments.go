package engine

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Arguments returns the arguments of an MCP call as rules see them. A nested one
// is named like "filter.owner", and the items of a list are several values of one name.
func Arguments(req Request) (map[string][]string, error) {
	values := map[string][]string{}
	text := req.Meta[MetaArguments]
	if text == "" {
		return values, nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var arguments map[string]any
	if err := decoder.Decode(&arguments); err != nil {
		return values, fmt.Errorf("the call's arguments are not a JSON object: %w", err)
	}
	for name, value := range arguments {
		flatten(values, name, value)
	}
	return values, nil
}

func flatten(values map[string][]string, name string, value any) {
	switch value := value.(type) {
	case map[string]any:
		if len(value) == 0 {
			values[name] = append(values[name], "{}")
		}
		for key, inner := range value {
			flatten(values, name+"."+key, inner)
		}
	case []any:
		if len(value) == 0 {
			values[name] = append(values[name], "[]")
		}
		for _, item := range value {
			flatten(values, name, item)
		}
	case nil:
		values[name] = append(values[name], "null")
	default:
		values[name] = append(values[name], fmt.Sprint(value))
	}
}

// arguments returns the call's arguments. If they are not all there, the call is held.
func (j *judge) arguments() map[string][]string {
	if j.given != nil {
		return j.given
	}
	var err error
	j.given, err = Arguments(*j.req)
	if err != nil || j.req.Meta[MetaArgumentsCut] != "" {
		j.record(Piece{
			Scope: j.req.Scope, Target: j.req.Target(), Verdict: RequireApproval, Rule: "require_approval:" + j.req.Scope + ":budget",
			Reason: "A rule depends on the call's arguments, which are too large or cannot be read",
		})
	}
	return j.given
}

func (m *matcher) matchArguments(j *judge) bool {
	given := j.arguments()
	for name, patterns := range m.arguments {
		if !m.matchValues(patterns, given[name], true) {
			return false
		}
	}
	return true
}
