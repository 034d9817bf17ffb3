package testkit

import (
	"net"
	"strconv"
	"testing"
)

func TestAPortIsFreeThoughACopyOfItsSocketIsOpen(t *testing.T) {
	address := "127.0.0.1:" + strconv.Itoa(FreePort(t))
	listener, err := net.Listen("tcp", address)
	Must(t, err)
	inChild, err := listener.(*net.TCPListener).File()
	Must(t, err)
	defer inChild.Close()
	if canListen(address) {
		t.Error("a port that is in use counts as free")
	}

	stopListening(listener)
	Must(t, listener.Close())
	if !canListen(address) {
		t.Error("the copy keeps the port")
	}
}
