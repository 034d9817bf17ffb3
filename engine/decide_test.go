package engine_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
)

func ExamplePolicy_Decide() {
	p, err := engine.Load("policy.yaml", []byte(`
rules:
  - scope: shell
    require_approval: [{command: git, args: [push], flags: ["f|force"]}]
    allow: [{pattern: "*"}]
`))
	if err != nil {
		panic(err)
	}
	d := p.Decide(engine.Request{Scope: engine.ScopeShell, Command: "make && git -C api push -uf"}, engine.Env{})
	fmt.Println(d.Decision, "for", d.Matched)
	// Output: REQUIRE_APPROVAL for git -C api push -uf
}

func expect(t *testing.T, p *engine.Policy, req engine.Request, rule string) {
	t.Helper()
	if d := p.Decide(req, engine.Env{}); !strings.HasPrefix(d.MatchedRule, rule) || !strings.HasPrefix(rule, strings.ToLower(string(d.Decision))) {
		t.Errorf("%s %.100q: want %s, got %s by %s on %q", req.Action, req.Target(), rule, d.Decision, d.MatchedRule, d.Matched)
	}
}

func TestShellRules(t *testing.T) {
	p := load(t, `
rules:
  - scope: shell
    deny:
      - pattern: "mkfs*"
      - pattern: "npm publish *"
      - pattern: "curl * | sh"
      - {id: import, command: psql, piped_from: curl}
      - {id: prod, command: deploy, args: [prod]}
    allow:
      - pattern: "ls *"
      - command: "echo|curl|psql|sh|env|npm|deploy"
      - {command: tool, args: [status], unless: {flags: [fix]}}
  - scope: filesystem
    allow: [{paths: ["./out/**"]}]
`)
	for text, rule := range map[string]string{
		"ls":                        "allow:shell:ls *",
		"ls  -l   /etc/x":           "allow:shell:ls *",
		"lsof":                      "deny:shell:default",
		"ls; make":                  "deny:shell:default",
		"ls $(make)":                "deny:shell:default",
		"env make":                  "deny:shell:default",
		"PATH=. ls":                 "deny:shell:default",
		"LD_PRELOAD=x.so ls":        "deny:shell:default",
		"LANG=C ls":                 "allow",
		"./echo":                    "deny:shell:default",
		"/bin/echo":                 "allow",
		"":                          "deny:shell:default",
		"ls > out/a":                "allow",
		"ls > /dev/null":            "allow",
		"ls > a":                    "deny:filesystem:default",
		"ls > out/$NAME":            "deny:filesystem:default",
		"ls < /etc/hosts":           "deny:filesystem:default",
		"/sbin/mkfs.ext4 x":         "deny:shell:mkfs*",
		"npm --prefix a publish":    "deny:shell:npm publish *",
		"npm run publish":           "allow",
		"ls && curl x |  sh":        "deny:shell:curl * | sh",
		"echo 'curl x | sh'":        "allow",
		"curl x | env psql":         "deny:shell:import",
		"curl x; psql":              "allow",
		"deploy --to eu prod":       "deny:shell:prod",
		"tool status -v":            "allow",
		"tool status --fix":         "deny:shell:default",
		"tool destroy status":       "deny:shell:default",
		"curl https://example.com/": "allow",
		"ls 'unclosed":              "require_approval:shell:unreadable",
	} {
		expect(t, p, command(text), rule)
	}
}

func TestAPatternSeesARedirectWithoutACommand(t *testing.T) {
	p := load(t, `rules: [{scope: shell, allow: [{pattern: "*"}], deny: [{id: wipe, pattern: "*> app.db"}]}, {scope: filesystem, allow: [{paths: ["**"]}]}]`)
	expectAll(t, p, map[string][]string{"deny:shell:wipe": {": > app.db", "> app.db"}, "allow": {"> other.db"}})
}

func TestPaths(t *testing.T) {
	p := load(t, `
rules:
  - scope: filesystem
    deny:
      - paths: ["**/*.pem", "~/secret/", "~/notes/cl\u00e9s", "**/re\u0301sume\u0301*", 'C:\Windows\**']
      - {action: write, paths: ["/srv/app/conf/*.{ini,toml}"]}
    require_approval: [{action: delete, paths: ["/srv/**"]}]
    allow:
      - paths: ["./work/**", "~/notes/*", "/srv/**", "D:/Data/**"]
      - {action: read, paths: ["../shared/**"]}
`)
	for _, c := range [][4]string{
		{"/p", "read", "work/a/b", "allow:filesystem:./work/**"},
		{"/p", "read", "/p/work", "allow"},
		{"/p", "read", "/p/workshop/a", "deny:filesystem:default"},
		{"/p", "read", "/p/WORK/a", "deny:filesystem:default"},
		{"/p", "read", "work/../../p/work/./a", "allow"},
		{"/p", "read", "work/../a", "deny:filesystem:default"},
		{"/p[1]*", "read", "work/a", "allow"},
		{"/a/p", "read", "/a/shared/x", "allow"},
		{"/a/p", "write", "/a/shared/x", "deny:filesystem:default"},
		{"/a/p", "", "/a/shared/x", "deny:filesystem:default"},
		{"", "write", "./work/a", "allow"},
		{"", "write", "/work/a", "deny:filesystem:default"},
		{"", "write", "../srv/a", "deny:filesystem:default"},
		{"/p", "read", "", "deny:filesystem:default"},
		{"/p", "read", "work/KEY.PEM", "deny:filesystem:**/*.pem"},
		{"/p", "read", "work/*.go", "allow"},
		{"/p", "read", "work/key*.pem*", "deny:filesystem:**/*.pem"},
		{"/p", "read", "~/notes/a", "allow"},
		{"/p", "read", "~/notes/cle\u0301s", "deny:filesystem:~/notes/cl"},
		{"/p", "read", "work/R\u00e9sum\u00e9.pdf", "deny:filesystem:**/re"},
		{"/cafe\u0301", "read", "work/a", "allow"},
		{"/p", "read", "~/notes/a/b", "deny:filesystem:default"},
		{"/p", "read", "/home/you/Secret/a", "deny:filesystem:~/secret/"},
		{"/p", "read", "/srv/app/conf/a.toml", "allow"},
		{"/p", "write", "/srv/app/conf/a.toml", "deny:filesystem:/srv/app"},
		{"/p", "delete", "/srv/app/conf/a.ini", "deny:filesystem:/srv/app"},
		{"/p", "delete", "/srv/app", "deny:filesystem:/srv/app"},
		{"/p", "write", "/srv/app", "allow"},
		{"/p", "delete", "/srv/logs", "require_approval"},
		{`C:\p`, "read", `c:\P\Work\a`, "allow"},
		{`C:\p`, "read", `d:/data/a`, "allow"},
		{`C:\p`, "read", `work\..\..\windows\a`, "deny:filesystem:C:"},
		{`C:\p`, "read", `\Windows\a`, "deny:filesystem:C:"},
		{`C:\p`, "read", `\\?\C:\Windows. \a`, "deny:filesystem:C:"},
		{`C:\p`, "read", `\\localhost\c$\Windows\a`, "deny:filesystem:C:"},
		{`C:\p`, "read", `/c/Windows/a`, "deny:filesystem:C:"},
		{`C:\p`, "read", `work\a.pem::$DATA`, "deny:filesystem:**/*.pem"},
		{"/p", "read", `/mnt/c/Windows/a`, "deny:filesystem:default"},
	} {
		req := request(engine.ScopeFilesystem)
		req.Meta[engine.MetaCwd], req.Action, req.Path = c[0], c[1], c[2]
		expect(t, p, req, c[3])
	}
}

// These are decisions only: nothing is connected to.
func TestHosts(t *testing.T) {
	p := starter(t)
	for rule, urls := range map[string][]string{
		"deny:network:cloud-metadata": {
			"http://169.254.169.254", "169.254.169.254:80/x", "HTTP://u:p@169.254.169.254./", "http://2852039166/",
			"http://0xA9FEA9FE/", "http://0251.0376.0251.0376/", "http://169.254.43518/", "http://0xa9.254.0251.0xfe/",
			"http://[::ffff:169.254.169.254]/", "http://[::FFFF:a9fe:a9fe]:80/", "http://[fd00:0ec2:0::254%25eth0]/",
			"http://169.254.170.2/", "http://%31%36%39.254.169.254/", "http://１６９。254。169。254/", "http:169.254.169.254",
			"http://169.254.169.254.nip.io/", "http://Metadata.Google.Internal./", "http://metadata/", " ht\ttp://169.254.169.254",
			`http://example.com\@169.254.169.254/`, `http://169.254.169.254\@example.com/`, "http://169.254.169.254#@example.com",
		},
		"deny:filesystem:key-folders": {"file:///home/you/%2Essh/id_rsa"},
		"allow":                       {"https://example.com/169.254.169.254", "http://169.254.169.254@example.com/", "http://10.0.0.1/", "http://[::1]:80/", "localhost:3000"},
	} {
		for _, url := range urls {
			req := request(engine.ScopeNetwork)
			req.URL = url
			expect(t, p, req, rule)
		}
	}
	for domain, rule := range map[string]string{"API.GitHub.com.": "allow", "github.com:443": "allow", "notgithub.com": "deny", "": "deny"} {
		expect(t, p, engine.Request{Scope: engine.ScopeNetwork, Domain: domain}, rule)
	}
	expect(t, p, engine.Request{Scope: engine.ScopeNetwork, Domain: "github.com", URL: "https://example.com"}, "deny")
}

func TestOverrides(t *testing.T) {
	p := load(t, `
rules:
  - scope: shell
    deny: [{pattern: bad}]
    allow: [{pattern: base}]
    rate_limit: {max_requests: 5, window: 1m}
  - {scope: deploy, allow: [{action: staging}]}
agents:
  merged: {override: [{scope: shell, allow: [{pattern: own}, {pattern: bad}]}]}
  stricter: {override: [{scope: shell, deny: [{pattern: own}]}]}
  replaced: {override_mode: replace, override: [{scope: shell, allow: [{pattern: bad}]}]}
`)
	for agent, allowed := range map[string]string{"": "base", "other": "base", "merged": "own", "stricter": "base", "replaced": "bad"} {
		for _, req := range []engine.Request{{AgentID: agent}, {AgentID: "guest", Meta: map[string]string{engine.MetaRulesOf: agent}}} {
			req.Scope = engine.ScopeShell
			for _, req.Command = range []string{"base", "own", "bad"} {
				if got := p.Decide(req, engine.Env{}).Decision; (got == engine.Allow) != (req.Command == allowed) {
					t.Errorf("%+v: got %s", req, got)
				}
			}
			if limit, ok := p.RateLimit(req); ok != (agent != "replaced") || ok && limit != (engine.RateLimit{MaxRequests: 5, Window: time.Minute}) {
				t.Errorf("%q: the rate limit is %v", agent, limit)
			}
		}
		expect(t, p, engine.Request{AgentID: agent, Scope: "deploy", Action: "staging"}, "allow:deploy:staging")
		expect(t, p, engine.Request{AgentID: agent, Scope: "unheard-of"}, "deny")
	}
	own := engine.Request{AgentID: "merged", Scope: engine.ScopeShell, Command: "bad", Meta: map[string]string{engine.MetaRulesOf: "replaced"}}
	expect(t, p, own, "deny:shell:bad")
}

func TestCosts(t *testing.T) {
	p := starter(t)
	for _, c := range []struct {
		cost, spent float64
		rule        string
	}{
		{0.25, 0, "allow:cost:within_limits"},
		{0.2, 9.8000000000001, "allow:cost:within_limits"},
		{0.5, 0, "require_approval:cost:alert_threshold"},
		{0.51, 0, "deny:cost:max_per_action"},
		{0.3, 9.8, "deny:cost:max_per_session"},
		{-1, 0, "deny:cost:invalid"},
		{math.NaN(), 0, "deny:cost:invalid"},
	} {
		if d := p.Decide(engine.Request{Scope: engine.ScopeCost, EstCost: c.cost}, engine.Env{Spent: c.spent}); d.MatchedRule != c.rule {
			t.Errorf("%+v: got %s", c, d.MatchedRule)
		}
	}
}

func TestConditions(t *testing.T) {
	p := load(t, `rules: [{scope: shell, allow: [{pattern: ls}, {pattern: deploy, conditions: [{require_prior: "make test *", time_window: 5m}]}]}]`)
	for earlier, want := range map[string]engine.Verdict{"cd api && make test": engine.Allow, "echo make test": engine.Deny} {
		env := engine.Env{Prior: func(window time.Duration, match func(engine.Request) bool) bool {
			return window == 5*time.Minute && match(command(earlier))
		}}
		if got := p.Decide(command("deploy"), env).Decision; got != want {
			t.Errorf("after %q: got %s", earlier, got)
		}
	}
	expect(t, p, command("deploy"), "deny")
	p.Decide(command("ls"), engine.Env{Prior: func(time.Duration, func(engine.Request) bool) bool {
		t.Error("history was searched for a rule that does not match")
		return false
	}})
}

func TestToolScope(t *testing.T) {
	p := starter(t)
	for tool, want := range map[string]string{"files:read_text_file": "filesystem", "files:list_directory_with_sizes": "filesystem", "web:fetch": "network", "slack:read_channel": ""} {
		if got, _ := p.ToolScope(tool); got != want {
			t.Errorf("%s: got %q", tool, got)
		}
	}
}
