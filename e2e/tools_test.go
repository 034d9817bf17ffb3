//go:build e2e && unix

package e2e

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/sjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/e2e/harness"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
)

// deferredTools finds, in the JSON of a request, the tools that an agent names
// in its prompt and describes only when the model asks for one.
var deferredTools = map[*harness.Agent]*regexp.Regexp{
	harness.ClaudeCode: regexp.MustCompile(`before calling them:((?:\\n\w+)+)`),
	harness.Droid:      regexp.MustCompile(`Deferred tools:((?:\\n\w+)+)`),
	harness.Qwen:       regexp.MustCompile(`\\n- \\"(\w+)\\": `),
}

// hookNames has the tools that hooks know by another name than the model does.
var hookNames = map[string]string{"exec_command": "Bash"}

// testOfferedTools fails on a tool that the agent offered its model, and that
// Vanzik neither checks nor lists as unchecked in docs/agents.md.
func testOfferedTools(t *testing.T, driver *harness.Agent, model *mockmodel.Model) {
	offered := model.Offered()
	if pattern := deferredTools[driver]; pattern != nil {
		direct := len(offered)
		for _, request := range model.Requests() {
			for _, match := range pattern.FindAllSubmatch(request.Body, -1) {
				offered = append(offered, strings.Fields(strings.ReplaceAll(string(match[1]), `\n`, " "))...)
			}
		}
		if len(offered) == direct {
			t.Error("no deferred tool was found; has the agent's prompt changed?")
		}
	}
	if len(offered) == 0 {
		t.Fatal("the agent offered no tool")
	}
	agent, _ := registry.Lookup(driver.ID)
	gaps := documentedGaps(t, agent.Info().Name)
	for _, tool := range slices.Compact(slices.Sorted(slices.Values(offered))) {
		checked, listed := isChecked(t, agent, cmp.Or(hookNames[tool], tool)), slices.Contains(gaps, tool)
		if checked == listed {
			t.Errorf("%s: checked = %t, and listed under \"Tools that pass unchecked\" in docs/agents.md = %t", tool, checked, listed)
		}
	}
}

// isChecked reports whether the firewall's entry selects a tool, and the plugin makes something of its input.
func isChecked(t *testing.T, agent agents.Agent, tool string) bool {
	host := agents.Host{OS: "linux", Dir: "/project"}
	hook := feature.FirewallHook(agent.Info().ID, "")
	hook.Program = "vanzik"
	entries, err := agent.Entries(host, hook)
	testkit.Must(t, err)
	if !agents.TraitsOf(agent).Matches(entries[0].Event, entries[0].Matcher, tool) {
		return false
	}
	_, input := agent.Canary(host, nil, "true")
	for _, key := range []string{"tool_name", "toolName"} {
		input, _ = sjson.SetBytes(input, key, tool)
	}
	// A tool that only may upload a file has no check without one.
	input, _ = sjson.SetBytes(input, "tool_input.input_image_paths", []string{"a.png"})
	input, _ = sjson.SetBytes(input, "tool_input.filePath", "a.png")
	payload, err := agents.NewPayload(input, host)
	testkit.Must(t, err)
	call, err := agent.Translate(payload)
	return err != nil || len(call.Checks) > 0 // The error is about an argument that it misses.
}

// documentedGaps returns the tools in an agent's row of the docs' table.
func documentedGaps(t *testing.T, name string) []string {
	page, err := os.ReadFile(testkit.Repo(t, "docs", "agents.md"))
	testkit.Must(t, err)
	_, section, _ := strings.Cut(string(page), "## Tools that pass unchecked")
	section, _, _ = strings.Cut(section, "\n## ")
	_, row, _ := strings.Cut(section, "\n| "+name+" |")
	row, _, _ = strings.Cut(row, "\n")
	var tools []string
	for _, match := range regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(row, -1) {
		tools = append(tools, match[1])
	}
	return tools
}
