package kit

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/settingsedit"
)

// ReadJSON returns what a settings file holds, and nothing when it cannot be read.
func ReadJSON(path string) gjson.Result {
	file, _ := settingsedit.Read(path)
	data := settingsedit.TrimBOM(file.Data)
	if !gjson.ValidBytes(data) {
		// It may have comments. Of a broken file, whatever can be made out counts.
		if doc, err := settingsedit.ParseJSON(path, data); err == nil {
			data = doc.JSON()
		}
	}
	return gjson.ParseBytes(data)
}

// HasHooks reports whether a file has a hook under any event in its "hooks".
func HasHooks(path string) bool {
	for _, list := range ReadJSON(path).Get("hooks").ForEach {
		if list.Get("0").Exists() {
			return true
		}
	}
	return false
}

// FindServer returns the longest name among the MCP servers in files that match accepts.
func FindServer(match func(name string, server gjson.Result) bool, files ...string) string {
	var found string
	for _, file := range files {
		for name, server := range ReadJSON(file).Get("mcpServers").Map() {
			winsTie := len(name) == len(found) && name < found
			if (len(name) > len(found) || winsTie) && match(name, server) {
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
