// Package resolve finds the file or folder of a project that an import means.
package resolve

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/mod/modfile"

	"github.com/vanzik/vanzik/settingsedit"
)

// Tree is a project's files, by their paths from its root.
type Tree interface {
	Exists(name string) bool
	// Config returns the content of a file for which [IsConfig] holds, or nil.
	Config(name string) []byte
}

// IsConfig reports whether a file decides what imports mean.
func IsConfig(name string) bool {
	base := path.Base(name)
	return base == "go.mod" || base == "tsconfig.json" || base == "jsconfig.json"
}

// Ancestors returns the folders that hold a file, the nearest first.
func Ancestors(name string) []string {
	var dirs []string
	for name != "." && name != "/" {
		name = path.Dir(name)
		dirs = append(dirs, name)
	}
	return dirs
}

// Go returns the folder of a package in the importing file's module, or "".
func Go(t Tree, from, spec string) string {
	for _, dir := range Ancestors(from) {
		if data := t.Config(path.Join(dir, "go.mod")); data != nil {
			if rest, ok := strings.CutPrefix(spec+"/", modfile.ModulePath(data)+"/"); ok {
				return path.Join(dir, rest)
			}
			return ""
		}
	}
	// Without a go.mod, a folder that the import path ends in will do.
	for _, rest, ok := strings.Cut(spec, "/"); ok; _, rest, ok = strings.Cut(rest, "/") {
		if t.Exists(rest + "/") {
			return rest
		}
	}
	return ""
}

// Python returns a module's file, or the folder of a package without
// __init__.py with a slash after it, or "".
func Python(t Tree, from, spec string) string {
	name := strings.TrimLeft(spec, ".")
	file := strings.ReplaceAll(name, ".", "/")
	if dots := len(spec) - len(name); dots > 0 {
		return PythonAt(t, path.Join(path.Dir(from), strings.Repeat("../", dots-1), file))
	}
	for _, dir := range append(Ancestors(from), "src") {
		// A package's own folder is not on the search path, unless it is the root.
		if dir == "." || !t.Exists(path.Join(dir, "__init__.py")) {
			if found := PythonAt(t, path.Join(dir, file)); found != "" {
				return found
			}
		}
	}
	return ""
}

// PythonAt is like [Python], for a module's path without its extension.
func PythonAt(t Tree, base string) string {
	return first(t, path.Join(base, "__init__.py"), base+".py", base+"/")
}

func first(t Tree, candidates ...string) string {
	if i := slices.IndexFunc(candidates, t.Exists); i >= 0 {
		return candidates[i]
	}
	return ""
}

// JavaScript returns a module's file, or "".
func JavaScript(t Tree, from, spec string) string {
	if strings.HasPrefix(spec, ".") {
		return script(t, path.Join(path.Dir(from), spec))
	}
	for _, base := range aliases(t, from, spec) {
		if found := script(t, base); found != "" {
			return found
		}
	}
	return ""
}

var scriptExtensions = []string{".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts"}

func script(t Tree, base string) string {
	stems := []string{base, path.Join(base, "index")}
	if ext := path.Ext(base); slices.Contains(scriptExtensions, ext) {
		if t.Exists(base) {
			return base
		}
		// TypeScript files import each other by the names of their output.
		stems = []string{strings.TrimSuffix(base, ext)}
	}
	for _, stem := range stems {
		for _, ext := range scriptExtensions {
			if t.Exists(stem + ext) {
				return stem + ext
			}
		}
	}
	return ""
}

// aliases returns what a bare import may stand for: by the nearest
// tsconfig.json, then by the common meaning of "@/" and "~/".
func aliases(t Tree, from, spec string) []string {
	var bases []string
	for _, dir := range Ancestors(from) {
		data := t.Config(path.Join(dir, "tsconfig.json"))
		if data == nil {
			data = t.Config(path.Join(dir, "jsconfig.json"))
		}
		if data != nil {
			bases = configured(dir, data, spec)
			break
		}
	}
	if strings.HasPrefix(spec, "@/") || strings.HasPrefix(spec, "~/") {
		for _, dir := range Ancestors(from) {
			bases = append(bases, path.Join(dir, spec[2:]), path.Join(dir, "src", spec[2:]))
		}
	}
	return bases
}

func configured(dir string, data []byte, spec string) []string {
	var config struct {
		CompilerOptions struct {
			BaseURL string
			Paths   map[string][]string
		}
	}
	// Standardize overwrites its input, and wants no BOM and a newline after a comment.
	data, err := hujson.Standardize(slices.Concat(settingsedit.TrimBOM(data), []byte("\n")))
	if err != nil || json.Unmarshal(data, &config) != nil {
		return nil
	}
	options := config.CompilerOptions
	var bases []string
	for _, pattern := range slices.Backward(slices.Sorted(maps.Keys(options.Paths))) {
		prefix, wild := strings.CutSuffix(pattern, "*")
		if rest, ok := strings.CutPrefix(spec, prefix); ok && (wild || rest == "") {
			for _, target := range options.Paths[pattern] {
				bases = append(bases, path.Join(dir, options.BaseURL, strings.Replace(target, "*", rest, 1)))
			}
		}
	}
	if options.BaseURL != "" {
		bases = append(bases, path.Join(dir, options.BaseURL, spec))
	}
	return bases
}
