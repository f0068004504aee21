//go:build services

package test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/boomgate/boomgate/internal/sim/services"
)

var screenshotDir = flag.String("screenshots", "", "a folder in which to save pictures of the pages")

// browser is a Chromium with one tab.
type browser struct {
	t   *testing.T
	tab context.Context

	mu            sync.Mutex
	consoleErrors []string
}

// browserSlots keeps browsers from starving the other tests on a small machine.
var browserSlots = make(chan struct{}, 2)

func openBrowser(t *testing.T, url string) *browser {
	t.Helper()
	browserSlots <- struct{}{}
	t.Cleanup(func() { <-browserSlots })
	tab, stop, err := services.StartChromium(context.WithoutCancel(t.Context()))
	must(t, err)
	t.Cleanup(stop)
	b := &browser{t: t, tab: tab}
	console := chromedp.Console(tab)
	go func() {
		for m, err := range console {
			if err != nil {
				return // The tab has closed.
			}
			if m.Type == chromedp.ConsoleError || m.IsException() {
				b.mu.Lock()
				b.consoleErrors = append(b.consoleErrors, m.String())
				b.mu.Unlock()
			}
		}
	}()
	b.do(chromedp.EmulateViewport(1280, 720), chromedp.Navigate(url))
	return b
}

func inBrowser[T any](b *browser, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := inBrowser(b, chromedp.Steps(steps...))
	must(b.t, err)
}

// evaluate applies a JavaScript function to the first visible element that a selector matches.
func evaluate[T any](b *browser, selector, function string) (T, error) {
	return inBrowser(b, chromedp.Evaluate[T](fmt.Sprintf(`{
		const element = [...document.querySelectorAll(%[1]q)].find((e) => e.checkVisibility());
		if (!element) throw "nothing visible matches " + %[1]q;
		(%[2]s)(element);
	}`, selector, function)))
}

// needLoaded is a statement that fails until a page is whole, and its scripts have run.
const needLoaded = `if (document.readyState !== "complete") throw "the page is still loading";`

// see waits until an element is visible and shows every text.
func (b *browser) see(selector string, texts ...string) {
	b.t.Helper()
	eventually(b.t, func() error {
		shown, err := evaluate[string](b, selector, "(e) => e.innerText")
		return errors.Join(err, contains(selector, shown, texts...))
	})
}

// seeNo waits until a selector matches nothing. A page that is still loading proves nothing.
func (b *browser) seeNo(selector string) {
	b.t.Helper()
	eventually(b.t, func() error {
		count, err := inBrowser(b, chromedp.Evaluate[int](fmt.Sprintf("{ %s document.querySelectorAll(%q).length; }", needLoaded, selector)))
		return errors.Join(err, same("matches of "+selector, count, 0))
	})
}

// centre waits for an element that can be pressed, and returns where it is.
func (b *browser) centre(selector string) (x, y float64) {
	b.t.Helper()
	return b.locate(selector, "")
}

// aim is centre for a press that follows at once. A live page holds still under a
// finger, and is told of this one now, so that no update moves the element first.
func (b *browser) aim(selector string) (x, y float64) {
	b.t.Helper()
	return b.locate(selector, `document.dispatchEvent(new Event("pointerdown"));`)
}

func (b *browser) locate(selector, onceFound string) (x, y float64) {
	b.t.Helper()
	var at [2]float64
	eventually(b.t, func() (err error) {
		at, err = evaluate[[2]float64](b, selector+":not(:disabled)", `(e) => {`+needLoaded+`
			if (document.querySelector(":modal") && !e.closest(":modal")) throw "a dialog is in the way";`+onceFound+`
			e.scrollIntoView({ block: "nearest" });
			const box = e.getBoundingClientRect();
			return [box.x + box.width / 2, box.y + box.height / 2];
		}`)
		return err
	})
	return at[0], at[1]
}

// press clicks where an element is, since a live page may replace the element itself at any moment.
func (b *browser) press(selector string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.aim(selector)))
}

// popUp presses a link that opens a window, and returns that.
func (b *browser) popUp(selector string) *browser {
	b.t.Helper()
	b.press(selector)
	opened := &browser{t: b.t}
	eventually(b.t, func() error {
		windows, err := chromedp.Targets(b.tab)
		for _, window := range windows {
			if window.OpenerID != "" && window.URL != "" {
				tab, closeTab := chromedp.NewContext(b.tab, chromedp.WithTargetID(window.TargetID))
				b.t.Cleanup(closeTab)
				opened.tab = tab
				return chromedp.Do(tab)
			}
		}
		return errors.Join(err, errors.New("no window has opened"))
	})
	return opened
}

func (b *browser) doubleTap(selector string) {
	b.t.Helper()
	x, y := b.aim(selector)
	b.do(chromedp.MouseClickXY(x, y), chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
}

func (b *browser) script(statements string) {
	b.t.Helper()
	_, err := inBrowser(b, chromedp.Evaluate[bool](statements+"true"))
	must(b.t, err)
}

func (b *browser) write(selector, text string) {
	b.t.Helper()
	b.press(selector)
	b.do(chromedp.KeyEvent(text))
}

// wantQuietConsole logs an error of its own, so that every earlier one has arrived, and checks that there was no other.
// Chromium logs each answer that is a refusal, so a test names the statuses that it has asked for.
func (b *browser) wantQuietConsole(refusals ...int) {
	b.t.Helper()
	b.script(`console.error("end of test");`)
	eventually(b.t, func() error {
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, status := range refusals {
			b.consoleErrors = slices.DeleteFunc(b.consoleErrors, func(e string) bool { return strings.Contains(e, fmt.Sprint("status of ", status)) })
		}
		if len(b.consoleErrors) != 1 {
			return fmt.Errorf("the console's errors are %q", b.consoleErrors)
		}
		return contains("the console", b.consoleErrors[0], "end of test")
	})
}

// resize also takes a picture, if pictures were asked for.
func (b *browser) resize(name string, width, height int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, height))
	b.photograph(fmt.Sprintf("%s-%d", name, width))
}

func (b *browser) photograph(name string) {
	b.t.Helper()
	if *screenshotDir != "" {
		picture, err := inBrowser(b, chromedp.CaptureScreenshot())
		must(b.t, err)
		must(b.t, os.WriteFile(filepath.Join(*screenshotDir, name+".png"), picture, 0o600))
	}
}

// checkLayout checks that nothing spills sideways on booth monitors or a phone.
func (b *browser) checkLayout(name string) {
	b.t.Helper()
	b.checkSizes(name, [][2]int64{{390, 844}, {1920, 1080}, {1280, 720}})
}

func (b *browser) checkSizes(name string, sizes [][2]int64) {
	b.t.Helper()
	for _, size := range sizes {
		b.resize(name, size[0], size[1])
		spilling, err := inBrowser(b, chromedp.Evaluate[[]string](
			`[...document.querySelectorAll("html, .card, dialog")].filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.id || e.tagName)`))
		must(b.t, err)
		if len(spilling) > 0 {
			b.t.Errorf("%s, %d pixels wide: %v spill sideways", name, size[0], spilling)
		}
	}
}
