//go:build e2e && unix

package harness

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
)

// Qwen is Qwen Code. It speaks the Chat Completions API, with Gemini CLI's tools.
var Qwen = &Agent{
	ID:      "qwen",
	Program: "qwen",
	Shell:   GeminiCLI.Shell,
	Read:    GeminiCLI.Read,
	Write:   GeminiCLI.Write,
	MCP:     ClaudeCode.MCP,
	launch: func(_ testing.TB, run Run, url string) (args, env []string) {
		args = []string{"--auth-type", "openai"}
		if !run.Ungranted {
			args = append(args, "--yolo")
		}
		return slices.Concat(args, run.Args, []string{"-p", prompt}), []string{
			"OPENAI_BASE_URL=" + url + "/v1", "OPENAI_API_KEY=" + dummyKey, "OPENAI_MODEL=mock-model",
			"QWEN_CODE_NO_RELAUNCH=true",
			"QWEN_USAGE_STATISTICS_ENABLED=false",
			"QWEN_CODE_SYSTEM_SETTINGS_PATH=" + filepath.Join(run.Home.Dir, "no-system", "settings.json"),
		}
	},
}

// Droid is Factory's agent, with a custom model of the Chat Completions API.
var Droid = &Agent{
	ID:      "droid",
	Program: "droid",
	file:    "@factory/cli-linux-x64/bin/droid",
	Shell: func(command string) mockmodel.Call {
		return mockmodel.Call{Tool: "Execute", Input: input{"command": command, "summary": "A scripted command", "riskLevel": "low", "riskLevelReason": "It is scripted"}}
	},
	Read: ClaudeCode.Read,
	Write: func(path, content string) mockmodel.Call {
		return mockmodel.Call{Tool: "Create", Input: input{"file_path": path, "content": content}}
	},
	MCP: func(server, tool string, arguments map[string]any) mockmodel.Call {
		return mockmodel.Call{Tool: server + "___" + tool, Input: arguments}
	},
	launch: func(t testing.TB, run Run, url string) (args, env []string) {
		settings := run.Home.Write("droid-model.json", encode(t, input{"customModels": []input{{
			"model": "mock", "provider": "generic-chat-completion-api", "baseUrl": url + "/v1", "apiKey": dummyKey,
		}}}))
		args = []string{"exec", "--settings", settings, "--model", "custom:mock"}
		if !run.Ungranted {
			args = append(args, "--auto", "high")
		}
		return slices.Concat(args, run.Args, []string{prompt}), []string{
			"FACTORY_API_KEY=" + dummyKey, "FACTORY_DROID_AUTO_UPDATE_ENABLED=false", "FACTORY_AIRGAP_ENABLED=true",
		}
	},
}

// OpenCode speaks the Chat Completions API. It asks before it leaves the project, unless it is granted all.
var OpenCode = &Agent{
	ID:      "opencode",
	Program: "opencode",
	file:    "opencode-linux-x64/bin/opencode",
	Shell:   Copilot.Shell,
	Read: func(path string) mockmodel.Call {
		return mockmodel.Call{Tool: "read", Input: input{"filePath": path}}
	},
	Write: func(path, content string) mockmodel.Call {
		return mockmodel.Call{Tool: "write", Input: input{"filePath": path, "content": content}}
	},
	MCP: func(server, tool string, arguments map[string]any) mockmodel.Call {
		return mockmodel.Call{Tool: server + "_" + tool, Input: arguments}
	},
	launch: func(t testing.TB, run Run, url string) (args, env []string) {
		config := input{"model": "mock/mock", "snapshot": false, "provider": input{"mock": input{
			"npm":     "@ai-sdk/openai-compatible",
			"options": input{"baseURL": url + "/v1", "apiKey": dummyKey},
			"models":  input{"mock": input{}},
		}}}
		if !run.Ungranted {
			config["permission"] = "allow"
		}
		return slices.Concat([]string{"run", "--title", "test"}, run.Args, []string{prompt}), []string{
			"OPENCODE_CONFIG_CONTENT=" + encode(t, config),
			"OPENCODE_DISABLE_AUTOUPDATE=true", "OPENCODE_DISABLE_MODELS_FETCH=true", "OPENCODE_DISABLE_LSP_DOWNLOAD=true",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS=true",
			// It tries to install its plugin library into each folder of settings.
			"npm_config_offline=true",
		}
	},
}

func encode(t testing.TB, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	testkit.Must(t, err)
	return string(data)
}
