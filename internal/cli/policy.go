package cli

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
)

func newPolicyCmd(a *app) *cobra.Command {
	return parentCmd("policy", "Validate, edit and update the policy",
		newPolicyShowCmd(a), newPolicyPacksCmd(a), newPolicyUpgradeCmd(a),
		newPolicyValidateCmd(a), newPolicyAddCmd(a), newPolicyEditCmd(a), withVersionDiff(a, newPolicyDiffCmd(a)), newPolicySchemaCmd(a),
		newPolicyHistoryCmd(a), newPolicyRollbackCmd(a), newPolicyTrialCmd(a), newPolicyPromoteCmd(a))
}

// policyPath returns the file that a policy command was given, or the user's.
func (a *app) policyPath(cmd *cobra.Command, args []string) (string, error) {
	if len(args) > 0 {
		return args[0], nil
	}
	if file, _ := cmd.Flags().GetString("policy"); file != "" {
		return file, nil
	}
	dir, err := a.stateDir()
	return dir.Policy(), err
}

func policyFileCmd(cmd *cobra.Command) *cobra.Command {
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.Flags().String("policy", "", "the same as `FILE` (default: your policy)")
	return cmd
}

func (a *app) readPolicy(cmd *cobra.Command, args []string) (string, []byte, error) {
	path, err := a.policyPath(cmd, args)
	if err != nil {
		return "", nil, err
	}
	data, err := policyfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) && len(args) == 0 {
		err = hint.Wrap(err, "`vanzik setup` writes the starter policy")
	}
	return path, data, err
}

func newPolicyValidateCmd(a *app) *cobra.Command {
	var asJSON bool
	cmd := policyFileCmd(&cobra.Command{
		Use:   "validate [FILE]",
		Short: "Check that a policy loads, and that each of your rules has an effect",
		Long: `List each fault of a policy with its line, and warn of each rule that loads but
does not do what it seems to. Without FILE, check your policy and this project's
.vanzik.yaml. A warning does not change the exit status.`,
		Example: "  vanzik policy validate team-policy.yaml",
		RunE: func(cmd *cobra.Command, args []string) error {
			path, data, err := a.readPolicy(cmd, args)
			if err != nil {
				return err
			}
			book, cwd, _ := a.rulebook() // The file is named, so no state folder is needed.
			if len(args) > 0 || cmd.Flags().Changed("policy") {
				cwd = ""
			}
			warnings, err := book.Validate(path, data, cwd)
			if !asJSON {
				for _, warning := range warnings {
					a.say("warning: %v", warning)
				}
				if err == nil {
					fmt.Fprintln(a.stdout, term.Line(path), "is valid")
				}
				return err
			}
			printErr := a.printJSON(map[string]any{
				"file": path, "valid": err == nil, "errors": faultsOf(path, err), "warnings": append([]*engine.Error{}, warnings...),
			})
			if printErr == nil && err != nil {
				return exitStatus(exitFailure)
			}
			return printErr
		},
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// faultsOf lists the faults that err joins, at any depth. One without a place of its own is the file's.
func faultsOf(file string, err error) []*engine.Error {
	faults := []*engine.Error{}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, inner := range joined.Unwrap() {
			faults = append(faults, faultsOf(file, inner)...)
		}
	} else if fault, ok := errors.AsType[*engine.Error](err); ok {
		faults = append(faults, fault)
	} else if err != nil {
		faults = append(faults, &engine.Error{File: file, Message: err.Error()})
	}
	return faults
}

// printPolicy prints exact bytes into a pipe, and inert text on a terminal.
func (a *app) printPolicy(text string) error {
	if term.IsTerminal(a.stdout) {
		text = term.Text(text)
	}
	_, err := fmt.Fprint(a.stdout, text)
	return err
}

func newPolicyDiffCmd(a *app) *cobra.Command {
	var asJSON bool
	cmd := policyFileCmd(&cobra.Command{
		Use:   "diff [FILE]",
		Short: "Show what the current starter policy would add to yours",
		Long: `Show the rules of the current starter policy that yours lacks, as a diff.
Nothing is changed: copy what you want with "vanzik policy edit".`,
		Example: "  vanzik policy diff",
		RunE: func(cmd *cobra.Command, args []string) error {
			path, data, err := a.readPolicy(cmd, args)
			if err != nil {
				return err
			}
			diff, err := policyfile.StarterDiff(path, data)
			switch {
			case err != nil:
			case asJSON:
				err = a.printJSON(map[string]any{"file": path, "up_to_date": diff == "", "diff": diff})
			case diff == "":
				a.say("%s has every rule of the starter policy.", path)
			default:
				_, err = fmt.Fprint(a.stdout, term.Text(diff))
			}
			return err
		},
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func newPolicySchemaCmd(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of a policy, for editors",
		Example: `  vanzik policy schema > ~/.vanzik/policy.schema.json
  # Then start the policy with:
  # yaml-language-server: $schema=policy.schema.json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprint(a.stdout, engine.Schema())
			return err
		},
	}
	cmd.Flags().Bool("json", true, "print JSON, as it always does")
	return cmd
}
