package cli

import (
	"fmt"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/server/api"
)

func newDashboardCmd(a *app) *cobra.Command {
	f := serverFlags{a: a}
	var onlyPrint bool
	cmd := f.serverCmd(&cobra.Command{
		Use:   "dashboard",
		Short: "Open the dashboard, signed in",
		Long: `Open the dashboard in your browser, by a link that signs you in. The link works
once, within five minutes.`,
		Example: "  vanzik dashboard\n  vanzik dashboard --print --tenant payments",
		Args:    cobra.NoArgs,
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, _ []string) error {
			link, err := server.SignInLink(cmd.Context())
			switch {
			case api.KeyRefused(err):
				return hint.Wrap(err, "if your team has single sign-on, open %s", server.Dashboard())
			case err != nil:
				return err
			case f.asJSON:
				return a.printJSON(map[string]string{"url": link})
			}
			if !onlyPrint {
				browser.Stdout, browser.Stderr = nil, nil // With a pipe, this would last as long as the browser.
				if browser.OpenURL(link) == nil {
					a.say("Opened the dashboard. If no browser came up, use `vanzik dashboard --print`.")
					return nil
				}
				a.say("No browser could be started. Open this link within five minutes:")
			}
			_, err = fmt.Fprintln(a.stdout, link)
			return err
		}),
	})
	cmd.Flags().BoolVar(&onlyPrint, "print", false, "print the link instead of opening it")
	return cmd
}
