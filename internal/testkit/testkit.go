// Package testkit runs the real vanzik binary for tests, in a home folder and
// an environment that have nothing to do with the machine's own.
package testkit

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

var repoRoot = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(string(out)), err
})

// Repo returns a path in the repository.
func Repo(t testing.TB, elem ...string) string {
	t.Helper()
	root, err := repoRoot()
	Must(t, err)
	return filepath.Join(root, filepath.Join(elem...))
}

// Shared returns a path in the folder of real-world cases beside the
// repository, and skips the test where there is none.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	path := Repo(t, "..", "shared", filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the optional real-world cases are absent: %v", err)
	}
	return path
}

var built sync.Map // program name -> func() error

// Binary returns the vanzik program, built from this checkout.
func Binary(t testing.TB) string {
	t.Helper()
	return Build(t, "vanzik")
}

// Scanner puts vanzik-scan beside [Binary], and skips the test where there is no C compiler.
func Scanner(t testing.TB) {
	t.Helper()
	if cgo, _ := exec.Command("go", "env", "CGO_ENABLED").Output(); string(cgo) != "1\n" {
		t.Skip("vanzik-scan needs a C compiler")
	}
	Build(t, "vanzik-scan")
}

// PureGo is the flag that leaves the C library out of vanzik, as CGO_ENABLED=0
// does in a release, while the compiled packages still serve vanzik-scan too.
const PureGo = "-tags=netgo,osusergo"

// Build builds cmd/<name>, and returns its path. All programs go into one
// folder, which test packages share so that each is linked once.
func Build(t testing.TB, name string) string {
	t.Helper()
	path := Repo(t, ".cache", "testbin", name)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	root := Repo(t)
	build := func(flags ...string) ([]byte, error) {
		cmd := exec.Command("go", slices.Concat([]string{"build", PureGo, "-o", path}, flags, []string{"./cmd/" + name})...)
		cmd.Dir = root
		return cmd.CombinedOutput()
	}
	once, _ := built.LoadOrStore(name, sync.OnceValue(func() error {
		lock := flock.New(filepath.Dir(path) + ".lock")
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), lock.Lock()); err != nil {
			return err
		}
		defer lock.Close()
		// Go touches a program that is up to date. Setup would then take it for
		// a new build, and restart a server under another package's test.
		if plan, _ := build("-n"); strings.HasSuffix(string(plan), "touch "+path+"\n") {
			return nil
		}
		if out, err := build(); err != nil {
			return fmt.Errorf("building %s: %w\n%s", name, err, out)
		}
		return nil
	}))
	Must(t, once.(func() error)())
	return path
}

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TempDir is like [testing.T.TempDir], for programs that may still write there
// as the test ends. Its path is also short enough for a Unix socket.
func TempDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "vz")
	Must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

// Eventually waits until done returns true, and fails the test after a minute.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

// Seed makes the property tests of a package repeatable, unless -rapid.seed was given.
func Seed(t testing.TB) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		Must(t, seed.Value.Set("1"))
	}
}
