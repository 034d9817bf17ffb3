// Package paths answers small questions about this machine's paths.
package paths

import (
	"os"
	"path/filepath"
)

// Exists reports whether anything is at path, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Within reports whether path is dir, or lies below it. It follows no links.
func Within(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
