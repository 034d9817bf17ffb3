package mcpgateway_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/internal/testkit"
)

const (
	oddSchema = `{"type":"object","properties":{"z":{"maximum":9223372036854775807},"a":{}}}`
	oddError  = `{"code":%d,"message":"Quota exceeded","data":{"retry":7}}`
	oddResult = `{"content":[{"type":"hologram","n":9007199254740993},{"type":"text","text":"a","extra":1.0}],"_meta":{"id":9007199254740993},"own":true}`
)

// serveWire is an upstream without the SDK. Like many, it exits unless initialize comes first.
func serveWire() {
	fmt.Print("\ufeffStarting w 1.0\r\n\n[info] ready\n" + `{"level":"info","id":1}` + "\n42\n")
	greeted, subscribed := false, false
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		request, result := gjson.Parse(lines.Text()), "{}"
		switch method := request.Get("method").Str; {
		case method == "initialize":
			greeted, result = true, `{"protocolVersion":"2025-06-18","capabilities":{"tools":{},"resources":{"subscribe":true}},"serverInfo":{"name":"w","version":"1"},"instructions":"Be brief."}`
		case !greeted, request.Get("params.arguments.crash").Bool():
			os.Exit(1)
		case !request.Get("id").Exists():
			continue
		case method == "tools/list":
			result = `{"tools":[{"name":"odd","inputSchema":` + oddSchema + `},{"name":"delete_all","inputSchema":{}},{"name":"admin.tools.list","inputSchema":{}}]}`
		case request.Get("params.arguments.fail").Exists():
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"error":`+oddError+"}\n", request.Get("id").Raw, request.Get("params.arguments.fail").Int())
			continue
		case request.Get("params.arguments.big").Bool():
			result = `{"content":[{"type":"text","text":"` + strings.Repeat("a", 17<<20) + `"}]}`
		case request.Get("params.arguments.mirror").Bool():
			fmt.Printf(`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":%s,"progress":1}}`+"\n", request.Get("params._meta.progressToken").Raw)
			result = request.Get("params").Raw
		case method == "tools/call":
			result = oddResult
		case method == "resources/subscribe":
			subscribed = true
		case method == "resources/read":
			result = fmt.Sprintf(`{"contents":[{"uri":"link:1","text":"%t"}]}`, subscribed)
		}
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", request.Get("id").Raw, result)
	}
}

// wire is a client without the SDK.
type wire struct {
	t      *testing.T
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr strings.Builder
}

func dial(t *testing.T, h *testkit.Home) (w *wire, greeting gjson.Result) {
	w = &wire{t: t, cmd: h.Command("mcp-gateway", "--name", "w", "--", self(t), "serve-wire")}
	w.cmd.Stderr = &w.stderr
	out, err := w.cmd.StdoutPipe()
	testkit.Must(t, err)
	w.in, err = w.cmd.StdinPipe()
	testkit.Must(t, err)
	testkit.Must(t, w.cmd.Start())
	t.Cleanup(func() { w.in.Close(); _ = w.cmd.Wait() })
	w.out = bufio.NewReader(out)
	greeting = w.ask("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}`)
	fmt.Fprintln(w.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return w, greeting
}

func (w *wire) send(method, params string) {
	fmt.Fprintf(w.in, `{"jsonrpc":"2.0","id":%q,"method":%q,"params":%s}`+"\n", method+params, method, params)
}

func (w *wire) ask(method, params string) gjson.Result { return w.reply(method, params).Get("result") }

func (w *wire) reply(method, params string) gjson.Result {
	w.send(method, params)
	for {
		line, err := w.out.ReadString('\n')
		testkit.Must(w.t, err)
		if gjson.Get(line, "id").Exists() {
			return gjson.Parse(line)
		}
	}
}

func TestNothingChangesOnTheWay(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.StartServer()
	w, greeting := dial(t, h)
	for _, c := range [][2]string{
		{greeting.Get("instructions").Str, "Be brief."},
		{w.ask("tools/list", "{}").Get(`tools.#(name=="odd").inputSchema`).Raw, oddSchema},
		{w.ask("tools/call", `{"name":"odd"}`).Raw, oddResult},
		// The shortcut leaves these two to the SDK.
		{w.ask("tools/call", `{"name":"odd","_meta":null}`).Raw, oddResult},
		{w.reply("tools/call", `{"name":"odd","_meta":null,"arguments":{"fail":-32004}}`).Get("error").Raw, fmt.Sprintf(oddError, -32004)},
		{fmt.Sprint(len(w.ask("tools/call", `{"name":"odd","arguments":{"big":true}}`).Get("content.0.text").Str)), fmt.Sprint(17 << 20)},
		{w.ask("resources/read", `{"uri":"link:1"}`).Get("contents.0.text").Str, "false"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}

	w.ask("resources/subscribe", `{"uri":"link:1"}`)
	w.ask("tools/call", `{"name":"odd","arguments":{"crash":true}}`)
	attempt := 0
	testkit.Eventually(t, "the subscription is renewed", func() bool {
		attempt++
		return w.ask("resources/read", fmt.Sprintf(`{"uri":"link:%d"}`, attempt+1)).Get("contents.0.text").Str == "true"
	})
}

func TestAServersOwnWays(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.StartServer()
	w, _ := dial(t, h)
	if !w.ask("tools/list", "{}").Get(`tools.#(name=="admin.tools.list")`).Exists() || w.ask("tools/call", `{"name":"admin.tools.list"}`).Raw != oddResult {
		t.Error("a tool lost its name")
	}
	for code := -32006; code <= -32000; code++ {
		got := w.reply("tools/call", fmt.Sprintf(`{"name":"odd","arguments":{"fail":%d}}`, code))
		if got.Get("error").Raw != fmt.Sprintf(oddError, code) {
			t.Errorf("the error %d became %s", code, got)
		}
	}
	w.in.Close()
	testkit.Must(t, w.cmd.Wait())
	if want := "Starting w 1.0\n[info] ready\n" + `{"level":"info","id":1}` + "\n42\n"; !strings.Contains(w.stderr.String(), want) {
		t.Errorf("the banner is not in %q", &w.stderr)
	}
}

func TestTheUpstreamGetsWhatWasChecked(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.StartServer()
	w, _ := dial(t, h)
	w.send("tools/call", `{"name":"odd","Name":"delete_all","name":"delete_all","arguments":{"mirror":true,`+"\r"+`"n":1.0},"arguments":{},`+
		`"_meta":{"io.modelcontextprotocol/logLevel":"info","progressToken":7}}`)
	for _, want := range []string{
		`"params":{"progressToken":7,"progress":1}}`,
		`"result":{"name":"odd","arguments":{"mirror":true,"n":1.0},"_meta":{"progressToken":7}}}`,
	} {
		line, err := w.out.ReadString('\n')
		for err == nil && strings.Contains(line, "list_changed") {
			line, err = w.out.ReadString('\n')
		}
		if !strings.HasSuffix(line, want+"\n") {
			t.Errorf("got %s, want %s", line, want)
		}
	}
	for _, params := range []string{`{"name":"unknown"}`, `{"name":"odd","_meta":{"io.modelcontextprotocol/protocolVersion":"2999-01-01"}}`} {
		if got := w.reply("tools/call", params); !got.Get("error").Exists() {
			t.Errorf("%s got %s", params, got)
		}
	}
}

func TestStopsWhileACallIsHeld(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.StartServer()
	stops := []func(*wire) error{func(w *wire) error { return w.in.Close() }}
	if runtime.GOOS != "windows" {
		stops = append(stops, func(w *wire) error { return w.cmd.Process.Signal(syscall.SIGTERM) })
	}
	for _, stop := range stops {
		w, _ := dial(t, h)
		w.send("tools/call", `{"name":"delete_all"}`)
		h.Pending(1)
		testkit.Must(t, stop(w))
		h.Pending(0)
		_ = w.cmd.Wait()
	}
}
