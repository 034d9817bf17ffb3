//go:build !linux

package server

import "os"

// hasWriter cannot tell on this system, so only a pause marks the end of a save.
func hasWriter(*os.File) bool { return false }
