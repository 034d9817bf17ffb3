package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/user"
	"strings"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/local/autostart"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/server/api"
)

// tryTimeout is how long a team's server has to answer.
const tryTimeout = 10 * time.Second

// joining is what a run of setup has learnt from a team's server.
type joining struct {
	team state.Team
	key  string
	// invite is traded for the key only when the choices are saved, so a setup that fails uses none up.
	invite api.Join
	bundle api.Bundle
	// policy is nil for a server that is too old to hand it out. The hook then asks it about each call.
	policy *engine.Policy
	// tried is false in a dry run.
	tried bool
}

func (j *joining) client(dir state.Dir) *client.Client {
	return client.New(state.Endpoint{URL: j.team.URL, Tenant: j.team.Tenant, HookKey: j.key, AdminKey: j.key, Dir: dir})
}

// chooseServer applies what a request says of a team. If try is true, its server must accept the key or the invite.
func (c *Choices) chooseServer(ctx context.Context, s *install.Session, r Request, try bool) error {
	saved, joined := c.Joined()
	if r.Server == "local" {
		c.Remote, c.Tenant, c.Team = false, "", state.Team{}
		return nil
	}
	asked := r.Server != "" || r.Tenant != nil || r.ReadKey != nil || r.Invite != ""
	if !asked && !c.Remote {
		return nil
	}
	j, err := newJoining(s, r, saved, asked)
	if err != nil {
		return err
	}
	if joined && j.key == "" && j.team.URL == saved.URL {
		endpoint, err := s.Dir().Endpoint(func(string) string { return "" })
		if err != nil {
			return err
		}
		j.key = endpoint.Team().HookKey
	}
	j.tried = try
	if try {
		err = j.try(ctx, s, r)
	}
	// A rerun on a machine that asks its team about each call looks whether it can decide by now.
	if !asked && (err != nil || j.policy == nil) {
		return nil
	} else if err != nil {
		return err
	}
	c.joining, c.Remote, c.Tenant, c.Team = j, false, "", j.team
	if try && j.policy == nil {
		c.Remote, c.URL, c.Tenant, c.Team = true, j.team.URL, j.team.Tenant, state.Team{}
	}
	return nil
}

// newJoining fills in what the request leaves out: from the saved team, or else from the machine's managed one.
func newJoining(s *install.Session, r Request, saved state.Team, asked bool) (*joining, error) {
	if saved.URL == "" {
		machine, _ := state.Managed().Config() // The hook and doctor report a broken one.
		saved, _ = machine.Joined()
	}
	j := &joining{team: state.Team{URL: strings.TrimRight(cmp.Or(r.Server, saved.URL), "/")}}
	switch {
	case j.team.URL == "":
		return nil, RequestError("--tenant, --key-file and --invite go with --server")
	case r.Invite != "" && r.ReadKey != nil:
		return nil, RequestError("give --invite or --key-file, not both")
	case r.Tenant != nil:
		j.team.Tenant = *r.Tenant
	case j.team.URL == saved.URL:
		j.team.Tenant = saved.Tenant
	}
	if err := checkServerURL(j.team.URL); err != nil || !asked {
		return j, err
	}
	key := s.Host.Env("VANZIK_API_KEY")
	var err error
	if r.ReadKey != nil {
		key, err = r.ReadKey()
	}
	j.key = strings.TrimSpace(key)
	return j, err
}

func checkServerURL(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return hint.Wrap(fmt.Errorf("%q is not a server's URL", address), "write it as https://vanzik.example.com")
	}
	return nil
}

// try gets the team's policy, and changes nothing on the server.
func (j *joining) try(ctx context.Context, s *install.Session, r Request) (err error) {
	ctx, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	advice := "check the address and the tenant, and pass an invite with --invite, or your hook key with --key-file or VANZIK_API_KEY"
	if r.Invite != "" {
		advice = "check the address, or ask for a new invite"
		err = j.tryInvite(ctx, s, r)
	} else {
		err = j.tryKey(ctx, s.Dir())
	}
	if err != nil {
		return hint.Wrap(fmt.Errorf("cannot use the server at %s: %w", j.team.URL, err), "nothing was written; %s", advice)
	}
	if j.bundle.Version != "" {
		j.policy, err = engine.Load("team policy", []byte(j.bundle.Text))
	}
	return hint.Wrap(err, "nothing was written; the team's policy needs a newer Vanzik")
}

func isNoRoute(err error) bool {
	refusal, ok := errors.AsType[*api.Error](err)
	return ok && refusal.Code == http.StatusNotFound
}

func (j *joining) tryKey(ctx context.Context, dir state.Dir) error {
	server := j.client(dir)
	if err := server.TryKey(ctx); err != nil {
		return err
	}
	bundle, err := server.Sync(ctx, api.Report{}, 0)
	if isNoRoute(err) {
		return nil
	}
	identity, _ := server.Identity(ctx) // The server's own hook key has none.
	j.bundle, j.team.Admin = bundle, identity.Role == api.RoleAdmin || identity.Role == api.RoleOperator
	return err
}

func (j *joining) tryInvite(ctx context.Context, s *install.Session, r Request) error {
	host, _ := os.Hostname()
	j.invite = api.Join{Token: r.Invite, Person: cmp.Or(r.Person, person(ctx, s.Host.Home)), Host: cmp.Or(host, "laptop"), DryRun: true}
	joined, err := j.client(s.Dir()).Join(ctx, j.invite)
	switch {
	case isNoRoute(err):
		return errors.New("it is too old for invites: ask for a key instead")
	case err != nil:
		return err
	case r.Tenant != nil && cmp.Or(*r.Tenant, api.LocalTenant) != joined.Key.TenantID:
		return fmt.Errorf("the invite is for tenant %q", joined.Key.TenantID)
	}
	j.team.Tenant, j.bundle = joined.Key.TenantID, joined.Policy
	return nil
}

// person returns the user's address as git has it, or else their name on this machine.
func person(ctx context.Context, home string) string {
	email, _ := repo.Git(ctx, home, "config", "--global", "--includes", "user.email").Output()
	if address := strings.TrimSpace(string(email)); address != "" {
		return address
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return ""
}

// redeem trades the invite, if there is one, for the laptop's key.
func (j *joining) redeem(ctx context.Context, dir state.Dir, out Console) error {
	if j == nil || j.invite.Token == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	j.invite.DryRun = false
	joined, err := j.client(dir).Join(ctx, j.invite)
	if err != nil {
		return fmt.Errorf("cannot join the server at %s: %w", j.team.URL, err)
	}
	j.key, j.invite = joined.Key.Secret, api.Join{}
	out.Report("Joined tenant %s as %s, with the key %s", joined.Key.TenantID, joined.Key.Person, joined.Key.Name)
	return nil
}

// saveStep saves the choices. The server reads its team and its key as it starts, so it is stopped if those change.
func (c Choices) saveStep(svc autostart.Service) Step {
	before, _ := svc.Dir.Config()
	var would []string
	if c.joining != nil {
		would = []string{"This machine would join the team server at " + c.joining.team.URL + "."}
	}
	leaves := before.Team.URL != "" && !c.Team.Is(before.Team)
	if leaves {
		if lack := unsentRecords(context.Background(), svc.Dir, before.Team)(); lack != "" {
			would = append(would, lack+" Once it has left, they are never sent. "+sendFirst)
		}
	}
	return Step{would, func(ctx context.Context, out Console) error {
		unsent := func() string { return "" }
		if leaves {
			unsent = unsentRecords(ctx, svc.Dir, before.Team)
		}
		if err := c.joining.redeem(ctx, svc.Dir, out); err != nil {
			return err
		}
		if c.joining != nil || c.Team != before.Team {
			if err := svc.Stop(ctx); err != nil {
				return err
			}
		}
		lack := unsent() // A server that stops makes a last try.
		if err := c.Save(svc.Dir); err != nil {
			return err
		}
		if lack != "" {
			out.Say("warning: %s They will not be sent now that it has left; `vanzik audit --json` prints them, to hand over.", lack)
		}
		if c.Team.URL != "" {
			out.Report("This machine decides under the policy of the team server at %s", c.Team.URL)
		}
		return nil
	}}
}

// saveTeam brings the team's files into line with the choices. The server must not be running.
func (c Choices) saveTeam(dir state.Dir, before state.Config) error {
	var stale []string
	if c.Team.URL == "" {
		stale = append(stale, state.TeamPolicyFile)
	}
	if c.Team.URL == "" || !c.Team.Is(before.Team) {
		stale = append(stale, state.TeamProgressFile)
	}
	for _, name := range stale {
		if err := os.Remove(dir.Path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if c.joining == nil {
		return nil
	}
	// A key must never be paired with a server that it was not given for, so an empty one is written too.
	if err := dir.Write(state.TeamKeyFile, []byte(c.joining.key+"\n")); err != nil || c.Remote {
		return err
	}
	return dir.WriteJSON(state.TeamPolicyFile, c.joining.bundle)
}
