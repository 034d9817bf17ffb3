//go:build unix

package engine_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
)

const pemPolicy = `
rules:
  - {scope: shell, allow: [{pattern: "*"}], deny: [{command: git, args: [push], flags: [force]}, {sql: "DROP *"}]}
  - {scope: filesystem, allow: [{paths: ["**"]}], deny: [{paths: ["**/*.pem", "~/.ssh/**", "**/part17"]}]}
`

// fill gives a folder that many names. They are links to one file, which is quick.
func fill(t *testing.T, dir, format string, count int) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	first := dir + "/" + fmt.Sprintf(format, 0)
	write(t, first, "")
	for i := 1; i < count; i++ {
		if err := os.Link(first, dir+"/"+fmt.Sprintf(format, i)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestNoOrderOrPaddingTurnsADenialIntoAPass(t *testing.T) {
	t.Parallel()
	root := tree(t, "home/.ssh/config", "home/project/certs/a.pem", "home/project/keys -> ../.ssh", "home/project/last/z.pem", "home/project/part17")
	fill(t, root+"/home/project/src", "%d.go", 200)
	fill(t, root+"/home/project/last", "%d.go", 300)
	fill(t, root+"/home/project/long", "%0240d", 2500) // Their names are too much to record.
	p, random := load(t, pemPolicy), rand.New(rand.NewPCG(5, 6))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 150 {
		operands := []string{pick("certs/*", "keys/config", "k*/c*", "last/*", "*/*.pem", "part{10..20}", "src/../keys/config")}
		for range random.IntN(4) {
			operands = append(operands, pick("src/*", "src/?.go", "src/*", "long/*", "a{1..9}{1..9}", strings.Repeat("b ", 150), strings.Repeat("./", 3000)+"c"))
		}
		random.Shuffle(len(operands), func(i, j int) { operands[i], operands[j] = operands[j], operands[i] })
		text := fmt.Sprintf(pick(
			"tar cf a.tar %s", "for f in %s; do cat $f; done", "for f in %s; do a && g=$f; done; cat $g", "printf '%%s\\n' %s | while read f; do cat $f; done",
			"set -- %s; while [ $# -gt 0 ]; do cat $1; shift; done", "a=(%s); cat ${a[@]}", "bash -c 'cat %s'",
		), strings.Join(operands, " "))
		if d := p.Decide(observed(root, "", text), engine.Env{}); d.Decision == engine.Allow {
			t.Errorf("passed: %.300s", strings.NewReplacer("./", "", "b b ", "").Replace(text))
		}
	}
}

func TestWideGlobs(t *testing.T) {
	t.Parallel()
	root := tree(t, "home/.ssh/config", "home/project/certs/a.pem", "home/project/keys -> ../.ssh")
	fill(t, root+"/home/project/big", "file-%d.txt", 20_001)
	fill(t, root+"/home/project/long", "%0240d", 2500)
	p := load(t, pemPolicy)
	for text, rule := range map[string]string{
		"wc -l big/*":                  "allow",
		"wc -l big/*; cat keys/config": "deny:filesystem:~/.ssh/**",
		"tar cf a.tar long/* certs/*":  "deny:filesystem:**/*.pem",
		"wc -l long/*":                 "require_approval:filesystem:budget",
		"wc -l big/*/../../big/*":      "require_approval:filesystem:budget",
	} {
		req := observed(root, "", text)
		expect(t, p, req, rule)
		if size := len(req.Meta[engine.MetaDisk]); size > 600<<10 {
			t.Errorf("%s: %d bytes were recorded", text, size)
		}
	}
}

func TestSpentBudgetsHold(t *testing.T) {
	p, values := load(t, pemPolicy), strings.Repeat("{a,b}", 5)
	for text, rule := range map[string]string{
		"for f in " + values + " --tags; do a && g=$f; done; git push $g": "require_approval:shell:budget",
		"for f in " + values + "; do a && g=$f; done; echo $g":            "allow",
		"for f in " + values + "; do a && g=$f; done; echo a > $g":        "require_approval:shell:budget",
		"f=" + strings.Repeat("./", 600) + "a.pemx; cat ${f%x}":           "require_approval:shell:budget",
		"psql -c '" + strings.Repeat("SELECT 1;", 50_000) + " DROP x'":    "deny",
	} {
		expect(t, p, command(text), rule)
	}

	req := command("cat a")
	req.Meta[engine.MetaDisk] = `{"links":`
	expect(t, p, req, "require_approval:filesystem:budget")

	costly := load(t, `rules: [{scope: filesystem, allow: [{paths: ["**"]}], deny: [{paths: ["/**/a/**/a/**/a/**/a/**/b/c"]}]}]`)
	req = request(engine.ScopeFilesystem)
	req.Action, req.Path = engine.ActionRead, strings.Repeat("/a", 200)
	expect(t, costly, req, "require_approval:filesystem:budget")
}
