// Package relay is the hook's short cut to the local server.
//
// The hook starts before every tool call, and most of a Go program's start-up
// is the initialisation of libraries that the hook has no use for. So this
// package runs before theirs: from package first on Linux, and from its own init
// on macOS. It passes the raw payload to the server over a Unix socket, prints
// the reply and exits. The server runs the same code that the hook would have run.
//
// The relay decides nothing. Whenever it gets no final reply (no server, another
// version, a held call, a large payload), it returns, the program starts as usual, and the hook
// goes on from [Handover].
//
// Go initialises a package as soon as its imports are ready, so this one must
// import next to nothing. TestRelayRunsBeforeTheLibraries guards that.
package relay

import "time"

// Socket is the name of the server's socket in the state folder.
const Socket = "hook.sock"

// The hook's limits. That of the input is for a silence, and that of the answer
// is shared by the relay and the hook that takes over.
const (
	MaxPayload    = 64 << 20
	InputTimeout  = 5 * time.Second
	AnswerTimeout = 10 * time.Second
)

// MaxRelayed is the size of the largest payload that goes to the server. A
// larger one is read in the hook's own process, whose memory goes when it ends.
const MaxRelayed = 2 << 20

// variables are all that the server learns of the hook's environment. The rest,
// with the agent's API keys, stays in this process. The plugins cannot be
// imported here, so a test holds the list equal to what they declare.
var variables = [...]string{
	"HOME", "VANZIK_HOME", "VANZIK_URL", "VANZIK_TENANT_ID", "VANZIK_API_KEY",
	"CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "CURSOR_PROJECT_DIR", "DEVIN_PROJECT_DIR", "GEMINI_CLI_HOME",
	"APPDATA", "FACTORY_HOME_OVERRIDE", "QWEN_HOME", "XDG_CONFIG_HOME",
}

// A request is one frame and then the payload, up to the end of the stream. A
// frame is a little-endian 32-bit length and that many bytes. The request's
// frame holds NUL-terminated strings: the version, the working directory, the
// program as it was named, the hook's arguments, an empty string, and the
// [variables] that are set.
//
// A reply is one frame, whose first byte is one of these.
const (
	// Final is followed by the exit status, a frame of standard output, and
	// standard error.
	Final = 'F'
	// Held is followed by the approvals to wait for.
	Held = 'H'
	// Declined means that the server checked nothing.
	Declined = 'D'
)

// Progress is how far the relay got.
type Progress struct {
	Start time.Time
	// Input is what was read from standard input.
	Input [][]byte
	// Waited is how long the relay waited for it.
	Waited time.Duration
	// Held is the body of a [Held] reply.
	Held []byte
}

// Handover is where the ordinary hook takes over.
var Handover = Progress{Start: time.Now()}

// AppendFrame appends body to dst as one frame.
func AppendFrame(dst, body []byte) []byte {
	n := len(body)
	return append(append(dst, byte(n), byte(n>>8), byte(n>>16), byte(n>>24)), body...) //nolint:gosec // One byte at a time.
}

// CutFrame splits data after its first frame, if that is complete.
func CutFrame(data []byte) (body, rest []byte, ok bool) {
	if len(data) < 4 {
		return nil, nil, false
	}
	n := int(data[0]) | int(data[1])<<8 | int(data[2])<<16 | int(data[3])<<24
	if n < 0 || n > len(data)-4 {
		return nil, nil, false
	}
	return data[4 : 4+n], data[4+n:], true
}
