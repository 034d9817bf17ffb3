package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/local/autostart"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/setup"
)

func (a *app) service(dir state.Dir, program install.Program) autostart.Service {
	home, _ := os.UserHomeDir()
	return autostart.Service{OS: runtime.GOOS, Home: home, UID: os.Getuid(), Getenv: a.getenv, Dir: dir, Program: program.Path}
}

func newServerStartCmd(a *app) *cobra.Command {
	var home string
	cmd := &cobra.Command{
		Use:   "start",
		Short: "Start the server in the background",
		Long: `Start the server in the background. If it goes without "vanzik server stop",
the next hook starts it again.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if home != "" {
				if err := os.Setenv("VANZIK_HOME", home); err != nil {
					return err
				}
			}
			s, _, err := a.session(editFlags{})
			if err != nil {
				return err
			}
			if err := a.startSavedServer(cmd.Context(), s); err != nil {
				return err
			}
			running, err := s.Dir().Running()
			a.report("The server runs at %s", running.URL)
			if _, cause := policyfile.LastGood(s.Dir()); cause != nil {
				a.say("warning: the last good policy is in force, because yours does not load: %v", cause)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&home, "home", "", "Vanzik's `folder` (default: $VANZIK_HOME, else ~/.vanzik)")
	return cmd
}

func (a *app) startSavedServer(ctx context.Context, s *install.Session) error {
	dir := s.Dir()
	config, err := dir.Config()
	if err != nil {
		return err
	}
	if config.Remote {
		return hint.Wrap(fmt.Errorf("this machine uses the team server at %s", config.URL), "to run your own again: `vanzik setup --server local`")
	}
	if !dir.ServerRuns() {
		saved := config.URL
		if err := setup.ChoosePort(dir, &config, 0); err != nil {
			return err
		}
		// Writing only what has changed lets the server start on a full disk.
		if config.URL != saved {
			if err := dir.SaveConfig(config); err != nil {
				return err
			}
		}
		if err := s.Program.Keep(dir); err != nil {
			return err
		}
	}
	return a.service(dir, s.Program).Start(ctx)
}

func newServerStopCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "stop",
		Short: "Stop the background server",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := a.stateDir()
			if err != nil {
				return err
			}
			ran := dir.ServerRuns()
			if err := a.service(dir, install.Program{}).Stop(cmd.Context()); err != nil {
				return err
			}
			if ran {
				a.report("Stopped the server")
			} else {
				a.report("The server is not running")
			}
			return nil
		},
	}
}

func newServerLogsCmd(a *app) *cobra.Command {
	var follow bool
	var lines int
	cmd := &cobra.Command{
		Use:     "logs",
		Short:   "Print the background server's log",
		Example: "  vanzik server logs --follow",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := a.stateDir()
			if err != nil {
				return err
			}
			log, err := os.Open(dir.Log())
			if errors.Is(err, fs.ErrNotExist) {
				return hint.Wrap(errors.New("no background server has run yet"), "start it with `vanzik server start`")
			} else if err != nil {
				return err
			}
			defer log.Close()
			return a.tail(cmd.Context(), log, lines, follow)
		},
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing new lines")
	cmd.Flags().IntVarP(&lines, "lines", "n", 100, "how many of the last lines to print; 0 for all")
	return cmd
}

func (a *app) tail(ctx context.Context, log io.Reader, last int, follow bool) error {
	for ; ; last = 0 {
		data, err := io.ReadAll(log)
		if err != nil {
			return err
		}
		if lines := bytes.SplitAfter(data, []byte("\n")); last > 0 && len(lines) > last {
			data = bytes.Join(lines[len(lines)-last-1:], nil)
		}
		if _, err := io.WriteString(a.stdout, term.Text(string(data))); err != nil || !follow {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(200 * time.Millisecond):
		}
	}
}
