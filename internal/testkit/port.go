package testkit

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

// FreePort returns a loopback port that nothing listens on, and that no other
// test gets before this one ends.
func FreePort(t testing.TB) int {
	t.Helper()
	// Systems hand out higher ports by themselves, to any program at any moment.
	const lowest, count = 20000, 12000
	start := rand.N(count) //nolint:gosec // It only spreads the tests.
	for i := range count {
		port := lowest + (start+i)%count
		address := "127.0.0.1:" + strconv.Itoa(port)
		// The UDP port of the same number is the claim, which tests in other processes see too.
		claim, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		t.Cleanup(func() { claim.Close() })
		if canListen(address) {
			return port
		}
	}
	t.Fatal("no port is free")
	return 0
}

func canListen(address string) bool {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return false
	}
	stopListening(listener)
	return listener.Close() == nil
}
