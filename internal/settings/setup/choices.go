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
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/install"
)

// tryTimeout is how long a team's server has to accept the key.
const tryTimeout = 10 * time.Second

// Choices are what setup saves for later runs.
type Choices struct {
	state.Config
	teamKey string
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
		if _, hooks := s.Written(path); wanted || hooks[install.Firewall] != nil {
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
