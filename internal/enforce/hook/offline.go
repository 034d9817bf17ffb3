package hook

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/layers"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/mask"
)

// offline stands in for the server under --fail-local, or when that is in trouble. Nobody can approve
// without one, so what would be held is denied.
type offline struct {
	policy  *engine.Policy
	layers  *layers.Source
	records []api.Record
	// cannotAsk says why nobody can approve, and what to do.
	cannotAsk string
}

func (o *offline) CheckCall(ctx context.Context, checks []engine.Request) ([]engine.Decision, error) {
	decisions := make([]engine.Decision, len(checks))
	for i, req := range checks {
		decisions[i], _ = o.Check(ctx, req) // It never fails.
	}
	return decisions, nil
}

func (o *offline) ToolScope(_ context.Context, tool string) (string, error) {
	scope, _ := o.layers.InForce(o.policy, engine.Request{}).ToolScope(tool)
	return scope, nil
}

func (o *offline) Check(_ context.Context, req engine.Request) (engine.Decision, error) {
	decision := api.DenyTooLarge()
	if !api.TooLarge(req) {
		decision = o.layers.InForce(o.policy, req).Decide(req, engine.Env{})
	}
	if decision.Decision == engine.RequireApproval {
		decision.Decision = engine.Deny
		decision.Reason = strings.TrimSuffix(decision.Reason, ".") + ". This needs approval, but " + o.cannotAsk
	}
	delete(req.Meta, api.MetaWaits)
	record := api.Record{ID: rand.Text(), Timestamp: time.Now()}
	record.Request, record.Result = mask.Check(req, decision)
	record.DropUnusedSnapshot()
	o.records = append(o.records, record)
	return decision, nil
}

func (*offline) Status(context.Context, string, time.Duration) (api.Status, error) {
	return api.Status{}, errors.ErrUnsupported
}

func (*offline) Withdraw(context.Context, string) error { return errors.ErrUnsupported }

// spoolDir holds one file for each call that was decided offline, until a server has audited it.
const spoolDir = "spool"

func spool(dir state.Dir, records []api.Record) error {
	if len(records) == 0 {
		return nil
	}
	data, err := json.Marshal(records)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir.Path(spoolDir), 0o700); err != nil {
		return err
	}
	// A server that reads the folder must not see half a file.
	name := dir.Path(spoolDir, fmt.Sprintf("%020d-%s", time.Now().UnixNano(), records[0].ID))
	if err := os.WriteFile(name, data, 0o600); err != nil {
		_ = os.Remove(name) // It may not have been made.
		return err
	}
	return os.Rename(name, name+".json")
}

// flushSpool hands the spooled calls to a server, oldest first. Records carry
// ids, so it does no harm if two processes send the same file.
func flushSpool(ctx context.Context, dir state.Dir, server api.Recorder) error {
	names, err := fs.Glob(os.DirFS(dir.Path(spoolDir)), "*.json")
	for _, name := range names {
		path := dir.Path(spoolDir, name)
		data, readErr := os.ReadFile(path)
		var records []api.Record
		if readErr != nil || json.Unmarshal(data, &records) != nil {
			// Taken by another process, or damaged: then it is kept, out of the way.
			_ = os.Rename(path, path+".damaged")
			continue
		}
		if err := server.Record(ctx, records); err != nil {
			return err
		}
		_ = os.Remove(path)
	}
	return err
}

// flushSpoolBriefly is for callers that someone waits for: a server as it starts,
// and each hook of a machine that uses a team's server.
func flushSpoolBriefly(ctx context.Context, dir state.Dir, server api.Recorder) {
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	_ = flushSpool(ctx, dir, server) // The next hook goes on.
}

func flushSpoolOften(ctx context.Context, dir state.Dir, server api.Recorder, log *slog.Logger) {
	// The second round is early, for hooks that gave up on the server just as it started.
	for pause := 2 * time.Second; ; pause = 30 * time.Second {
		if err := flushSpool(ctx, dir, server); err != nil && ctx.Err() == nil {
			log.Warn("cannot audit the calls that were decided offline", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}
