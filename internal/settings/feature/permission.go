package feature

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
)

// Native is the action of a permission whose target is a rule in one agent's own words.
const Native agents.Action = "native"

// Permission is one of the agents' own rules.
type Permission struct{ agents.Permission }

// NewPermission drops an ending that says what the target means anyway.
func NewPermission(p agents.Permission) Permission {
	ending := map[agents.Action]string{agents.RunShell: " *", agents.CallMCP: ":*"}[p.Action]
	if start, ok := strings.CutSuffix(p.Target, ending); ok && !strings.Contains(start, "*") && !p.Exact {
		p.Target = start
	}
	return Permission{p}
}

func (p Permission) String() string {
	return fmt.Sprintf("the permission `%s %s: %s`", p.Decision, p.Action, p.Target)
}

// Kind implements [Spec].
func (Permission) Kind() Kind { return Permissions }

var (
	hostName = pattern(`^(\*\.)?[\pL\pN_.-]+$`)
	toolName = pattern(`^[\w.-]+(:[\w.-]+)?$`)
)

// Check implements [Spec].
func (p Permission) Check() error {
	switch {
	case strings.TrimSpace(p.Target) == "" || strings.ContainsFunc(p.Target, unicode.IsControl):
		return errors.New("a permission is about one line of text; give it one")
	case p.Target != strings.TrimSpace(p.Target):
		return errors.New("the permission starts or ends with a space; remove it")
	case IsSecret("", p.Target):
		return errors.New("this permission holds what looks like a secret; end it before that word")
	case p.Exact && (p.Action != agents.RunShell || strings.Contains(p.Target, "*")):
		return errors.New("`exact` goes with a `shell` command that has no *; remove it")
	case p.Action == agents.FetchURL && !hostName().MatchString(p.Target):
		return errors.New("`fetch` takes a host's name; write it as example.com, without https:// or a path")
	case p.Action == agents.CallMCP && !toolName().MatchString(p.Target):
		return errors.New("`mcp` takes a server or one of its tools; write it as github or github:create_issue")
	}
	return nil
}

func (p Permission) render(t Target) ([]Value, error) {
	permitter := t.Agent.(agents.Permitter)
	list, err := permitter.PermissionList(t.Host, t.Scope, p.Decision)
	if err != nil {
		return nil, err
	}
	if p.Action == Native {
		if sharers := decisionsIn(t, list); len(sharers) > 1 {
			return nil, errors.New("its rules carry their own decision, so it takes no `native` ones")
		}
		return []Value{{Permissions, list, ToJSON(p.Target)}}, nil
	}
	items, err := permitter.PermissionItems(t.Scope, p.Permission)
	values := make([]Value, len(items))
	for i, item := range items {
		if list.Lines {
			item = ToJSON(string(item))
		}
		values[i] = Value{Permissions, list, item}
	}
	return values, err
}

func sameLocation(a, b agents.Location) bool { return a.File == b.File && slices.Equal(a.Keys, b.Keys) }

// decisionsIn returns the decisions whose rules a list takes.
func decisionsIn(t Target, list agents.Location) []agents.Decision {
	return slices.DeleteFunc(agents.Decisions(), func(d agents.Decision) bool {
		own, err := t.Agent.(agents.Permitter).PermissionList(t.Host, t.Scope, d)
		return err != nil || !sameLocation(own, list)
	})
}

// ReadPermission returns what an item of a list says. One that no portable
// permission stands for is [Native], and has no decision if the list has several.
func ReadPermission(t Target, list agents.Location, item []byte) Permission {
	text := gjson.ParseBytes(item).String()
	if list.Lines {
		item = []byte(text)
	}
	decisions := decisionsIn(t, list)
	for _, d := range decisions {
		if p, ok := t.Agent.(agents.Permitter).ReadPermission(t.Scope, d, item); ok {
			return Permission{p}
		}
	}
	native := Permission{agents.Permission{Action: Native, Target: text}}
	if len(decisions) == 1 {
		native.Decision = decisions[0]
	}
	return native
}

func permissions() *Values {
	return &Values{
		InList: true,
		Places: func(t Target) []agents.Location {
			var lists []agents.Location
			for _, d := range agents.Decisions() {
				list, err := t.Agent.(agents.Permitter).PermissionList(t.Host, t.Scope, d)
				if err == nil && !slices.ContainsFunc(lists, func(had agents.Location) bool { return sameLocation(had, list) }) {
					lists = append(lists, list)
				}
			}
			return lists
		},
		Meaning: func(t Target, list agents.Location, item []byte) string {
			if p := ReadPermission(t, list, item); p.Action != Native {
				return fmt.Sprintf("%s %s %t %s", p.Decision, p.Action, p.Exact, p.Target)
			}
			return Canonical(item)
		},
		Read: func(t Target, list agents.Location, files *Files) []Existing {
			items := files.Items(Permissions, list)
			for i, item := range items {
				p := ReadPermission(t, list, item.JSON)
				items[i].Specs = []Spec{p}
				if text := gjson.ParseBytes(item.JSON).Str; text != "" && p.Action != Native {
					items[i].Specs = append(items[i].Specs, Permission{agents.Permission{Decision: p.Decision, Action: Native, Target: text}})
				}
			}
			return items
		},
	}
}
