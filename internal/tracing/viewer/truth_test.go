package viewer

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

// project is a git repository that the built reader reads, with its log inside.
type project struct {
	*fixture
	home *testkit.Home
}

func newProject(t *testing.T) project {
	t.Parallel()
	home := testkit.NewHome(t)
	p := project{&fixture{t, Options{Log: trace.Log(filepath.Join(home.Project, "log.jsonl"))}}, home}
	home.Env = append(home.Env, "VR_LOG="+string(p.Log))
	p.git("init")
	return p
}

func (p project) write(name, content string) { p.home.Write("project/"+name, content) }

func (p project) git(args ...string) {
	cmd := exec.Command("git", slices.Concat([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args)...)
	cmd.Dir, cmd.Env = p.home.Project, p.home.Env
	if out, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

// vr takes a step in a folder, whether or not it is refused.
func (p project) vr(dir string, args ...string) {
	cmd := p.home.Command(append([]string{"vr"}, args...)...)
	cmd.Dir = filepath.Join(p.home.Project, dir)
	_ = cmd.Run()
}

// expectRows compares the words of the tree's rows, in order.
func expectRows(t *testing.T, tree string, want ...string) {
	t.Helper()
	var rows []string
	for _, row := range regexp.MustCompile(`<p class="file.*?</p>`).FindAllString(tree, -1) {
		rows = append(rows, strings.Join(strings.Fields(regexp.MustCompile(`<.*?>`).ReplaceAllString(row, " ")), " "))
	}
	if !slices.Equal(rows, want) {
		t.Errorf("the tree has %q, want %q", rows, want)
	}
}

func TestNestedRepositoriesKeepTheirOwnFiles(t *testing.T) {
	p := newProject(t)
	for _, name := range []string{"README.md", "lib/README.md", "main.go"} {
		p.write(name, "the same text\n")
	}
	p.git("init", "lib")
	viewer, err := NewViewer(p.Options, "human")
	testkit.Must(t, err)
	p.vr("lib", "read", "README.md")
	expectRows(t, ask(viewer, "files.html", nil).Body.String(), "README.md 100%")
	p.vr(".", "read", "main.go")
	for _, tree := range []string{ask(viewer, "files.html", nil).Body.String(), p.render()["files.html"]} {
		expectRows(t, tree, "README.md 100%", "README.md not read", "main.go 100%")
	}
	contains(t, ask(viewer, "index.html", nil).Body.String(), "lib/README.md:1")
}

func TestCoverageIsOfThePresentContent(t *testing.T) {
	p := newProject(t)
	for _, name := range []string{"edited", "gone", "old", "twice"} {
		p.write(name, "a\nb\nc\n")
	}
	p.write("min.js", strings.Repeat("x();", 500)+"needle();")
	p.git("add", ".")
	p.git("commit", "-m", "First")
	p.write("old", "x\ny\nz\nc\n")
	p.vr(".", "read", "old", "--rev", "HEAD")
	p.vr(".", "read", "edited")
	p.vr(".", "read", "gone")
	p.vr(".", "grep", "needle")
	p.vr(".", "note", "-f", "twice:1", "On the first version")
	p.vr(".", "read", "twice:1")
	p.write("twice", "new\na\nb\nc\n")
	p.vr(".", "read", "twice:3-4")

	viewer, err := NewViewer(p.Options, "human")
	testkit.Must(t, err)
	etag := ask(viewer, "files.html", nil).Header().Get("ETag")
	p.write("edited", "a\nB\nc\nd\n")
	testkit.Must(t, os.Remove(filepath.Join(p.home.Project, "gone")))
	tree := ask(viewer, "files.html", nil, "If-None-Match", etag)
	if tree.Code != http.StatusOK {
		t.Fatalf("after an edit, the tree is %d", tree.Code)
	}
	expectRows(t, tree.Body.String(), "edited changed 50%", "gone deleted", "min.js lines cut short 0%", "old changed 25%", "twice 2 versions 1 note 75%")

	// Both the badge and the name lead to the note.
	links := regexp.MustCompile(`href="([^"]*)"><code>twice.*href="([^"#]*)#note-`).FindStringSubmatch(tree.Body.String())
	contains(t, ask(viewer, links[1], nil).Body.String(), "1 note on other versions", "On the first version")
	contains(t, ask(viewer, links[2], nil).Body.String(), `<article class="note"`, "differs from this version")
}

func TestOnlySeenLinesAreCarriedOver(t *testing.T) {
	testkit.Seed(t)
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfDistinct(rapid.IntRange(0, 20), rapid.ID)
		words := func(label string) (lines []string) {
			for _, n := range numbers.Draw(t, label) {
				lines = append(lines, "line "+strconv.Itoa(n))
			}
			return lines
		}
		old, now := words("old"), words("now")
		seen := rapid.IntRange(0, len(old)).Draw(t, "seen")
		for _, r := range unchanged(old, now, cursor{{Start: 1, End: seen}}) {
			for _, line := range now[r.Start-1 : r.End] {
				if !slices.Contains(old[:seen], line) {
					t.Fatalf("%q was never seen", line)
				}
			}
		}
	})
}

func TestEveryRefusalIsListed(t *testing.T) {
	p := newProject(t)
	p.write("photo.png", "\x00\x01")
	p.write("huge.txt", strings.Repeat("x", 17<<20))
	p.write(".env", "A=1\n")
	for _, name := range []string{"photo.png", "huge.txt", ".env", "../outside"} {
		p.vr(".", "read", name)
	}
	p.vr(".", "grep", "x", "photo.png")
	p.vr(".", "ls")
	pages := p.render()
	contains(t, pages["index.html"], `href="refused.html"><span class="muted">Refused</span><b>5</b>`, "Withheld by the policy: 1 file.")
	contains(t, pages["refused.html"], "not a text file", "larger than 16 MiB", ".env", "outside the repository", "not searched")
	if strings.Contains(pages["refused.html"], `id="step-6"`) {
		t.Error("the listing is among the refusals")
	}
}

func TestTheTraceAndItsReportAreNotCounted(t *testing.T) {
	p := newProject(t)
	p.write("main.go", "package main\n")
	p.write("report/mine.txt", "mine\n")
	p.vr(".", "read", "main.go")
	out := filepath.Join(p.home.Project, "report")
	for range 2 {
		result, err := Render(t.Context(), p.Options, out, false)
		testkit.Must(t, err)
		expectRows(t, p.home.Read("project/report/files.html"), "mine.txt not read", "main.go 100%")
		for _, name := range result.Written {
			info, err := os.Stat(filepath.Join(out, name))
			testkit.Must(t, err)
			if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
				t.Errorf("%s has the mode %v", name, info.Mode())
			}
			testkit.Must(t, os.Chmod(filepath.Join(out, name), 0o644)) // As an older Vanzik left it.
		}
	}
}

func TestARepositoryThatIsElsewhere(t *testing.T) {
	f := newFixture(t)
	v := f.file("a.go", "x\n")
	v.Committed = true
	testkit.Must(t, f.Log.Append(&trace.Record{Op: trace.OpRead, Root: f.Repo.Path("moved"), Version: v, Range: trace.Range{Start: 1, End: 1}}))
	f.Repo = nil
	tree := f.render()["files.html"]
	contains(t, tree, "Steps touched 1 file.", "The files that were not read cannot be listed", "--repo")
	expectRows(t, tree, "a.go read at a commit 100%")
}
