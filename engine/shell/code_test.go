package shell

import (
	"strings"
	"testing"
)

// piecesOfCode returns what is found in a program that is fed to an interpreter.
func piecesOfCode(interpreter, code string) (pieces []string, unreadable []Unreadable) {
	script := Analyze(interpreter+" <<'END-OF-CODE'\n"+code+"\nEND-OF-CODE", Options{Home: "/home/you"})
	for i, c := range script.Commands {
		if i > 0 {
			pieces = append(pieces, c.Text())
			continue
		}
		for _, f := range c.Files {
			pieces = append(pieces, string(f.Action)+" "+f.Path)
		}
		pieces = append(pieces, c.SQL...)
	}
	return pieces, script.Unreadable
}

func TestLiteralCalls(t *testing.T) {
	for _, c := range [][3]string{
		{"python", `os.system("a b; c")`, "a b|c"},
		{"python", "import subprocess\nsubprocess.run(\n  ['git', \"push\"],\n  check=True)", "git push"},
		{"python", `os.system(f"rm -r {d}/x")`, "rm -r ${value}/x"},
		{"python", `os.system(f"{tool} x"); os.system("'")`, "${value} x"},
		{"python", `shutil.rmtree("a", ignore_errors=True); os.remove(r'b')`, "rm -r -- a|rm -- b"},
		{"python", `shutil.copy2("a", "b"); shutil.move("c", "d"); os.replace("e", "f"); s.replace("g", "h")`, "cp -- a b|mv -- c d|mv -- e f"},
		{"node", `fs.copyFileSync("a", "b"); fs.renameSync("c", "d"); s.replace("e", "f")`, "cp -- a b|mv -- c d"},
		{"python", `open("a"); open('b', mode='w'); open("c", "ab")`, "read a|write b|write c"},
		{"python", "p = Path('a')\ns = p.read_text()\np.write_text(s)\np = other()\np.unlink()", "read a|write a"},
		{"python", "name = '~/a'\nopen(os.path.expanduser(name))", "read /home/you/a"},
		{"python", `cur.execute("""drop table a""")`, "DROP TABLE A"},
		{"python", `open("a" + b); open(name); items.remove("c"); z.open("d"); s = "open('e')" # open('f')`, ""},
		{"node", "const {execSync, spawn} = require('child_process'); execSync(`a ${b}`); spawn('c', ['d'])", "a ${value}|c d"},
		{"node", `fs.rmSync('a', {recursive: true, force: true}); fs.promises.rm("b")`, "rm -rf -- a|rm -- b"},
		{"node", "fs.readFileSync('a', 'utf8'); /* fs.rm('c') */ fs.writeFileSync('b', s) // fs.rm('d')", "read a|write b"},
	} {
		pieces, unreadable := piecesOfCode(c[0], c[1])
		if got := strings.Join(pieces, "|"); got != c[2] || unreadable != nil {
			t.Errorf("%s: want %q, got %q and %v", c[1], c[2], got, unreadable)
		}
	}
}

func FuzzCode(f *testing.F) {
	f.Add("p = Path('~/a').expanduser()\np.write_text(f'{a}'); subprocess.run(['a', b])", true)
	f.Add("fs.rmSync(`a${b}`, {recursive: true}) /* c", false)
	f.Fuzz(func(t *testing.T, code string, python bool) {
		_, unreadable := piecesOfCode(map[bool]string{true: "python", false: "node"}[python], code)
		for _, u := range unreadable {
			if strings.Contains(u.Why, "analysis failed") {
				t.Fatalf("%q: %s", code, u.Why)
			}
		}
	})
}
