// Package engine loads a policy and turns a request into a decision.
//
// [Load] reads a policy. [Policy.Decide] judges a request and [Policy.Explain]
// shows how. Neither touches the disk, the network or the clock: what a verdict
// needs from the caller's disk is put into the request by [Observe], and what it
// needs from history comes through [Env].
package engine

import (
	"maps"
	"slices"
	"time"
)

// Policy is a loaded policy. It never changes, and is safe for concurrent use.
type Policy struct {
	Name          string
	Description   string
	File          string // the name given to Load
	Notifications Notifications

	base ruleSets // as written
	// startersBase says that base is known to be the starter's, which spares a comparison.
	startersBase bool
	blocks       map[string]*block
	user         userRules
	tools        []toolScope
	// inForce has each agent's rules with all layers folded in, and under ""
	// those of agents without a block. Each scope is worked out on first use.
	inForce  map[string]func() lazySets
	wildcard *block // the block "*", whose denials and holds are among the user's

	layers Layers
	team   *Policy
}

// ruleSets holds the rules of each scope.
type ruleSets map[string]*ruleSet

type ruleSet struct {
	deny, approve, allow []*rule
	save                 []*rule // these only ask for a snapshot
	hasAllow             bool    // an allow list is written, if only an empty one
	added                bool    // the base rules and the block have nothing in this scope
	rate                 *RateLimit
	cost                 *CostLimits
}

// RateLimit caps how many requests one agent may make in a scope.
type RateLimit struct {
	MaxRequests int
	Window      time.Duration
}

// CostLimits are amounts in dollars. A limit that is not set is +Inf.
type CostLimits struct {
	MaxPerAction   float64
	MaxPerSession  float64
	AlertThreshold float64
	line           int
}

// Notifications says who is told of held and of denied requests.
type Notifications struct {
	ApprovalRequired []Notifier
	OnDeny           []Notifier
	NoDesktop        bool // "desktop: false" switches the default desktop notice off
}

// Notifier is one recipient of notifications.
type Notifier struct {
	Type      string // slack, webhook, console, log or desktop
	URL       string // for slack and webhook
	URLEnv    string // the environment variable that holds the URL instead
	Secret    string // signs a webhook's body
	SecretEnv string // the environment variable that holds the secret instead
	Level     string // for log: debug, info, warn or error; may be empty
}

type toolScope struct{ pattern, scope string }

// rulesFor returns the rules that judge req, without those of its project.
func (p *Policy) rulesFor(req *Request) lazySets { return p.inForce[p.blockFor(req)]() }

// withProject returns set, which may be nil, after the project's rules of its scope.
func (p *Policy) withProject(set *ruleSet, scope string) *ruleSet {
	for _, project := range p.layers.Project {
		set = set.after(project.sets[scope])
	}
	return set
}

// blockFor returns the id of the agent's block, else of the block that it
// borrows, else "" for the base rules.
func (p *Policy) blockFor(req *Request) string {
	for _, id := range [...]string{req.AgentID, req.Meta[MetaRulesOf]} {
		if p.HasAgent(id) {
			return id
		}
	}
	return ""
}

// RateLimit returns the limit for the request's agent and scope, if there is
// one. Counting is up to the caller, whose denial is "deny:ratelimit:<scope>".
// A team's limits are shared, so ask [Policy.Team] for them.
func (p *Policy) RateLimit(req Request) (RateLimit, bool) {
	if set := p.rulesFor(&req).get(req.Scope); set != nil && set.rate != nil {
		return *set.rate, true
	}
	return RateLimit{}, false
}

// CostLimits returns the limits for the request's agent and scope, if it has any.
func (p *Policy) CostLimits(req Request) (CostLimits, bool) {
	if set := p.rulesFor(&req).get(req.Scope); set != nil && set.cost != nil {
		return *set.cost, true
	}
	return CostLimits{}, false
}

// ToolScope returns the scope of the first tool_scope_map entry that matches a
// tool's name, which is "server:tool" for an MCP tool.
func (p *Policy) ToolScope(tool string) (string, bool) {
	if p.team != nil {
		if scope, ok := p.team.ToolScope(tool); ok {
			return scope, true
		}
	}
	for _, entry := range p.tools {
		if wildcard(entry.pattern, tool, false) {
			return entry.scope, true
		}
	}
	return "", false
}

// Agents returns the ids that have a block, sorted.
func (p *Policy) Agents() []string { return slices.Sorted(maps.Keys(p.blocks)) }

// HasAgent reports whether the agent has a block.
func (p *Policy) HasAgent(id string) bool {
	_, ok := p.blocks[id]
	return ok
}

// RuleInfo describes one rule for people.
type RuleInfo struct {
	ID      string  `json:"id"`
	Scope   string  `json:"scope"`
	Verdict Verdict `json:"verdict"`
	Matches string  `json:"matches"` // all of its matchers, in one line
	Message string  `json:"message,omitempty"`
	Line    int     `json:"line"`
	Layer   string  `json:"layer,omitempty"`
	File    string  `json:"file,omitempty"`
	// Until is when the rule ends, if it does.
	Until time.Time `json:"until,omitzero"`
}

func (r *rule) info(scope string) RuleInfo {
	return RuleInfo{r.id, scope, r.verdict, r.describe(), r.message, r.line, r.layer, r.file, r.until}
}

// Rules lists the rules that judge an agent, by scope and then in the order in
// which they are tried. For an agent with no block these are the base rules.
// A team's come first.
func (p *Policy) Rules(agentID string) []RuleInfo {
	var infos []RuleInfo
	if p.team != nil {
		infos = p.above().Rules(agentID)
		for i := range infos {
			infos[i].Layer = LayerTeam
		}
	}
	sets := p.rulesFor(&Request{AgentID: agentID}).all()
	for _, project := range p.layers.Project {
		for scope, more := range project.sets {
			if set := sets[scope].after(more); set != nil {
				sets[scope] = set
			}
		}
	}
	infos = append(infos, sets.infos()...)
	return slices.DeleteFunc(infos, func(r RuleInfo) bool { return p.layers.expired(r.Until) })
}

func (sets ruleSets) infos() []RuleInfo {
	var infos []RuleInfo
	for _, scope := range slices.Sorted(maps.Keys(sets)) {
		set := sets[scope]
		for _, r := range slices.Concat(set.deny, set.approve, set.save, set.allow) {
			infos = append(infos, r.info(scope))
		}
	}
	return infos
}
