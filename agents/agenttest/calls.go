package agenttest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
)

func testCall(t *testing.T, agent agents.Agent, want Call) {
	w := newWorld(t, want.Machine)
	// The way that Windows hands it over must make no difference.
	p, err := agents.NewPayload([]byte("\ufeff"+w.real(want.Payload)+"\r\n"), w.Host)
	must(t, err)
	call, err := agent.Translate(p)
	if (err == nil) != (want.Error == "") || err != nil && !strings.Contains(err.Error(), want.Error) {
		t.Fatalf("got error %v, want %q", err, want.Error)
	}
	var checks []string
	for _, req := range call.Checks {
		checks = append(checks, w.short(describe(req)))
	}
	if !slices.Equal(checks, want.Checks) {
		t.Errorf("got checks %q, want %q", checks, want.Checks)
	}
	if err != nil {
		return
	}
	if got := applyEdits(t, w, agent, p); !maps.Equal(got, want.Edits) {
		t.Errorf("got edits %q, want %q", got, want.Edits)
	}
	var lines string
	if reader, ok := agent.(agents.Reader); ok {
		read, err := reader.Read(p)
		must(t, err)
		if read.Path != "" && read.HowToRange != "" && read.Ranged == (read.First+read.Last > 0) {
			lines = fmt.Sprintf("%s %d-%d", w.short(read.Path), read.First, read.Last)
		}
	}
	if lines != want.Read {
		t.Errorf("got read %q, want %q", lines, want.Read)
	}
}

func describe(req engine.Request) string {
	text := strings.TrimSpace(req.Scope+" "+req.Action) + " " + req.Target()
	if dir := req.Meta[engine.MetaCwd]; dir != "" {
		text += " in " + dir
	}
	if shell := req.Meta[engine.MetaShell]; shell != "" {
		text += " (" + shell + ")"
	}
	return text
}

func applyEdits(t *testing.T, w world, agent agents.Agent, p agents.Payload) map[string]string {
	editor, ok := agent.(agents.Editor)
	if !ok {
		return nil
	}
	edits, err := editor.Edits(p)
	if err != nil {
		return nil
	}
	files := map[string]string{}
	for _, edit := range edits {
		source := edit.Path
		if edit.From != "" {
			source, files[w.short(edit.From)] = edit.From, "deleted"
		}
		result := []byte("deleted")
		if !edit.Delete {
			old, _ := os.ReadFile(source)
			if result, err = edit.Apply(old); err != nil {
				t.Log(err)
				result = []byte("no match")
			}
		}
		files[w.short(edit.Path)] = string(result)
	}
	return files
}

// testUnreadable makes sure that a payload without a meaning is an error, and
// not a call with nothing to check.
func testUnreadable(t *testing.T, agent agents.Agent) {
	const command = "echo canary"
	host := agents.Host{OS: "linux", Dir: "/project"}
	_, canary := agent.Canary(host, nil, command)
	translate := func(raw string) (agents.Call, error) {
		p, err := agents.NewPayload([]byte(raw), host)
		must(t, err)
		return agent.Translate(p)
	}
	call, err := translate(string(canary))
	if requests := call.Requests(agent.Info()); err != nil || len(requests) != 1 || requests[0].Command != command ||
		requests[0].SessionID == "" || requests[0].Meta[engine.MetaCwd] != host.Dir {
		t.Errorf("the canary gives %+v, %v", requests, err)
	}
	before, after, _ := strings.Cut(string(canary), `:"`+command+`"`)
	key := before[strings.LastIndexAny(before, "{,")+1:]
	for _, raw := range []string{"{}", before + `:5` + after, before + `:null` + after, before + `:"a",` + key + `:"b"` + after} {
		if call, err := translate(raw); err == nil || len(call.Checks) > 0 {
			t.Errorf("%s gives %+v", raw, call)
		}
	}
	if call, err := translate(before + `:"a","unread":1,"unread":2` + after); err != nil || len(call.Checks) != 1 {
		t.Errorf("a repeated key that is not read gives %+v, %v", call, err)
	}
}

func testReplies(t *testing.T, agent agents.Agent, want map[string]string) {
	for name, outcome := range map[string]agents.Outcome{"allow": {}, "warn": {Warning: "W"}, "block": {Block: true, Reason: "R"}} {
		reply := agent.Reply(agents.Payload{}, outcome)
		got := strings.TrimSpace(string(reply.Stdout))
		if reply.Exit != 0 {
			got += fmt.Sprintf("exit %d: %s", reply.Exit, strings.TrimSpace(reply.Stderr))
		}
		if got != want[name] || !strings.Contains(reply.Stderr, outcome.Warning) {
			t.Errorf("%s: got %q with stderr %q, want %q", name, got, reply.Stderr, want[name])
		}
	}
	for _, reason := range []string{"", "\"}\n\x00\xff</b>"} {
		reply := agent.Reply(agents.Payload{}, agents.Outcome{Block: true, Reason: reason})
		if reply.Exit == 0 && (!json.Valid(reply.Stdout) || !strings.Contains(strings.ToLower(string(reply.Stdout)), "reason") && !strings.Contains(string(reply.Stdout), "message")) {
			t.Errorf("the reason %q gives %q", reason, reply.Stdout)
		}
	}
}
