package llmproxy_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/internal/testkit"
)

// The commands are only judged, never run.
var (
	allowed = shell("echo héllo")
	denied  = shell("cat ~/.ssh/id")
	held    = shell("git push --force")
)

func served(t testing.TB) (*testkit.Home, proxy) {
	h := testkit.NewHome(t)
	h.StartServer()
	return h, start(t, h, mirror)
}

func eachForm(t *testing.T, test func(t *testing.T, d dialect, streamed bool)) {
	for _, d := range dialects() {
		for _, streamed := range []bool{true, false} {
			t.Run(fmt.Sprint(d.name, "/streamed=", streamed), func(t *testing.T) { test(t, d, streamed) })
		}
	}
}

func withoutKeepAlives(s string) string {
	return strings.TrimLeft(regexp.MustCompile(`(event: (ping|keepalive)\n.*|: keep-alive)\n\n`).ReplaceAllString(s, ""), " ")
}

var wantsTools = regexp.MustCompile(`"(stop|finish)_reason":"tool_|"type":"function_call"`)

func TestVerdicts(t *testing.T) {
	t.Parallel()
	h, p := served(t)
	eachForm(t, func(t *testing.T, d dialect, streamed bool) {
		for _, reply := range []string{d.reply(streamed, allowed, allowed), strings.ReplaceAll(d.reply(streamed, allowed), "\n", "\r\n")} {
			if got := withoutKeepAlives(p.relay(t, d, reply, 1)); got != reply {
				t.Errorf("an allowed reply changed:\n%s\nwas\n%s", got, reply)
			}
		}
		got := p.relay(t, d, d.reply(streamed, denied), 7)
		if !strings.Contains(got, intro) || !strings.Contains(got, "Vanzik blocked this Bash call") || strings.Contains(got, "call_0") || wantsTools.MatchString(got) {
			t.Errorf("the turn must end with the reason:\n%s", got)
		}
		got = p.relay(t, d, d.reply(streamed, denied, allowed), 0)
		if strings.Contains(got, "call_0") || !strings.Contains(got, "call_1") || !wantsTools.MatchString(got) {
			t.Errorf("only the second call must be left:\n%s", got)
		}
	})
	if log := h.MustRun("audit", "--json", "--transport", "llm_api_proxy").Stdout; !strings.Contains(log, `"llm-proxy"`) || strings.Contains(log, intro) {
		t.Errorf("audited %s", log)
	}
}

func TestArgumentsThatCannotBeChecked(t *testing.T) {
	t.Parallel()
	_, p := served(t)
	for _, d := range dialects() {
		for arguments, why := range map[string]string{
			`{"command": "ls`:                 "not a JSON object",
			`["ls"]`:                          "not a JSON object",
			`{"command":"ls","command":"id"}`: "command",
			shell(strings.Repeat("x", 5<<20)): "over 4 MiB",
		} {
			if got := p.relay(t, d, d.reply(true, arguments), 0); strings.Contains(got, "call_0") || !strings.Contains(got, "cannot be checked") || !strings.Contains(got, why) {
				t.Errorf("%s, %.40s: got %.2000s", d.name, arguments, got)
			}
		}
		whole := d.reply(true, allowed)
		if got := p.relay(t, d, whole[:strings.Index(whole, "call_0")+150], 0); strings.Contains(got, "call_0") {
			t.Errorf("%s: half a call was released: %s", d.name, got)
		}
	}
}

func TestOtherTools(t *testing.T) {
	t.Parallel()
	h, p := served(t)
	named := func(tool, arguments string) string {
		return p.relay(t, chat, strings.ReplaceAll(chat.reply(true, arguments), `"Bash"`, `"`+tool+`"`), 0)
	}
	for tool, arguments := range map[string]string{
		"exec_command": `{"cmd":"cat ~/.ssh/id"}`, "bash": denied, "Read": `{"file_path":"/a/.ssh/id"}`, "mcp__fs__read_file": `{"path":"/a/.ssh/id"}`,
	} {
		if got := named(tool, arguments); !strings.Contains(got, "deny:filesystem") {
			t.Errorf("%s: %s", tool, got)
		}
	}
	if got := named("get_weather", `{"city":"Oslo"}`); !strings.Contains(got, "call_0") || !strings.Contains(h.MustRun("audit", "--scope", "unmapped").Stdout, "get_weather") {
		t.Errorf("got %s", got)
	}
}

func TestTextAndKeepAlivesFlowWhileACallIsHeld(t *testing.T) {
	for _, d := range dialects() {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			h, p := served(t)
			reply := d.reply(true, held)
			body := bufio.NewReader(post(t, p.url+d.path, reply, 0).Body)
			var got string
			for got == withoutKeepAlives(got) || !strings.Contains(got, intro) {
				line, err := body.ReadString('\n')
				testkit.Must(t, err)
				got += line
			}
			if strings.Contains(got, "call_0") {
				t.Fatalf("released before the answer: %s", got)
			}
			h.MustRun("approve", h.Pending(1)[0])
			if rest, _ := io.ReadAll(body); withoutKeepAlives(got+string(rest)) != reply {
				t.Errorf("got %s%s", got, rest)
			}

			// A client that hangs up takes its approval with it.
			resp := post(t, p.url+d.path, d.reply(false, shell("git reset --hard")), 0)
			h.Pending(1)
			resp.Body.Close()
			h.Pending(0)
		})
	}
}

func TestWithoutAServer(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.NoServer()
	reply := anthropic.reply(true, allowed)
	if got := start(t, h, mirror).relay(t, anthropic, reply, 0); !strings.Contains(got, "fail_closed") || strings.Contains(got, "call_0") {
		t.Errorf("got %s", got)
	}
	if got := start(t, h, mirror, "--fail-open").relay(t, anthropic, reply, 0); withoutKeepAlives(got) != reply {
		t.Errorf("got %s", got)
	}
}

func TestKeysErrorsAndHeadersPassThrough(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.StartServer()
	p := start(t, h, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery == "" {
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			fmt.Fprint(zipped, chat.reply(false, denied))
			zipped.Close()
			return
		}
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprint(w, r.Header.Get("X-Api-Key"), " ", r.URL)
	})
	req, _ := http.NewRequest(http.MethodPost, p.url+"/v1/messages?beta=true", nil)
	req.Header.Set("X-Api-Key", "dummy")
	resp, err := http.DefaultClient.Do(req)
	testkit.Must(t, err)
	if body, _ := io.ReadAll(resp.Body); resp.StatusCode != http.StatusTooManyRequests || resp.Header.Get("Retry-After") != "7" || string(body) != "dummy /v1/messages?beta=true" {
		t.Errorf("got %v %s", resp, body)
	}
	if got := p.relay(t, chat, "", 0); !strings.Contains(got, "Vanzik blocked") {
		t.Errorf("a compressed reply was not checked: %q", got)
	}
}

// BenchmarkFirstToken compares the time to the first text through the proxy with a direct connection.
func BenchmarkFirstToken(b *testing.B) {
	_, p := served(b)
	reply := anthropic.reply(true)
	var times [2][]time.Duration
	for b.Loop() {
		for i, base := range []string{p.direct, p.url} {
			start := time.Now()
			body := bufio.NewReader(post(b, base+anthropic.path, reply, 0).Body)
			for line := ""; !strings.Contains(line, intro); {
				var err error
				line, err = body.ReadString('\n')
				testkit.Must(b, err)
			}
			times[i] = append(times[i], time.Since(start))
			_, _ = io.Copy(io.Discard, body)
		}
	}
	b.ReportMetric(testkit.Millis(times[1])-testkit.Millis(times[0]), "added-ms")
}

// BenchmarkLongStream reports the proxy's peak memory after 10 MB of text, and after 100 MB more.
func BenchmarkLongStream(b *testing.B) {
	h := testkit.NewHome(b)
	h.NoServer()
	event := fmt.Sprintf("event: content_block_delta\ndata: {\"type\":\"content_block_delta\",\"index\":0,\"delta\":{\"type\":\"text_delta\",\"text\":%q}}\n\n", strings.Repeat("word ", 20))
	megabyte := bytes.Repeat([]byte(event), 1<<20/len(event))
	sizes := make(chan int, 1)
	p := start(b, h, func(w http.ResponseWriter, _ *http.Request) {
		for range <-sizes {
			_, _ = w.Write(megabyte)
		}
	})
	for b.Loop() {
		for _, size := range []int{10, 100} {
			sizes <- size
			if n, err := io.Copy(io.Discard, post(b, p.url+anthropic.path, "", 0).Body); err != nil || n < int64(size*len(megabyte)) {
				b.Fatal(n, err)
			}
			b.ReportMetric(testkit.MemoryMB(p.pid, "VmHWM"), fmt.Sprintf("peak-MB-after-%dMB", size))
		}
	}
}
