package services

import (
	"context"
	"os"

	"github.com/chromedp/chromedp"
)

// StartChromium starts a headless browser with a new profile, and returns the context of its one tab.
func StartChromium(ctx context.Context) (tab context.Context, stop func(), err error) {
	// The shell renders as the whole browser does, and costs far less to start.
	program, err := Find("chromium-headless-shell", "/usr/lib/chromium")
	if err != nil {
		return nil, nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		// The defaults already turn off sync and background networking.
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// Unlike a person's browser, the shell asks for no language.
		chromedp.Flag("accept-lang", "en-US,en"),
		// Chromium will not start as root with its sandbox on.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	allocator, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	tab, closeTab := chromedp.NewContext(allocator)
	stop = func() {
		closeTab()
		stopBrowser()
	}
	if err := chromedp.Do(tab); err != nil {
		stop()
		return nil, nil, err
	}
	return tab, stop, nil
}
