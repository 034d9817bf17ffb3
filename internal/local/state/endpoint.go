package state

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// DefaultURL is the server's address when nothing names another.
const DefaultURL = "http://localhost:8080"

// Endpoint is a server and the keys that may be sent to it.
type Endpoint struct {
	URL      string
	Tenant   string
	HookKey  string
	AdminKey string
	// Dir is the state folder that the endpoint was read from.
	Dir    Dir
	Config Config

	local bool
}

// IsLocal reports whether the endpoint is exactly the server that runs from
// dir, with nothing overridden.
func (e Endpoint) IsLocal(dir Dir) bool { return e.local && e.Tenant == "" && e.Dir.is(dir) }

func (d Dir) is(other Dir) bool { return filepath.Clean(string(d)) == filepath.Clean(string(other)) }

// Managed returns the machine-wide folder, whose pinned configuration binds
// every user's hook.
func Managed() Dir {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/Vanzik"
	case "windows":
		return `C:\ProgramData\Vanzik`
	}
	return "/etc/vanzik"
}

// Endpoint returns the server named by VANZIK_URL, else the saved one, else
// the default. VANZIK_API_KEY stands in for both keys. The saved keys go only
// to the saved server, because a repository's settings can set VANZIK_URL.
func (d Dir) Endpoint(getenv func(string) string) (Endpoint, error) {
	config, err := d.Config()
	if err != nil {
		return Endpoint{}, err
	}
	running, err := d.Running()
	if err != nil {
		return Endpoint{}, err
	}
	if d.pointsAtTeam(config.Team, getenv) {
		config.Remote, config.URL, config.Tenant = true, config.Team.URL, config.Team.Tenant
	}
	saved := cmp.Or(running.URL, config.URL, DefaultURL)
	if config.Remote {
		saved = config.URL
	}
	e := Endpoint{URL: strings.TrimRight(cmp.Or(getenv("VANZIK_URL"), saved), "/"), Dir: d, Config: config}
	if sameServer(e.URL, saved) {
		e.local = !config.Remote
		if e.local {
			e.HookKey, e.AdminKey = readKey(d.HookKey()), readKey(d.AdminKey())
		} else {
			key := readKey(d.Path(TeamKeyFile))
			e.Tenant, e.HookKey, e.AdminKey = config.Tenant, key, key
		}
	}
	e.Tenant = cmp.Or(getenv("VANZIK_TENANT_ID"), e.Tenant)
	if key := getenv("VANZIK_API_KEY"); key != "" {
		e.local = e.local && (key == e.HookKey || key == e.AdminKey)
		e.HookKey, e.AdminKey = key, key
	}
	return e, nil
}

// HookEndpoint is [Dir.Endpoint] for the hook, which ignores the VANZIK_*
// variables when the managed folder or the user's default one is pinned.
func HookEndpoint(home string, managed Dir, getenv func(string) string) (Endpoint, error) {
	noEnv := func(string) string { return "" }
	machine, err := managed.Config()
	if err != nil {
		return Endpoint{}, err
	}
	if machine.Pinned && machine.Remote {
		if user, _ := Default(home).Config(); user.Team.Is(Team{URL: machine.URL, Tenant: machine.Tenant}) {
			return Default(home).Endpoint(noEnv)
		}
		e, err := managed.Endpoint(noEnv)
		e.Dir = Default(home)
		e.HookKey = cmp.Or(e.HookKey, userKeyFor(e.Dir, e.URL))
		return e, err
	}
	user, err := Default(home).Config()
	if err != nil {
		return Endpoint{}, err
	}
	if machine.Pinned || user.Pinned {
		getenv = noEnv
	}
	e, err := Find(home, getenv).Endpoint(getenv)
	// The own server stands in for the team's, whichever key or tenant the variables name.
	if err == nil && e.Config.Team.URL != "" && sameServer(e.URL, e.Config.Team.URL) {
		return e.Dir.Endpoint(noEnv)
	}
	return e, err
}

// Serves reports whether [HookEndpoint] is local to d, and returns the
// configuration that the hook obeys.
func (d Dir) Serves(home string, managed Dir, getenv func(string) string) (Config, bool) {
	// The usual call has no need of the address and the keys, which are three more files.
	if cmp.Or(getenv("VANZIK_HOME"), getenv("VANZIK_URL"), getenv("VANZIK_TENANT_ID"), getenv("VANZIK_API_KEY")) == "" {
		machine, machineErr := managed.Config()
		config, err := d.Config()
		elsewhere := machine.Pinned && machine.Remote && !config.Team.Is(Team{URL: machine.URL, Tenant: machine.Tenant})
		return config, cmp.Or(machineErr, err) == nil && !elsewhere && !config.Remote && d.is(Default(home))
	}
	e, err := HookEndpoint(home, managed, getenv)
	return e.Config, err == nil && e.IsLocal(d)
}

// userKeyFor returns the user's team key if it was saved for the server at url.
func userKeyFor(d Dir, url string) string {
	config, _ := d.Config()
	if team, joined := config.Joined(); !joined || !sameServer(team.URL, url) {
		return ""
	}
	return readKey(d.Path(TeamKeyFile))
}

func sameServer(a, b string) bool {
	canonical := func(url string) string {
		return strings.Replace(strings.TrimRight(url, "/"), "://localhost:", "://127.0.0.1:", 1)
	}
	return canonical(a) == canonical(b)
}

// readKey returns "" for a key that cannot be read: the server then says
// whether it needs one.
func readKey(path string) string {
	data, _ := os.ReadFile(path)
	return strings.TrimSpace(string(data))
}
