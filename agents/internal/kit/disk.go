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

// UpToRepo returns dir and the folders above it, as far as the root of its git
// repository. Outside one it returns dir alone.
func UpToRepo(dir string) []string {
	if !filepath.IsAbs(dir) {
		return nil
	}
	var dirs []string
	for at := filepath.Clean(dir); len(dirs) == 0 || at != dirs[len(dirs)-1]; at = filepath.Dir(at) {
		if dirs = append(dirs, at); Exists(filepath.Join(at, ".git")) {
			return dirs
		}
	}
	return dirs[:1]
}

// JSONFiles lists the JSON files in a folder.
func JSONFiles(dir string) []string {
	files, _ := fs.Glob(os.DirFS(dir), "*.json") // The pattern is valid.
	for i, name := range files {
		files[i] = filepath.Join(dir, name)
	}
	return files
}
