package doctor

import (
	"context"
	"errors"
	"net/http"
	"os"
	"runtime"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/base/version"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/server/api"
)

// patience is as long as the hook waits for the server.
const patience = 10 * time.Second

// backend is what the hook depends on: the server, its key and its policy.
type backend struct {
	client *client.Client
	// works is true when the server answers, and accepts the hook's key.
	works  bool
	pinned bool
	// policy is the user's own, if that is in force and loads.
	policy *engine.Policy
}

// examineBackend checks the server that the hook would use. Only the firewall needs one.
func examineBackend(ctx context.Context, d *Diagnosis, s *install.Session, needed bool) *backend {
	b := &backend{}
	if !needed {
		return b
	}
	endpoint, err := state.HookEndpoint(s.Host.Home, state.Managed(), s.Host.Env)
	if err != nil {
		d.add(Check{Subject: "server", Level: Problem, Message: err.Error(), Fix: "mend or delete the file, then run `vanzik setup`"})
		return b
	}
	machine, _ := state.Managed().Config() // HookEndpoint has read it.
	b.client, b.pinned = client.New(endpoint), endpoint.Config.Pinned || machine.Pinned
	moved := !b.pinned && s.Host.Env("VANZIK_URL") != ""

	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	health, err := b.client.Health(ctx)
	refusal, refused := errors.AsType[*api.Error](err)
	c := Check{Subject: "server", Level: Problem}
	switch {
	case refused && refusal.Code == http.StatusServiceUnavailable:
		c.Message, c.Fix = "the server at "+endpoint.URL+" cannot write its audit log, so it can only deny", "see `vanzik server logs`"
	case err == nil && health.Version != version.Version && !endpoint.Config.Remote && !moved:
		c.Level, c.Message, c.Fix = Warning, "the server runs version "+health.Version+", and this is "+version.Version, "restart it with `vanzik setup`"
	case err == nil:
		c.Level, c.Message = OK, "running at "+endpoint.URL
	case moved:
		c.Message, c.Fix = err.Error(), "start that server, or unset VANZIK_URL"
	case endpoint.Config.Remote:
		c.Message, c.Fix = err.Error(), "check your network, or ask whoever runs the server"
	case endpoint.Dir.ServerRuns():
		c.Message, c.Fix = err.Error(), "see `vanzik server logs`, then restart it with `vanzik server stop` and `vanzik server start`"
	default:
		c.Message, c.Fix = "the server is not running: "+err.Error(), "run `vanzik server start`"
		if endpoint.HookKey == "" {
			c.Message, c.Fix = "the server is not running, and has never been set up", "run `vanzik setup`"
		}
		if _, wanted := endpoint.Dir.Wanted(); wanted {
			c.Message = "the server has gone without `vanzik server stop`; hooks try to start it again, and meanwhile block what the policy objects to"
		}
		if cause := lastServerError(endpoint.Dir); cause != "" {
			c.Message += "; its log ends with the error: " + cause
			c.Fix = "mend that, then " + c.Fix + "; `vanzik server logs` has more"
		}
		c.Fixable, d.ServerDown = true, true
	}
	d.add(c)
	if c.Level != Problem {
		b.key(ctx, d, endpoint, !b.pinned && s.Host.Env("VANZIK_API_KEY") != "")
	}
	b.loadPolicy(d, endpoint, health, !endpoint.Config.Remote && !moved)
	checkTeam(ctx, d, endpoint)
	checkLogSize(d, endpoint.Dir.Database())
	return b
}

func (b *backend) key(ctx context.Context, d *Diagnosis, endpoint state.Endpoint, fromEnv bool) {
	err := b.client.TryKey(ctx)
	_, refused := errors.AsType[*api.Error](err)
	c := Check{Subject: "key", Level: Problem}
	switch {
	case err == nil:
		c.Level, c.Message, b.works = OK, "the server accepts the hook's key", true
	case !refused:
		c.Message, c.Fix = err.Error(), "see `vanzik server logs`"
	case fromEnv:
		c.Message, c.Fix = "the server rejects the key in VANZIK_API_KEY: "+err.Error(), "unset it, or set it to a key of "+endpoint.URL
	case endpoint.HookKey == "":
		c.Message, c.Fix = "no key is saved for "+endpoint.URL, "run `vanzik setup`, or set VANZIK_API_KEY"
	default:
		c.File, c.Message = endpoint.Dir.HookKey(), "the server rejects the hook's key: "+err.Error()
		c.Fix = "restart the server with `vanzik server stop` and `vanzik server start`"
		if endpoint.Config.Remote {
			c.File, c.Fix = endpoint.Dir.Path(state.TeamKeyFile), "ask for a new key, and give it to `vanzik setup`"
		}
	}
	d.add(c)
	for _, file := range []string{endpoint.Dir.HookKey(), endpoint.Dir.AdminKey(), endpoint.Dir.Path(state.TeamKeyFile)} {
		if info, err := os.Stat(file); err == nil && info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
			d.add(Check{Subject: "key", Level: Warning, File: file, Message: "others can read this key", Fix: "run `chmod 600` on it"})
		}
	}
}

func (b *backend) loadPolicy(d *Diagnosis, endpoint state.Endpoint, health api.Health, local bool) {
	c := Check{Subject: "policy", Level: Problem}
	var kept *engine.Policy
	var err, broken error
	if local {
		b.policy, err = policyfile.Load(endpoint.Dir)
		kept, broken = policyfile.LastGood(endpoint.Dir)
		damagedDatabases(d, endpoint.Dir)
	}
	if b.policy != nil {
		notifierVariables(d, endpoint.Dir, b.policy)
	}
	switch {
	case kept != nil:
		b.policy = kept
		c.Message = broken.Error()
		c.Fix = "mend it with `vanzik policy edit`; until then the last good policy is in force, from " + endpoint.Dir.LastGoodPolicy(endpoint.Dir.Policy())
	case err != nil:
		c.Message, c.Fix = err.Error(), "mend it with `vanzik policy edit`; a running server keeps the last good policy until then"
	case health.PolicyStale:
		c.Message, c.Fix = "the server could not load its newest policy, and keeps an older one", "run `vanzik policy validate` on the server's policy"
	case local:
		c.Level, c.Message = OK, "you have none yet, so the starter policy applies"
		if paths.Exists(endpoint.Dir.Policy()) {
			c.File, c.Message = endpoint.Dir.Policy(), "it loads"
		}
	default:
		return
	}
	d.add(c)
}
