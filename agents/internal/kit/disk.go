package kit

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/settingsedit"
)

// ReadJSON returns what a settings file holds, and nothing when it cannot be read.
func ReadJSON(file string) gjson.Result {
	// A repository can link a settings file to a pipe or a device.
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return gjson.Result{}
	}
	f, err := os.Open(file)
	if err != nil {
		return gjson.Result{}
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, 16<<20))
	return gjson.ParseBytes(settingsedit.TrimBOM(data))
}

// FindServer returns the longest name among the MCP servers in files that match accepts.
func FindServer(match func(name string, server gjson.Result) bool, files ...string) string {
	var found string
	for _, file := range files {
		for name, server := range ReadJSON(file).Get("mcpServers").Map() {
			if (len(name) > len(found) || len(name) == len(found) && name < found) && match(name, server) {
				found = name
			}
		}
	}
	return found
}

// JSONFiles lists the JSON files in a folder.
func JSONFiles(dir string) []string { return FilesIn(dir, ".json") }

// FilesIn lists the files in a folder whose names have an extension.
func FilesIn(dir, extension string) []string {
	files, _ := fs.Glob(os.DirFS(dir), "*"+extension) // The pattern is valid.
	for i, name := range files {
		files[i] = filepath.Join(dir, name)
	}
	return files
}
