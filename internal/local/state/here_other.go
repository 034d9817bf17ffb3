//go:build !linux && !darwin

package state

// identify leaves it to the host's name.
func identify() (machine, processes string) { return "", "" }
