package dashboard

import (
	"net/http"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/engine/strictyaml"
	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
)

// tried is what the policy makes of a request, and by whose rules.
type tried struct {
	engine.Explanation
	// RulesOf is the agent whose block applied. It is empty for the base rules.
	RulesOf string `json:"rules_of,omitempty"`
	// Agents have a block. Suggestion is the one that an unknown id may have meant.
	Agents     []string `json:"agents,omitempty"`
	Suggestion string   `json:"suggestion,omitempty"`
}

// postTry says what the policy makes of a request. Nothing is held, counted or audited.
func (d dashboard) postTry(w http.ResponseWriter, r *http.Request, caller server.Caller) error {
	var req engine.Request
	if err := server.ReadJSON(r, &req); err != nil {
		return err
	}
	policy, _, err := d.srv.Policy(r.Context(), caller.Tenant)
	if err != nil {
		return err
	}
	reply := tried{Agents: policy.Agents()}
	if reply.Explanation, err = d.srv.Explain(r.Context(), caller, req); err != nil {
		return err
	}
	if policy.HasAgent(req.AgentID) {
		reply.RulesOf = req.AgentID
	} else if req.AgentID != "" {
		reply.Suggestion = closestAgent(req.AgentID, reply.Agents)
	}
	reply.File, reply.RuleFile = "", fileFor(caller, reply.Layer, reply.RuleFile)
	for i, piece := range reply.Pieces {
		reply.Pieces[i].File = fileFor(caller, piece.Layer, piece.File)
	}
	server.Reply(w, http.StatusOK, reply)
	return nil
}

// closestAgent returns the id that typed may stand for, or "".
func closestAgent(typed string, agents []string) string {
	typed = strings.ToLower(strings.Join(strings.Fields(typed), "-"))
	for _, id := range agents {
		if strings.HasPrefix(id, typed) || strings.HasPrefix(typed, id) {
			return id
		}
	}
	nearest, _ := strictyaml.Nearest(typed, agents)
	return nearest
}

// fileFor keeps from other tenants where the server has its files.
func fileFor(caller server.Caller, layer, file string) string {
	if caller.Tenant != api.LocalTenant && layer != engine.LayerPack {
		return ""
	}
	return file
}

// postRule describes the rule with an id. A request that it has decided helps
// to find one whose id is made from what it matched, or that is a project's.
func (d dashboard) postRule(w http.ResponseWriter, r *http.Request, caller server.Caller) error {
	var body struct {
		ID      string         `json:"id"`
		Request engine.Request `json:"request"`
	}
	if err := server.ReadJSON(r, &body); err != nil {
		return err
	}
	policy, _, err := d.srv.Policy(r.Context(), caller.Tenant)
	if err != nil {
		return err
	}
	var rules []engine.RuleInfo
	for _, agent := range append([]string{body.Request.AgentID}, policy.Agents()...) {
		rules = append(rules, policy.Rules(agent)...)
	}
	isWanted := func(rule engine.RuleInfo) bool { return rule.ID == body.ID }
	explained, _ := d.srv.Explain(r.Context(), caller, body.Request) // The request is optional.
	if i := slices.IndexFunc(explained.Pieces, func(p engine.Piece) bool { return p.Rule == body.ID && p.Line > 0 }); i >= 0 {
		p := explained.Pieces[i]
		rules = append(rules, engine.RuleInfo{ID: p.Rule, Scope: p.Scope, Verdict: p.Verdict, Message: p.Reason, Layer: p.Layer, File: p.File, Line: p.Line})
		isWanted = func(rule engine.RuleInfo) bool {
			return rule.File == p.File && rule.Line == p.Line && rule.Verdict == p.Verdict
		}
	}
	i := slices.IndexFunc(rules, isWanted)
	if i < 0 {
		return &api.Error{Code: http.StatusNotFound, Message: "The policy has no such rule. It is built into the server, or has been removed."}
	}
	rule := rules[i]
	rule.File = fileFor(caller, rule.Layer, rule.File)
	server.Reply(w, http.StatusOK, rule)
	return nil
}
