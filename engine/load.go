package engine

import (
	"bytes"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine/strictyaml"
)

// The keys of each part of a policy. A test holds schema.json to them.
var (
	policyKeys       = []string{"version", "name", "description", "rules", "all_agents", "agents", "notifications", "tool_scope_map"}
	scopeKeys        = []string{"scope", "description", "deny", "require_approval", "allow", saveList, "rate_limit", "limits"}
	agentKeys        = []string{"description", "packs", "without", "protect", "override_mode", "override"}
	rateKeys         = []string{"max_requests", "window"}
	costKeys         = []string{"max_per_action", "max_per_session", "alert_threshold"}
	notificationKeys = []string{"approval_required", "on_deny", "desktop"}
	notifierKeys     = []string{"type", "url", "url_env", "secret", "secret_env", "level"}
	notifierTypes    = []string{"slack", "webhook", "console", "log", "desktop"}
	toolScopeKeys    = []string{"pattern", "scope"}
)

// Load reads a policy; name is its file's name, for messages. Loading is
// strict: each unknown key, and each rule that can never match, is an [*Error].
func Load(name string, data []byte) (*Policy, error) {
	l := newLoader(name, LayerPolicy)
	root, err := l.Document(data)
	if err != nil {
		return nil, err
	}
	if root == nil {
		return nil, &Error{File: name, Message: "the policy is empty", Suggestion: "delete the file and run `vanzik setup` to get the starter policy"}
	}
	f := l.Fields(root, "the policy", policyKeys)
	if version := l.Word(f["version"], "version"); version != "" && version != "1" && version != "1.0" {
		l.Fail(f["version"], `this Vanzik reads version "1"`, "unknown version %q", version)
	}
	p := &Policy{
		Name:        l.Text(f["name"], "name"),
		Description: l.Text(f["description"], "description"),
		File:        name,
		base:        l.ruleSets(f["rules"], "rules"),
		blocks:      map[string]*block{},
		user:        l.userRules(f["all_agents"]),
	}
	if n := f["agents"]; n != nil {
		l.Entries(n, "agents", func(key, value *yaml.Node) {
			p.blocks[l.Word(key, "an agent's id")] = l.block(value)
		})
	}
	if n := f["notifications"]; n != nil {
		events := l.Fields(n, "notifications", notificationKeys)
		p.Notifications.ApprovalRequired = l.notifiers(events["approval_required"], "approval_required")
		p.Notifications.OnDeny = l.notifiers(events["on_deny"], "on_deny")
		p.Notifications.NoDesktop = l.Choice(events["desktop"], "desktop setting", []string{"true", "false"}) == "false"
	}
	for _, n := range l.List(f["tool_scope_map"], "tool_scope_map") {
		entry := l.complete(n, "a tool_scope_map entry", toolScopeKeys, toolScopeKeys...)
		p.tools = append(p.tools, toolScope{l.Word(entry["pattern"], "pattern"), l.scope(entry["scope"])})
	}
	if l.Faults() > 0 {
		return nil, l.Err()
	}
	// The starter ends with its agents, so what follows it cannot add a base rule.
	p.startersBase = bytes.HasPrefix(data, configs.Starter())
	p.fold()
	return p, nil
}

// complete is like Fields, but also requires some keys.
func (l *loader) complete(n *yaml.Node, what string, known []string, required ...string) map[string]*yaml.Node {
	faults := l.Faults()
	f := l.Fields(n, what, known)
	for _, key := range required {
		// A misspelt key has been reported already.
		if f[key] == nil && l.Faults() == faults {
			l.Fail(n, fmt.Sprintf("add `%s:`", key), "%s has no %s", what, key)
		}
	}
	return f
}

// scope reads a scope's name. Any word will do, except a slip of the finger.
func (l *loader) scope(n *yaml.Node) string {
	scope := l.Word(n, "scope")
	for _, known := range Scopes() {
		if scope != known && strictyaml.Distance(strings.ToLower(norm.NFKC.String(scope)), known) <= len(known)/5 {
			l.Fail(n, fmt.Sprintf("did you mean %q?", known), "unknown scope %q", scope)
			return known
		}
	}
	return scope
}

func (l *loader) ruleSets(n *yaml.Node, what string) ruleSets {
	sets := ruleSets{}
	for _, item := range l.List(n, what) {
		f := l.complete(item, "an entry of "+what, scopeKeys, "scope")
		scope := l.scope(f["scope"])
		if sets[scope] == nil {
			sets[scope] = &ruleSet{}
		}
		set := sets[scope]
		set.deny = append(set.deny, l.rules(f["deny"], Deny, scope)...)
		set.approve = append(set.approve, l.rules(f["require_approval"], RequireApproval, scope)...)
		set.allow = append(set.allow, l.rules(f["allow"], Allow, scope)...)
		set.save = append(set.save, l.list(f[saveList], saveList, Allow, scope)...)
		if f[saveList] != nil && scope != ScopeShell && scope != ScopeFilesystem {
			l.Fail(f[saveList], "move it to scope shell or filesystem", "nothing can be saved in scope %s", scope)
		}
		set.hasAllow = set.hasAllow || f["allow"] != nil
		if n := f["rate_limit"]; n != nil {
			if set.rate != nil {
				l.Fail(n, "keep one", "scope %s has two rate limits", scope)
			}
			set.rate = l.rateLimit(n)
		}
		if n := f["limits"]; n != nil {
			if scope != ScopeCost {
				l.Fail(n, "move them to `scope: cost`, or use rate_limit", "limits do nothing in scope %s", scope)
			} else if set.cost != nil {
				l.Fail(n, "keep one", "scope cost has two sets of limits")
			}
			set.cost = l.costLimits(n)
		}
	}
	return sets
}

func (l *loader) rateLimit(n *yaml.Node) *RateLimit {
	f := l.complete(n, "rate_limit", rateKeys, rateKeys...)
	text := l.Word(f["max_requests"], "max_requests")
	count, err := strconv.Atoi(text)
	if text != "" && (err != nil || count < 1) {
		l.Fail(f["max_requests"], "use a whole number from 1 up", "max_requests is %q", text)
	}
	return &RateLimit{count, l.duration(f["window"], "window")}
}

func (l *loader) duration(n *yaml.Node, what string) time.Duration {
	text := l.Word(n, what)
	d, err := time.ParseDuration(text)
	if text != "" && (err != nil || d <= 0) {
		l.Fail(n, "write a length of time such as 30s, 5m or 24h", "%s is %q", what, text)
	}
	return d
}

func (l *loader) costLimits(n *yaml.Node) *CostLimits {
	f := l.Fields(n, "limits", costKeys)
	dollars := func(key string) float64 {
		text := l.Word(f[key], key)
		if text == "" {
			return math.Inf(1)
		}
		amount, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
		if err != nil || amount < 0 || math.IsNaN(amount) {
			l.Fail(f[key], `write dollars such as "$1200.50"`, "%s is %q", key, text)
		}
		return amount
	}
	return &CostLimits{dollars("max_per_action"), dollars("max_per_session"), dollars("alert_threshold"), n.Line}
}

func (l *loader) notifiers(n *yaml.Node, what string) []Notifier {
	var all []Notifier
	for _, item := range l.List(n, what) {
		f := l.complete(item, "a notifier", notifierKeys, "type")
		to := Notifier{
			Type:      l.Choice(f["type"], "notifier type", notifierTypes),
			URL:       l.Word(f["url"], "url"),
			URLEnv:    l.Word(f["url_env"], "url_env"),
			Secret:    l.Word(f["secret"], "secret"),
			SecretEnv: l.Word(f["secret_env"], "secret_env"),
			Level:     l.Choice(f["level"], "level", []string{"debug", "info", "warn", "error"}),
		}
		posts := to.Type == "slack" || to.Type == "webhook"
		u, err := url.Parse(to.URL)
		switch {
		case posts && (to.URL == "") == (to.URLEnv == ""):
			l.Fail(item, "give either url or url_env", "a %s notifier needs one address", to.Type)
		case to.URL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https"):
			// The address is not echoed: a webhook's is a secret.
			l.Fail(f["url"], "start it with https://", "url is not a web address")
		case to.Secret != "" && to.SecretEnv != "":
			l.Fail(item, "keep one", "a notifier has both secret and secret_env")
		case to.Secret+to.SecretEnv != "" && to.Type != "webhook":
			l.Fail(item, "remove the secret", "only webhook notifiers are signed")
		}
		all = append(all, to)
	}
	return all
}
