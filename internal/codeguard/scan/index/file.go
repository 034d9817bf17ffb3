package index

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/codeguard/scan/resolve"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
	"github.com/vanzik/vanzik/internal/codeguard/scan/secrets"
	"github.com/vanzik/vanzik/internal/codeguard/scan/taint"
)

// file is one version of a file. Its exported fields are saved.
type file struct {
	Path  string
	Stamp stamp
	// Content is nil until the file has been read.
	Content *content
	Result  taint.Result

	// admitted is the content that the index's tables reflect, which may be older.
	admitted *content
	once     sync.Once
}

// content is what the index keeps of a file's bytes.
type content struct {
	Sum   [sha256.Size]byte
	Lines int
	// Parsed is true for a source file. Code is its encoded IR, unless that is in the shared folder.
	Parsed bool
	Code   []byte
	// Config is the text of a file that decides imports.
	Config []byte
	// Methods has the names of its methods, and the keys of its Constraints.
	Methods     []string
	Constraints map[string]rules.Kinds
	Secrets     []taint.Finding
	// Skipped says why a source file was not parsed.
	Skipped string
	// ErrorLine is the line of its first syntax error, or 0.
	ErrorLine int
}

// constraints also takes nil, for a file that is not there.
func (c *content) constraints() map[string]rules.Kinds {
	if c == nil {
		return nil
	}
	return c.Constraints
}

// load reads the file unless that has been done. It is safe for concurrent use.
func (f *file) load(x *Index) *file {
	f.once.Do(func() {
		if f.Content != nil {
			return
		}
		src := x.readFile(f.Path)
		f.Content = f.admitted
		if f.Content == nil || f.Content.Sum != sha256.Sum256(src) {
			f.Content = x.digest(f.Path, src, true)
		}
	})
	return f
}

// readFile returns the start of a regular file, which is too long if the file is.
func (x *Index) readFile(name string) []byte {
	name = filepath.Join(x.root, filepath.FromSlash(name))
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	r, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer r.Close()
	limit := min(info.Size(), protocol.MaxFileSize) + 1
	src := bytes.NewBuffer(make([]byte, 0, limit+bytes.MinRead))
	_, _ = src.ReadFrom(io.LimitReader(r, limit)) // What could be read is all there is to check.
	return src.Bytes()
}

// digest works out the content of a file that is on disk, or that an edit proposes.
func (x *Index) digest(name string, src []byte, onDisk bool) (c *content) {
	c = &content{Sum: sha256.Sum256(src)}
	isSource := ir.LanguageOf(name) != ""
	if bytes.IndexByte(src[:min(len(src), 8000)], 0) >= 0 {
		if isSource {
			c.Skipped = "binary, or not UTF-8"
		}
		return c
	}
	c.Secrets = secrets.Find(x.rules, name, src)
	if resolve.IsConfig(name) {
		c.Config = src
	}
	if !isSource {
		return c
	}
	defer func() { // One odd file must not take the whole check down.
		if p := recover(); p != nil {
			c.Skipped = fmt.Sprint("internal error: ", p)
		}
	}()
	lowered, err := x.parse(name, src, c, onDisk)
	if err != nil {
		c.Skipped = err.Error()
		return c
	}
	c.Parsed, c.Lines = true, bytes.Count(src, []byte("\n"))
	if !taint.IsTest(name) { // Only its secrets count in a test.
		c.ErrorLine, c.Constraints = lowered.ErrorLine(), taint.Constraints(lowered)
	}
	c.Methods = slices.AppendSeq(slices.Sorted(maps.Keys(lowered.Methods())), maps.Keys(c.Constraints))
	return c
}

// admit makes the index's tables reflect a file's content, or its removal for
// none, and marks the results that it puts out of date.
func (x *Index) admit(f *file) {
	before, after := f.admitted, f.Content
	delete(x.unread, f.Path)
	x.changed = true
	if before == after {
		return
	}
	if len(x.readers) > 0 {
		maps.Copy(x.stale, x.affected(x.difference(f.Path, before, after)))
	}
	for _, name := range x.passing(f.Path) { // Their lines have moved.
		x.stale[name] = true
	}
	x.count(f.Path, before, -1)
	x.count(f.Path, after, 1)
	f.admitted, x.stale[f.Path] = after, true
}

func (x *Index) count(name string, c *content, sign int) {
	if c == nil || !c.Parsed {
		return
	}
	x.sources, x.lines = x.sources+sign, x.lines+sign*c.Lines
	for _, method := range c.Methods {
		files := x.defining[method]
		if i, found := slices.BinarySearch(files, name); sign > 0 && !found {
			x.defining[method] = slices.Insert(files, i, name)
		} else if sign < 0 && found {
			x.defining[method] = slices.Delete(files, i, i+1)
		}
	}
}

// difference returns the symbols that differ between two versions of a file.
func (x *Index) difference(name string, before, after *content) []ir.Symbol {
	old := x.decode(name, before)
	if old == nil && before != nil && before.Parsed { // It is lost, so anything may differ.
		return slices.Collect(maps.Keys(x.readers))
	}
	symbols := ir.Changed(old, x.decode(name, after))
	if a, b := before.constraints(), after.constraints(); !maps.Equal(a, b) {
		for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)) {
			symbols = append(symbols, ir.MethodSymbol(key))
		}
	}
	if resolve.IsConfig(name) {
		symbols = append(symbols, ir.FileSymbol(name))
	}
	if before == nil || after == nil { // Its folders may come or go with it.
		for _, dir := range resolve.Ancestors(name) {
			if d := x.dirs[dir]; d == nil || len(d.files)+len(d.subdirs) <= 1 {
				symbols = append(symbols, ir.FileSymbol(dir+"/"))
			}
		}
	}
	return symbols
}

// loadRules reads the project's rules if they have changed, which outdates everything.
func (x *Index) loadRules() error {
	own := x.readFile(protocol.RulesFile)
	sum := sha256.Sum256(own)
	if x.rules != nil && sum == x.rulesSum {
		return nil
	}
	set, err := rules.Load(own)
	x.rulesErr = err
	if err != nil {
		if set, err = rules.Load(nil); err != nil {
			return err
		}
	}
	x.rules, x.rulesSum = set, sum
	for name, f := range maps.Clone(x.files) {
		x.remove(f)
		x.files[name], x.unread[name] = &file{Path: name, Stamp: f.Stamp}, true
	}
	return nil
}
