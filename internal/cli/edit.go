package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/local/machine"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/setup"
	"github.com/vanzik/vanzik/server/mask/token"
	"github.com/vanzik/vanzik/settingsedit"
)

// editFlags are the flags of the commands that edit agents' settings.
type editFlags struct {
	dryRun, asJSON bool
	scope          string
	root, program  string
	// also has what a dry run should say would happen besides the changes to files.
	also []string
}

func (f *editFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "print the diff and write nothing")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print the changes as JSON")
}

func (f *editFlags) registerScope(cmd *cobra.Command, fallback agents.Scope) {
	cmd.Flags().StringVar(&f.scope, "scope", string(fallback), "whose settings: user, project, local or managed")
	f.registerRoot(cmd)
}

func (f *editFlags) registerRoot(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.root, "root", "", "treat this `folder` as / in the managed scope, for packaging")
}

func (f *editFlags) registerProgram(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.program, "program", "", "the `path` of vanzik to write into entries: absolute, from $HOME, or a bare name (default: this program)")
}

// session starts editing the settings of this user, and of the project around the working directory.
func (a *app) session(f editFlags) (*install.Session, agents.Scope, error) {
	var scope agents.Scope
	var err error
	if f.scope != "" {
		if scope, err = hint.OneOf("scope", f.scope, agents.Scopes()); err != nil {
			return nil, "", usageError{err}
		}
	}
	host := machine.Host(a.getenv)
	host.Dir = repo.Project(host.Dir, host.Home)
	if f.root != "" {
		if scope != "" && scope != agents.Managed {
			return nil, "", usagef("--root goes with --scope managed")
		}
		if host.Root, err = filepath.Abs(f.root); err != nil {
			return nil, "", err
		}
	}
	var program install.Program
	if f.program == "" {
		program, err = install.FindProgram(host.Home)
	} else if program, err = install.NamedProgram(f.program, host.Home); err != nil {
		err = usagef("--program %v", err)
	}
	if err != nil {
		return nil, "", err
	}
	// Without a home folder there is nothing remembered, but a project can still be checked.
	dir, err := a.stateDir()
	if err != nil && (!f.dryRun || scope == agents.User) {
		return nil, "", err
	}
	s, err := install.Open(host, dir, program)
	return s, scope, err
}

// sessionFor is [app.session], and also returns the agents that ids stand for.
func (a *app) sessionFor(f editFlags, ids []string, pick agentPicker) (*install.Session, agents.Scope, []agents.Agent, error) {
	s, scope, err := a.session(f)
	if err != nil {
		return nil, "", nil, err
	}
	list, err := pick(ids, s.Host, scope)
	return s, scope, list, err
}

// agentPicker is [namedAgents] or [agentsOrAll].
type agentPicker func(ids []string, host agents.Host, scope agents.Scope) ([]agents.Agent, error)

// namedAgents returns the agents with the given ids. "all" stands for those
// that look installed and have the scope.
func namedAgents(ids []string, host agents.Host, scope agents.Scope) ([]agents.Agent, error) {
	var list []agents.Agent
	// Flags take lists with commas, so people type them here too.
	for id := range strings.FieldsFuncSeq(strings.Join(ids, ","), func(r rune) bool { return r == ',' }) {
		if _, err := hint.OneOf("agent", id, append(registry.IDs(), "all")); err != nil {
			return nil, usageError{err}
		}
		var more []agents.Agent
		if agent, ok := registry.Lookup(id); ok {
			more = []agents.Agent{agent}
		} else {
			more = withScope(setup.Detected(host), host, scope)
		}
		if len(more) == 0 {
			return nil, hint.Wrap(errors.New("no coding agent was found"), "name one: %s", strings.Join(registry.IDs(), ", "))
		}
		for _, agent := range more {
			if !slices.ContainsFunc(list, func(had agents.Agent) bool { return had.Info().ID == agent.Info().ID }) {
				list = append(list, agent)
			}
		}
	}
	if len(list) == 0 && len(ids) > 0 {
		return nil, needAgents(nil, nil)
	}
	return list, nil
}

// toList returns a session, and the agents and scopes that a list covers: those that are named, or else all.
func (a *app) toList(f editFlags, ids []string) (*install.Session, []agents.Agent, []agents.Scope, error) {
	s, scope, err := a.session(f)
	scopes := agents.Scopes()
	if scope != "" {
		scopes = []agents.Scope{scope}
	}
	if err != nil || len(ids) == 0 {
		return s, registry.All(), scopes, err
	}
	list, err := agentsOrAll(ids, s.Host, agents.User)
	return s, list, scopes, err
}

// needAgents checks the arguments of a command that takes one agent or more.
func needAgents(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usagef("name an agent: %s, or all", strings.Join(registry.IDs(), ", "))
	}
	return nil
}

func withScope(list []agents.Agent, host agents.Host, scope agents.Scope) []agents.Agent {
	return slices.DeleteFunc(list, func(agent agents.Agent) bool {
		_, ok := agent.File(host, scope)
		return !ok
	})
}

func completeAgents(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return append(registry.IDs(), "all"), cobra.ShellCompDirectiveNoFileComp
}

// commit shows or applies a session's plan. It reports whether the caller
// should go on to describe, in words, changes that were really made.
func (a *app) commit(s *install.Session, f editFlags) (describe bool, err error) {
	plan, err := s.Plan()
	if err == nil && !f.dryRun {
		err = s.Apply()
		if errors.Is(err, settingsedit.ErrChanged) {
			err = stalePlanError{err}
		}
	}
	if errors.Is(err, settingsedit.ErrChanged) {
		err = hint.Wrap(err, "nothing was written; run the command again")
	} else if errors.Is(err, settingsedit.ErrReadOnly) {
		err = hint.Wrap(err, "nothing was written; make it writable, or make the change where the file comes from")
	}
	if err != nil {
		return false, err
	}
	for _, file := range s.Files() {
		for _, warning := range file.Warnings {
			a.say("warning: %s: %s", tilde(s.Host, file.Path), warning)
		}
		for _, note := range file.Notes {
			a.say("note: %s: %s", tilde(s.Host, file.Path), note)
		}
	}
	switch {
	case f.asJSON:
		if !f.dryRun {
			a.sayNextSteps(s)
		}
		return false, a.printJSON(planJSON(plan, f.dryRun))
	case f.dryRun && !plan.Changed() && len(f.also) == 0:
		a.say("Nothing would change.")
	case f.dryRun:
		a.printDiff(feature.Diff(plan...))
		for _, text := range f.also {
			a.say("%s", text)
		}
	}
	return !f.dryRun, nil
}

func planJSON(plan settingsedit.Plan, dryRun bool) any {
	type change struct {
		Path   string `json:"path"`
		Action string `json:"action"`
		Diff   string `json:"diff"`
	}
	changes := []change{}
	for _, c := range plan {
		action := "update"
		if c.Remove {
			action = "remove"
		} else if !c.File.Exists {
			action = "create"
		}
		if c.Changed() {
			changes = append(changes, change{c.File.Path, action, feature.Diff(c)})
		}
	}
	return map[string]any{"dry_run": dryRun, "changes": changes}
}

// printDiff prints exact bytes into a pipe, so that patch can use them, and inert text
// on a terminal. A secret on a nearby line is hidden in both.
func (a *app) printDiff(diff string) {
	diff = token.Hide(diff)
	if !term.IsTerminal(a.stdout) {
		fmt.Fprint(a.stdout, diff)
		return
	}
	colours := a.palette()
	for line := range strings.Lines(diff) {
		line = term.Text(strings.TrimRight(line, "\r\n"))
		if strings.HasPrefix(line, "+") {
			line = colours.Green(line)
		} else if strings.HasPrefix(line, "-") {
			line = colours.Red(line)
		}
		fmt.Fprintln(a.stdout, line)
	}
}

// byHand prints the entry that a refused file should get, and returns the error with the way out.
func (a *app) byHand(err error) error {
	refusal, ok := errors.AsType[*install.RefusedError](err)
	if !ok {
		return err
	}
	fmt.Fprintln(a.stdout, term.Text(refusal.ByHand))
	if refusal.Scope == agents.Managed && errors.Is(err, settingsedit.ErrReadOnly) {
		return hint.Wrap(err, "nothing was written; run the command as an administrator, or stage the files with --root")
	}
	if errors.Is(err, settingsedit.ErrMounted) {
		return hint.Wrap(err, "nothing was written; you can add the entry above by hand")
	}
	return hint.Wrap(err, "nothing was written; mend the file and run the command again, or add the entry above by hand")
}

// report prints one line of a command's result.
func (a *app) report(format string, args ...any) {
	fmt.Fprintln(a.stdout, term.Line(fmt.Sprintf(format, args...)))
}

func tilde(host agents.Host, path string) string { return install.Tilde(host, path) }
