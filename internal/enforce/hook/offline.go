package hook

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/vanzik/vanzik/engine"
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
		policy := o.layers.InForce(o.policy, req)
		decision = policy.Decide(req, engine.Env{})
		if decision.Decision == engine.Allow && policy.Team() != nil && policy.Team().Limits(req) {
			decision = engine.Decision{
				SchemaVersion: engine.SchemaVersion, Decision: engine.Deny, MatchedRule: api.RuleTeamUnreachable,
				Reason: "This counts against a limit that the team shares, but " + o.cannotAsk,
			}
		}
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
