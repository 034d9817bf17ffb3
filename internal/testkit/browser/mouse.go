//go:build e2e

package browser

import (
	"fmt"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/vanzik/vanzik/internal/testkit"
)

// ClickAt clicks whatever is at a point of the window.
func (p *Page) ClickAt(x, y float64) {
	p.t.Helper()
	run(p, "click at a point", chromedp.MouseClickXY(x, y))
}

// ShiftClickAt is [Page.ClickAt] with the shift key down.
func (p *Page) ShiftClickAt(x, y float64) {
	p.t.Helper()
	run(p, "shift-click at a point", chromedp.MouseClickXY(x, y, chromedp.ButtonModifiers(kb.ModifierShift)))
}

// DoubleClickAt selects the word at a point of the window.
func (p *Page) DoubleClickAt(x, y float64) {
	p.t.Helper()
	run(p, "double-click at a point", chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
}

// Centre returns where in the window an element stands now. Unlike a click by
// selector, it scrolls nothing.
func (p *Page) Centre(selector string) (x, y float64) {
	p.t.Helper()
	point := p.Eval(fmt.Sprintf(`(box => [box.x + box.width / 2, box.y + box.height / 2].join(" "))(document.querySelector(%q).getBoundingClientRect())`, selector))
	_, err := fmt.Sscan(point, &x, &y)
	testkit.Must(p.t, err)
	return x, y
}
