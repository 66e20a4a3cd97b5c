package runner

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"
)

func TestOverlapByName(t *testing.T) {
	var config struct{ A, B, C Overlap }
	equal(t, "error", json.Unmarshal([]byte(`{"a": "queue", "b": " Allow ", "c": "SKIP"}`), &config), nil)
	data, err := json.Marshal(config)
	equal(t, "error", err, nil)
	equal(t, "JSON", string(data), `{"A":"queue","B":"allow","C":"skip"}`)
	for _, name := range []string{"", "wait", "1"} {
		wantError(t, config.A.UnmarshalText([]byte(name)), `unknown Overlap "`+name+`"; want skip, allow or queue`)
	}
	equal(t, "after an error", config.A, Queue)
	_, err = Overlap(3).MarshalText()
	wantError(t, err, "unknown Overlap 3")
}

func TestStatusAsJSON(t *testing.T) {
	bubble(t, Config{}, func(g *rig) {
		g.add(Job{Name: "own", Trigger: Cron(scheduleFunc(func(time.Time) time.Time { return time.Time{} }))})
		g.start(Job{Trigger: cron("0 9 * * *"), Run: func(context.Context) error {
			time.Sleep(1500 * ms)
			return errors.New("no database")
		}})
		g.until(10 * hour)
		status := g.snapshot("job")
		status.Last.Start = status.Last.Start.UTC()
		data, err := json.Marshal([]Status{status, g.snapshot("own")})
		g.must(err)
		equal(t, "JSON", string(data), `[{"Name":"job","Trigger":"0 9 * * *","State":"idle","Next":"2000-01-02T09:00:00Z",`+
			`"Last":{"Job":"job","Outcome":"failed","Scheduled":"2000-01-01T09:00:00Z","Start":"2000-01-01T09:00:00Z","Duration":"1.5s","Err":"no database"},`+
			`"Running":0,"Queued":0,"Ran":0,"Failed":1,"Skipped":0,"Missed":0,"Excluded":0},`+
			`{"Name":"own","Trigger":"runner.scheduleFunc","State":"ended","Running":0,"Queued":0,"Ran":0,"Failed":0,"Skipped":0,"Missed":0,"Excluded":0}]`)

		var back Status
		data, err = json.Marshal(status)
		g.must(errors.Join(err, json.Unmarshal(data, &back)))
		wantError(t, back.Last.Err, "no database")
		back.Last.Err = status.Last.Err
		equal(t, "read back", back, status)
	})
}
