package gitstate

import (
	"bufio"
	"crypto/sha1" //nolint:gosec // Git's name for a blob, and no protection.
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

func (g *Git) newHash() hash.Hash {
	if g.Format == "sha256" {
		return sha256.New()
	}
	return sha1.New() //nolint:gosec // See the import.
}

func (g *Git) hashObject(kind string, content []byte) string {
	h := g.newHash()
	fmt.Fprintf(h, "%s %d\x00%s", kind, len(content), content)
	return hex.EncodeToString(h.Sum(nil))
}

// BlobID returns git's id for the bytes of a file or the target of a link, or "".
func BlobID(format, path string) string {
	g := Git{Format: format}
	file, err := store.Inspect(path)
	if err == nil && file.Kind == store.Link {
		return g.hashObject("blob", []byte(filepath.ToSlash(string(file.Target))))
	}
	if err != nil || file.Kind != store.Regular {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	h := g.newHash()
	fmt.Fprintf(h, "blob %d\x00", file.Size)
	if _, err := io.CopyN(h, f, file.Size); err != nil {
		return ""
	}
	return hex.EncodeToString(h.Sum(nil))
}

// FormatOf returns the format that an object's id is in.
func FormatOf(id string) string {
	if len(id) == 2*sha256.Size {
		return "sha256"
	}
	return "sha1"
}

// ReadBlobs calls read with the content of each blob that the repository has.
func (g *Git) ReadBlobs(ids []string, read func(id string, content io.Reader) error) error {
	if len(ids) == 0 {
		return nil
	}
	cmd := g.command("--no-replace-objects", "cat-file", "--batch", "--buffer")
	cmd.Stdin = strings.NewReader(join(ids, "\n"))
	return stream(cmd, func(r io.Reader) error {
		out := bufio.NewReader(r)
		for _, id := range ids {
			heading, err := out.ReadString('\n')
			if err != nil {
				return fmt.Errorf("git stopped before blob %s: %w", id, err)
			}
			fields := strings.Fields(heading) // "ID blob SIZE", or "ID missing"
			if len(fields) != 3 {
				continue
			}
			size, err := strconv.ParseInt(fields[2], 10, 64)
			if err != nil {
				return err
			}
			if err := read(id, io.LimitReader(out, size)); err != nil {
				return err
			}
			if _, err := out.Discard(1); err != nil {
				return err
			}
		}
		return nil
	})
}

// Missing returns those of the objects that the repository lacks.
func (g *Git) Missing(ids []string) (map[string]bool, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	out, err := g.run(join(ids, "\n"), "cat-file", "--batch-check", "--buffer")
	missing := map[string]bool{}
	for _, line := range split(out, "\n") {
		if id, ok := strings.CutSuffix(line, " missing"); ok {
			missing[id] = true
		}
	}
	return missing, err
}

// WriteBlobs adds the bytes of files to the repository.
func (g *Git) WriteBlobs(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := g.run(join(paths, "\n"), "hash-object", "-w", "--no-filters", "--stdin-paths")
	return err
}

// wholeHistoryKB is the size up to which a repository's commits are packed with
// all that leads to them, so that they can come back into an empty repository.
const wholeHistoryKB = 16 << 10

// Pack gives read a pack with commits and their history. In a large repository it
// leaves out what a remote has, or else what the other references lead to.
func (g *Git) Pack(commits, doomedRefs []string, read func(io.Reader) error) error {
	revisions := commits
	if g.sizeKB() > wholeHistoryKB {
		safe, err := g.safeCommits(doomedRefs)
		if err != nil {
			return err
		}
		revisions = append(append(revisions, "--not"), safe...)
	}
	cmd := g.command("--no-replace-objects", "pack-objects", "--quiet", "--stdout", "--revs", "--window=0",
		"--delta-base-offset", "--missing=allow-promisor")
	cmd.Stdin = strings.NewReader(join(revisions, "\n"))
	return stream(cmd, read)
}

func (g *Git) sizeKB() (total int) {
	out, _ := g.run("", "count-objects", "-v") // If git is broken, packing says how.
	for _, line := range split(out, "\n") {
		label, value, _ := strings.Cut(line, ": ")
		kilobytes, _ := strconv.Atoi(value)
		switch label {
		case "size", "size-pack":
			total += kilobytes
		case "alternate":
			total += wholeHistoryKB + 1 // Another repository's objects, of unknown size.
		}
	}
	return total
}

// safeCommits returns the tips of the history that outlasts the doomed references.
func (g *Git) safeCommits(doomedRefs []string) ([]string, error) {
	refs, err := g.Refs("refs/heads", "refs/remotes", "refs/tags")
	for _, name := range doomedRefs {
		delete(refs, name)
	}
	var remote, local []string
	for name, ref := range refs {
		if strings.HasPrefix(name, "refs/remotes/") {
			remote = append(remote, ref.Commit)
		} else {
			local = append(local, ref.Commit)
		}
	}
	if len(remote) > 0 {
		return remote, err
	}
	return local, err
}

// Unpack adds the objects of a pack to the repository.
func (g *Git) Unpack(pack io.Reader) error {
	cmd := g.command("index-pack", "--stdin")
	cmd.Stdin = pack
	_, err := output(cmd)
	return err
}

// HasHistory reports whether the repository has commits and all that they need.
func (g *Git) HasHistory(commits []string) bool {
	// Git takes an id that it lacks for no error when promised objects may be missing.
	if missing, err := g.Missing(commits); err != nil || len(missing) > 0 {
		return false
	}
	_, err := g.run(join(commits, "\n"), "rev-list", "--objects", "--quiet", "--missing=allow-promisor", "--stdin", "--not", "--all")
	return err == nil
}
