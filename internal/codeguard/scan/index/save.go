package index

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"io"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/natefinch/atomic"
)

// header starts a saved index. One that another build or other rules made is not used.
type header struct {
	Build string
	Rules [sha256.Size]byte
	Files int
}

// Save writes an index that is up to date to a file, unless the file has it already.
func (x *Index) Save(name, build string) error {
	if !x.changed || len(x.unlisted)+len(x.unread)+len(x.stale) > 0 {
		return nil
	}
	content, out := io.Pipe()
	var encoding sync.WaitGroup
	encoding.Go(func() { out.CloseWithError(x.encode(out, build)) })
	err := atomic.WriteFile(name, content)
	content.Close()
	encoding.Wait()
	x.changed = err != nil
	return err
}

// encode writes the index, and then its checksum.
func (x *Index) encode(out io.Writer, build string) error {
	sum, buffered := sha256.New(), bufio.NewWriterSize(out, 64<<10)
	encoder := gob.NewEncoder(io.MultiWriter(buffered, sum))
	if err := encoder.Encode(header{build, x.rulesSum, len(x.files)}); err != nil {
		return err
	}
	for _, f := range x.files {
		if err := encoder.Encode(f); err != nil {
			return err
		}
	}
	_, _ = buffered.Write(sum.Sum(nil)) // Flush reports any error.
	return buffered.Flush()
}

// Load starts a new index from a saved one, if that is intact and still applies.
// Every folder is listed again, so what has changed since is found.
func (x *Index) Load(name, build string) {
	data, _ := os.ReadFile(name)
	end := len(data) - sha256.Size
	if end < 0 || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]) {
		return
	}
	decoder := gob.NewDecoder(bytes.NewReader(data[:end]))
	var h header
	if decoder.Decode(&h) != nil || h.Build != build || h.Rules != x.rulesSum {
		return
	}
	files := make([]*file, h.Files)
	for i := range files {
		if decoder.Decode(&files[i]) != nil {
			return
		}
	}
	for _, f := range files {
		result := f.Result
		f.admitted, x.files[f.Path] = f.Content, f
		x.count(f.Path, f.Content, 1)
		x.setResult(f, result)
		d := x.restoreDir(path.Dir(f.Path))
		d.files = append(d.files, f.Path)
	}
	for _, d := range x.dirs {
		slices.Sort(d.files)
	}
	x.changed = false
}

func (x *Index) restoreDir(name string) *dir {
	if x.dirs[name] == nil {
		x.dirs[name], x.unlisted[name] = &dir{}, true
		if name != "." {
			parent := x.restoreDir(path.Dir(name))
			parent.subdirs = append(parent.subdirs, name)
		}
	}
	return x.dirs[name]
}
