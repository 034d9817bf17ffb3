//go:build unix

package shell

import (
	"errors"
	flags "flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var scripts = flags.Int("scripts", 150, "how many scripts to compare with bash")

// The generated scripts run nothing but these stubs, wrappers and builtins.
// Each stub records its words; "no" then fails.
var (
	stubs    = []string{"aa", "bb", "no"}
	wrappers = []string{"bash", "sh", "env", "nice", "timeout", "nohup", "xargs", "find", "cat", "tee"}
)

const stub = `#!/bin/sh
line=${0##*/}
for word; do line="$line|$word"; done
printf '%s\n' "$line" >> "$LOG"
[ "${0##*/}" != no ]
`

// generator writes scripts that have no input but their own text, so that the
// analysis can know every word of every command.
type generator struct {
	*rand.Rand
	serial int
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

func (g *generator) simple() string {
	g.serial++
	words := []string{g.pick("aa", "bb", "no", "'aa'", `\bb`, `a"a"`, "$P", `"${P}"`, "{aa,x}", "$(echo bb)", `${UNSET:-aa}`, `"${L[0]}"`) + fmt.Sprintf(" n%d", g.serial)}
	for range g.IntN(4) {
		words = append(words, g.pick("-rf", "--", `"a b"`, `'$V'`, `a\ b`, "''", `$'\x41\t'`, "$V", `"$V"`, `x${V}y`, `"${V%b}"`, `${V/a/c}`, "~", "~/x", `"~"`,
			"$HOME", "a{1,2}", "{1..3}", `"${L[@]}"`, "${L[*]}", `"\$ \a \""`, "`echo q`", `"$(printf '%s-' 1 2)"`, "$E", `"$E"`, "a#b", "\\\nz"))
	}
	return strings.Join(words, " ")
}

func (g *generator) script(depth int) string {
	if depth == 0 {
		return g.simple()
	}
	g.serial++
	id := fmt.Sprint(g.serial)
	form := g.pick(
		"@S\n@S", "@S; @S", "@S && @S", "@S || @S", "@B | @B", "! @B", "( @S )", "@B & wait", "@B > /dev/null 2>&1", "time @B",
		"if @S; then @S; elif @S; then @S; else @S; fi", "while no; do @S; done", "until aa; do :; done; @S",
		"for V in one 'two 2'; do @S; done", "case x in y) @S;; x) @S;; esac", "f@N() { @S; }; f@N", `f@N() { "$@"; }; f@N @C`,
		`: "$( @S )"`, "X=$( @S )", "cat <( @S )", "[[ -z $( @S ) ]]", ": ${UNSET:-$( @S )}", ": $(( 1 + $( @S; echo 1 ) ))",
		"bash -c @Q", "bash -o pipefail -c @Q name", "eval @Q", "bash <<< @Q", "echo @Q | bash", "printf '%s\\n' @Q | cat | bash -s", "source <(echo @Q)",
		"{ bash <<'E@N'\n@I\nE@N\n}", "{ cat <<'E@N' | tee | bash\n@I\nE@N\n}", "{ cat <<E@N\n$( @C )\nE@N\n}", "( trap @Q EXIT )", "echo @Q > s@N; bash s@N",
		"env A=1 @C", "env -u A nice -n 1 @C", "timeout -s KILL 60 @C", "command @C", "( exec @C )", "nohup @C", `sh -c '"$@"' sh @C`,
		"echo 1 2 | xargs aa", "printf 'x\\ny z\\n' | xargs -I % bb %.txt", `find . -maxdepth 0 -exec aa @N \;`,
		"V=c; @S", "P=bb; @S", "no && P=bb; @S", "( P=no ); @S", "if no; then V=d; else V='e f'; fi; @S", "V+=g; @S", "L+=(h); @S", "set -- aa i j; \"$1\" \"${@:2}\"; shift; bb \"$@\"",
	)
	var text strings.Builder
	for i, part := range strings.Split(form, "@") {
		inner := func() string { return prelude + g.script(depth-1) }
		switch {
		case i == 0:
			text.WriteString(part)
		case part[0] == 'S':
			text.WriteString("{ " + g.script(depth-1) + "; }" + part[1:])
		case part[0] == 'B':
			text.WriteString("{ " + g.script(depth-1) + "\n}" + part[1:])
		case part[0] == 'C':
			text.WriteString(g.simple() + part[1:])
		case part[0] == 'Q':
			text.WriteString(quote(inner()) + part[1:])
		case part[0] == 'I':
			text.WriteString(inner() + part[1:])
		case part[0] == 'N':
			text.WriteString(id + part[1:])
		default:
			text.WriteString("@" + part)
		}
	}
	return text.String()
}

const prelude = "P=aa V='a b' E= L=(bb 'c d'); "

func TestSeesWhatBashRuns(t *testing.T) {
	bin := t.TempDir()
	for _, name := range wrappers {
		path, err := exec.LookPath(name)
		if err != nil {
			t.Skip(err)
		}
		if err := os.Symlink(path, filepath.Join(bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range stubs {
		if err := os.WriteFile(filepath.Join(bin, name), []byte(stub), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	ran := 0
	for seed := range uint64(*scripts) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		src, dir := prelude+g.script(3), t.TempDir()
		cmd := exec.Command(filepath.Join(bin, "bash"), "--norc", "-c", src)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + bin, "HOME=" + dir, "LOG=" + dir + "/log"}
		output, _ := cmd.CombinedOutput() // Scripts fail on purpose.
		log, err := os.ReadFile(dir + "/log")
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("seed %d: %v: %s\n%s", seed, err, output, src)
		}
		script := Analyze(src, Options{Dir: dir, Home: dir})
		if script.Unreadable != nil {
			t.Errorf("seed %d: %v\n%s", seed, script.Unreadable, src)
			continue
		}
		for line := range strings.Lines(string(log)) {
			ran++
			if !slices.ContainsFunc(script.Commands, func(c Command) bool { return strings.Join(c.Words, "|")+"\n" == line }) {
				t.Errorf("seed %d: bash ran %q, which was not seen in\n%s", seed, line, src)
				break
			}
		}
	}
	if t.Logf("bash ran %d commands in %d scripts", ran, *scripts); ran < *scripts/2 {
		t.Error("too few commands ran for the comparison to mean anything")
	}
}
