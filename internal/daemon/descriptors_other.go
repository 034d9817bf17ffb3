//go:build !unix

package daemon

// descriptorLimit returns how many files the process may have open.
func descriptorLimit() int { return 1 << 20 }
