package cli

import (
	"cmp"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/daemon"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/server/api"
)

func newServerCmd(a *app) *cobra.Command {
	opts := daemon.Options{Getenv: a.getenv, Console: a.stdout}
	var keyFile, retention, logFormat string
	var signIn signInFlags
	cmd := &cobra.Command{
		Use:   "server",
		Short: "Run the server that decides, holds and audits checks",
		Long: `Run the server in the foreground. On its first start it creates the starter
policy, the keys and the database in Vanzik's folder.`,
		Example: `  vanzik server
  vanzik server --bind 0.0.0.0 --url https://vanzik.example.com --database postgres://db/vanzik`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			switch logFormat {
			case "text":
				opts.Log = slog.New(slog.NewTextHandler(a.stderr, nil))
			case "json":
				opts.Log = slog.New(slog.NewJSONHandler(a.stderr, nil))
			default:
				return usagef("--log-format must be text or json")
			}
			if opts.Retention, err = api.ParseDuration(cmp.Or(retention, "0")); err != nil {
				return usagef("--retention: %w", err)
			}
			if opts.Port < 0 || opts.Port > 65535 {
				return usagef("--port must be between 0 and 65535")
			}
			if _, err := daemon.ParseURL(opts.URL); err != nil {
				return usageError{err}
			}
			if opts.OIDC, err = signIn.provider(a); err != nil {
				return err
			}
			if opts.Dir, err = a.stateDir(); err != nil {
				return err
			}
			if !cmd.Flags().Changed("port") {
				config, err := opts.Dir.Config()
				if err != nil {
					return err
				}
				opts.Port = cmp.Or(config.Port, 8080)
			}
			opts.Database, opts.AuditKey = cmp.Or(opts.Database, a.getenv("VANZIK_DATABASE")), a.getenv("VANZIK_AUDIT_KEY")
			if keyFile != "" {
				if opts.AuditKey, err = daemon.ReadKey(keyFile); err != nil {
					return hint.Wrap(fmt.Errorf("--audit-key-file: %w", err), "use the file that the other replicas have; for the first, make one with `openssl rand -hex 32`")
				}
			}
			return daemon.Run(cmd.Context(), opts)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&opts.Port, "port", 0, "port to listen on; 0 picks a free one (default: the saved one, else 8080)")
	flags.StringVar(&opts.Bind, "bind", "127.0.0.1", "`address` to listen on; off loopback, every check needs a key")
	flags.StringVar(&opts.URL, "url", "", "where others reach the server; every check then needs a key")
	flags.StringVar(&opts.Policy, "policy", "", "policy `file` (default: policy.yaml in Vanzik's folder)")
	flags.StringVar(&opts.Database, "database", "", "postgres:// `URL`, or a SQLite file (default: $VANZIK_DATABASE, else vanzik.db in Vanzik's folder)")
	flags.StringVar(&keyFile, "audit-key-file", "", "`file` with the key that seals the audit log (or set $VANZIK_AUDIT_KEY)")
	flags.StringVar(&retention, "retention", "", "remove audit records older than this `age`, such as 90d")
	flags.StringVar(&opts.TLSCert, "tls-cert", "", "serve HTTPS with the certificate in this PEM `file`")
	flags.StringVar(&opts.TLSKey, "tls-key", "", "PEM `file` with the certificate's private key")
	flags.StringVar(&logFormat, "log-format", "text", "text or json")
	signIn.register(cmd)
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.AddCommand(newServerStartCmd(a), newServerStopCmd(a), newServerLogsCmd(a))
	return cmd
}

// serverFlags are the flags of every command that is a client of the server.
type serverFlags struct {
	a      *app
	tenant string
	asJSON bool
	// ownLog marks a command that, on a laptop with a hook key, reads the laptop's log and not its team's.
	ownLog bool
}

// serverCmd gives cmd and its subcommands --tenant and --json.
func (f *serverFlags) serverCmd(cmd *cobra.Command) *cobra.Command {
	cmd.PersistentFlags().StringVar(&f.tenant, "tenant", "", "tenant on a team server (default: $VANZIK_TENANT_ID, else the saved one)")
	cmd.PersistentFlags().BoolVar(&f.asJSON, "json", false, "print JSON")
	return cmd
}

// run returns a command's function, which gets a client of the server.
func (f *serverFlags) run(fn func(cmd *cobra.Command, server *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		endpoint, err := f.a.endpoint()
		if err != nil {
			return err
		}
		if f.asksTeam(endpoint) {
			endpoint = endpoint.Team()
		}
		endpoint.Tenant = cmp.Or(f.tenant, endpoint.Tenant)
		return fn(cmd, client.New(endpoint), args)
	}
}

// asksTeam reports whether the command is for the team's server, if this machine has joined one.
func (f *serverFlags) asksTeam(own state.Endpoint) bool {
	return !f.ownLog || f.tenant != "" || own.Config.Team.Admin
}

// done reports a change that the server made, unless err says that it did not.
func (f *serverFlags) done(result any, err error, format string, args ...any) error {
	if err != nil {
		return err
	} else if f.asJSON {
		return f.a.printJSON(result)
	}
	f.a.say(format, args...)
	return nil
}
