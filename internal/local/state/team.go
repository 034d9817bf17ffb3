package state

import "cmp"

const (
	// AuthorityFile holds the certificates of private authorities, in the user's folder or the managed one.
	AuthorityFile = "ca.pem"
	// TeamPolicyFile holds the laptop's copy of its team's policy.
	TeamPolicyFile = "team-policy.json"
	// TeamProgressFile says how much of the laptop's audit log its team has.
	TeamProgressFile = "team-progress.json"
)

// Team is the server whose policy this machine's own server decides under.
type Team struct {
	URL string `json:"url"`
	// Tenant is empty for "local".
	Tenant string `json:"tenant,omitempty"`
	// Admin is true when the saved key can read the whole tenant's log.
	Admin bool `json:"admin,omitempty"`
}

// Joined returns the team's server and tenant, whether this machine decides or asks.
func (c Config) Joined() (Team, bool) {
	if c.Remote {
		return Team{URL: c.URL, Tenant: c.Tenant}, true
	}
	return c.Team, c.Team.URL != ""
}

// Is reports whether both name the same tenant of the same server.
func (t Team) Is(other Team) bool {
	return sameServer(t.URL, other.URL) && cmp.Or(t.Tenant, "local") == cmp.Or(other.Tenant, "local")
}

// Team returns the endpoint for what a team's server keeps: approvals, keys and
// the policy's history. That is e itself, unless e is the own server of a
// machine that has joined a team.
func (e Endpoint) Team() Endpoint {
	if !e.local || e.Config.Team.URL == "" {
		return e
	}
	key := readKey(e.Dir.Path(TeamKeyFile))
	return Endpoint{URL: e.Config.Team.URL, Tenant: e.Config.Team.Tenant, HookKey: key, AdminKey: key, Dir: e.Dir, Config: e.Config}
}

// pointsAtTeam reports whether the variables ask for the team's server: by its
// address, or by a key or a tenant that is not the own server's.
func (d Dir) pointsAtTeam(team Team, getenv func(string) string) bool {
	if team.URL == "" {
		return false
	}
	if url := getenv("VANZIK_URL"); url != "" {
		return sameServer(url, team.URL)
	}
	key := getenv("VANZIK_API_KEY")
	foreignKey := key != "" && key != readKey(d.HookKey()) && key != readKey(d.AdminKey())
	return foreignKey || getenv("VANZIK_TENANT_ID") != ""
}
