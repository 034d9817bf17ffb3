package doctor

import (
	"context"
	"fmt"

	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/server/api"
)

// checkTeam says whether a machine that has joined a team can reach it, and has its policy.
func checkTeam(ctx context.Context, d *Diagnosis, own state.Endpoint) {
	if own.Config.Team.URL == "" || !own.IsLocal(own.Dir) {
		return
	}
	team := own.Team()
	var kept api.Bundle
	keptErr := own.Dir.ReadJSON(state.TeamPolicyFile, &kept)
	newest, err := client.New(team).Sync(ctx, api.Report{}, 0)
	meanwhile := fmt.Sprintf("; policy %s stays in force, and calls that need approval are blocked", kept.Version)
	c := Check{Subject: "team", Level: Problem}
	switch {
	case keptErr != nil || kept.Version == "":
		c.File, c.Message = own.Dir.Path(state.TeamPolicyFile), "the copy of the team's policy is missing or damaged"
		c.Fix = "run `vanzik setup --yes --server " + team.URL + "`"
	case api.KeyRefused(err):
		c.File, c.Message = own.Dir.Path(state.TeamKeyFile), "the team's server rejects this machine's key: "+err.Error()+meanwhile
		c.Fix = "ask for a new invite, and give it to `vanzik setup --invite`"
	case err != nil:
		c.Level, c.Message, c.Fix = Warning, err.Error()+meanwhile, "check your network, or ask whoever runs the server"
	case newest.Version != kept.Version:
		c.Level, c.Message = Warning, fmt.Sprintf("the team's policy is at version %s, and this machine has %s", newest.Version, kept.Version)
		c.Fix = "if that lasts, see `vanzik server logs`"
	case newest.Text != kept.Text:
		c.File, c.Message = own.Dir.Path(state.TeamPolicyFile), "the copy of the team's policy was changed on this machine"
		c.Fix = "run `vanzik setup --yes --server " + team.URL + "`"
	default:
		c.Level, c.Message = OK, fmt.Sprintf("policy %s, from %s", kept.Version, team.URL)
	}
	d.add(c)
}
