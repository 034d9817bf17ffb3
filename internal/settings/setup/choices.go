package setup

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
)

// tryTimeout is how long a team's server has to accept the key.
const tryTimeout = 10 * time.Second

// Choices are what setup saves for later runs.
type Choices struct {
	state.Config
	teamKey string
}

// Request is what one run of setup is asked for. Where a field is nil or empty, the saved choice stays.
type Request struct {
	Mode                          hookargs.Mode
	Port                          int
	NoService, Pinned, AskInAgent *bool

	// Server is the URL of a team's server, or "local".
	Server string
	Tenant *string
	// ReadKey gives the hook key for it, in place of $VANZIK_API_KEY.
	ReadKey func() (string, error)
}

// RequestError is a request whose parts do not go together.
type RequestError string

func (e RequestError) Error() string { return string(e) }

// Choose returns the saved choices with a request applied, and saves nothing.
// If try is true, a team's server must accept the key.
func Choose(ctx context.Context, s *install.Session, r Request, try bool) (Choices, error) {
	config, err := s.Dir().Config()
	if err != nil {
		return Choices{}, err
	}
	c := Choices{Config: config}
	c.FailMode = cmp.Or(string(r.Mode), c.FailMode)
	c.NoService = *cmp.Or(r.NoService, &c.NoService)
	c.AskInAgent = *cmp.Or(r.AskInAgent, &c.AskInAgent)
	c.Pinned = *cmp.Or(r.Pinned, &c.Pinned)
	if r.Pinned != nil && c.Pinned && s.Dir() != state.Default(s.Host.Home) {
		return c, RequestError("a pinned hook ignores VANZIK_HOME, so --pin-server needs it unset")
	}
	if err := c.chooseServer(ctx, s, r, try); err != nil || c.Remote {
		return c, err
	}
	return c, ChoosePort(s.Dir(), &c.Config, r.Port)
}

func (c *Choices) chooseServer(ctx context.Context, s *install.Session, r Request, try bool) error {
	aboutTeam := r.Tenant != nil || r.ReadKey != nil
	switch {
	case r.Server == "local":
		c.Remote, c.Tenant = false, ""
		return nil
	case r.Server == "" && !aboutTeam:
		return nil
	case r.Server == "" && !c.Remote:
		return RequestError("--tenant and --key-file go with --server")
	}
	key := s.Host.Env("VANZIK_API_KEY")
	if r.ReadKey != nil {
		var err error
		if key, err = r.ReadKey(); err != nil {
			return err
		}
	}
	if r.Tenant != nil {
		c.Tenant = *r.Tenant
	} else if r.Server != "" && r.Server != c.URL {
		c.Tenant = "" // It was one of the other server's.
	}
	return c.Join(ctx, s.Dir(), cmp.Or(r.Server, c.URL), strings.TrimSpace(key), try)
}

// Agents returns the agents to connect: those that are named, or else the
// installed ones that an earlier run did not leave out. It notes those left out now.
func (c *Choices) Agents(s *install.Session, named []agents.Agent) []agents.Agent {
	var chosen []agents.Agent
	var leftOut []string
	for _, agent := range Detected(s.Host) {
		id := agent.Info().ID
		wanted := len(named) == 0 && !slices.Contains(c.LeftOut, id) ||
			slices.ContainsFunc(named, func(a agents.Agent) bool { return a.Info().ID == id })
		// Only a file that Vanzik wrote to tells that the user has changed their mind.
		path, _ := agent.File(s.Host, agents.User)
		if _, hooks := s.Written(path); wanted || hooks[feature.Firewall] != nil {
			chosen = append(chosen, agent)
		} else {
			leftOut = append(leftOut, id)
		}
	}
	if c.LeftOut = leftOut; len(named) > 0 {
		return named
	}
	return chosen
}

// Join chooses a team's server. With no key, the one saved for that server
// stays. If try is true, the server must accept it.
func (c *Choices) Join(ctx context.Context, dir state.Dir, address, key string, try bool) error {
	address = strings.TrimRight(address, "/")
	if u, err := url.Parse(address); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return hint.Wrap(fmt.Errorf("%q is not a server's URL", address), "write it as https://vanzik.example.com")
	}
	saved, err := dir.Endpoint(func(string) string { return "" })
	if err != nil {
		return err
	}
	if saved.Config.Remote && saved.URL == address {
		key = cmp.Or(key, saved.HookKey)
	}
	c.Remote, c.URL, c.teamKey = true, address, key
	if !try {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	server := client.New(state.Endpoint{URL: address, Tenant: c.Tenant, HookKey: key, Dir: dir})
	if err := server.TryKey(ctx); err != nil {
		return hint.Wrap(fmt.Errorf("cannot use the server at %s: %w", address, err),
			"nothing was written; check the address and the tenant, and pass your hook key with --key-file or VANZIK_API_KEY")
	}
	return nil
}

// Save writes the choices to the state folder.
func (c Choices) Save(dir state.Dir) error {
	// Connecting may have copied the program since the choices were read.
	now, err := dir.Config()
	if err != nil {
		return err
	}
	c.CopiedProgram, c.CopiedDirs = now.CopiedProgram, now.CopiedDirs
	// A key must never be paired with a server that it was not given for.
	if c.Remote && (c.teamKey != "" || c.URL != now.URL) {
		if err := dir.Write(state.TeamKeyFile, []byte(c.teamKey+"\n")); err != nil {
			return err
		}
	}
	return dir.SaveConfig(c.Config)
}
