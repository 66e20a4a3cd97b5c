package httpsched

import (
	"encoding/json"
	"mime"
	"net/http"
	"strconv"
	"strings"
)

// Errors in writing a response are dropped: they mean that the caller has gone.

type view interface {
	scheduleView | definitionView | jobView | acceptedView
}

func writeJSON[V view](w http.ResponseWriter, code int, v V) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(v)
}

// prefersHTML reports whether r gives HTML more weight than JSON.
func prefersHTML(r *http.Request) bool {
	weights := map[string]float64{}
	for item := range strings.SplitSeq(strings.Join(r.Header.Values("Accept"), ","), ",") {
		kind, params, _ := mime.ParseMediaType(item)
		q, err := strconv.ParseFloat(params["q"], 64)
		if err != nil {
			q = 1
		}
		weights[kind] = max(weights[kind], q)
	}
	weight := func(ranges ...string) float64 { // the narrowest range decides
		for _, kind := range ranges {
			if q, ok := weights[kind]; ok {
				return q
			}
		}
		return 0
	}
	return weight("text/html", "text/*", "*/*") > weight("application/json", "application/*", "*/*")
}
