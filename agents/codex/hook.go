package codex

import (
	"cmp"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/engine"
)

func decode(f agents.Fields, h agents.Host) (kit.Use, kit.Tool) {
	use, ok := kit.Envelope(f, "PreToolUse")
	if !ok {
		return use, kit.Tool{}
	}
	use = kit.AsSubagent(f, use)
	// A patch in a heredoc arrives again as an apply_patch call. It is still one call.
	use.CallID = cmp.Or(f.String("parent_tool_use_id"), use.CallID)
	if use.Tool == "Bash" {
		return use, shell(kit.HostShell(h, use.Cwd), "command")
	}
	return use, tool(use.Tool)
}

// tool returns the tools that have the same name for the model and for hooks.
func tool(name string) kit.Tool {
	switch name {
	case "apply_patch":
		return kit.Patch("command", "input", "patch")
	case "view_image":
		return kit.File(engine.ActionRead, "path")
	}
	if name, ok := strings.CutPrefix(name, "mcp__"); ok {
		return kit.SplitMCP(name, "__")
	}
	return kit.Tool{}
}

// shell is a tool that runs a command. The engine checks the files of a patch
// in its heredoc, as it does those of a redirect.
func shell(dialect, key string) kit.Tool {
	dir := func(u kit.Use) string { return u.Input.String("workdir", "working_directory") }
	edits := func(u kit.Use) []agents.Edit {
		return heredocEdits(kit.Abs(u.Cwd, cmp.Or(dir(u), u.Cwd)), command(u.Input, key))
	}
	return kit.Tool{Edits: edits, Checks: func(u kit.Use) []engine.Request {
		return []engine.Request{u.Shell(dialect, command(u.Input, key), dir(u))}
	}}
}

// command reads a command line, which some of the model's tools give as a list of words.
func command(in agents.Fields, key string) string {
	if in.IsString(key) {
		return in.Required(key)
	}
	words := in.Strings(key)
	if len(words) == 0 {
		in.Missing(key)
	}
	if len(words) == 2 && isApplyPatch(words[0]) {
		return words[0] + " <<'*** EOF'\n" + words[1] + "\n*** EOF\n"
	}
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\r\n\"'`$\\|&;<>()*?[]{}~#!=") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func (plugin) ModelChecks(name string, input []byte, cwd string) ([]engine.Request, bool, error) {
	switch dialect := kit.HostShell(agents.Host{}, cwd); name {
	case "exec_command":
		return kit.ModelChecks(shell(dialect, "cmd"), name, input, cwd)
	case "shell_command", "shell", "local_shell", "container.exec":
		return kit.ModelChecks(shell(dialect, "command"), name, input, cwd)
	case "write_stdin":
		return kit.ModelChecks(kit.Tool{Checks: typed}, name, input, cwd)
	}
	return kit.ModelChecks(tool(name), name, input, cwd)
}

// typed checks what is typed into a running program, which may well be a shell.
// Hooks never see it.
func typed(u kit.Use) []engine.Request {
	text := strings.TrimFunc(u.Input.String("chars"), func(r rune) bool { return r <= ' ' })
	if text == "" {
		return nil
	}
	return []engine.Request{u.Shell("", text, "")}
}

func (plugin) Recognises(p agents.Payload) bool { return p.Fields().Has("turn_id") }

func (plugin) Reply(_ agents.Payload, o agents.Outcome) agents.Reply { return kit.PermissionReply(o) }

func (plugin) PassWithNote(_ agents.Payload, note string) agents.Reply {
	return kit.Context("PreToolUse", note)
}
