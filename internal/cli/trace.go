package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/tracing/trace"
	"github.com/vanzik/vanzik/internal/tracing/viewer"
	"github.com/vanzik/vanzik/internal/tracing/vr"
)

func newTraceCmd(a *app) *cobra.Command {
	return parentCmd("trace", "See what agents read, and what they noted", newTraceServeCmd(a), newTraceRenderCmd(a))
}

// traceFlags adds the flags that say what to show, and returns their reader.
func traceFlags(a *app, cmd *cobra.Command) func() (viewer.Options, error) {
	log := cmd.Flags().String("log", "", "the trace `FILE` (default: $VR_LOG, or else the repository's own)")
	dir := cmd.Flags().String("repo", "", "the repository `DIR` that was read (default: the one that the log names)")
	title := cmd.Flags().String("title", "", "the title of the pages (default: the log's name)")
	return func() (options viewer.Options, err error) {
		options.Log, options.Title = trace.Log(cmp.Or(*log, a.getenv(vr.EnvLog))), *title
		if *dir != "" {
			if info, err := os.Stat(*dir); err != nil || !info.IsDir() {
				return options, fmt.Errorf("--repo %s is not a folder", *dir)
			}
			if options.Repo, err = repo.Find(*dir); err != nil {
				return options, err
			}
		}
		if options.Log == "" {
			options.Log, err = a.defaultTrace(*dir)
			return options, err
		}
		if _, err := os.Stat(filepath.Dir(string(options.Log))); err != nil {
			return options, fmt.Errorf("the trace %s is in a folder that does not exist", options.Log)
		}
		return options, nil
	}
}

// defaultTrace returns the trace that the reader writes in a folder when VR_LOG is not set.
func (a *app) defaultTrace(dir string) (trace.Log, error) {
	in, err := repo.Find(cmp.Or(dir, a.getenv(vr.EnvRoot), "."))
	if err != nil {
		return "", err
	}
	state, err := a.stateDir()
	if err != nil {
		return "", hint.Wrap(err, "name the trace with --log, or set VR_LOG")
	}
	return vr.DefaultLog(state, in), nil
}

func (a *app) sayDamage(log trace.Log, skipped []trace.Damage) {
	const listed = 20
	for _, damage := range skipped[:min(len(skipped), listed)] {
		a.say("%s: %s", log, damage)
	}
	if len(skipped) > listed {
		a.say("%s: %d more lines were skipped", log, len(skipped)-listed)
	}
}

func newTraceServeCmd(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Show a trace in the browser, live, and take notes",
		Long: `Serve the timeline, the files and the source of a trace on loopback, and print
the address. Pages follow the log as it grows. Notes that you add go into it.`,
		Example: `  vanzik trace serve --log audit.jsonl --repo . --title "Payment audit"`,
		Args:    cobra.NoArgs,
	}
	readOptions := traceFlags(a, cmd)
	port := cmd.Flags().Uint16("port", 0, "the port to listen on (default: a free one)")
	author := cmd.Flags().String("author", "human", "the `NAME` on the notes that you add")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options, err := readOptions()
		if err != nil {
			return err
		}
		viewer, err := viewer.NewViewer(options, *author)
		if err != nil {
			return err
		}
		a.sayDamage(options.Log, viewer.Skipped())
		if _, err := os.Stat(string(options.Log)); err != nil {
			a.say("%s does not exist yet; waiting for its first step.", options.Log)
		}
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", *port))
		if err != nil {
			return hint.Wrap(err, "leave out --port to take a free one")
		}
		fmt.Fprintf(a.stdout, "http://%s/\n", listener.Addr())
		a.say("Open that address in a browser. Ctrl-C stops the viewer.")
		return serve(cmd.Context(), listener, viewer)
	}
	return cmd
}

func newTraceRenderCmd(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render",
		Short: "Write a trace as plain HTML",
		Long: `Write the viewer's pages into a folder, and print the path of the first. They
need no server and no scripts. They hold the whole text of each file that was read,
so only you can open them.`,
		Example: "  vanzik trace render --log audit.jsonl --repo . --out report",
		Args:    cobra.NoArgs,
	}
	readOptions := traceFlags(a, cmd)
	out := cmd.Flags().String("out", "", "the `DIR` to write to")
	dryRun := cmd.Flags().Bool("dry-run", false, "list the files, and write nothing")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *out == "" {
			return usagef("name the folder to write to with --out")
		}
		options, err := readOptions()
		if err != nil {
			return err
		}
		result, err := viewer.Render(cmd.Context(), options, *out, *dryRun)
		if missing, ok := errors.AsType[*fs.PathError](err); ok && missing.Path == string(options.Log) && errors.Is(err, fs.ErrNotExist) {
			return hint.Wrap(fmt.Errorf("the trace %s does not exist", options.Log), "give --log the file that VR_LOG or `vanzik confine run --log` named")
		} else if err != nil {
			return err
		}
		a.sayDamage(options.Log, result.Skipped)
		path := func(name string) string { return term.Line(filepath.Join(*out, name)) }
		switch {
		case *asJSON:
			return a.printJSON(result)
		case *dryRun:
			for _, name := range result.Written {
				fmt.Fprintln(a.stdout, "write", path(name))
			}
			for _, name := range result.Removed {
				fmt.Fprintln(a.stdout, "remove", path(name))
			}
		default:
			fmt.Fprintln(a.stdout, path("index.html"))
		}
		return nil
	}
	return cmd
}
