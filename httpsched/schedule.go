package httpsched

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

// A schedule is the content of an id's file. The JSON names here, in timing and
// in package replay are a stored format.
type schedule struct {
	ID string `json:"id"`
	timing
	Request  replay.Request `json:"request"`
	progress                // when the file was written
}

// A progress is how far a schedule has got. The journal has the latest.
type progress struct {
	// Series changes when the schedule starts afresh, so that no run of what it
	// replaced is taken for its own.
	Series string `json:"series,omitempty"`

	// Through is the time up to which every fire time has been dealt with. After
	// a restart, the latest one that has passed since is run.
	Through time.Time   `json:"through"`
	Run     *replay.Run `json:"run,omitempty"` // the latest
	Job     string      `json:"job,omitempty"` // its id, if it is a job
	Skipped int64       `json:"skipped,omitempty"`
	Missed  int64       `json:"missed,omitempty"`
}

// newSchedule returns a schedule that counts its fire times from now.
func newSchedule(id string, t timing, q replay.Request, now time.Time) schedule {
	c := schedule{id, t, q, progress{Series: rand.Text()[:12], Through: now.UTC()}}
	switch {
	case t.atOnce:
		c.Through = c.Through.Add(-1)
	case t.Trigger.IsOnce(), t.Trigger.Delay() > 0:
		c.Through = time.Time{} // the runner starts a delay at once, and runs a Once however late
	}
	return c
}

// load makes ready a schedule that was read from the file of id, or says what is
// wrong with it.
func (c *schedule) load(id string) error {
	if c.ID != id {
		return fmt.Errorf("it holds the schedule %s, and must be named after it", quote(c.ID))
	}
	return cmp.Or(c.upgrade(), checkRequest(c.Request))
}

// startsJobs reports whether c is for /jobs/run/.
func (c *schedule) startsJobs() bool { return strings.HasPrefix(c.Request.URI, jobPrefix) }

// hasOnlyA202 reports whether the latest run is one that version 1 or 2 stored for a
// job. They kept the answer that a caller of /jobs/run gets, and not the job's own.
func (c *schedule) hasOnlyA202() bool {
	if !c.startsJobs() || c.Job != "" || c.Run == nil || c.Run.Response == nil {
		return false
	}
	a := c.Run.Response
	return a.Code == http.StatusAccepted && strings.HasPrefix(a.Header["Location"], "/jobs/")
}

// continues reports whether c, put in place of old, goes on from where old has
// got to. One that is put again at each deployment must neither lose a run nor
// gain one.
func (c *schedule) continues(old *schedule) bool {
	if c.atOnce && (c.Request.Method != old.Request.Method || c.Request.URI != old.Request.URI) {
		// A new target with no time of its own runs at once. A body does not count:
		// the order of its members, or a multipart boundary, may differ each time.
		return false
	}
	return c.sameTimes(&old.timing)
}

// takeOver gives c the grid and the progress of the schedule that it continues.
func (c *schedule) takeOver(old *schedule) {
	created := c.Through
	c.progress = old.progress
	if c.Anchored {
		c.anchorAt(old.anchor())
	}
	// If old had ended and c goes on, what lies between was nobody's fire time.
	if _, end := old.Trigger.Bounds(); !end.IsZero() && end.Before(created) && !c.Trigger.Equal(old.Trigger) {
		c.Through = created
	}
}
