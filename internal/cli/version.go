package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/version"
)

func newVersionCmd(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			if asJSON {
				return a.printJSON(map[string]string{"version": version.Version, "platform": platform})
			}
			_, err := fmt.Fprintln(a.stdout, "vanzik", version.Version, platform)
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
