package feature

import (
	"reflect"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/local/hookargs"
)

func TestEachOwnHookIsRecognisedAsItself(t *testing.T) {
	for _, f := range OwnHooks() {
		for _, mode := range hookargs.Modes() {
			if f.Own.Hook == nil {
				continue
			}
			h := f.Own.Hook("codex", mode)
			again, _ := HookOf("codex", Recognise("codex", h.Args), h.Args)
			if !reflect.DeepEqual(again, h) {
				t.Errorf("%s, fail-%s: got %+v", f.Kind, mode, again)
			}
		}
	}
}

// readBack renders a server for an agent and reads it again. It returns false if the agent cannot express it.
func readBack(agent agents.Agent, s Server) (Server, bool) {
	values, err := Render(Target{Agent: agent, Scope: agents.User, Program: "/opt/vanzik"}, s)
	if err != nil {
		return s, false
	}
	read, _ := agent.(agents.MCPClient).ReadServer(values[0].JSON)
	read.Name = s.Name
	if behind, ok := behindGateway(read); ok {
		return Server{behind, true}, true
	}
	return Server{MCPServer: read}, true
}

func TestServersReadAsTheyWereDeclared(t *testing.T) {
	for _, server := range []agents.MCPServer{
		{Name: "db", Command: "db", Args: []string{"a && b", "é"}, Env: map[string]string{"A": "${A}", "B": "b"}},
		{Name: "db", Command: "db", Args: []string{"--dir=${DIR:-.}/x"}, Env: map[string]string{"A": "${B}"}},
		{Name: "docs", URL: "https://example.com/mcp", Headers: map[string]string{"Authorization": "Bearer ${A}", "X-B": "${B}", "X-C": "c"}},
		{Name: "docs", URL: "https://example.com/mcp", Headers: map[string]string{"X-A": "${A}_${B}"}},
	} {
		for _, gateway := range []bool{false, true} {
			expressed := 0
			for _, agent := range registry.All() {
				got, ok := readBack(agent, Server{server, gateway})
				if ok && !reflect.DeepEqual(got, Server{server, gateway}) {
					t.Errorf("%s: got %+v, want %+v", agent.Info().ID, got, server)
				}
				if ok {
					expressed++
				}
			}
			if expressed < 3 {
				t.Errorf("%d agents can have %+v", expressed, server)
			}
		}
	}
}

func TestNoAgentGetsAWiderGrant(t *testing.T) {
	for _, p := range []agents.Permission{
		{Action: agents.RunShell, Target: "npm test"},
		{Action: agents.RunShell, Target: "ls", Exact: true},
		{Action: agents.ReadFile, Target: "docs/**"},
		{Action: agents.EditFile, Target: "/tmp/**"},
		{Action: agents.FetchURL, Target: "example.com"},
		{Action: agents.CallMCP, Target: "db:query"},
	} {
		p.Decision = agents.Allow
		for _, agent := range registry.All() {
			target := Target{Agent: agent, Scope: agents.User}
			values, err := Render(target, Permission{p})
			if err != nil {
				continue
			}
			last := values[len(values)-1]
			if got := ReadPermission(target, last.At, last.JSON); got.Permission != p {
				t.Errorf("%s: %s reads as %+v", agent.Info().ID, last.JSON, got)
			}
		}
	}
}

// FuzzServerText checks that whatever text passes the manifest is written, and is recognised afterwards.
func FuzzServerText(f *testing.F) {
	for _, text := range []string{"${A}", "${A:-b}", "$${A}", "$A/b", "{env:A}", "$$${", "${env:A}", "\"\\"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := Server{MCPServer: agents.MCPServer{Name: "db", Command: "db", Args: []string{text}, Env: map[string]string{"A": text}}}
		if s.Check() != nil || strings.ToValidUTF8(text, "") != text {
			return
		}
		for _, agent := range registry.All() {
			target := Target{Agent: agent, Scope: agents.User}
			values, err := Render(target, s)
			if err != nil {
				continue
			}
			if respelled := (Value{Servers, values[0].At, []byte(Canonical(values[0].JSON))}); respelled.Meaning(target) != values[0].Meaning(target) {
				t.Errorf("%s: %s is not recognised", agent.Info().ID, respelled.JSON)
			}
		}
	})
}
