package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/daemon"
	"github.com/vanzik/vanzik/server/people"
)

// signInFlags are the server's flags for OpenID Connect.
type signInFlags struct {
	people.Provider
	secretFile string
	roles      []string
}

func (f *signInFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Issuer, "oidc-issuer", "", "let people sign in through the OpenID Connect provider at this `URL`")
	flags.StringVar(&f.ClientID, "oidc-client-id", "", "Vanzik's client `id` at that provider")
	flags.StringVar(&f.secretFile, "oidc-client-secret-file", "", "`file` with the client's secret (or set $VANZIK_OIDC_CLIENT_SECRET)")
	flags.StringArrayVar(&f.roles, "oidc-role", nil, "give a group a role, as `GROUP=[TENANT:]ROLE`; repeat it for each group")
	flags.StringVar(&f.GroupsClaim, "oidc-groups-claim", "groups", "the `claim` that lists a person's groups")
	cmd.MarkFlagsRequiredTogether("oidc-issuer", "oidc-client-id")
}

func (f *signInFlags) provider(a *app) (people.Provider, error) {
	p := f.Provider
	if p.Issuer == "" {
		if f.secretFile != "" || len(f.roles) > 0 {
			return p, usagef("--oidc-role and --oidc-client-secret-file go with --oidc-issuer")
		}
		return p, nil
	}
	if _, ok := webAddress(p.Issuer); !ok {
		return p, usagef("--oidc-issuer must be an address such as https://login.example.com, not %q", p.Issuer)
	}
	for _, text := range f.roles {
		grant, err := people.ParseGrant(text)
		if err != nil {
			return p, usagef("--oidc-role: %w", err)
		}
		p.Grants = append(p.Grants, grant)
	}
	p.ClientSecret = a.getenv("VANZIK_OIDC_CLIENT_SECRET")
	if f.secretFile == "" {
		return p, nil
	}
	var err error
	if p.ClientSecret, err = daemon.ReadKey(f.secretFile); err != nil {
		return p, fmt.Errorf("--oidc-client-secret-file: %w", err)
	}
	return p, nil
}
