package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/drover-run/drover/internal/testenv"
)

// A browser is one tab of a real Chromium, which is used by mouse and keyboard.
type browser struct {
	*testing.T
	tab context.Context
}

func chromiumTool(t *testing.T) string {
	return testenv.Tool(t, "chromium", "apt-get install chromium")
}

// startBrowser fails the test if a page's script throws, or breaks the page's policy.
func startBrowser(t *testing.T) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromiumTool(t)), chromedp.DisableGPU, chromedp.StartTimeout(patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, free := chromedp.NewExecAllocator(context.Background(), options...) // with a fresh profile
	tab, closeTab := chromedp.NewContext(allocator)
	messages, ended := chromedp.Console(tab), make(chan struct{})
	go func() {
		defer close(ended)
		for m, err := range messages {
			if err == nil && (m.Type == chromedp.ConsoleException || strings.Contains(m.Text, "Content Security Policy")) {
				t.Errorf("the browser says: %s", m.Text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		free()
		<-ended
	})
	b := &browser{t, tab}
	b.look(laptop, "light")
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	check(b.T, chromedp.Do(ctx, steps...))
}

// eval returns the value of a script, in which each %s is an argument as JSON.
func eval[T any](b *browser, script string, args ...any) T {
	b.Helper()
	for i, arg := range args {
		text, err := json.Marshal(arg)
		check(b.T, err)
		args[i] = text
	}
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	v, err := chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf(script, args...), chromedp.EvalAwaitPromise))
	check(b.T, err)
	return v
}

// open loads an address afresh.
func (b *browser) open(address string) {
	b.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
}

// await waits until a script gives true.
func (b *browser) await(script string, args ...any) {
	b.Helper()
	for deadline := time.Now().Add(patience); !eval[bool](b, "Boolean("+script+")", append([]any{}, args...)...); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("waited in vain for %s with %q, at:\n%.4000s", script, args, b.text("body"))
		}
	}
}

func (b *browser) text(selector string) string {
	b.Helper()
	return eval[string](b, `document.querySelector(%s)?.innerText ?? ""`, selector)
}

func (b *browser) count(selector string) int {
	b.Helper()
	return eval[int](b, `document.querySelectorAll(%s).length`, selector)
}

// sees waits until an element shows all of some texts.
func (b *browser) sees(selector string, texts ...string) {
	b.Helper()
	b.await(`!document.querySelector("#page[aria-busy]") && [...document.querySelectorAll(%s)].some(e => %s.every(text => e.innerText.includes(text)))`,
		selector, append([]string{}, texts...))
}

// clickTimes presses the mouse on an element. Twice is a double click.
func (b *browser) clickTimes(selector string, times int) {
	b.Helper()
	b.sees(selector)
	at := eval[[2]float64](b, `(e => (e.scrollIntoView({block: "center"}), e = e.getClientRects()[0], [e.x + e.width/2, e.y + e.height/2]))(document.querySelector(%s))`, selector)
	for n := range times {
		b.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(n+1)))
	}
}

func (b *browser) click(selector string) {
	b.Helper()
	b.clickTimes(selector, 1)
}

// press gives an element the focus, and then presses keys.
func (b *browser) press(selector, keys string) {
	b.Helper()
	b.sees(selector)
	eval[bool](b, `(e => (e.focus(), e.select?.(), true))(document.querySelector(%s))`, selector)
	b.do(chromedp.KeyEvent(keys))
}

// The widths of a window.
const laptop, phone = 1200, 380

func (b *browser) look(width int64, scheme string) {
	b.Helper()
	b.do(chromedp.EmulateViewport(width, 760))
	_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	check(b.T, err)
}

// faults lists what no screen may have.
const faults = `[
	document.documentElement.scrollWidth > innerWidth && "it is wider than the window",
	...[...document.querySelectorAll("input:not([type=hidden]), select, textarea")].map(e => !e.labels.length && e.name + " has no label"),
	...[...document.querySelectorAll("[id]")].map(e => document.getElementById(e.id) !== e && "two elements are " + e.id),
	document.cookie && "it has a cookie",
].filter(Boolean)`

// screen checks the page in a narrow dark window and a wide light one. It saves pictures of both if
// $DROVER_SCREENSHOTS names a folder.
func (b *browser) screen(name string) {
	b.Helper()
	for _, window := range []struct {
		width  int64
		scheme string
	}{{phone, "dark"}, {laptop, "light"}} {
		b.look(window.width, window.scheme)
		for _, fault := range eval[[]string](b, faults) {
			b.Errorf("%s, at %d pixels: %s", name, window.width, fault)
		}
		if dir := os.Getenv("DROVER_SCREENSHOTS"); dir != "" {
			picture, err := chromedp.Run(b.tab, chromedp.FullScreenshot(100))
			check(b.T, err)
			check(b.T, os.WriteFile(filepath.Join(dir, name+"-"+window.scheme+".png"), picture, 0o644))
		}
	}
}

// consoleOf returns the address that web or dev has printed.
func consoleOf(t *testing.T, p *process) (address string) {
	t.Helper()
	eventually(t, "the console's address", func() bool {
		address = strings.TrimSpace(regexp.MustCompile(`http://\S+#token=\w+\n`).FindString(p.output()))
		return address != ""
	})
	return address
}
