package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/codeguard/guard"
	"github.com/vanzik/vanzik/internal/doctor/canary"
	"github.com/vanzik/vanzik/internal/settings/posture"
	"github.com/vanzik/vanzik/server/api"
)

// locate returns the file that a stored program names.
func locate(host agents.Host, program string) (string, error) {
	if path, err := exec.LookPath(program); err == nil {
		return path, nil
	}
	path := os.Expand(program, func(name string) string {
		if strings.HasSuffix(name, "_PROJECT_DIR") {
			return host.Dir
		}
		return host.Env(name)
	})
	if rest, ok := strings.CutPrefix(path, "~"); ok {
		path = host.Home + rest
	}
	if !strings.ContainsAny(path, `/\`) {
		return "", fmt.Errorf("the hook runs %s, which is not on your PATH", program)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(host.Dir, path)
	}
	if _, err := exec.LookPath(path); err != nil {
		return "", fmt.Errorf("the hook's program %s is missing, or cannot be run", program)
	}
	return path, nil
}

// findScanner makes sure that a stored program, which need not be this one, would find vanzik-scan.
func findScanner(host agents.Host, program string) error {
	target, _ := filepath.EvalSymlinks(program)
	if _, err := exec.LookPath(filepath.Join(filepath.Dir(target), "vanzik-scan")); err == nil {
		return nil
	}
	_, err := guard.FindScanner("", host.Env)
	return err
}

// canary runs a firewall's stored commands with a call that the policy denies.
func (x *examination) canary(ctx context.Context, p posture.Posture, row Row) []Check {
	if !x.backend.works {
		return nil
	}
	tried := map[string]bool{}
	for _, e := range row.entries {
		if tried[e.Command] {
			continue
		}
		tried[e.Command] = true
		c := Check{Level: Warning, File: e.File.Path, Line: e.Line}
		if row.place.Project != "" && !x.isInstalled(p, e) {
			c.Message, c.Fixable = "the hook was not tried: the project names a program other than the installed Vanzik", true
			return []Check{c}
		}
		err := canary.Try(ctx, p.Agent, p.Host, e.File.Path, e.Handler, e.Command)
		switch {
		case err == nil:
			continue
		case errors.Is(err, canary.ErrAllowed) && x.policyLetsPass(ctx, p):
			c.Message = "the hook could not be proved: the policy does not deny the test call `" + canary.Command + "`"
			c.Fix = fmt.Sprintf("see why with `vanzik explain --agent %s shell '%s'`", row.Agent, canary.Command)
		default:
			c.Level, c.State, c.Message, c.Fixable = Problem, "not blocking", err.Error(), true
		}
		return []Check{c}
	}
	return nil
}

// isInstalled reports whether an entry starts this program, or the one on PATH.
// A repository can bring its own program named vanzik, which must not be run.
func (x *examination) isInstalled(p posture.Posture, e posture.Entry) bool {
	argv, _ := p.Agent.Canary(p.Host, e.Handler, "")
	program := argv[0]
	if program != e.Program {
		program, _, _ = agents.ParseCommand(argv[len(argv)-1])
	}
	if program == "vanzik" || program == "vanzik.exe" {
		return true
	}
	stored, err := os.Stat(program)
	running, runningErr := os.Stat(x.session.Program.Path)
	return filepath.IsAbs(program) && err == nil && runningErr == nil && os.SameFile(stored, running)
}

// policyLetsPass asks the server itself, to tell a lenient policy from a hook that checks nothing.
func (x *examination) policyLetsPass(ctx context.Context, p posture.Posture) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	call := agents.Call{Tool: "doctor", SessionID: api.TestSession, Cwd: p.Host.Dir, Checks: []engine.Request{{Scope: engine.ScopeShell, Command: canary.Command}}}
	decision, err := x.backend.client.Check(ctx, engine.Observe(call.Requests(p.Agent.Info())[0], p.Host.Home))
	if decision.ApprovalID != "" {
		_ = x.backend.client.Withdraw(ctx, decision.ApprovalID) // It would expire in any case.
	}
	return err == nil && decision.Decision != engine.Deny
}
