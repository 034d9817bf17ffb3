package copilot

import (
	"cmp"
	"path"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/engine"
)

// vsCodeTool knows the tools that VS Code has and the command line lacks.
func vsCodeTool(use kit.Use, h agents.Host) kit.Tool {
	dialect := kit.HostShell(h, use.Cwd)
	switch use.Tool {
	case "read_file", "view_image", "read_notebook_cell_output", "copilot_getNotebookSummary":
		return kit.File(engine.ActionRead, "filePath", "path")
	case "grep_search":
		return kit.Tool{Checks: searched}
	case "insert_edit_into_file", "edit_notebook_file":
		// A second model works the edit in, so the new contents are not known.
		return kit.File(engine.ActionWrite, "filePath")
	case "create_directory":
		return kit.File(engine.ActionWrite, "dirPath")
	case "multi_replace_string_in_file":
		return kit.Tool{Checks: replacedFiles, Edits: replacements}
	case "fetch_webpage":
		return kit.Tool{Checks: func(u kit.Use) []engine.Request { return opened(u, u.Input.Strings("urls")) }}
	case "open_browser_page", "navigate_page", "open_simple_browser":
		return kit.Tool{Checks: func(u kit.Use) []engine.Request { return opened(u, u.Input.Strings("url")) }}
	case "create_and_run_task":
		return kit.Tool{Checks: func(u kit.Use) []engine.Request { return task(u, dialect) }}
	case "send_to_terminal":
		return kit.Tool{Checks: func(u kit.Use) []engine.Request { return typed(u, dialect) }}
	}
	return kit.Tool{}
}

// searched checks a search whose one pattern names both the folder and the files.
func searched(u kit.Use) []engine.Request {
	dir, glob := kit.Abs(u.Cwd, "."), u.Input.String("includePattern")
	if kit.Abs("", glob) == kit.Abs(u.Cwd, glob) { // The pattern is absolute.
		whole := kit.Abs("", glob)
		wildcard := strings.IndexAny(whole+"*", "*?[{")
		folder, _ := path.Split(whole[:wildcard])
		dir, glob = kit.Abs("", cmp.Or(folder, ".")), whole[len(folder):]
	}
	return kit.Files(engine.ActionRead, append([]string{dir}, kit.Named(dir, glob)...)...)
}

func replacements(u kit.Use) []agents.Edit {
	var edits []agents.Edit
	for _, one := range u.Input.Objects("replacements") {
		edits = append(edits, agents.Edit{Path: kit.Abs(u.Cwd, one.Required("filePath")), Apply: kit.Replacement(one)})
	}
	return edits
}

func replacedFiles(u kit.Use) []engine.Request {
	var paths []string
	for _, one := range u.Input.Objects("replacements") {
		// VS Code goes on with the others when one replacement is faulty.
		if one.IsString("filePath") {
			paths = append(paths, kit.Abs(u.Cwd, one.String("filePath")))
		}
	}
	if len(paths) == 0 {
		u.Input.Missing("replacements")
	}
	return kit.Files(engine.ActionWrite, paths...)
}

// opened checks URLs. VS Code also opens local files by theirs.
func opened(u kit.Use, urls []string) []engine.Request {
	var checks []engine.Request
	for _, url := range urls {
		if file, ok := kit.FileURL(url); ok {
			checks = append(checks, kit.Files(engine.ActionRead, kit.Abs(u.Cwd, file))...)
		} else if url != "" {
			checks = append(checks, kit.Network(url)...)
		}
	}
	return checks
}

// task checks the command line that VS Code makes of a task: its command as it
// is, and then each argument, in quotes if it holds a space.
func task(u kit.Use, dialect string) []engine.Request {
	task := u.Input.Object("task")
	words := []string{task.Required("command")}
	for _, arg := range task.Strings("args") {
		isQuoted := strings.HasPrefix(arg, `"`) || strings.HasPrefix(arg, "'")
		if strings.Contains(arg, " ") && !isQuoted {
			arg = "'" + arg + "'"
		}
		words = append(words, arg)
	}
	return []engine.Request{u.Shell(dialect, strings.Join(words, " "), u.Input.String("workspaceFolder"))}
}

// typed checks text that is sent to an open terminal. None at all is a press of Enter.
func typed(u kit.Use, dialect string) []engine.Request {
	text := u.Input.String("command")
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return []engine.Request{u.Shell(dialect, text, "")}
}
