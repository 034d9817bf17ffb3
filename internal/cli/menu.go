package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"charm.land/huh/v2"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/setup"
	"github.com/vanzik/vanzik/settingsedit"
)

// menuItem is one line of the setup menu. Quit has no action.
type menuItem struct {
	label  string
	action func() error
	// removes is true for an item on which the cursor must not rest by itself.
	removes bool
}

// menu is setup on a terminal.
func (a *app) menu(ctx context.Context, o setupOptions) error {
	for {
		s, _, err := a.session(o.editFlags)
		if err != nil {
			return err
		}
		status, items := a.menuItems(ctx, s, o)
		var options []huh.Option[int]
		for i, item := range items {
			options = append(options, huh.NewOption(item.label, i))
		}
		choice := slices.IndexFunc(items, func(item menuItem) bool { return !item.removes })
		err = a.ask(ctx, huh.NewSelect[int]().Title("Vanzik").Description(status).Options(options...).Value(&choice))
		quits := err == nil && items[choice].action == nil
		if quits || errors.Is(err, huh.ErrUserAborted) {
			return nil
		} else if err != nil {
			return err
		}
		if err := items[choice].action(); errors.Is(err, errLeaveMenu) {
			return nil
		} else if err != nil && !errors.Is(err, huh.ErrUserAborted) {
			printError(a.stderr, err)
		}
		fmt.Fprintln(a.stdout)
	}
}

var errLeaveMenu = errors.New("nothing is left to set up")

func (a *app) menuItems(ctx context.Context, s *install.Session, o setupOptions) (status string, items []menuItem) {
	var unconnected []agents.Agent
	for _, agent := range registry.All() {
		place, _ := s.Place(agent, agents.User)
		entry, connected := s.Ours(place, feature.Firewall)
		name := agent.Info().Name
		if connected {
			label := fmt.Sprintf("Disconnect %s (connected, fail-%s)", name, entry.Mode())
			items = append(items, menuItem{label: label, removes: true, action: func() error { return a.menuDisconnect(ctx, agent) }})
		} else if agent.Detect(s.Host) {
			unconnected = append(unconnected, agent)
			items = append(items, menuItem{label: "Connect " + name, action: func() error { return a.menuConnect(ctx, o, agent) }})
		}
	}
	if len(unconnected) > 1 {
		label := fmt.Sprintf("Connect all (%d agents)", len(unconnected))
		items = slices.Insert(items, 0, menuItem{label: label, action: func() error { return a.menuConnect(ctx, o, unconnected...) }})
	}
	found := len(items) > 0

	config, _ := s.Dir().Config()
	running, _ := s.Dir().Running()
	start := menuItem{label: "Start the server", action: func() error { return a.menuServer(ctx, o) }}
	switch {
	case config.Remote:
		status = "Server: your team's, at " + config.URL
	case s.Dir().ServerRuns():
		status = "Server: running at " + running.URL
	default:
		status, items = "Server: not running", append(items, start)
	}
	if len(a.outdatedBlocks()) > 0 {
		items = append(items, menuItem{label: "Upgrade the policy to packs, keeping your edits", action: func() error { return a.upgradePolicy(s.Dir().Policy(), editFlags{}) }})
	}
	if !found {
		status += "\nNo coding agent was found."
	}
	return status, append(items,
		menuItem{label: "Uninstall", removes: true, action: func() error {
			if err := a.uninstall(ctx, uninstallOptions{}); err != nil {
				return err
			}
			return errLeaveMenu
		}},
		menuItem{label: "Quit"})
}

func (a *app) menuServer(ctx context.Context, o setupOptions) error {
	s, _, err := a.session(o.editFlags)
	if err != nil {
		return err
	}
	choices, err := choose(ctx, s, o)
	if err != nil {
		return err
	}
	return choices.Steps(s, a.service(s.Dir(), s.Program)).Run(ctx, a.console())
}

func (a *app) menuConnect(ctx context.Context, o setupOptions, list ...agents.Agent) error {
	s, _, err := a.session(o.editFlags)
	if err != nil {
		return err
	}
	choices, err := choose(ctx, s, o)
	if err != nil {
		return err
	}
	name, addRules := list[0].Info().Name, true
	if len(list) > 1 {
		name = "each agent"
	}
	// A policy that is missing is written whole, and one that is broken is reported by the plan.
	policy, err := policyfile.LoadFile(s.Dir().Policy())
	lacksBlock := func(agent agents.Agent) bool { return !policy.HasAgent(agent.Info().ID) }
	if err == nil && slices.ContainsFunc(list, lacksBlock) {
		question := yesOrNo("Add the rules for "+name+" to your policy?", &addRules).
			Description("Without them the base rules apply, which block most everyday commands.")
		if err := a.ask(ctx, question); err != nil {
			return err
		}
	}
	mode := hookargs.Mode(choices.FailMode)
	if err := a.ask(ctx, huh.NewSelect[hookargs.Mode]().Title("When Vanzik is not running, "+name+"'s calls should").Options(
		huh.NewOption("pass, with a warning", hookargs.FailOpen),
		huh.NewOption("be decided from the local policy; held calls are blocked", hookargs.FailLocal),
		huh.NewOption("be blocked", hookargs.FailClosed),
	).Value(&mode)); err != nil {
		return err
	}

	rules, err := setup.Connection{Agents: list, Scope: agents.User, Mode: mode, NoPolicy: !addRules}.Plan(s)
	if err != nil {
		return a.byHand(err)
	}
	if ok, err := a.confirmPlan(ctx, s, "Connect "+name+"?"); err != nil || !ok {
		return err
	}
	if _, err := a.commit(s, editFlags{}); err != nil {
		return err
	}
	a.reportConnected(s, rules)
	choices.FailMode = string(mode)
	if err := choices.Steps(s, a.service(s.Dir(), s.Program)).Run(ctx, a.console()); err != nil {
		return err
	}
	return a.prove(ctx, s)
}

func (a *app) menuDisconnect(ctx context.Context, agent agents.Agent) error {
	s, _, err := a.session(editFlags{})
	if err != nil {
		return err
	}
	if err := setup.Disconnect(s, []agents.Agent{agent}, agents.User); err != nil {
		return err
	}
	if ok, err := a.confirmPlan(ctx, s, "Disconnect "+agent.Info().Name+"?"); err != nil || !ok {
		return err
	}
	if _, err := a.commit(s, editFlags{}); err != nil {
		return err
	}
	a.reportRemovals(s)
	return nil
}

// confirmPlan shows the diff of what would be written, and asks.
func (a *app) confirmPlan(ctx context.Context, s *install.Session, question string) (bool, error) {
	plan, err := s.Plan()
	if err != nil {
		return false, err
	}
	// The policy's hundreds of new lines would push the settings' diff off the screen.
	if i := slices.IndexFunc(plan, func(c settingsedit.Change) bool { return c.File.Path == s.Dir().Policy() && c.Changed() }); i >= 0 {
		lines := bytes.Count(plan[i].New, []byte("\n")) - bytes.Count(plan[i].File.Data, []byte("\n"))
		a.report("%s gains %d lines of rules.", tilde(s.Host, plan[i].File.Path), lines)
		plan = slices.Delete(plan, i, i+1)
	}
	a.printDiff(feature.Diff(plan...))
	return a.confirm(ctx, question)
}

// confirm asks with Yes chosen, and takes Ctrl-C for No.
func (a *app) confirm(ctx context.Context, question string) (bool, error) {
	yes := true
	err := a.ask(ctx, yesOrNo(question, &yes))
	if errors.Is(err, huh.ErrUserAborted) {
		return false, nil
	}
	return yes && err == nil, err
}

// yesOrNo is a list, since without colour a pair of buttons does not show which one is chosen.
func yesOrNo(question string, answer *bool) *huh.Select[bool] {
	return huh.NewSelect[bool]().Title(question).Options(huh.NewOption("Yes", true), huh.NewOption("No", false)).Value(answer)
}

func (a *app) ask(ctx context.Context, field huh.Field) error {
	return huh.NewForm(huh.NewGroup(field)).
		WithInput(a.stdin).WithOutput(a.stdout).
		WithTheme(huh.ThemeFunc(huh.ThemeBase16)).
		RunWithContext(ctx)
}
