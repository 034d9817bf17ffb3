package index

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/rogpeppe/go-internal/cache"

	"github.com/vanzik/vanzik/internal/codeguard/scan/front"
	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
)

// Share keeps the parsed files in a folder rather than in memory. They are found
// there by their content, so worktrees and other copies of a project parse each
// once. Only the same build finds them. It must be called before any file is read.
func (x *Index) Share(dir, build string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	shared, err := cache.Open(dir)
	if err != nil {
		return err
	}
	x.shared, x.build = shared, build
	return shared.Trim()
}

// key names a parsed file in the shared folder. The extension chooses the grammar.
func (x *Index) key(name string, c *content) cache.ActionID {
	return sha256.Sum256(fmt.Appendf(nil, "%s %s %x", x.build, path.Ext(name), c.Sum))
}

// parse returns a source file's lowered form. With share, it goes into the
// shared folder; otherwise, or if that fails, it stays in c.
func (x *Index) parse(name string, src []byte, c *content, share bool) (*ir.File, error) {
	if code := x.sharedCode(name, c); code != nil {
		return x.decoded.put(c, ir.NewFile(name, ir.Decode(code)), len(code)), nil
	}
	body, err := front.Lower(name, src)
	if err != nil {
		return nil, err
	}
	code := ir.Encode(body)
	if !share || x.shared == nil || x.shared.PutBytes(x.key(name, c), code) != nil {
		c.Code = slices.Clone(code)
	}
	return x.decoded.put(c, ir.NewFile(name, body), len(code)), nil
}

// sharedCode returns the encoded IR from the shared folder, or nil when it is missing or damaged.
func (x *Index) sharedCode(name string, c *content) []byte {
	if x.shared == nil {
		return nil
	}
	code, _, _ := x.shared.GetBytes(x.key(name, c))
	return code
}

// decode returns a version of a file in its lowered form. It returns nil for
// what is no code, and for a version that is neither kept nor on disk any more.
func (x *Index) decode(name string, c *content) *ir.File {
	if c == nil || !c.Parsed {
		return nil
	}
	if f := x.decoded.get(c); f != nil {
		return f
	}
	code := c.Code
	if code == nil {
		code = x.sharedCode(name, c)
	}
	if code != nil {
		return x.decoded.put(c, ir.NewFile(name, ir.Decode(code)), len(code))
	}
	// The shared folder drops what has not been used for some days.
	src := x.readFile(name)
	if sha256.Sum256(src) != c.Sum {
		return nil
	}
	f, _ := x.parse(name, src, &content{Sum: c.Sum}, true) // It has parsed before.
	return f
}

// decodeCache holds the files that were used last, in two generations.
type decodeCache struct {
	mu         sync.Mutex
	young, old map[*content]decoded
	size       int
}

type decoded struct {
	file *ir.File
	size int
}

// generationSize is in bytes of encoded IR, which decodes to about ten times as many.
const generationSize = 3 << 20

func (d *decodeCache) get(c *content) *ir.File {
	d.mu.Lock()
	young, old := d.young[c], d.old[c]
	d.mu.Unlock()
	if young.file == nil && old.file != nil {
		return d.put(c, old.file, old.size)
	}
	return young.file
}

// put returns the file to use. Of two that were decoded at once, that is the
// first: an analysis knows its own file by its address.
func (d *decodeCache) put(c *content, f *ir.File, size int) *ir.File {
	d.mu.Lock()
	defer d.mu.Unlock()
	if first, ok := d.young[c]; ok {
		return first.file
	}
	if d.young == nil || d.size > generationSize {
		d.young, d.old, d.size = map[*content]decoded{}, d.young, 0
	}
	d.young[c] = decoded{f, size}
	d.size += size
	return f
}
