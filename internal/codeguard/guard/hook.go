package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/enforce/hook"
	"github.com/vanzik/vanzik/internal/enforce/relay"
	"github.com/vanzik/vanzik/internal/local/state"
)

const (
	// defaultDeadline is when the analysis answers with what it has.
	defaultDeadline = 3 * time.Second
	// grace is how much longer the hook waits for that answer.
	grace = 2 * time.Second
)

// invocation is one run of a hook.
type invocation struct {
	// agent is the one that sent the payload, which may run the hooks of installedFor.
	agent, installedFor agents.Agent
	host                agents.Host
	payload             agents.Payload
	onlyHeredocs        bool
}

func (in *invocation) read(ctx context.Context, stdin io.Reader) error {
	raw, err := hook.ReadInput(ctx, stdin, relay.Progress{Start: time.Now()})
	if err != nil {
		return err
	}
	received, err := registry.Receive(in.installedFor, raw, in.host)
	if err != nil {
		return fmt.Errorf("its input is unreadable: %w", err)
	}
	in.agent, in.payload = received.Sender, received.Payload
	return nil
}

func (in *invocation) scanner() (Scanner, error) {
	var dir state.Dir
	if in.host.Home != "" || in.host.Env("VANZIK_HOME") != "" {
		dir = state.Find(in.host.Home, in.host.Getenv)
	}
	return FindScanner(dir, in.host.Getenv)
}

func (in *invocation) deadline() time.Duration {
	if set, err := time.ParseDuration(in.host.Env("VANZIK_GUARD_DEADLINE")); err == nil && set > 0 {
		return set
	}
	return defaultDeadline
}

// Hook judges the edits in the payload on stdin. When it cannot, they go
// through with a warning.
func Hook(ctx context.Context, agent agents.Agent, stdin io.Reader, host agents.Host) agents.Reply {
	return (&invocation{agent: agent, installedFor: agent, host: host}).run(ctx, stdin)
}

// ShellHook is [Hook] for the entry that sees shell commands. Nearly all of those hold no heredoc, and pass at once.
func ShellHook(ctx context.Context, agent agents.Agent, stdin io.Reader, host agents.Host) agents.Reply {
	return (&invocation{agent: agent, installedFor: agent, host: host, onlyHeredocs: true}).run(ctx, stdin)
}

func (in *invocation) run(ctx context.Context, stdin io.Reader) (reply agents.Reply) {
	answer := func(o agents.Outcome) agents.Reply {
		if own, ok := in.agent.(agents.GuardReplier); ok {
			return own.GuardReply(in.payload, o)
		}
		return in.agent.Reply(in.payload, o)
	}
	unchecked := func(err error) agents.Reply {
		why := strings.Join(append([]string{err.Error()}, hint.All(err)...), "; ")
		return answer(agents.Outcome{Warning: "Vanzik's code guard did not check this edit: " + why})
	}
	defer func() {
		if p := recover(); p != nil {
			reply = unchecked(fmt.Errorf("it failed: %v", p))
		}
	}()
	if err := in.read(ctx, stdin); err != nil {
		return unchecked(err)
	}
	if in.onlyHeredocs && !in.hasHeredoc() {
		return answer(agents.Outcome{})
	}
	result, err := in.judge(ctx)
	if err != nil {
		return unchecked(err)
	}
	return answer(outcome(result))
}

func (in *invocation) hasHeredoc() bool {
	call, _ := in.agent.Translate(in.payload) // What is unreadable is for the firewall to report.
	return slices.ContainsFunc(call.Checks, func(check engine.Request) bool { return strings.Contains(check.Command, "<<") })
}

func (in *invocation) judge(ctx context.Context) (protocol.Response, error) {
	start := time.Now()
	var all protocol.Response
	editor, ok := in.agent.(agents.Editor)
	if !ok {
		return all, nil
	}
	edits, err := editor.Edits(in.payload)
	if err != nil {
		return all, fmt.Errorf("its input is unreadable: %w", err)
	}
	call, _ := in.agent.Translate(in.payload) // Edits has reported any fault.
	if call.Cwd == "" {
		call.Cwd = in.host.Dir
	}
	for _, check := range call.Checks {
		if check.Scope == engine.ScopeShell && check.Meta[engine.MetaShell] == "" {
			writes, gaps, err := heredocWrites(check.Command, cmp.Or(check.Meta[engine.MetaCwd], call.Cwd), in.host.Home)
			if err != nil {
				return all, err
			}
			edits, all.Partial = append(edits, writes...), append(all.Partial, gaps...)
		}
	}
	files := &draft{cwd: call.Cwd}
	for _, edit := range edits {
		if err := files.apply(edit); err != nil {
			all.Partial = append(all.Partial, fmt.Sprintf("%s was not checked: %v", filepath.Base(edit.Path), err))
		}
	}
	if len(files.changes) == 0 {
		return all, nil
	}
	scanner, err := in.scanner()
	if err != nil {
		return all, err
	}
	deadline := in.deadline()
	asking, cancel := context.WithTimeout(ctx, deadline+grace)
	defer cancel()
	for project, changes := range files.byProject(in.host.Home) {
		req := protocol.Request{Op: protocol.Judge, Changes: changes, Within: deadline, Shallow: project.Shallow}
		answer, err := scanner.Ask(asking, project.Root, req)
		if err != nil && asking.Err() != nil {
			err = fmt.Errorf("%s gave no answer within %v", scannerName, deadline+grace)
		}
		if err != nil {
			answer.Partial = []string{fmt.Sprintf("%s was not checked: %v", changes[0].Path, err)}
		}
		in.audit(ctx, call, project, answer.Findings, time.Since(start))
		all.Findings = append(all.Findings, answer.Findings...)
		all.Partial, all.Notes = append(all.Partial, answer.Partial...), append(all.Notes, answer.Notes...)
	}
	return all, nil
}

// draft holds files as a call would leave them, by their absolute paths.
type draft struct {
	cwd     string
	changes []protocol.Change
}

func (d *draft) abs(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.cwd, path)
	}
	return repo.RealPath(path)
}

func (d *draft) set(c protocol.Change) {
	d.changes = append(slices.DeleteFunc(d.changes, func(had protocol.Change) bool { return had.Path == c.Path }), c)
}

func (d *draft) apply(edit agents.Edit) error {
	path := d.abs(edit.Path)
	if edit.Delete {
		d.set(protocol.Change{Path: path, Remove: true})
		return nil
	}
	from := path
	if edit.From != "" {
		from = d.abs(edit.From)
	}
	old, readErr := readFile(from)
	if i := slices.IndexFunc(d.changes, func(c protocol.Change) bool { return c.Path == from }); i >= 0 {
		old, readErr = d.changes[i].Content, nil
	}
	// A write needs nothing of the old file.
	content, err := edit.Apply(old)
	switch {
	case err != nil && readErr != nil:
		return readErr
	case err != nil:
		return err
	case len(content) > protocol.MaxFileSize:
		return errTooLarge
	case from != path:
		d.set(protocol.Change{Path: from, Remove: true})
	}
	d.set(protocol.Change{Path: path, Content: content})
	return nil
}

func (d *draft) byProject(home string) map[Project][]protocol.Change {
	groups := map[Project][]protocol.Change{}
	for _, c := range d.changes {
		project := FindProject(filepath.Dir(c.Path), d.cwd, home)
		c.Path, _ = project.Name(c.Path)
		groups[project] = append(groups[project], c)
	}
	return groups
}

var errTooLarge = fmt.Errorf("it is larger than %d MiB", protocol.MaxFileSize>>20)

// readFile returns nil for a missing file, and never waits for a pipe or a device.
func readFile(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > protocol.MaxFileSize:
		return nil, errTooLarge
	}
	return os.ReadFile(path)
}
