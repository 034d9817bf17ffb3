package daemon

import (
	"cmp"

	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/fleet"
	"github.com/vanzik/vanzik/server/people"
	"github.com/vanzik/vanzik/server/store"
	"github.com/vanzik/vanzik/server/versions"
	"github.com/vanzik/vanzik/settingsedit"
)

// mountTeam adds policy versions, invites, sign-in and the fleet to a server, until stop is called.
func mountTeam(srv *server.Server, opts Options, at *address) (stop func()) {
	policies := versions.Mount(srv, versions.Options{
		SaveFile:   func(text string) error { return savePolicy(cmp.Or(opts.Policy, opts.Dir.Policy()), text) },
		Replicated: store.IsPostgres(opts.Database), Log: opts.Log,
	})
	people.Mount(srv, policies)
	people.MountSignIn(srv, at.public, opts.OIDC)
	laptops := fleet.Mount(srv, policies)
	return func() {
		laptops.Close()
		policies.Close()
	}
}

// savePolicy keeps a backup, since a broken file's text is in no history.
func savePolicy(path, text string) error {
	file, err := settingsedit.Read(path)
	if err != nil {
		return err
	}
	return settingsedit.Plan{{File: file, New: []byte(text), Backup: file.Path + install.BackupSuffix, Mode: 0o600}}.Apply()
}
