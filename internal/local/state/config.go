package state

const (
	// ConfigFile holds the [Config].
	ConfigFile = "config.json"
	// TeamKeyFile holds the key to a team's server, apart from the local server's keys.
	TeamKeyFile = "team.key"
)

// Config holds the choices made in setup.
type Config struct {
	// URL is the saved server. The saved keys are sent to no other.
	URL string `json:"url,omitempty"`
	// Team is set on a machine whose own server decides under a team's policy.
	Team Team `json:"team,omitzero"`
	// Remote is true when URL is a team's server that is asked about each call, so that none runs here.
	Remote bool `json:"remote,omitempty"`
	// Tenant is the tenant on a team's server; empty means "local".
	Tenant string `json:"tenant,omitempty"`
	// Port is where the local server listens.
	Port int `json:"port,omitempty"`
	// Pinned makes the hook ignore the VANZIK_* variables.
	Pinned bool `json:"pinned,omitempty"`
	// FailMode is the failure mode of newly connected agents.
	FailMode string `json:"fail_mode,omitempty"`
	// LeftOut has the installed agents that setup was told not to connect.
	LeftOut []string `json:"left_out,omitempty"`
	// NoService keeps the server out of the system's service manager.
	NoService bool `json:"no_service,omitempty"`
	// AskInAgent leaves held calls to the agent's own prompt even where they cannot stand in the dashboard too.
	AskInAgent bool `json:"ask_in_agent,omitempty"`
	// NeverAskInAgent keeps them out of that prompt.
	NeverAskInAgent bool `json:"never_ask_in_agent,omitempty"`
	// Retention is how long the local server keeps audit records, such as "90d"; empty is for ever.
	Retention string `json:"retention,omitempty"`
	// SnapshotDays and SnapshotMegabytes limit the snapshots that are kept; 0 is the default.
	SnapshotDays      int `json:"snapshot_days,omitempty"`
	SnapshotMegabytes int `json:"snapshot_megabytes,omitempty"`
	// CopiedProgram is the copy of Vanzik that setup made, for uninstall to remove.
	CopiedProgram string `json:"copied_program,omitempty"`
	// CopiedDirs are the folders that were made for that copy, outermost first.
	CopiedDirs []string `json:"copied_dirs,omitempty"`
}

// Config reads the saved configuration. It is empty before the first setup.
func (d Dir) Config() (Config, error) {
	var c Config
	err := d.ReadJSON(ConfigFile, &c)
	return c, err
}

// SaveConfig replaces the saved configuration.
func (d Dir) SaveConfig(c Config) error { return d.WriteJSON(ConfigFile, c) }
