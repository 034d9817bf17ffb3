package engine

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// tracksAny reports whether git may track the file, or anything in the folder.
func (c *checkout) tracksAny(name string) bool {
	if !c.readIndex() {
		return true
	}
	name = strings.ToLower(name)
	_, found := slices.BinarySearch(c.tracked, name)
	next, _ := slices.BinarySearch(c.tracked, name+"/")
	return found || next < len(c.tracked) && strings.HasPrefix(c.tracked[next], name+"/")
}

// tracksName reports whether git may track a file or folder of that name, anywhere.
func (c *checkout) tracksName(pattern string) bool {
	pattern = strings.ToLower(pattern)
	return !c.readIndex() || slices.ContainsFunc(c.tracked, func(file string) bool {
		return slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool { return nameMatch(pattern, name) })
	})
}

func (c *checkout) readIndex() bool {
	if c.indexRead {
		return c.indexOK
	}
	c.indexRead = true
	data, err := readRegular(c.gitDir + "/index")
	// A split index keeps most of its entries in another file.
	split, _ := filepath.Glob(native(c.gitDir + "/sharedindex.*"))
	if err != nil || len(split) > 0 {
		c.indexOK = os.IsNotExist(err)
		return c.indexOK
	}
	hashSize := 20
	if config, _ := readRegular(c.commonDir + "/config"); bytes.Contains(config, []byte("objectformat = sha256")) {
		hashSize = 32
	}
	c.tracked, c.indexOK = indexNames(data, hashSize)
	slices.Sort(c.tracked)
	return c.indexOK
}

// indexNames returns the paths in a git index of version 2, 3 or 4, in lower case.
func indexNames(data []byte, hashSize int) (names []string, ok bool) {
	const headerSize, statSize, extendedFlag = 12, 40, 0x4000
	if len(data) < headerSize || string(data[:4]) != "DIRC" {
		return nil, false
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	if version < 2 || version > 4 {
		return nil, false
	}
	data = data[headerSize:]
	previous := ""
	for range count {
		start := statSize + hashSize + 2
		if len(data) < start+2 {
			return nil, false
		}
		if binary.BigEndian.Uint16(data[start-2:])&extendedFlag != 0 {
			start += 2
		}
		kept := 0
		if version == 4 {
			// A name is the one before it, less so many bytes, and then a new ending.
			dropped, size := gitVarint(data[start:])
			kept, start = len(previous)-dropped, start+size
		}
		length := bytes.IndexByte(data[start:], 0)
		if length < 0 || kept < 0 {
			return nil, false
		}
		previous = previous[:kept] + string(data[start:start+length])
		names = append(names, strings.ToLower(previous))
		end := start + length + 1
		if version < 4 {
			end = (end + 7) &^ 7
		}
		data = data[min(end, len(data)):]
	}
	return names, true
}

// gitVarint reads git's own kind of variable-length number, of up to three bytes.
func gitVarint(data []byte) (value, size int) {
	for _, b := range data[:min(len(data), 3)] {
		value, size = value<<7|int(b&0x7f), size+1
		if b < 0x80 {
			break
		}
		value++
	}
	return value, size
}
