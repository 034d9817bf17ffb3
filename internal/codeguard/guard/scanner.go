// Package guard is vanzik's side of the code guard: it turns an agent's call
// into a question for vanzik-scan, and the answer into a verdict.
package guard

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/local/state"
)

const scannerName = "vanzik-scan"

// HowToGetScanner is the way out when vanzik-scan is missing.
const HowToGetScanner = "with a C compiler installed, run `go install ./cmd/vanzik-scan` in Vanzik's checkout; " +
	"it must be beside vanzik or on your PATH"

// Scanner runs vanzik-scan.
type Scanner struct {
	Program string
	// Dir keeps the indexes and the sockets. Without one, nothing is kept.
	Dir string
	// Idle is how long a background process waits for a request, or empty for its default.
	Idle string
}

// FindScanner looks for vanzik-scan beside this program, then on PATH.
func FindScanner(dir state.Dir, getenv func(string) string) (Scanner, error) {
	s := Scanner{Idle: getenv("VANZIK_SCAN_IDLE")}
	if dir != "" {
		s.Dir, _ = filepath.Abs(scanDir(dir))
	}
	self, _ := os.Executable()
	for _, name := range []string{filepath.Join(filepath.Dir(self), scannerName), scannerName} {
		if found, err := exec.LookPath(name); err == nil && filepath.IsAbs(found) {
			s.Program = found
			return s, nil
		}
	}
	return s, hint.Wrap(errors.New("vanzik-scan, which analyses the code, is not installed"), HowToGetScanner)
}

func scanDir(dir state.Dir) string { return dir.Path("scan") }

// Version runs the program, which shows that it works.
func (s Scanner) Version(ctx context.Context) (string, error) {
	out, err := exec.CommandContext(ctx, s.Program, "--version").CombinedOutput()
	if err != nil {
		return "", hint.Wrap(failure(err, out), HowToGetScanner)
	}
	return strings.TrimSpace(strings.TrimPrefix(string(out), scannerName)), nil
}

func failure(err error, output []byte) error {
	if line, _, _ := strings.Cut(string(output), "\n"); line != "" {
		return errors.New(line)
	}
	return fmt.Errorf("%s: %w", scannerName, err)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// args names a project and, if it can be kept, its saved index.
func (s Scanner) args(root string) []string {
	if s.Dir == "" || os.MkdirAll(s.Dir, 0o700) != nil {
		return []string{"--root", root}
	}
	return []string{"--root", root, "--index", filepath.Join(s.Dir, digest(root)+".index")}
}

// Run answers a request in a process that then exits. Progress may be nil.
func (s Scanner) Run(ctx context.Context, root string, req protocol.Request, progress func(protocol.Progress)) (protocol.Response, error) {
	req.Version = protocol.Version
	input, err := json.Marshal(req)
	if err != nil {
		return protocol.Response{}, err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, s.Program, s.args(root)...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return protocol.Response{}, err
	}
	if err := cmd.Start(); err != nil {
		return protocol.Response{}, err
	}
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()
	answer, readErr := receive(stdout, progress)
	_ = stdout.Close()
	err = cmd.Wait()
	if ctx.Err() != nil {
		return answer, ctx.Err()
	}
	if err != nil {
		return answer, failure(err, stderr.Bytes())
	}
	return answer, readErr
}

func receive(r io.Reader, progress func(protocol.Progress)) (protocol.Response, error) {
	for decoder := json.NewDecoder(r); ; {
		var answer protocol.Response
		switch err := decoder.Decode(&answer); {
		case err != nil:
			return answer, fmt.Errorf("no answer from %s: %w", scannerName, err)
		case answer.Error != "":
			return answer, errors.New(answer.Error)
		case answer.Progress == nil:
			return answer, nil
		case progress != nil:
			progress(*answer.Progress)
		}
	}
}
