package droid

import (
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

func decode(f agents.Fields, h agents.Host) (kit.Use, kit.Tool) {
	use, ok := kit.Envelope(f, beforeTool)
	if !ok {
		return use, kit.Tool{}
	}
	switch use.Tool {
	case "Execute":
		return use, kit.Shell(kit.HostShell(h, use.Cwd), "command")
	case "Read":
		return use, kit.Reads("file_path", "call Read with offset (the first line) and limit (the number of lines)", kit.OffsetAndLimit)
	case "Grep":
		return use, kit.Search("glob_pattern", "path")
	case "Create":
		return use, kit.Writes(kit.Content("content"), "file_path")
	case "Edit":
		return use, kit.Writes(kit.Replacement, "file_path")
	case "ApplyPatch":
		return use, kit.Patch("input")
	case "FetchUrl":
		return use, kit.Fetch("url")
	case "GenerateImage":
		return use, kit.Uploads("input_image_paths")
	case "slack_post_file":
		return use, kit.Uploads("filePath")
	}
	if strings.Contains(use.Tool, "___") {
		return use, kit.SplitMCP(use.Tool, "___")
	}
	return use, kit.Tool{}
}

func (plugin) Recognises(p agents.Payload) bool {
	f := p.Fields()
	transcript := strings.ReplaceAll(f.String("transcript_path"), `\`, "/")
	return f.String("hook_event_name") == beforeTool && strings.Contains(transcript, "/.factory/sessions/")
}

func (p plugin) Read(payload agents.Payload) (agents.Read, error) { return p.ReadOf(payload) }

func (plugin) Reply(_ agents.Payload, o agents.Outcome) agents.Reply { return kit.PermissionReply(o) }
