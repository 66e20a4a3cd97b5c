package browser

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// The widths in CSS pixels.
const (
	desktop = 1280
	tablet  = 768
	phone   = 390
)

// A tab is a page in a browser of its own. Its methods end the test on an error.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// serve returns the address of a server that lasts as long as the test.
func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// newTab starts a browser. Any error in its console fails the test.
func newTab(t *testing.T) *tab {
	t.Helper()
	program := os.Getenv("CRONEXPR_CHROMIUM")
	if program == "" {
		var err error
		program, err = exec.LookPath("chromium")
		if err != nil {
			t.Skip("no chromium on PATH, and CRONEXPR_CHROMIUM names none")
		}
	}
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-back-forward-cache", true), // so that Back builds the page anew, which is the harder case
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),    // as root, Chromium does not start with its sandbox
	)
	ctx, stopWaiting := context.WithTimeout(context.Background(), 2*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	done := make(chan struct{})
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		stopWaiting()
		<-done
	})

	messages := chromedp.Console(ctx)
	go func() {
		defer close(done)
		for m, err := range messages {
			if err == nil && (m.Type == chromedp.ConsoleException || m.Type == "error") && !strings.HasSuffix(m.URL, "/favicon.ico") {
				t.Errorf("in the console: %s (%s:%d)", m.Text, m.URL, m.Line+1)
			}
		}
	}()
	return &tab{t, ctx}
}

// with returns the same tab for a subtest.
func (b *tab) with(t *testing.T) *tab { return &tab{t, b.ctx} }

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// open loads a page afresh in a window of some width. A phone's has a touch screen.
func (b *tab) open(url string, width int64) {
	b.t.Helper()
	var options []chromedp.EmulateViewportOption
	if width == phone {
		options = append(options, chromedp.EmulateMobile, chromedp.EmulateTouch)
	}
	b.do(chromedp.Navigate("about:blank"), chromedp.EmulateViewport(width, 800, options...), chromedp.Navigate(url))
}

// eval returns the value of a JavaScript expression.
func eval[T any](b *tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// waitFor returns once a JavaScript condition holds, in this page or one that is being loaded.
func (b *tab) waitFor(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](condition))
		if holds {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("%s never held: %v", condition, err)
		}
	}
}

// texts returns the text of each element that a selector finds and that is not hidden.
func (b *tab) texts(selector string) []string {
	b.t.Helper()
	return eval[[]string](b, "[...document.querySelectorAll(`"+selector+"`)].filter(e => e.checkVisibility()).map(e => e.textContent.trim())")
}

// want fails the test unless a selector finds just these texts.
func (b *tab) want(selector string, texts ...string) {
	b.t.Helper()
	if got := b.texts(selector); !slices.Equal(got, texts) {
		b.t.Errorf("%s:\n got %q\nwant %q", selector, got, texts)
	}
}

// wantSome fails the test unless something that a selector finds contains a text.
func (b *tab) wantSome(selector, text string) {
	b.t.Helper()
	if got := b.texts(selector); !slices.ContainsFunc(got, func(s string) bool { return strings.Contains(s, text) }) {
		b.t.Errorf("%s: %q is not in %q", selector, text, got)
	}
}

// checkFits fails the test if the page is wider than its window.
func (b *tab) checkFits(width int64) {
	b.t.Helper()
	if got := eval[int64](b, "document.documentElement.scrollWidth"); got > width {
		b.t.Errorf("the page is %d px wide in a window of %d", got, width)
	}
}

// screenshot saves what the window shows, if pictures are wanted.
func (b *tab) screenshot(name string) {
	b.t.Helper()
	directory := os.Getenv("CRONEXPR_SCREENSHOTS")
	if directory == "" {
		return
	}
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(directory, name+".png"), picture, 0o644)
	}
	if err != nil {
		b.t.Fatal(err)
	}
}
