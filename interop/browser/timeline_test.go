package browser

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// timelinePages runs the command on testdata/shop, and returns the address of its pages.
func timelinePages(t *testing.T) string {
	pages := t.TempDir()
	command := filepath.Join(t.TempDir(), "cronexpr.exe")
	if out, err := exec.Command("go", "-C", "../..", "build", "-o", command, "./cronexpr").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for name, window := range map[string]string{
		"night":  "--from 2027-01-04T22:00 --until +8h",
		"day":    "--from 2027-01-04T22:07",
		"week":   "--from 2027-01-04T22:07 --until +1w",
		"year":   "--from 2027-01-04T22:07 --until +365d",
		"autumn": "--from 2027-10-31T00:00 --until +5h",
	} {
		page := filepath.Join(pages, name+".htm")
		run := exec.Command(command, append(strings.Fields("timeline -f . --zone Europe/Berlin --machine-zone Europe/Berlin "+window), "--html", page)...)
		run.Dir = "testdata/shop"
		out, _ := run.CombinedOutput() // the exit code is for the file that cannot be read
		if _, err := os.Stat(page); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	return serve(t, http.FileServer(http.Dir(pages))) + "/"
}

// pointOn returns the place on the chart that lies a share of the way along it.
func (b *tab) pointOn(share float64) (x, y float64) {
	box := eval[struct{ X, Y, Width, Height float64 }](b, `chart.scrollIntoView({block: "center"}), document.querySelector("#bars").getBoundingClientRect().toJSON()`)
	return box.X + share*box.Width, box.Y + box.Height/2
}

// drag goes along the chart with the mouse, or on a phone with a finger.
func (b *tab) drag(from, to float64, width int64) {
	b.t.Helper()
	x0, y := b.pointOn(from)
	x1, _ := b.pointOn(to)
	if width != phone {
		b.do(chromedp.DragAndDropXY(x0, y, x1, y))
		return
	}
	touch := func(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
		params := input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)}
		if _, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, params); err != nil {
			b.t.Fatal(err)
		}
	}
	touch("touchStart", &input.TouchPoint{X: x0, Y: y})
	touch("touchMove", &input.TouchPoint{X: (x0 + x1) / 2, Y: y})
	touch("touchMove", &input.TouchPoint{X: x1, Y: y})
	touch("touchEnd")
	b.waitFor(`location.hash.includes("from=")`)
}

const (
	names       = "#starting .row b"
	wholeWindow = "11 schedules in the whole window"
)

func TestTimeline(t *testing.T) {
	browser := newTab(t)
	pages := timelinePages(t)
	run := func(name string, test func(b *tab, width int64)) {
		for _, width := range []int64{desktop, phone} {
			t.Run(fmt.Sprint(name, " at ", width), func(t *testing.T) {
				b := browser.with(t)
				b.open(pages+"night.htm", width)
				test(b, width)
			})
		}
	}

	run("rows", func(b *tab, _ int64) {
		b.want("h1", "Mon 2027-01-04 22:00 to Tue 2027-01-05 06:00, Europe/Berlin")
		b.want("#status", wholeWindow)
		b.wantSome(names, "${HOME}/bin/backup.sh")
		b.wantSome(".row .place", filepath.FromSlash("src/Prices.java:2"))
		b.wantSome(".starts", "4 Jan 22:15:30, 5 Jan 00:15:30, 02:15:30, 04:15:30")
		b.wantSome("#unreadable li", "broken.yaml")
		b.wantSome("#unknown .error", "minute: not in the range 0 to 59")
		b.want("#idle summary", "1 with nothing in this window")
		b.want("#idle .row")
	})

	run("drag", func(b *tab, width int64) {
		// The window has 240 columns of two minutes.
		b.drag(187.5/240, 199.5/240, width)
		b.want("#status", "3 schedules from 5 Jan 04:14 to 04:40")
		b.want(".starts", "5 Jan 04:15:30", "5 Jan 04:20", "5 Jan 04:30")
		b.want("#chart .band", "")
		b.want("#unknown .count", "1")
		b.screenshot(fmt.Sprint("timeline-range-", width))
		b.do(chromedp.KeyEvent(kb.Escape))
		b.want("#status", wholeWindow)
		b.want(".band")
		b.wantSome(".starts", "4 Jan 22:15:30, 5 Jan 00:15:30")
	})

	run("keyboard", func(b *tab, _ int64) {
		shift := chromedp.KeyModifiers(chromedp.ModifierShift)
		b.do(chromedp.Focus(chromedp.CSS("#until")), chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.ArrowRight+kb.ArrowRight), chromedp.KeyEvent(kb.ArrowRight, shift))
		b.want("#status", "1 schedule from 4 Jan 22:02 to 22:06")
		b.want(".starts", "4 Jan 22:02, 22:03, 22:04, 22:05")
		b.do(chromedp.KeyEvent(kb.End, shift))
		b.wantSome(".starts", "4 Jan 22:02, 22:03, 22:04, 22:05, 22:06, and 113 more")
		b.do(chromedp.Focus(chromedp.CSS("#from")), chromedp.KeyEvent(kb.ArrowDown))
		b.wantSome("#status", "from 4 Jan 22:04 to 5 Jan 06:00")
		b.do(chromedp.KeyEvent(kb.Escape))
		b.want("#status", wholeWindow)
	})

	run("filter", func(b *tab, width int64) {
		b.do(chromedp.SendKeys(chromedp.CSS("#filter"), "mon"))
		b.want(names, "/opt/shop/bin/monitor-disks")
		b.do(chromedp.Navigate(pages+"day.htm"), chromedp.NavigateBack())
		b.waitFor(`location.pathname.endsWith("night.htm") && document.querySelector("#filter")?.value === "mon"`)
		b.want(names, "/opt/shop/bin/monitor-disks")
		b.open(pages+"night.htm", width)
		b.do(chromedp.SendKeys(chromedp.CSS("#filter"), "EXPORT west"))
		b.want(".starts", "5 Jan 04:20")
	})

	run("pile-up", func(b *tab, width int64) {
		b.do(chromedp.Click(chromedp.CSS(".view:not([hidden]) button")), chromedp.Click(chromedp.CSS(".view:not([hidden]) summary")))
		b.want("[aria-pressed=true] b", "4 jobs at Tue 5 Jan 02:00")
		b.want("#status", "4 schedules in the pile-up at 5 Jan 02:00")
		b.want("details[open] summary", "Peak 4 now, 1 after 3 moves")
		b.want(".new", "1 1 * * *", "59 1 * * *", "2 2 * * *")
		b.checkFits(width)
		b.screenshot(fmt.Sprint("timeline-pile-up-", width))
	})

	run("environment", func(b *tab, _ int64) {
		b.want(".environment", "base", "staging", "production")
		b.wantSome(".pile-up b", "2 jobs at Tue 5 Jan 03:00")
		b.do(chromedp.SendKeys(chromedp.CSS("#environment"), "p"))
		b.want(".environment", "production")
		b.want("#status", "9 schedules in the whole window")
		b.want(".pile-up b", "4 jobs at Tue 5 Jan 02:00")
	})

	run("a random delay", func(b *tab, width int64) {
		b.drag(125.5/240, 130.5/240, width)
		b.want("#status", "2 schedules from 5 Jan 02:10 to 02:22")
		b.want(".starts", "5 Jan 01:00", "5 Jan 02:15:30")
		b.wantSome(".row p", "at random up to 1h30m later")
	})

	t.Run("a repeated hour", func(t *testing.T) {
		b := browser.with(t)
		b.open(pages+"autumn.htm#filter=monitor", desktop)
		b.drag(120.5/300, 240.5/300, desktop)
		b.want(".starts", "31 Oct 02:00 (+02:00), 02:30 (+02:00), 02:00 (+01:00), 02:30 (+01:00), 03:00")
	})

	for _, page := range []string{"night", "day", "week", "year", "autumn"} {
		t.Run(page, func(t *testing.T) {
			b := browser.with(t)
			for _, width := range []int64{desktop, tablet, phone} {
				b.open(pages+page+".htm", width)
				b.checkFits(width)
				b.screenshot(fmt.Sprint("timeline-", page, "-", width))
				gaps := eval[[]float64](b, `[...document.querySelectorAll("#axis span")].filter(e => e.checkVisibility()).map(e => e.getBoundingClientRect())
					.map((box, i, all) => (all[i + 1]?.left ?? chart.getBoundingClientRect().right + 1) - box.right)`)
				if len(gaps) < 3 || slices.Min(gaps) < 0 {
					t.Errorf("at %d px the gaps after the axis labels are %v", width, gaps)
				}
				if eval[bool](b, `[...document.querySelectorAll(".row div")].some(e => e.scrollWidth > e.clientWidth)`) {
					t.Errorf("at %d px a row is cut off", width)
				}
			}
			// The script works out the starts in a range. Over the whole window they must be the command's.
			written := b.texts(".starts")
			b.do(chromedp.Focus(chromedp.CSS("#chart")), chromedp.KeyEvent(kb.Home), chromedp.KeyEvent(kb.End, chromedp.KeyModifiers(chromedp.ModifierShift)))
			b.wantSome("#status", " from ")
			b.want(".starts", written...)
		})
	}
}
