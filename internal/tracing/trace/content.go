package trace

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vanzik/vanzik/internal/base/repo"
)

// ErrContentGone is the error for a version of a file that cannot be found.
var ErrContentGone = errors.New("the content that was read is no longer available")

// Hash returns "sha256:" and the digest of a file's bytes.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// Lines splits a file into the lines that ranges count, without their endings.
// A byte order mark chooses the encoding.
func Lines(data []byte) []string {
	if decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
		data = decoded
	}
	var lines []string
	for line := range strings.Lines(string(data)) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	return lines
}

// Keep puts a file's bytes into the store, once for each content, and returns
// their hash. The log must have been created.
func (l Log) Keep(data []byte) (string, error) {
	hash := Hash(data)
	path, _ := l.copyOf(hash)
	if info, err := os.Stat(path); err == nil && info.Size() == int64(len(data)) {
		return hash, nil
	}
	if err := atomic.WriteFile(path, bytes.NewReader(data)); err != nil {
		return "", fmt.Errorf("cannot write the trace: %w", err)
	}
	return hash, nil
}

func (l Log) copyOf(hash string) (path string, ok bool) {
	digest, ok := strings.CutPrefix(hash, "sha256:")
	if _, err := hex.DecodeString(digest); err != nil || !ok {
		return "", false
	}
	return filepath.Join(l.Store(), digest), true
}

// Content returns a file as it was when read, and never bytes with another
// hash. It looks in the store. For a log that was moved without its store it
// also looks in the working copy and the commit of r, which may be nil.
func (l Log) Content(ctx context.Context, r *repo.Repo, v Version) ([]byte, error) {
	if path, ok := l.copyOf(v.Hash); ok {
		if data, err := os.ReadFile(path); err == nil && Hash(data) == v.Hash {
			return data, nil
		}
	}
	if r != nil {
		for _, commit := range []repo.Commit{repo.WorkingCopy, repo.Commit(v.Rev)} {
			tree, err := r.Open(ctx, commit)
			if err != nil {
				continue
			}
			data, err := tree.Read(v.File)
			if errors.Join(err, tree.Close()) == nil && Hash(data) == v.Hash {
				return data, nil
			}
		}
	}
	return nil, fmt.Errorf("%s: %w", v.File, ErrContentGone)
}
