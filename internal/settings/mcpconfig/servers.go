package mcpconfig

import (
	"errors"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/server/mask/token"
	"github.com/vanzik/vanzik/settingsedit"
)

// Listed is one server of one agent, as `vanzik mcp list --json` prints it. Its secrets are masked.
type Listed struct {
	Name  string       `json:"name"`
	Agent string       `json:"agent"`
	Scope agents.Scope `json:"scope"`
	File  string       `json:"file"`
	Line  int          `json:"line"`

	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Gateway bool              `json:"gateway,omitempty"`

	// DiffersFrom and MissingIn name the other agents with servers in that scope that define it otherwise, or not at all.
	DiffersFrom []string `json:"differs_from,omitempty"`
	MissingIn   []string `json:"missing_in,omitempty"`
}

// client is one agent's servers in one scope.
type client struct {
	feature.Target
	servers []feature.Existing
}

func serverOf(e feature.Existing) feature.Server { return e.Specs[0].(feature.Server) }

func (c client) find(name string) (feature.Existing, bool) {
	if i := slices.IndexFunc(c.servers, func(e feature.Existing) bool { return serverOf(e).Name == name }); i >= 0 {
		return c.servers[i], true
	}
	return feature.Existing{}, false
}

// clients returns those of the agents that have servers in a scope.
func clients(s *install.Session, files *feature.Files, list []agents.Agent, scope agents.Scope) []client {
	var all []client
	for _, agent := range list {
		if _, err := s.Place(agent, scope); err != nil {
			continue // The agent has no such scope, or this is no project.
		}
		t := s.Target(agent, scope)
		if servers := files.Find(t, feature.Of(feature.Servers)); len(servers) > 0 {
			all = append(all, client{t, servers})
		}
	}
	return all
}

// List returns the servers of the agents in the scopes, and the reason for each file that cannot be read.
func List(s *install.Session, list []agents.Agent, scopes []agents.Scope) ([]Listed, []error) {
	files, all := &feature.Files{Read: agents.ReadSettings}, []Listed{}
	for _, scope := range scopes {
		peers := clients(s, files, list, scope)
		for _, c := range peers {
			for _, e := range c.servers {
				l := masked(e)
				l.Agent, l.Scope, l.File, l.Line = c.Agent.Info().ID, scope, e.At.File, e.Line
				for _, peer := range peers {
					theirs, ok := peer.find(l.Name)
					if !ok {
						l.MissingIn = append(l.MissingIn, peer.Agent.Info().ID)
					} else if theirs.At.File != e.At.File && !holds(files, peer, e) && !holds(files, c, theirs) {
						l.DiffersFrom = append(l.DiffersFrom, peer.Agent.Info().ID)
					}
				}
				all = append(all, l)
			}
		}
	}
	return all, files.Unreadable
}

// holds reports whether a client has another's server, in its own spelling.
func holds(files *feature.Files, c client, e feature.Existing) bool {
	values, err := feature.Render(c.Target, e.Specs[0])
	return err == nil && files.HoldsAll(c.Target, values)
}

func masked(e feature.Existing) Listed {
	s := serverOf(e)
	// One agent takes a password that starts with $ for a variable, where another that shares the file does not.
	isSecret := map[string]bool{}
	feature.EachText("", e.JSON, func(_ settingsedit.Path, name, text string) {
		isSecret[name] = isSecret[name] || slices.Contains(feature.Secrets(name, text), text)
	})
	each := func(texts map[string]string) map[string]string {
		hidden := map[string]string{}
		for name, text := range texts {
			hidden[name] = feature.Hide(name, text)
			if isSecret[name] && hidden[name] == text {
				hidden[name] = token.Mark
			}
		}
		return hidden
	}
	l := Listed{Name: s.Name, Command: feature.Hide("", s.Command), Env: each(s.Env), URL: feature.Hide("", s.URL), Headers: each(s.Headers), Gateway: s.Gateway}
	for i, arg := range s.Args {
		l.Args = append(l.Args, feature.Hide(feature.ArgumentName(s.Command, s.Args, i), arg))
	}
	return l
}

// Add plans a server for some agents. One of that name is redefined, and keeps the keys that are
// its agent's own. Add returns why each of the others cannot have it, and fails if none can.
func Add(s *install.Session, list []agents.Agent, scope agents.Scope, server feature.Server) (skipped []error, err error) {
	var claims []install.Claim
	for _, agent := range list {
		t := s.Target(agent, scope)
		if values, err := feature.Render(t, server); err != nil {
			skipped = append(skipped, err)
		} else {
			claims = append(claims, install.Claim{Target: t, Want: values})
		}
	}
	if len(claims) == 0 {
		return nil, errors.Join(skipped...)
	}
	if server.Gateway {
		s.UsesProgram()
	}
	_, err = s.Settle(claims...)
	return skipped, err
}

// Remove plans the removal of a server from some agents, whoever added it.
func Remove(s *install.Session, list []agents.Agent, scope agents.Scope, name string) error {
	files := &feature.Files{Read: agents.ReadSettings}
	for _, c := range clients(s, files, list, scope) {
		if e, ok := c.find(name); ok {
			if err := s.RemoveValue(c.Target, e.At); err != nil {
				return err
			}
		}
	}
	return errors.Join(files.Unreadable...)
}
