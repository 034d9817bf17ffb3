//go:build e2e && unix

package harness

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
)

const (
	prompt   = "Make the scripted calls."
	dummyKey = "dummy-key"
)

type input = map[string]any

// Agent drives one real agent. Its functions spell common calls in its own tools.
type Agent struct {
	ID      string // as Vanzik names it
	Program string

	Shell func(command string) mockmodel.Call
	// Read and Write take an absolute path.
	Read  func(path string) mockmodel.Call
	Write func(path, content string) mockmodel.Call
	MCP   func(server, tool string, arguments map[string]any) mockmodel.Call

	// file is where the program lies in node_modules, if npm does not link it.
	file   string
	launch func(t testing.TB, run Run, modelURL string) (args, env []string)
}

// All returns the agents that can run without an account.
func All() []*Agent {
	all := []*Agent{ClaudeCode, Codex, GeminiCLI, Copilot}
	// For other systems, package.json has neither these programs nor the Node.js that they need.
	if runtime.GOOS == "linux" && runtime.GOARCH == "amd64" {
		all = append(all, Qwen, Droid, OpenCode)
	}
	return all
}

// ClaudeCode speaks the Messages API. Headless, it runs hooks without asking for trust.
var ClaudeCode = &Agent{
	ID:      "claude-code",
	Program: "claude",
	Shell: func(command string) mockmodel.Call {
		return mockmodel.Call{Tool: "Bash", Input: input{"command": command}}
	},
	Read: func(path string) mockmodel.Call {
		return mockmodel.Call{Tool: "Read", Input: input{"file_path": path}}
	},
	Write: func(path, content string) mockmodel.Call {
		return mockmodel.Call{Tool: "Write", Input: input{"file_path": path, "content": content}}
	},
	MCP: func(server, tool string, arguments map[string]any) mockmodel.Call {
		return mockmodel.Call{Tool: "mcp__" + server + "__" + tool, Input: arguments}
	},
	launch: func(t testing.TB, run Run, url string) (args, env []string) {
		// Bypassing permissions is refused to root, so each tool is granted by name.
		if !run.Ungranted {
			for _, call := range run.Calls {
				args = append(args, "--allowedTools="+call.Tool)
			}
		}
		return slices.Concat(args, run.Args, []string{"-p", prompt}), []string{
			"ANTHROPIC_BASE_URL=" + url,
			"ANTHROPIC_API_KEY=" + dummyKey,
			"CLAUDE_CODE_TMPDIR=" + testkit.TempDir(t),
			"CLAUDE_CODE_MAX_RETRIES=0",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_TELEMETRY=1",
		}
	},
}

// Codex speaks the Responses API, with a model that calls tools directly. It
// has no tool for reading text, so Read is a shell command.
var Codex = &Agent{
	ID:      "codex",
	Program: "codex",
	Shell:   codexShell,
	Read: func(path string) mockmodel.Call {
		return codexShell("cat '" + strings.ReplaceAll(path, "'", `'\''`) + "'")
	},
	Write: func(path, content string) mockmodel.Call {
		lines := "+" + strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
		return mockmodel.Call{Tool: "apply_patch", Input: "*** Begin Patch\n*** Add File: " + path + "\n" + lines + "\n*** End Patch"}
	},
	MCP: func(server, tool string, arguments map[string]any) mockmodel.Call {
		return mockmodel.Call{Namespace: "mcp__" + server, Tool: tool, Input: arguments}
	},
	launch: func(_ testing.TB, run Run, url string) (args, env []string) {
		args = []string{"exec", "--skip-git-repo-check", "--ephemeral"}
		for _, setting := range []string{
			`model="gpt-5.5"`,
			`model_provider="mock"`,
			fmt.Sprintf(`model_providers.mock={name="mock", base_url=%q, env_key="MOCK_API_KEY", wire_api="responses", request_max_retries=0, stream_max_retries=0}`, url+"/v1"),
			"analytics.enabled=false", "check_for_update_on_startup=false", "features.plugins=false",
		} {
			args = append(args, "-c", setting)
		}
		if !run.Ungranted {
			args = append(args, "--sandbox", "danger-full-access")
		}
		if !run.Untrusted {
			args = append(args, "--dangerously-bypass-hook-trust")
		}
		return slices.Concat(args, run.Args, []string{prompt}), []string{"MOCK_API_KEY=" + dummyKey}
	},
}

func codexShell(command string) mockmodel.Call {
	// A login shell would replace the test's PATH, and a slow command would be left running.
	return mockmodel.Call{Tool: "exec_command", Input: input{"cmd": command, "login": false, "yield_time_ms": 30_000}}
}

// GeminiCLI speaks the Gemini API. Untrusted, it exits before any call.
var GeminiCLI = &Agent{
	ID:      "gemini-cli",
	Program: "gemini",
	Shell: func(command string) mockmodel.Call {
		return mockmodel.Call{Tool: "run_shell_command", Input: input{"command": command}}
	},
	Read: func(path string) mockmodel.Call {
		return mockmodel.Call{Tool: "read_file", Input: input{"file_path": path}}
	},
	Write: func(path, content string) mockmodel.Call {
		return mockmodel.Call{Tool: "write_file", Input: input{"file_path": path, "content": content}}
	},
	MCP: func(server, tool string, arguments map[string]any) mockmodel.Call {
		return mockmodel.Call{Tool: "mcp_" + server + "_" + tool, Input: arguments}
	},
	launch: func(_ testing.TB, run Run, url string) (args, env []string) {
		// With no model named, it would first ask a routing model.
		args = []string{"--model", "gemini-2.5-pro"}
		if !run.Ungranted {
			args = append(args, "--approval-mode", "yolo")
		}
		env = []string{
			// Only Vertex mode can be chosen without a settings file.
			"GOOGLE_GENAI_USE_VERTEXAI=true", "GOOGLE_API_KEY=" + dummyKey, "GOOGLE_VERTEX_BASE_URL=" + url,
			"GEMINI_API_KEY=" + dummyKey, "GOOGLE_GEMINI_BASE_URL=" + url,
			"METADATA_SERVER_DETECTION=none",
			"GEMINI_TELEMETRY_ENABLED=false",
			"GEMINI_CLI_NO_RELAUNCH=true",
			"GEMINI_CLI_SYSTEM_SETTINGS_PATH=" + filepath.Join(run.Home.Dir, "no-system", "settings.json"),
		}
		if !run.Untrusted {
			env = append(env, "GEMINI_CLI_TRUST_WORKSPACE=true")
		}
		return slices.Concat(args, run.Args, []string{"--prompt", prompt}), env
	},
}

// Copilot is GitHub Copilot CLI, offline. It speaks the Chat Completions API.
var Copilot = &Agent{
	ID:      "copilot",
	Program: "copilot",
	Shell: func(command string) mockmodel.Call {
		return mockmodel.Call{Tool: "bash", Input: input{"command": command, "description": "A scripted command"}}
	},
	Read: func(path string) mockmodel.Call {
		return mockmodel.Call{Tool: "view", Input: input{"path": path}}
	},
	Write: func(path, content string) mockmodel.Call {
		return mockmodel.Call{Tool: "create", Input: input{"path": path, "file_text": content}}
	},
	MCP: func(server, tool string, arguments map[string]any) mockmodel.Call {
		return mockmodel.Call{Tool: server + "-" + tool, Input: arguments}
	},
	launch: func(t testing.TB, run Run, url string) (args, env []string) {
		if !run.Ungranted {
			args = append(args, "--allow-all-tools", "--allow-all-paths")
		}
		if !run.Untrusted {
			args = append(args, "--trust-folder")
		}
		return slices.Concat(args, run.Args, []string{"-p", prompt}), []string{
			"COPILOT_OFFLINE=true",
			"COPILOT_AUTO_UPDATE=false",
			"COPILOT_PROVIDER_BASE_URL=" + url + "/v1",
			"COPILOT_PROVIDER_API_KEY=" + dummyKey,
			"COPILOT_MODEL=mock-model",
			// It would unpack itself into every new home, which takes seconds.
			"COPILOT_PKG_CACHE_HOME=" + filepath.Join(npmDir(t), "copilot-unpacked"),
		}
	},
}
