package agents

// This file holds the optional interfaces behind a manifest's mcp_servers,
// permissions and settings. Each has a direction that writes and one that
// reads. Two spellings are the same if they read the same.

// Location is an object or a list in one of an agent's files.
type Location struct {
	// File is TOML if its name ends in .toml, and otherwise JSON.
	File string
	// Keys lead from the top of the file to the object or list.
	Keys []string
	// Together names the lists, this one among them, of which the agent rejects one without the others beside it.
	Together []string
	// Lines is true for a text file with one item on each line. It has no Keys.
	Lines bool
}

// MCPServer is an MCP server in no agent's format. It has a Command or a URL.
// Every text but the name may hold variables: see [MapVariables].
type MCPServer struct {
	Name string

	Command string
	Args    []string
	Env     map[string]string

	URL     string
	Headers map[string]string
	// SSE is true for a URL that speaks the older transport.
	SSE bool
}

// MCPClient is an agent that starts, or connects to, MCP servers.
type MCPClient interface {
	// ServerList returns the object that holds a scope's servers by name, or
	// false when the agent takes none in that scope.
	ServerList(h Host, scope Scope) (Location, bool)
	// ServerEntry renders a server as a JSON object. The error says what about
	// it the agent cannot express, as in "it expands no variable in `args`".
	ServerEntry(s MCPServer) ([]byte, error)
	// ReadServer is the inverse, but for the name. It also returns the entry's
	// keys that an [MCPServer] does not stand for, such as a timeout.
	ReadServer(entry []byte) (s MCPServer, otherKeys []string)
}

// ServerDisabler is an [MCPClient] whose settings can switch servers off by name.
type ServerDisabler interface {
	// DisabledServers returns the list of those names in a scope.
	DisabledServers(h Host, scope Scope) Location
}

// Decision is what a [Permission] makes of a call.
type Decision string

// The decisions.
const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
)

// Decisions lists the decisions, the mildest first.
func Decisions() []Decision { return []Decision{Allow, Ask, Deny} }

// Action is what a [Permission] is about.
type Action string

// The actions, each with what its target is.
const (
	RunShell Action = "shell" // a command's first words; * stands for any text
	ReadFile Action = "read"  // a pattern as in .gitignore, or one that starts with ./, ~/ or /
	EditFile Action = "edit"  // the same
	FetchURL Action = "fetch" // a host's name
	CallMCP  Action = "mcp"   // SERVER or SERVER:TOOL
)

// Actions lists the actions.
func Actions() []Action { return []Action{RunShell, ReadFile, EditFile, FetchURL, CallMCP} }

// Permission is one of an agent's own rules, in no agent's format.
type Permission struct {
	Decision Decision
	Action   Action
	Target   string
	// Exact is true for a shell command that may have no further arguments.
	Exact bool
}

// Permitter is an agent with permission rules of its own.
type Permitter interface {
	// PermissionList returns the list that takes a decision's rules in a scope.
	// The error says why there is none. Decisions may share a list.
	PermissionList(h Host, scope Scope, d Decision) (Location, error)
	// PermissionItems renders a permission as items of that list: JSON values,
	// or lines. It fails rather than grant more than p does.
	PermissionItems(scope Scope, p Permission) ([][]byte, error)
	// ReadPermission is the inverse, for one item of the list for d. It returns
	// false for an item that no single [Permission] stands for.
	ReadPermission(scope Scope, d Decision, item []byte) (Permission, bool)
}

// RuleFiler is a [Permitter] that loads every file of rules in a folder, of which Vanzik writes one.
type RuleFiler interface {
	// RuleFiles returns the files that are there, Vanzik's among them.
	RuleFiles(h Host, scope Scope) []string
}

// RuleReader is a [RuleFiler] that can read the files that people write beside Vanzik's.
type RuleReader interface {
	// ReadRules returns what a file denies or asks about, or nothing if the agent loads no file of that name.
	ReadRules(name string, text []byte) []Permission
}

// Configurable is an agent whose other settings can be declared.
type Configurable interface {
	// SettingsFile returns the file of a scope's general settings, or false when there is none.
	SettingsFile(h Host, scope Scope) (string, bool)
	// Safeguards lists the settings in it that say how much the agent does unasked.
	Safeguards() []Safeguard
}

// Safeguard is a setting such as a sandbox's switch.
type Safeguard struct {
	// Keys lead to the setting. A "*" stands for each key in its place, such as each server's name.
	Keys []string
	// Files name the files that may hold it, from the folder of the project's settings file and
	// with the weakest first. By default they are the settings files of the project and local scopes.
	Files []string
	// Strength ranks values, given as text without quotes. The default, and any value not listed, has 0.
	Strength map[string]int
	// EachItem stands in for Strength in a list: it is -1 if an item grants something, and 1 if it forbids something.
	EachItem int
	// Limits stands in for Strength in a list that, once it is set, leaves the agent nothing but its items.
	Limits bool
	// Patterns is true for an object of tools, each with a decision or with an object of patterns and
	// their decisions. In both kinds of key * stands for any text, and the last match wins. Strength ranks the decisions.
	Patterns bool
	// Fallback leads to a setting that covers what this one leaves out: the
	// patterns that it overrides, or a list that forbids more firmly.
	Fallback []string
}
