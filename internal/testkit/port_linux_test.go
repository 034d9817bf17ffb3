package testkit

import (
	"net"
	"os/exec"
	"strconv"
	"sync"
	"testing"
)

func TestAPortIsFreeWhileProgramsStart(t *testing.T) {
	var starters sync.WaitGroup
	t.Cleanup(starters.Wait)
	for range 4 {
		starters.Go(func() {
			for t.Context().Err() == nil {
				_ = exec.Command("true").Run() // Only its start matters.
			}
		})
	}
	for range 300 {
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(FreePort(t)))
		Must(t, err)
		t.Cleanup(func() { listener.Close() })
	}
}
