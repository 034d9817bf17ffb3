package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/local/machine"
	"github.com/vanzik/vanzik/internal/policy/inquiry"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/internal/policy/rulebook"
	"github.com/vanzik/vanzik/internal/policy/upgrade"
)

func newPolicyShowCmd(a *app) *cobra.Command {
	var agent, file string
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "show",
		Short:   "Show every rule in force here, with where it comes from",
		Example: "  vanzik policy show --agent codex",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			base, err := a.currentPolicy(file)
			if err != nil {
				return err
			}
			dir, _ := a.stateDir() // Without a home folder there is no state folder.
			host := machine.Host(a.getenv)
			rules, notes := inquiry.Rules(host, dir, base, agent)
			defer a.sayNotes(notes)
			if notice := pauseNotice(dir); notice != "" {
				defer a.say("%s", notice)
			}
			if asJSON {
				return a.printJSON(rules)
			}
			return a.printRules(rules)
		},
	}
	cmd.Flags().StringVar(&agent, "agent", "", "the `id` of the agent (default: the base rules)")
	cmd.Flags().StringVar(&file, "policy", "", "the policy's `file` (default: yours, else the starter)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	_ = cmd.RegisterFlagCompletionFunc("agent", cobra.FixedCompletions(configs.Agents(), cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
	return cmd
}

func (a *app) printRules(rules []engine.RuleInfo) error {
	var rows [][]string
	for _, r := range rules {
		matches := r.Matches
		if !r.Until.IsZero() {
			matches = ending(r.Until) + ": " + matches
		}
		rows = append(rows, []string{term.Shorten(r.ID, 50), r.Layer, a.where(r.File, r.Line), term.Shorten(matches, 90)})
	}
	return a.printTable([]string{"RULE", "LAYER", "FROM", "MATCHES"}, rows)
}

func newPolicyPacksCmd(a *app) *cobra.Command {
	var flags editFlags
	cmd := &cobra.Command{
		Use:   "packs [PACK | on NAME... | off NAME...]",
		Short: "List the packs of built-in rules, and switch them",
		Long: `List the packs, or the rules of one. With "on" or "off", switch packs or single
rules for every agent. NAME is a pack, or a rule's id or the last part of it.`,
		Example: `  vanzik policy packs
  vanzik policy packs git
  vanzik policy packs on system
  vanzik policy packs off git-clean`,
		RunE: func(_ *cobra.Command, args []string) error {
			book, _, err := a.rulebook()
			if err != nil {
				return err
			}
			switching := len(args) > 0 && (args[0] == engine.PackOn || args[0] == engine.PackOff)
			if switching != (len(args) > 1) {
				return usagef("give one pack to list its rules, or on or off and then what to switch")
			}
			if !switching {
				return a.listPacks(book, args, flags.asJSON)
			}
			edit, err := book.PlanSwitch(args[1:], args[0] == engine.PackOn)
			if err == nil {
				err = a.commitRules(edit, flags, "")
			}
			if err == nil && edit.Plan.Changed() && !flags.dryRun && !flags.asJSON {
				a.report("Switched %s for every agent: %s", args[0], strings.Join(args[1:], ", "))
			}
			return err
		},
	}
	flags.register(cmd)
	return cmd
}

func (a *app) listPacks(book *rulebook.Book, names []string, asJSON bool) error {
	packs, err := book.Packs()
	if err != nil {
		return err
	}
	if len(names) > 0 {
		if _, err := hint.OneOf("pack", names[0], configs.Packs()); err != nil {
			return usageError{err}
		}
		packs = slices.DeleteFunc(packs, func(p rulebook.PackState) bool { return p.Name != names[0] })
	}
	if asJSON {
		return a.printJSON(packs)
	}
	var rows [][]string
	if len(names) > 0 {
		for _, r := range packs[0].Rules {
			rows = append(rows, []string{r.ID, cmp.Or(r.Message, term.Shorten(r.Matches, 90))})
		}
		return a.printTable([]string{"RULE", "WHY"}, rows)
	}
	for _, p := range packs {
		state := p.State
		if state == "some" {
			state = "on for " + strings.Join(p.Agents, ", ")
		}
		for _, rule := range slices.Sorted(maps.Keys(p.Switched)) {
			state += "; " + rule + map[bool]string{true: " on", false: " off"}[p.Switched[rule]]
		}
		rows = append(rows, []string{p.Name, state, p.Default, p.Description})
	}
	defer a.offerUpgrade()
	return a.printTable([]string{"PACK", "STATE", "DEFAULT", "STOPS"}, rows)
}

// outdatedBlocks returns the blocks of the user's policy that an upgrade would change.
func (a *app) outdatedBlocks() []string {
	dir, _ := a.stateDir()
	policy, err := policyfile.Load(dir)
	if err != nil {
		return nil // Whatever needs the policy reports that.
	}
	return upgrade.Outdated(policy)
}

func (a *app) offerUpgrade() {
	if ids := a.outdatedBlocks(); len(ids) > 0 {
		a.say("Your policy has its own copy of the built-in rules for %s, so newer rules do not reach them. "+
			"`vanzik policy upgrade` changes that, and keeps your edits.", strings.Join(ids, ", "))
	}
}

func newPolicyUpgradeCmd(a *app) *cobra.Command {
	var flags editFlags
	cmd := policyFileCmd(&cobra.Command{
		Use:   "upgrade [FILE]",
		Short: "Make blocks that hold copies of the built-in rules use packs",
		Long: `Replace each block's copy of the built-in rules with the packs that are on by
default. Your edits and comments stay, and the old file is kept beside the new
one. If that cannot be done, nothing is changed.`,
		Example: "  vanzik policy upgrade --dry-run",
		RunE: func(cmd *cobra.Command, args []string) error {
			path, _, err := a.readPolicy(cmd, args)
			if err != nil {
				return err
			}
			return a.upgradePolicy(path, flags)
		},
	})
	flags.register(cmd)
	return cmd
}

func (a *app) upgradePolicy(path string, flags editFlags) error {
	book, _, _ := a.rulebook() // The file is named, so no state folder is needed.
	book.File = path
	edit, blocks, err := book.PlanUpgrade()
	if err == nil {
		err = a.commitRules(edit, flags, "")
	}
	if err == nil && len(blocks) > 0 && !flags.dryRun && !flags.asJSON {
		a.report("These blocks use packs now: %s. The old policy is in %s", strings.Join(blocks, ", "), edit.Plan[0].Backup)
	}
	return err
}
