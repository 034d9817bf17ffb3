package engine_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/engine/shell"
)

func nest(open, inner, end string, levels int) string {
	return strings.Repeat(open, levels) + inner + strings.Repeat(end, levels)
}

func TestWithinTheLimits(t *testing.T) {
	p := starter(t)
	for _, text := range []string{
		nest("echo $(", "%s", ")", shell.MaxDepth),
		nest("if true; then ", "%s", "; fi", shell.MaxDepth),
		nest("nice ", "%s", "", shell.MaxDepth),
		nest("eval ", "%s", "", shell.MaxDepth),
		"cat > big.txt <<'X'\n" + strings.Repeat("some text\n", 110_000) + "X\n%s",
		"bash <<'Y'\ngit commit -m \"$(cat <<X\n" + strings.Repeat("a; b | $c 1\n", 100_000) + "X\n)\"\nY\n%s",
		"echo " + strings.Repeat("a ", 1<<19) + "> big.txt; %s",
		strings.Repeat("echo hi; ", 1<<20/9) + "%s",
		strings.Repeat("true && ", 9000) + "%s",
	} {
		expect(t, p, command(strings.Replace(text, "%s", "ls", 1)), "allow")
		expect(t, p, command(strings.Replace(text, "%s", "cat .ssh/id", 1)), "deny:filesystem:key-folders")
	}
}

func TestPastTheLimits(t *testing.T) {
	p := starter(t)
	for _, text := range []string{
		"echo " + strings.Repeat("a", shell.MaxSize),
		nest("echo $(", "ls", ")", shell.MaxDepth+1),
		nest("( ", "ls", " )", 100_000),
		nest("nice ", "ls", "", 1000),
		nest("echo ${a:-", "ls", "}", 1000),
		"echo " + strings.Repeat("{a,b}", 40),
		"A=x; " + strings.Repeat("A=$A$A; ", 50),
		nest("for i in 1 2 3 4; do ", "ls", "; done", 30),
		`X='eval "$X"; eval "$X"'; eval "$X"`,
		strings.Repeat("a;", 250_000),
		"rm " + strings.Repeat("a ", 100_000),
		"curl " + strings.Repeat("a ", 100_000),
		"rm " + strings.Repeat("*/", 500_000),
		"pwsh -c '" + nest("(", "ls", ")", 1000) + "'",
	} {
		expect(t, p, command(text), "require_approval:shell:budget")
	}
}

func TestLongCommandInTwoFolders(t *testing.T) {
	p, req := starter(t), command("touch a # "+strings.Repeat("x", 1<<20))
	expect(t, p, engine.Observe(req, ""), "allow")
	req.Meta[engine.MetaCwd] = "/etc"
	expect(t, p, req, "deny:filesystem:system-files")
}

// checkAnyText holds for every text, however malformed.
func checkAnyText(t *testing.T, p *engine.Policy, text string, powerShell bool) {
	for _, u := range shell.Analyze(text, shell.Options{PowerShell: powerShell}).Unreadable {
		if strings.Contains(u.Why, "analysis failed") {
			t.Fatalf("%q: %s", text, u.Why)
		}
	}
	// Whatever follows, the first line has run.
	req := command("sudo id;\n" + text)
	if powerShell {
		req.Meta[engine.MetaShell] = engine.ShellPowerShell
	}
	if d := p.Decide(req, engine.Env{}); d.Decision.Severity() < engine.RequireApproval.Severity() {
		t.Fatalf("%q: %+v", req.Command, d)
	}
	for _, req.Scope = range []string{engine.ScopeFilesystem, engine.ScopeNetwork} {
		req.Command, req.Path, req.URL, req.Meta[engine.MetaCwd] = "", text, text, text[len(text)/2:]
		if d := p.Decide(req, engine.Env{}); d.Decision.Severity() == 0 {
			t.Fatalf("%q has no verdict: %+v", text, d)
		}
	}
}

var splices = flag.Int("splices", 5000, "how many spliced commands to try")

func TestSplicedCommands(t *testing.T) {
	p, cases, random := starter(t), ownCases(t), rand.New(rand.NewPCG(1, 2))
	for range *splices {
		text := ""
		for range 1 + random.IntN(3) {
			c := cases[random.IntN(len(cases))].Command
			text += c[random.IntN(len(c))*min(len(text), 1):]
			text = text[:len(text)-random.IntN(len(text))/2]
		}
		checkAnyText(t, p, text, random.IntN(4) == 0)
	}
}

func FuzzDecide(f *testing.F) {
	p := starter(f)
	for group := range slices.Chunk(ownCases(f), 10) {
		f.Add(group[0].Command, group[0].shell != "")
	}
	f.Fuzz(func(t *testing.T, text string, powerShell bool) { checkAnyText(t, p, text, powerShell) })
}

func FuzzLoad(f *testing.F) {
	f.Add([]byte("rules: [{scope: cost, limits: {max_per_action: $1}, rate_limit: {max_requests: 1, window: 1m}}, {scope: network, deny: [{domain: ['::1/64']}]}]"))
	f.Add([]byte("rules: [&a {scope: filesystem, deny: [{paths: ['~/{a,b}/**/[c]*'], unless: {action: read}}]}, {<<: *a}]"))
	f.Add([]byte("agents: {a: {override: [{scope: shell, allow: [{command: a, conditions: {require_prior: b}}]}]}}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := engine.Load("p.yaml", data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "p.yaml") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		if d := p.Decide(command("rm a/* > C:/b; curl c"), engine.Env{}); d.Decision.Severity() == 0 {
			t.Fatalf("no verdict: %+v", d)
		}
	})
}
