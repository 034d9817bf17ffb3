//go:build unix

package daemon

import "syscall"

// descriptorLimit returns how many files the process may have open.
func descriptorLimit() int {
	const plenty = 1 << 20
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return plenty
	}
	return int(min(limit.Cur, plenty)) //nolint:gosec // It is plenty at the most.
}
