package setup

import (
	"cmp"
	"context"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
)

// Choices are what setup saves for later runs.
type Choices struct {
	state.Config
	// joining is nil unless this run changes the team or the key.
	joining *joining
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
	// Invite is traded for a hook key, which belongs to Person unless the invite names one.
	Invite, Person string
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
	if r.AskInAgent != nil {
		c.AskInAgent, c.NeverAskInAgent = *r.AskInAgent, !*r.AskInAgent
	}
	c.Pinned = *cmp.Or(r.Pinned, &c.Pinned)
	if r.Pinned != nil && c.Pinned && s.Dir() != state.Default(s.Host.Home) {
		return c, RequestError("a pinned hook ignores VANZIK_HOME, so --pin-server needs it unset")
	}
	if err := c.chooseServer(ctx, s, r, try); err != nil || c.Remote {
		return c, err
	}
	return c, ChoosePort(s.Dir(), &c.Config, r.Port)
}

// Agents returns the agents to connect: those that are named, or else the
// installed ones that an earlier run did not leave out. It notes those left out now.
func (c *Choices) Agents(s *install.Session, named []agents.Agent) []agents.Agent {
	var chosen []agents.Agent
	var leftOut []string
	for _, agent := range Detected(s.Host) {
		id := agent.Info().ID
		wanted := !slices.Contains(c.LeftOut, id)
		if len(named) > 0 {
			wanted = slices.ContainsFunc(named, func(a agents.Agent) bool { return a.Info().ID == id })
		}
		// Only a file that Vanzik wrote to tells that the user has changed their mind.
		path, _ := agent.File(s.Host, agents.User)
		if _, hooks := s.Written(path); wanted || hooks[feature.Firewall] != nil {
			chosen = append(chosen, agent)
		} else {
			leftOut = append(leftOut, id)
		}
	}
	c.LeftOut = leftOut
	if len(named) > 0 {
		return named
	}
	return chosen
}

// Save writes the choices to the state folder.
func (c Choices) Save(dir state.Dir) error {
	// Connecting may have copied the program since the choices were read.
	now, err := dir.Config()
	if err != nil {
		return err
	}
	c.CopiedProgram, c.CopiedDirs = now.CopiedProgram, now.CopiedDirs
	if err := c.saveTeam(dir, now); err != nil {
		return err
	}
	return dir.SaveConfig(c.Config)
}
