package mcpgateway

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/settingsedit"
)

// MaxMessage replaces the SDK's 16 MiB, which the result for one photo can pass.
const MaxMessage = 256 << 20

// stopTime is how long a program gets to end after its input closes, and again after a signal.
const stopTime = 5 * time.Second

// Program is the transport to a server that the gateway starts. Unlike the
// SDK's, it survives a server that prints other things among its messages.
type Program struct {
	Argv, Env []string
	// Stderr gets the server's own, and the lines of its output that are no messages.
	Stderr io.Writer

	direct direct
}

// Connect implements [mcp.Transport]. It can be called once.
func (p *Program) Connect(ctx context.Context) (mcp.Connection, error) {
	running, terminate := context.WithCancel(context.WithoutCancel(ctx))
	cmd := exec.CommandContext(running, p.Argv[0], p.Argv[1:]...)
	cmd.Env, cmd.Stderr, cmd.WaitDelay = p.Env, p.Stderr, stopTime
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		terminate()
		return nil, err
	}
	p.direct.in, p.direct.ended = in, make(chan struct{})
	messages := newSieve(out, func(line []byte) bool {
		if isMessage(line) {
			return p.direct.take(line)
		}
		fmt.Fprintf(p.Stderr, "%s\n", line)
		return true
	})
	transport := &mcp.IOTransport{Reader: io.NopCloser(messages), Writer: &input{in, cmd, terminate, p.direct.ended}, MaxLineLength: -1}
	return transport.Connect(ctx)
}

// isMessage tells JSON-RPC, alone or in a batch, from a banner or a log in JSON.
func isMessage(line []byte) bool {
	if !gjson.ValidBytes(line) {
		return false
	}
	version := "jsonrpc"
	if line[0] == '[' {
		version = "0.jsonrpc"
	}
	return gjson.GetBytes(line, version).Str == "2.0"
}

// input is a program's standard input. Closing it ends the program.
type input struct {
	io.WriteCloser
	cmd       *exec.Cmd
	terminate func()
	ended     chan struct{}
}

func (in *input) Close() error {
	close(in.ended)
	defer in.terminate()
	defer time.AfterFunc(stopTime, in.terminate).Stop()
	return errors.Join(in.WriteCloser.Close(), in.cmd.Wait())
}

// sieve reads lines, and passes on those that its owner does not take.
type sieve struct {
	lines *bufio.Scanner
	// take gets each line that is not blank. The line is valid only during the call.
	take func(line []byte) bool
	rest bytes.Buffer
}

func newSieve(r io.Reader, take func(line []byte) bool) *sieve {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), MaxMessage)
	return &sieve{lines: lines, take: take}
}

func (s *sieve) Read(p []byte) (int, error) {
	for s.rest.Len() == 0 {
		if !s.lines.Scan() {
			return 0, cmp.Or(s.lines.Err(), io.EOF)
		}
		line := bytes.TrimSpace(settingsedit.TrimBOM(s.lines.Bytes()))
		if len(line) > 0 && !s.take(line) {
			s.rest.Write(line)
			s.rest.WriteByte('\n')
		}
	}
	return s.rest.Read(p)
}
