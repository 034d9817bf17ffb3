package engine

// SchemaVersion is the version of [Request] and [Decision] on the wire.
const SchemaVersion = "v1"

// The built-in scopes. A policy may also use words of its own.
const (
	ScopeShell      = "shell"
	ScopeFilesystem = "filesystem"
	ScopeNetwork    = "network"
	ScopeMCPTool    = "mcp_tool"
	ScopeBrowser    = "browser"
	ScopeData       = "data"
	ScopeCost       = "cost"
)

// The actions of the filesystem scope.
const (
	ActionRead   = "read"
	ActionWrite  = "write"
	ActionDelete = "delete"
)

var fileActions = []string{ActionRead, ActionWrite, ActionDelete}

// Keys of [Request.Meta] that Vanzik itself reads or writes.
const (
	MetaTransport = "transport" // how the call arrived, such as "claude_code"
	MetaTool      = "tool"      // the agent's name for the tool
	MetaCwd       = "cwd"       // the folder that relative paths start at
	MetaWorkspace = "workspace" // the folder that the agent works in, if the call names another
	MetaHome      = "home"      // the caller's home folder
	MetaShell     = "shell"     // ShellPowerShell, or empty for a POSIX shell
	MetaCallID    = "call_id"   // the agent's id for the tool call
	MetaSubagent  = "subagent"  // the type of the subagent that made the call
	MetaRulesOf   = "rules_of"  // whose block applies when the agent has none
	MetaDisk      = "disk"      // what Observe found on the caller's disk
	MetaArguments = "arguments" // an MCP tool's arguments, as JSON
	// MetaArgumentsCut is set when the arguments were too large to travel whole,
	// so that long strings in them are cut short. It holds a hash of the whole.
	MetaArgumentsCut = "arguments_cut"
)

// ShellPowerShell is the value of [MetaShell] for PowerShell commands.
const ShellPowerShell = "powershell"

// Request asks whether one action may happen.
type Request struct {
	SchemaVersion   string            `json:"schema_version,omitempty"    yaml:"schema_version"`
	Scope           string            `json:"scope"                       yaml:"scope"`
	Action          string            `json:"action,omitempty"            yaml:"action"`
	Command         string            `json:"command,omitempty"           yaml:"command"`
	Path            string            `json:"path,omitempty"              yaml:"path"`
	Domain          string            `json:"domain,omitempty"            yaml:"domain"`
	URL             string            `json:"url,omitempty"               yaml:"url"`
	AgentID         string            `json:"agent_id,omitempty"          yaml:"agent_id"`
	SessionID       string            `json:"session_id,omitempty"        yaml:"session_id"`
	ParentSessionID string            `json:"parent_session_id,omitempty" yaml:"parent_session_id"`
	EstCost         float64           `json:"est_cost,omitempty"          yaml:"est_cost"`
	Meta            map[string]string `json:"meta,omitempty"              yaml:"meta"`
	ApprovalID      string            `json:"approval_id,omitempty"       yaml:"approval_id"`
}

// Target returns what the request acts on: its command, path, URL or domain.
func (r Request) Target() string {
	for _, target := range [...]string{r.Command, r.Path, r.URL, r.Domain} {
		if target != "" {
			return target
		}
	}
	return ""
}

// Verdict is the outcome of a check.
type Verdict string

// The verdicts, from the mildest to the most severe.
const (
	Allow           Verdict = "ALLOW"
	RequireApproval Verdict = "REQUIRE_APPROVAL"
	Deny            Verdict = "DENY"
)

// Severity orders verdicts: a higher one wins over a lower one. It is 0 for a
// string that is no verdict.
func (v Verdict) Severity() int {
	switch v {
	case Allow:
		return 1
	case RequireApproval:
		return 2
	case Deny:
		return 3
	}
	return 0
}

// Decision answers a [Request].
type Decision struct {
	SchemaVersion string  `json:"schema_version"`
	Decision      Verdict `json:"decision"`
	Reason        string  `json:"reason"`
	MatchedRule   string  `json:"matched_rule"`
	// Matched is the piece of the request that the rule matched, such as one
	// command of a pipeline or one of its files.
	Matched     string `json:"matched,omitempty"`
	ApprovalID  string `json:"approval_id,omitempty"`
	ApprovalURL string `json:"approval_url,omitempty"`
	// Snapshot asks the caller to save what [Losses] lists before the call runs:
	// at once if it is allowed, and when it may go ahead if it is held.
	Snapshot bool `json:"snapshot,omitempty"`
	// Layer, RuleFile and RuleLine say where the rule or exception is written.
	// They are left out for a call that nothing objects to.
	Layer    string `json:"layer,omitempty"`
	RuleFile string `json:"rule_file,omitempty"`
	RuleLine int    `json:"rule_line,omitempty"`
	// Lifted is the rule that an exception or the pause has set aside.
	Lifted string `json:"lifted,omitempty"`
	// SecondPerson says that the caller may not approve this held call.
	SecondPerson bool `json:"second_person,omitempty"`
	// Promptable says that the agent's own prompt may answer this held call too.
	Promptable bool `json:"promptable,omitempty"`
	// AlsoHeld words, for that prompt, the other pieces that a yes would release: masked, one on each line.
	AlsoHeld string `json:"also_held,omitempty"`
	// Unaudited says that the server could not write this check to its log.
	Unaudited bool `json:"unaudited,omitempty"`
}
