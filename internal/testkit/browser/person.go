//go:build e2e

package browser

import (
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/vanzik/vanzik/internal/testkit"
)

// ClickAt clicks whatever is at a point of the window.
func (p *Page) ClickAt(x, y float64) {
	p.t.Helper()
	run(p, "click at a point", chromedp.MouseClickXY(x, y))
}

// Paste puts text into the focused field at once, line breaks included.
func (p *Page) Paste(text string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	testkit.Must(p.t, err)
}

// SetZone moves the browser to a time zone, such as "Asia/Kathmandu".
func (p *Page) SetZone(zone string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
	testkit.Must(p.t, err)
}
