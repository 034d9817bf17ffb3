package server

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/mask"
	"github.com/vanzik/vanzik/server/mask/token"
	"github.com/vanzik/vanzik/server/store"
)

// maxPieces bounds the held pieces that an approval lists. A last one counts the rest.
const maxPieces = 100

// listPieces adds to a new approval all that one answer to it would release, masked.
func (c *checking) listPieces(past *history) {
	if c.held.Result.Decision != engine.RequireApproval {
		return
	}
	req := c.seen
	explained := c.s.layered(c.caller, c.policy, req).Explain(req, engine.Env{Prior: past.allowed})
	var held []engine.Piece
	seen := map[engine.Piece]bool{}
	for _, piece := range explained.Pieces {
		if piece.Verdict == engine.RequireApproval && !seen[piece] {
			seen[piece] = true
			held = append(held, piece)
		}
	}
	if !c.s.opts.Local {
		c.nameTeamsRules(held)
	}
	held = c.withLaptopsPiece(held)
	if more := len(held) - maxPieces; more > 0 {
		rest := engine.Piece{Scope: req.Scope, Target: fmt.Sprintf("and %d more", more), Verdict: engine.RequireApproval, Reason: "Read the whole call"}
		held = append(slices.Clip(held[:maxPieces]), rest)
	}
	mask.Pieces(req, held)
	c.held.Pieces = held
}

// nameTeamsRules keeps a team server's rules from reading as the user's own, which an exception could lift.
func (c *checking) nameTeamsRules(pieces []engine.Piece) {
	for i := range pieces {
		pieces[i].Layer = engine.LayerTeam
	}
	if !c.record.ByLaptop {
		c.held.Result.Layer = engine.LayerTeam
	}
}

// withLaptopsPiece adds what the laptop's own rules hold, unless the policy holds the same.
func (c *checking) withLaptopsPiece(pieces []engine.Piece) []engine.Piece {
	own := c.laptopsHold
	isListed := slices.ContainsFunc(pieces, func(p engine.Piece) bool { return p.Target == own.Matched })
	if own.Decision != engine.RequireApproval || len(pieces) == 0 || isListed {
		return pieces
	}
	return append(pieces, engine.Piece{
		Scope: c.seen.Scope, Target: own.Matched, Verdict: own.Decision, Rule: clip(own.MatchedRule, maxName), Reason: own.Reason,
		Layer: clip(own.Layer, maxName), File: clip(own.RuleFile, maxName), Line: own.RuleLine,
	})
}

func (s *Server) postDiff(r *http.Request, caller Caller) (any, error) {
	var body api.Diff
	if err := ReadJSON(r, &body); err != nil {
		return nil, err
	}
	id := r.PathValue("id")
	return api.Status{ID: id, Status: api.StatusPending}, s.setDiff(caller, id, body.Diff)
}

// setDiff adds to the caller's own held call what it would change. The first
// diff stays, so that none can be swapped while a person decides.
func (s *Server) setDiff(caller Caller, id, diff string) error {
	if s.opts.Team != nil {
		return s.forward(func(ctx context.Context) error { return s.opts.Team.SendDiff(ctx, id, diff) })
	}
	// What will be dropped is not worth masking, but a secret must not be cut in two.
	const margin = 4 << 10
	long := len(diff) > api.MaxDiff+margin
	diff = diff[:min(len(diff), api.MaxDiff+margin)]
	diff = mask.Text(token.Hide(diff))
	if long {
		diff = strings.ToValidUTF8(diff[:max(len(diff)-margin, 0)], "") + "\n… The diff goes on, but is too long to show whole."
	}
	return s.change(caller.Tenant, id, func(tx *store.Tx, claim store.Claim) error {
		switch a := claim.Approval; {
		case caller.Role == api.RoleHook && caller.Key != a.Key:
			return store.ErrNotFound
		case a.Outcome != "":
			return refuse(http.StatusConflict, "approval %s has ended", a.ID)
		case a.Diff != "":
			return nil
		default:
			return tx.SetDiff(a.ID, diff)
		}
	})
}

func (p inProcess) SendDiff(_ context.Context, id, diff string) error {
	return p.s.setDiff(localHook, id, diff)
}
