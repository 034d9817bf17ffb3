package rulebook

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/engine/shell"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/policy/layers"
)

// Draft is an entry as a person asks for it.
type Draft struct {
	Kind   Kind   `json:"kind"`
	Scope  string `json:"scope"`
	Target string `json:"target"`
	Action string `json:"action,omitempty"`
	// Arguments narrows an entry for an MCP tool.
	Arguments map[string][]string `json:"arguments,omitzero"`
	// Cwd is the folder that it is asked for in. Relative paths start there, and it tells the project.
	Cwd string `json:"cwd"`
	// Here limits the entry to the project, and Shared puts it into the project's own file.
	Here   bool `json:"here,omitempty"`
	Shared bool `json:"shared,omitempty"`
	// OnlyInCwd limits an exception for a command to Cwd, even if it names no path.
	OnlyInCwd bool `json:"only_in_cwd,omitempty"`
	// Branch limits an exception for a git command to the branches that match.
	Branch     string        `json:"branch,omitempty"`
	PowerShell bool          `json:"powershell,omitempty"`
	For        time.Duration `json:"for,omitempty"`
	Force      bool          `json:"force,omitempty"`
	Message    string        `json:"message,omitempty"`
}

// String words what the draft is about.
func (d Draft) String() string { return describe(d.Action, d.Target, d.Arguments, d.Branch, "") }

func describe(action, target string, arguments map[string][]string, branch, dir string) string {
	words := []string{strings.TrimSpace(action + " " + target)}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		words = append(words, name+"="+strings.Join(arguments[name], "|"))
	}
	if branch != "" {
		words = append(words, "(on "+branch+")")
	}
	if dir == "." {
		words = append(words, "(in the project's root)")
	} else if dir != "" {
		words = append(words, "(in "+dir+")")
	}
	return strings.Join(words, " ")
}

// item is a rule or an exception as it is written.
type item struct {
	ID        string    `yaml:"id"`
	Scope     string    `yaml:"scope,omitempty"`
	Allow     string    `yaml:"allow,omitempty"`
	Command   string    `yaml:"command,omitempty"`
	Args      []string  `yaml:"args,omitempty"`
	Flags     []string  `yaml:"flags,omitempty"`
	Branch    string    `yaml:"branch,omitempty"`
	PipedFrom string    `yaml:"piped_from,omitempty"`
	Pattern   string    `yaml:"pattern,omitempty"`
	SQL       string    `yaml:"sql,omitempty"`
	Action    string    `yaml:"action,omitempty"`
	Paths     []string  `yaml:"paths,omitempty"`
	Domain    string    `yaml:"domain,omitempty"`
	URL       string    `yaml:"url,omitempty"`
	Arguments arguments `yaml:"arguments,omitempty"`
	Project   string    `yaml:"project,omitempty"`
	Dir       string    `yaml:"dir,omitempty"`
	Until     string    `yaml:"until,omitempty"`
	Force     bool      `yaml:"force,omitempty"`
	Message   string    `yaml:"message,omitempty"`
}

// arguments is written even when it is empty: it then allows a call without any.
type arguments map[string][]string

// IsZero implements [yaml.IsZeroer].
func (a arguments) IsZero() bool { return a == nil }

// placed is a draft with its project.
type placed struct {
	Draft
	project *layers.Project
	source  *layers.Source
}

func (d placed) bound() bool { return d.Here || d.Shared }

// item returns what to write for the draft, but for its id.
func (d placed) item() (item, error) {
	it := item{Action: d.Action, Arguments: d.Arguments, Message: d.Message}
	if d.For > 0 {
		layout := time.RFC3339
		if d.For < time.Minute {
			layout = time.RFC3339Nano
		}
		it.Until = time.Now().Add(d.For).UTC().Format(layout)
	}
	if d.Here && !d.Shared {
		it.Project = filepath.ToSlash(d.project.Folder())
	}
	if d.Scope == engine.ScopeMCPTool && !strings.Contains(d.Target, ":") && !strings.HasPrefix(d.Target, "*") {
		return it, hint.Wrap(fmt.Errorf("%q can never match an MCP tool", d.Target), "name it as server:tool, such as 'github:merge_*' or '%s'", asTool(d.Target))
	}
	if d.Scope == engine.ScopeFilesystem {
		d.Target = homeAsTilde(d.Target)
	}
	if d.Kind == Allow {
		return it, d.exception(&it)
	}
	switch d.Scope {
	case engine.ScopeShell:
		return it, commandRule(&it, d.Target, d.source.Home)
	case engine.ScopeFilesystem:
		// Brackets may be part of a name, as in app/[id].tsx.
		it.Paths = slices.Compact([]string{d.widePath(), literalBrackets(d.widePath())})
	case engine.ScopeNetwork, engine.ScopeBrowser, engine.ScopeData:
		_, address, isURL := strings.Cut(d.Target, "://")
		if !isURL {
			address = d.Target
		}
		address = strings.TrimSuffix(address, "/")
		_, notRange := netip.ParsePrefix(address)
		hasPort := strings.Count(address, ":") == 1
		hasPath := strings.Contains(address, "/") && notRange != nil
		switch {
		case hasPort && !hasPath && !strings.HasSuffix(address, "*"):
			it.URL = "*://" + address + "/*" // Port 80 is not port 8080.
		case hasPort || hasPath:
			it.URL = "*://" + strings.TrimSuffix(address, "*") + "*"
		default:
			it.Domain = address
		}
	default:
		it.Pattern = d.Target
	}
	return it, nil
}

func (d placed) exception(it *item) error {
	it.Scope, it.Allow, it.Branch, it.Force = d.Scope, d.Target, d.Branch, d.Force
	switch {
	case d.Scope == engine.ScopeFilesystem:
		if d.bound() {
			it.Allow = d.portable(d.Target, "")
		}
		info, err := os.Stat(d.absolute(d.Target))
		if err == nil {
			it.Allow = literalBrackets(it.Allow)
		}
		if err == nil && info.IsDir() {
			it.Allow = path.Join(it.Allow, "**")
		}
	case d.Scope == engine.ScopeShell && d.bound() && (d.OnlyInCwd || namesRelativePath(d.Target)):
		dir, ok := d.inProject(d.Cwd)
		if !ok {
			return errors.New("the command runs outside the project")
		}
		if dir != "." || d.OnlyInCwd {
			it.Dir = dir
		}
	}
	return nil
}

// asTool guesses the tool that a name without a server stands for.
func asTool(name string) string {
	if server, tool, ok := strings.Cut(strings.TrimPrefix(name, "mcp__"), "__"); ok {
		return server + ":" + tool
	}
	return "*:" + name
}

// homeAsTilde reads a $HOME that quotes have kept from the shell.
func homeAsTilde(p string) string {
	first, _, _ := strings.Cut(p, "/")
	if first == "$HOME" || first == "${HOME}" {
		return "~" + p[len(first):]
	}
	return p
}

func literalBrackets(p string) string { return strings.ReplaceAll(p, "[", "[[]") }

func namesRelativePath(command string) bool {
	relative := func(f shell.File) bool { return !path.IsAbs(f.Path) && !strings.HasPrefix(f.Path, "~") }
	return slices.ContainsFunc(shell.Analyze(command, shell.Options{}).Commands, func(c shell.Command) bool {
		return slices.ContainsFunc(c.Files, relative) || len(c.Words) > 0 && strings.HasPrefix(c.Words[0], ".")
	})
}

func (d placed) absolute(p string) string {
	p = d.source.Expand(p)
	if filepath.IsAbs(p) {
		return p
	}
	return filepath.Join(d.Cwd, p)
}

// inProject returns an absolute path as it is named from the project's root.
func (d placed) inProject(p string) (string, bool) {
	for _, root := range []string{d.project.Root, d.project.Location().Real} {
		for _, name := range []string{p, filepath.Join(repo.RealPath(filepath.Dir(p)), filepath.Base(p)), repo.RealPath(p)} {
			if rel, err := filepath.Rel(root, name); err == nil && filepath.IsLocal(rel) {
				return filepath.ToSlash(rel), true
			}
		}
	}
	return "", false
}

// portable spells a path so that it is right in every checkout of the project, after a prefix for its root.
func (d placed) portable(p, root string) string {
	if strings.HasPrefix(p, "<") || strings.HasPrefix(p, "**") {
		return p
	}
	full := d.absolute(p)
	if rel, ok := d.inProject(full); ok {
		return path.Join(root, rel)
	}
	if rel, err := filepath.Rel(d.source.Home, full); err == nil && filepath.IsLocal(rel) {
		return path.Join("~", filepath.ToSlash(rel))
	}
	return filepath.ToSlash(full)
}

// widePath reads the path of a denial or a hold: a bare name stands for any
// file of that name, and a folder for all that is in it.
func (d placed) widePath() string {
	p := d.Target
	anchored := filepath.IsAbs(p) || strings.ContainsAny(p[:1], "~</") || strings.HasPrefix(p, "**")
	fromHere := p == "." || p == ".." || strings.HasPrefix(p, "./") || strings.HasPrefix(p, "../")
	bareName := !anchored && !fromHere && !strings.Contains(strings.TrimSuffix(p, "/"), "/")
	switch {
	case d.bound() && bareName:
		p = "<project>/**/" + p
	case d.bound():
		p = d.portable(p, "<project>")
	case fromHere:
		p = filepath.ToSlash(d.absolute(p))
	case !anchored:
		p = "**/" + p
	}
	if strings.HasSuffix(p, "**") {
		return p
	}
	return strings.TrimSuffix(p, "/") + "/**"
}

// slug makes a name for an entry that none of the others has.
func slug(target string, others []Entry) string {
	words := strings.FieldsFunc(strings.ToLower(target), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(words, "-")
	name = cmp.Or(strings.TrimSuffix(name[:min(len(name), 32)], "-"), "all")
	for n := 1; ; n++ {
		candidate := name
		if n > 1 {
			candidate = fmt.Sprintf("%s-%d", name, n)
		}
		// A hold named "budget" would be one that nothing lifts.
		if candidate != "budget" && !slices.ContainsFunc(others, func(e Entry) bool { return e.name() == candidate }) {
			return candidate
		}
	}
}
