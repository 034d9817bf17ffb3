package testkit

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"
)

// Wire is a network between two programs on loopback, which a test can slow down and cut.
type Wire struct {
	// Address is where it listens.
	Address string

	delay time.Duration
	mu    sync.Mutex
	to    []string
	turn  int
	// up ends, with every connection, when the wire is cut.
	up  context.Context
	cut context.CancelFunc
	// deaf drops what the far side sends, so that requests arrive and replies are lost.
	deaf bool
}

// NewWire leads each connection to the next of some addresses that takes it, as
// a load balancer does. Bytes take delay in each direction.
func NewWire(t testing.TB, delay time.Duration, to ...string) *Wire {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	w := &Wire{Address: listener.Addr().String(), delay: delay, to: to}
	w.up, w.cut = context.WithCancel(context.Background())
	t.Cleanup(func() {
		listener.Close()
		w.Cut()
	})
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go w.carry(conn)
		}
	}()
	return w
}

// Cut ends every connection, and takes no new one before [Wire.Mend].
func (w *Wire) Cut() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cut()
}

// LoseReplies lets requests through, and ends each connection that a reply comes on, until [Wire.Mend].
func (w *Wire) LoseReplies() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.deaf = true
}

// Mend makes the wire work again.
func (w *Wire) Mend() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.deaf = false
	if w.up.Err() != nil {
		w.up, w.cut = context.WithCancel(context.Background())
	}
}

func (w *Wire) carry(near net.Conn) {
	defer near.Close()
	w.mu.Lock()
	up, turn := w.up, w.turn
	w.turn++
	w.mu.Unlock()
	for i := range w.to {
		far, err := new(net.Dialer).DialContext(up, "tcp", w.to[(turn+i)%len(w.to)])
		if err != nil {
			continue
		}
		defer far.Close()
		ended := make(chan struct{}, 2)
		go func() { w.pass(up, near, far, false); ended <- struct{}{} }()
		go func() { w.pass(up, far, near, true); ended <- struct{}{} }()
		select {
		case <-ended:
		case <-up.Done():
		}
		return
	}
}

func (w *Wire) pass(up context.Context, from, to net.Conn, replies bool) {
	buffer := make([]byte, 1<<20)
	for {
		n, err := from.Read(buffer)
		time.Sleep(w.delay)
		w.mu.Lock()
		lost := replies && w.deaf
		w.mu.Unlock()
		// The connections of a wire that is cut take a moment to close.
		if lost || up.Err() != nil {
			return
		}
		if _, failed := to.Write(buffer[:n]); err != nil || failed != nil {
			return
		}
	}
}
