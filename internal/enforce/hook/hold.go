package hook

import (
	"cmp"
	"context"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/enforce/gate"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/server/api"
)

const whereToAnswer = "`vanzik dashboard` or `vanzik approvals --watch`"

// hold has a person answer a held call: in the agent's own prompt and on the
// server at once where that is safe, and otherwise on the server while the hook waits.
func (in *invocation) hold(ctx context.Context, server api.Checker, held []gate.Held, stdout io.Writer) agents.Reply {
	prompt := in.examinePrompt()
	if in.mayAsk(prompt, held) && !in.saveBeforePrompt(ctx, held) {
		// A yes in the prompt runs the call at once, so the copy had to be made first.
		gate.Withdraw(ctx, server, held)
		result := in.decideUnsaved(ctx, server)
		if result.Verdict != engine.RequireApproval {
			return in.verdict(result)
		}
		held = result.Held
	}
	if in.mayAsk(prompt, held) {
		if reply, asked := in.ask(ctx, server, prompt, held); asked {
			return reply
		}
	}

	if announcer, ok := in.agent.(agents.Announcer); ok {
		// An agent that has stopped listening cannot be told.
		_, _ = stdout.Write(announcer.Announce(in.payload, "Vanzik is holding this call. Answer in "+whereToAnswer+"."))
	}
	result := in.wait(ctx, server, held)
	if result.Verdict == engine.Allow && prompt.Prompter != nil {
		// The call goes ahead even if it cannot be followed.
		_ = in.leave(prompt, held, in.approvedHere(prompt, held))
	}
	return in.verdict(result)
}

// promptState is what stands behind an agent's own prompt now.
type promptState struct {
	agents.Prompter
	call agents.CallIdentity
	// attended is true when a person sees the prompt, and atOnce when they do while its hooks run.
	attended, atOnce bool
	// hasOurs and hasForeign say whose hooks can answer it.
	hasOurs, hasForeign bool
}

// canClose reports whether Vanzik's hook can close the prompt of this call.
func (p promptState) canClose() bool { return p.attended && p.hasOurs && p.call.ID != "" }

// isShared reports whether a question can stand in the prompt and on the server at once.
func (p promptState) isShared() bool { return p.canClose() && p.atOnce }

// examinePrompt returns the zero state for an agent that is no [agents.Prompter].
func (in *invocation) examinePrompt() promptState {
	prompter, ok := in.agent.(agents.Prompter)
	if !ok {
		return promptState{}
	}
	state := promptState{Prompter: prompter, call: prompter.Identify(in.payload)}
	state.attended, state.atOnce = prompter.Attended(in.payload), prompter.PromptsAtOnce(in.payload)
	host := in.payload.Host
	for _, name := range agents.TraitsOf(in.agent).ProjectVariables {
		host.Dir = cmp.Or(host.Env(name), host.Dir)
	}
	top := cmp.Or(repo.Project(host.Dir, host.Home), host.Dir)
	for _, h := range prompter.PromptHooks(host, top) {
		if in.isOurs(h, top) {
			state.hasOurs = true
		} else {
			state.hasForeign = true
		}
	}
	return state
}

// isOurs reports whether a hook of the prompt is Vanzik's. A repository can bring a program of that name.
func (in *invocation) isOurs(h agents.Placed, top string) bool {
	program, args, ok := in.agent.Layout().Command(h.Handler)
	if !ok || !slices.Equal(args, hookargs.PromptArgs(in.agent.Info().ID)) {
		return false
	}
	if h.Scope == agents.User || h.Scope == agents.Managed {
		return true
	}
	if rest, fromHome := strings.CutPrefix(program, "~/"); fromHome {
		program = filepath.Join(in.payload.Host.Home, rest)
	}
	path, err := exec.LookPath(program)
	if err != nil || !filepath.IsAbs(path) || !slices.Contains([]string{"vanzik", "vanzik.exe"}, filepath.Base(path)) {
		return false
	}
	return !paths.Within(repo.RealPath(path), repo.RealPath(top))
}

// allPromptable reports whether the server lets the person at the agent answer alone.
func allPromptable(held []gate.Held) bool {
	return !slices.ContainsFunc(held, func(h gate.Held) bool { return !h.Decision.Promptable })
}

// mayAsk is false beside anyone else's hook, which could answer yes for the person.
func (in *invocation) mayAsk(prompt promptState, held []gate.Held) bool {
	config := in.endpoint.Config
	if prompt.Prompter == nil || prompt.hasForeign || config.NeverAskInAgent || config.Remote || !allPromptable(held) {
		return false
	}
	_, enforced := prompt.Ask(in.payload, "")
	return enforced && (prompt.isShared() || config.AskInAgent)
}

// ask returns the reply that opens the agent's prompt. It returns false if the hook has to wait after all.
func (in *invocation) ask(ctx context.Context, server api.Checker, prompt promptState, held []gate.Held) (agents.Reply, bool) {
	text := gate.Question(in.call.Tool, held)
	deadline, _ := ctx.Deadline()
	switch {
	case prompt.isShared() && in.leave(prompt, held, &question{Tool: in.call.Tool, Held: held, Deadline: deadline}) == nil:
		text += "\nAnswer here, or in " + whereToAnswer + "."
	case in.endpoint.Config.AskInAgent:
		gate.Withdraw(ctx, server, held) // No hook will bring an answer from there.
		_ = in.leave(prompt, held, nil)  // Without it, the log lacks only that the call ran.
	default:
		return agents.Reply{}, false
	}
	return prompt.Ask(in.payload, text)
}

// approvedHere returns what spares the person the agent's own question about a call that
// they have just approved. A team's approver does not speak for the user, so that gives nil.
func (in *invocation) approvedHere(prompt promptState, held []gate.Held) *question {
	isTeams := slices.ContainsFunc(held, func(h gate.Held) bool { return h.Decision.Layer == engine.LayerTeam })
	if isTeams || !in.endpoint.IsLocal(in.endpoint.Dir) || !prompt.canClose() {
		return nil
	}
	return approvedQuestion()
}

// leave hands a call on to the hooks that run later, with a question for the prompt's if there is one.
func (in *invocation) leave(prompt promptState, held []gate.Held, q *question) error {
	if prompt.call.ID == "" {
		return nil
	}
	box := mailbox{in.endpoint.Dir}
	box.sweep()
	if err := box.follow(prompt.call, followed{Approvals: gate.Approvals(held)}); err != nil || q == nil {
		return err
	}
	return box.put(prompt.call, *q)
}
