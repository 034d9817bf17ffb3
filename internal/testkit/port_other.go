//go:build !linux

package testkit

import "net"

// stopListening does nothing here: only Linux can shut a listening socket down.
func stopListening(net.Listener) {}
