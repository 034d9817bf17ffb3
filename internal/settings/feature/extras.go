package feature

import (
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/local/hookargs"
)

// Extras returns the rows of the hooks that come with one of a kind, in an agent.
func Extras(agent agents.Agent, kind Kind) []Feature {
	return slices.DeleteFunc(All(), func(f Feature) bool { return kind == "" || f.ComesWith != kind || !f.Supports(agent) })
}

// WithExtras returns kinds, and those of the hooks that come with them.
func WithExtras(kinds []Kind) []Kind {
	all := slices.Clone(kinds)
	for _, f := range table() {
		if f.ComesWith != "" && slices.Contains(kinds, f.ComesWith) {
			all = append(all, f.Kind)
		}
	}
	return all
}

// extra describes a hook whose command line has only one spelling.
func extra(without string, hook func(agentID string) agents.Hook) *OwnHook {
	return &OwnHook{
		Hook:    func(agentID string, _ hookargs.Mode) agents.Hook { return hook(agentID) },
		Runs:    func(agentID string, args []string) bool { return slices.Equal(args, hook(agentID).Args) },
		Without: without,
	}
}

func prompt() *OwnHook {
	return extra("a held call is not asked about in the agent's own prompt", func(agentID string) agents.Hook {
		return agents.Hook{Event: agents.PromptShown, Tools: agents.CheckedTools, Timeout: FirewallTimeout, Args: hookargs.PromptArgs(agentID)}
	})
}

func callEnded() *OwnHook {
	return extra("the log does not say whether an approved call ran", func(agentID string) agents.Hook {
		return agents.Hook{Event: agents.CallEnded, Tools: agents.CheckedTools, Args: hookargs.EndedArgs(agentID)}
	})
}

func guardShell() *OwnHook {
	return extra("files that a command writes from a heredoc are not checked", func(agentID string) agents.Hook {
		h := CodeGuardHook(agentID)
		h.Tools, h.Args = agents.ShellTools, append(h.Args, "--shell")
		h.Name, h.Description, h.Status = "vanzik-guard-shell", "Checks files that a command writes for vulnerabilities", ""
		return h
	})
}
