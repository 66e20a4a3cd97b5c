package httpsched

import (
	"bufio"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Errors in writing a response are dropped: they mean that the caller has gone.

type view interface {
	scheduleView | jobView | acceptedView
}

func writeJSON[V view](w http.ResponseWriter, code int, v V) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(v)
}

// A listed is a schedule or a job.
type listed[V view] interface {
	view(*time.Location) V
	row(*time.Location) row
}

// writeList sends a page to a browser, and JSON to anyone else. It sends one
// item at a time, since all their bodies together may be large.
func writeList[V view, T listed[V]](c call, name string, items []T, loc *time.Location) {
	c.w.Header().Add("Vary", "Accept")
	out := bufio.NewWriterSize(c.w, 32<<10)
	defer out.Flush()
	if prefersHTML(c.r) {
		c.w.Header().Set("Content-Type", "text/html; charset=utf-8")
		c.w.Header().Set("Content-Security-Policy", pagePolicy)
		_ = pageTemplate().Execute(out, page{
			Name: name, Mount: c.mount(), Count: len(items), Zone: loc.String(), Now: clock(time.Now(), loc),
			Rows: func(yield func(row) bool) {
				for i := 0; i < len(items) && yield(items[i].row(loc)); i++ {
				}
			},
		})
		return
	}
	c.w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(out, `{%q:[`, name)
	enc := json.NewEncoder(out)
	for i, item := range items {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		if enc.Encode(item.view(loc)) != nil {
			return
		}
	}
	fmt.Fprintf(out, `],"anyExists":%t}`+"\n", len(items) > 0)
}

// prefersHTML reports whether r asks for HTML by name, and more than for JSON.
func prefersHTML(r *http.Request) bool {
	quality := map[string]float64{}
	for item := range strings.SplitSeq(strings.Join(r.Header.Values("Accept"), ","), ",") {
		kind, params, _ := mime.ParseMediaType(item)
		q, err := strconv.ParseFloat(params["q"], 64)
		if err != nil {
			q = 1
		}
		quality[kind] = q
	}
	return quality["text/html"] > quality["application/json"]
}
