//go:build unix

package engine

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

// TestIgnoredAsGitSays compares generated .gitignore files with the real git.
func TestIgnoredAsGitSays(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	root := t.TempDir()
	folders := []string{"dist", "a/dist", "a/b/dist", "b/dist", "b/a/dist"}
	git := func(args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = root, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"}
		out, _ := cmd.Output() // It fails where nothing is ignored.
		return string(out)
	}
	git("init")
	for _, folder := range slices.Concat(folders, []string{".git/info"}) {
		if err := os.MkdirAll(path.Join(root, folder), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for range 100 {
		var all []string
		for _, file := range []string{".gitignore", "a/.gitignore", ".git/info/exclude"} {
			var lines []string
			for range random.IntN(4) {
				lines = append(lines, pick("", "", "!", "#")+pick("", "", "/", "**/", "a/", "*/", "a/**/")+
					pick("dist", "dist", "d*", "[a-d]ist", "[!x]is?", "a", "b", "*", "**", "{dist,a}", `\dist`)+pick("", "", "/", "/**", " ")+pick("\n", "\r\n"))
			}
			text := strings.Join(lines, "")
			all = append(all, text)
			if err := os.WriteFile(path.Join(root, file), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		c, ignored := openCheckout(root, root), strings.Fields(git(append([]string{"check-ignore"}, folders...)...))
		for _, folder := range folders {
			if got := c.ignoresAsBuild(folder, true); got != slices.Contains(ignored, folder) {
				t.Fatalf("%s: got %v under %q", folder, got, all)
			}
		}
	}
}

func FuzzIndexNames(f *testing.F) {
	for _, version := range []string{"\x02", "\x04"} {
		f.Add([]byte("DIRC\x00\x00\x00" + version + "\x00\x00\x00\x01" + strings.Repeat("\x00", 62) + "\x00a/b\x00\x00\x00\x00"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if names, ok := indexNames(data, 20); !ok && names != nil || len(names) > len(data) {
			t.Fatalf("got %q, %v", names, ok)
		}
	})
}
