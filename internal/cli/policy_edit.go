package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/settingsedit"
)

func newPolicyEditCmd(a *app) *cobra.Command {
	var dryRun bool
	cmd := policyFileCmd(&cobra.Command{
		Use:     "edit [FILE]",
		Short:   "Edit the policy, and save it only if it loads",
		Long:    "Open a copy of the policy in $VISUAL or $EDITOR. It replaces the policy only if it loads.",
		Example: "  EDITOR='code --wait' vanzik policy edit",
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := a.policyPath(cmd, args)
			if err != nil {
				return err
			}
			return a.editPolicy(path, dryRun)
		},
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the diff and write nothing")
	return cmd
}

func (a *app) editPolicy(path string, dryRun bool) error {
	editor := cmp.Or(a.getenv("VISUAL"), a.getenv("EDITOR"))
	if editor == "" && !a.interactive() {
		return hint.Wrap(errors.New("there is no terminal to open an editor on"), "set $EDITOR, or change %s and run `vanzik policy validate`", path)
	}
	file, err := settingsedit.Read(path)
	if err != nil {
		return err
	}
	change := settingsedit.Change{File: file, New: file.Data, Mode: 0o600}
	if !file.Exists {
		change.New = configs.Starter()
	}
	draft, err := os.CreateTemp("", "vanzik-policy-*.yaml")
	if err != nil {
		return err
	}
	_, err = draft.Write(change.New)
	if err = errors.Join(err, draft.Close()); err == nil {
		change.New, err = a.editUntilValid(editor, draft.Name())
	}
	switch {
	case err != nil:
	case !change.Changed():
		a.say("%s is unchanged.", path)
	case dryRun:
		_, err = fmt.Fprint(a.stdout, term.Text(change.Diff()))
	default:
		if dir, dirErr := a.stateDir(); dirErr == nil && path == dir.Policy() {
			err = dir.Create()
		}
		if err = cmp.Or(err, settingsedit.Plan{change}.Apply()); err == nil {
			a.say("Saved %s.", path)
		}
	}
	if err != nil {
		return hint.Wrap(err, "%s is unchanged; your edits are in %s", path, draft.Name())
	}
	return os.Remove(draft.Name())
}

func (a *app) editUntilValid(editor, draft string) ([]byte, error) {
	for answers := bufio.NewScanner(a.stdin); ; {
		// As for git, the variable holds a command line, not only a program.
		run := exec.Command("sh", "-c", cmp.Or(editor, "vi")+` "$1"`, "editor", draft)
		if runtime.GOOS == "windows" {
			words := strings.Fields(cmp.Or(strings.TrimSpace(editor), "notepad"))
			run = exec.Command(words[0], append(words[1:], draft)...)
		}
		run.Stdin, run.Stdout, run.Stderr = a.stdin, a.stdout, a.stderr
		if err := run.Run(); err != nil {
			return nil, fmt.Errorf("the editor failed: %w", err)
		}
		data, err := policyfile.Read(draft)
		if err == nil {
			_, err = engine.Load(draft, data)
		}
		if err == nil || !a.interactive() {
			return data, err
		}
		a.say("%v\nEdit it again? [Y/n]", err)
		if !answers.Scan() || strings.HasPrefix(strings.ToLower(answers.Text()), "n") {
			return nil, errors.New("the policy does not load")
		}
	}
}
