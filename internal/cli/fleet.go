package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/server/api"
)

func newFleetCmd(a *app) *cobra.Command {
	f := &serverFlags{a: a}
	return f.serverCmd(&cobra.Command{
		Use:     "fleet",
		Short:   "Show a team's laptops, and whether their agents are guarded",
		Example: "  vanzik fleet --tenant payments",
		Args:    cobra.NoArgs,
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, _ []string) error {
			laptops, err := server.Fleet(cmd.Context())
			if err != nil || f.asJSON || len(laptops) == 0 {
				return f.done(laptops, err, "Tenant %s has no laptops. Invite one with `vanzik invites add --tenant %[1]s`.", server.Tenant())
			}
			var rows [][]string
			for _, l := range laptops {
				rows = append(rows, []string{l.Key, personCell(l.Person, l.Unconfirmed), cmp.Or(l.Host, "-"), cmp.Or(l.Version, "-"), policyCell(l), seenCell(l), agentsCell(l)})
			}
			return a.printTable([]string{"KEY", "PERSON", "HOST", "VERSION", "POLICY", "LAST SEEN", "AGENTS"}, rows)
		}),
	})
}

func policyCell(l api.Laptop) string {
	switch {
	case l.Problem != "":
		return cmp.Or(l.PolicyVersion, "none") + " (cannot load the new one)"
	case l.Behind:
		return l.PolicyVersion + " (behind)"
	}
	return cmp.Or(l.PolicyVersion, "-")
}

func seenCell(l api.Laptop) string {
	switch {
	case l.LastSeen.IsZero():
		return "never"
	case l.Quiet:
		return localTime(l.LastSeen) + " (quiet)"
	}
	return localTime(l.LastSeen)
}

func agentsCell(l api.Laptop) string {
	if l.Version == "" {
		return "not reported"
	}
	var agents []string
	for _, agent := range l.Agents {
		if agent.Guarded {
			agents = append(agents, strings.TrimSpace(agent.ID+" guarded "+agent.Only))
		} else {
			agents = append(agents, fmt.Sprintf("%s UNGUARDED (%s)", agent.ID, agent.State))
		}
	}
	return cmp.Or(strings.Join(agents, ", "), "none installed")
}
