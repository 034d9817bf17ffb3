//go:build e2e

package browser

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/vanzik/vanzik/internal/testkit"
)

// Page is the one tab of a browser with an empty profile.
type Page struct {
	t   testing.TB
	ctx context.Context
}

// Open starts a browser, which ends with the test, and loads url. The variable
// CHROME_PATH names a browser that is not in one of the usual places.
func Open(t testing.TB, url string) *Page {
	t.Helper()
	home := testkit.TempDir(t)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.WindowSize(1280, 800), chromedp.StartTimeout(2*time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		chromedp.NoInheritEnv, chromedp.Env("HOME="+home, "PATH="+os.Getenv("PATH")),
	)
	if path := os.Getenv("CHROME_PATH"); path != "" {
		options = append(options, chromedp.ExecPath(path))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	var watcher sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		stop()
		watcher.Wait()
	})
	testkit.Must(t, chromedp.Do(ctx))
	messages := chromedp.Console(ctx)
	watcher.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.IsException() || strings.Contains(m.Text, "Content Security Policy") {
				t.Errorf("%s:%d: %s", m.URL, m.Line+1, m)
			}
		}
	})
	p := &Page{t, ctx}
	p.Go(url)
	return p
}

func run[T any](p *Page, what string, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, time.Minute)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		p.t.Fatalf("%s: %v", what, err)
	}
	return result
}

// Go loads a page.
func (p *Page) Go(url string) {
	p.t.Helper()
	run(p, "load "+url, chromedp.Navigate(url))
}

// Click waits for the first element that matches selector, and clicks it.
func (p *Page) Click(selector string) {
	p.t.Helper()
	run(p, "click "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// Press sends keys to whatever has the focus. As with a keyboard, and unlike
// with chromedp's own action, a key that the page handles types nothing.
func (p *Page) Press(keys string) {
	p.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, *event)
			testkit.Must(p.t, err)
		}
	}
}

// Type clicks a field and types into it.
func (p *Page) Type(selector, text string) {
	p.t.Helper()
	p.Click(selector)
	p.Press(text)
}

// Paste puts text into the focused field at once, line breaks included.
func (p *Page) Paste(text string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	testkit.Must(p.t, err)
}

// Eval returns the value of a JavaScript expression, or of its promise, as a string.
func (p *Page) Eval(expression string) string {
	p.t.Helper()
	return run(p, expression, chromedp.Evaluate[string]("(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise))
}

func textOf(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText).join("\n")`, selector)
}

// Text returns the visible text of the elements that match selector.
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return p.Eval(textOf(selector))
}

// WaitText waits until the elements that match selector show want.
func (p *Page) WaitText(selector, want string) {
	p.t.Helper()
	p.Wait(fmt.Sprintf("%s.includes(%q)", textOf(selector), want))
}

// Wait waits until a JavaScript expression is true, through any change of page.
func (p *Page) Wait(expression string) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if ok, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")")); ok {
			return
		}
	}
	p.t.Fatalf("timed out waiting for %s; the page shows:\n%.1500s", expression, p.Text("body"))
}

// Emulate sets the size of the window, and the system's colours: "light" or "dark".
func (p *Page) Emulate(width, height int64, colours string) {
	p.t.Helper()
	var touch []chromedp.EmulateViewportOption
	if width < 600 {
		touch = append(touch, chromedp.EmulateTouch)
	}
	run(p, "resize", chromedp.EmulateViewport(width, height, touch...))
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: colours}},
	})
	testkit.Must(p.t, err)
}

// SetZone moves the browser to a time zone, such as "Asia/Kathmandu".
func (p *Page) SetZone(zone string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
	testkit.Must(p.t, err)
}

// Inspect checks that the page fits a desktop and a phone, and that every
// control has a name. If SCREENSHOTS names a folder, it saves a picture there
// of each size in light and dark.
func (p *Page) Inspect(name string) {
	p.t.Helper()
	if unnamed := p.Eval(`[...document.querySelectorAll("a, button, input:not([type=hidden]), select, textarea")]
		.filter(e => !e.ariaLabel && !e.labels?.length && !(e.matches("a, button") && e.textContent.trim()))
		.map(e => e.outerHTML).join("\n")`); unnamed != "" {
		p.t.Errorf("%s: controls without a name:\n%s", name, unnamed)
	}
	for _, size := range [][2]int64{{390, 800}, {1280, 800}} {
		for _, colours := range []string{"dark", "light"} {
			p.Emulate(size[0], size[1], colours)
			if extra := p.Eval("document.documentElement.scrollWidth - document.documentElement.clientWidth"); extra != "0" {
				p.t.Errorf("%s is %s pixels too wide at %d", name, extra, size[0])
			}
			if dir := os.Getenv("SCREENSHOTS"); dir != "" {
				picture := run(p, "screenshot", chromedp.CaptureScreenshot())
				testkit.Must(p.t, os.WriteFile(fmt.Sprintf("%s/%s-%d-%s.png", dir, name, size[0], colours), picture, 0o644))
			}
		}
	}
}
