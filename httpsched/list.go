package httpsched

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

// pageSize is how many rows a browser gets unless it asks for another number.
const pageSize = 100

// An item is a place in a list. Lists are in order of cursor.
type item interface{ cursor() string }

// A listed is an item with its present state, which is gone if it was deleted.
type listed[S any] interface {
	item
	current() (S, bool)
	passes(filter) bool
}

// A filter says which items a list is to have. The zero filter passes all.
type filter struct {
	Schedule string // only this schedule, or its jobs
	Failed   bool   // only those whose latest run went wrong
}

func parseFilter(query url.Values) (f filter, err error) {
	if id := query.Get("schedule"); id != "" {
		f.Schedule, err = parseID(id)
	}
	only := query.Get("only")
	f.Failed = strings.EqualFold(only, "failed")
	if only != "" && !f.Failed {
		err = badRequest("only=%s is not known; write only=failed", quote(only))
	}
	return f, err
}

func (f filter) passes(schedule string, latest *replay.Run) bool {
	return (f.Schedule == "" || f.Schedule == schedule) && (!f.Failed || latest.WentWrong())
}

func (f filter) query() url.Values {
	query := url.Values{}
	if f.Schedule != "" {
		query.Set("schedule", f.Schedule)
	}
	if f.Failed {
		query.Set("only", "failed")
	}
	return query
}

// A shown is the state of a schedule or a job.
type shown[V view] interface {
	view(*viewer) V
	row(*time.Location) row
}

func searchCursor[T item](items []T, cursor string) (int, bool) {
	return slices.BinarySearchFunc(items, cursor, func(it T, cursor string) int { return cmp.Compare(it.cursor(), cursor) })
}

// A window is the part of a list that a request asks for.
type window struct {
	From, To, Count int    // it is items[From:To] of Count
	Previous, Next  string // URLs; empty if there is none
}

// findWindow reads the query's after and limit. A cursor need not be in the list,
// so changes between two pages neither repeat nor hide the items that stay.
func findWindow[T item](c call, path string, f filter, items []T, limit int) (window, error) {
	query := c.r.URL.Query()
	if text := query.Get("limit"); text != "" {
		var err error
		limit, err = strconv.Atoi(text)
		if err != nil || limit < 1 {
			return window{}, badRequest("limit %s is not a whole number from 1 up", quote(text))
		}
	}
	from, found := searchCursor(items, strings.ToLower(query.Get("after")))
	if found {
		from++
	}
	w := window{From: from, To: from + min(limit, len(items)-from), Count: len(items)}
	link := func(from int) string {
		query := f.query()
		query.Set("limit", strconv.Itoa(limit))
		if from > 0 {
			query.Set("after", items[from-1].cursor())
		}
		return c.mount() + path + "?" + query.Encode()
	}
	if w.From > 0 {
		w.Previous = link(w.From - limit)
	}
	if w.To < w.Count {
		w.Next = link(w.To)
	}
	return w, nil
}

// writeList sends a page to a browser, and JSON to anyone else. It sends one
// item at a time, since all their bodies together may be large.
func writeList[V view, S shown[V], T listed[S]](c call, name string, items []T, loc *time.Location) error {
	c.w.Header().Add("Vary", "Accept")
	html, limit := prefersHTML(c.r), math.MaxInt
	if html {
		limit = pageSize
	}
	f, badFilter := parseFilter(c.r.URL.Query())
	if f != (filter{}) {
		items = slices.DeleteFunc(items, func(it T) bool { return !it.passes(f) })
	}
	w, badWindow := findWindow(c, "/"+name+"/list", f, items, limit)
	if err := cmp.Or(badFilter, badWindow, c.precondition(untagged)); err != nil {
		return err
	}
	if w.Next != "" {
		c.w.Header().Add("Link", "<"+w.Next+`>; rel="next"`)
	}
	c.w.Header().Set("Content-Type", "application/json")
	if html {
		c.w.Header().Set("Content-Type", "text/html; charset=utf-8")
		c.w.Header().Set("Content-Security-Policy", pagePolicy)
	}
	if c.r.Method == http.MethodHead {
		return nil
	}
	states := func(yield func(S) bool) {
		for _, it := range items[w.From:w.To] {
			if state, ok := it.current(); ok && !yield(state) {
				return
			}
		}
	}
	out := bufio.NewWriterSize(c.w, 32<<10)
	defer out.Flush()

	if html {
		_ = pageTemplate().Execute(out, page{
			window: w, Filter: f, Name: name, Mount: c.mount(), Zone: loc.String(), Now: clock(time.Now(), loc),
			Rows: func(yield func(row) bool) { states(func(state S) bool { return yield(state.row(loc)) }) },
		})
		return nil
	}
	fmt.Fprintf(out, `{%q:[`, name)
	enc, v, separator := json.NewEncoder(out), &viewer{loc: loc}, ""
	for state := range states {
		_, _ = out.WriteString(separator)
		separator = ","
		if enc.Encode(state.view(v)) != nil {
			break
		}
	}
	fmt.Fprintf(out, `],"anyExists":%t`, len(items) > 0)
	if w.Next != "" {
		next, _ := json.Marshal(w.Next)
		fmt.Fprintf(out, `,"next":%s`, next)
	}
	fmt.Fprintln(out, "}")
	return nil
}
