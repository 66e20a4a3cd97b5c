package httpsched

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/httpsched/internal/replay"
)

func (s *Service) putSchedule(c call) error {
	id, err := c.id()
	if err != nil {
		return err
	}
	body, err := c.body.all()
	if err != nil {
		return err
	}
	now := time.Now()
	t, q, err := c.definition(id, body, s.config.Location, now)
	if err != nil {
		return err
	}
	target, isJob := asJob(q)
	if isJob && q.Method != http.MethodPost {
		return badRequest("%s takes POST, not %s", jobPrefix, q.Method)
	}
	if err := checkTarget(target.Path()); err != nil {
		return err
	}
	var stored snapshot
	var created bool
	if err := s.change(func() (err error) {
		stored, created, err = s.schedules.put(newSchedule(id, t, q, now), s.allowsChange(c))
		return err
	}); err != nil {
		return err
	}
	code := http.StatusOK
	if created {
		code = http.StatusCreated
		c.w.Header().Set("Location", c.mount()+"/schedules/"+id)
	}
	writeJSON(c.w, code, stored.view(s.viewer()))
	return nil
}

// definition reads a schedule from the path of a POST or the body of a PUT.
func (c call) definition(id string, body []byte, loc *time.Location, now time.Time) (timing, replay.Request, error) {
	if c.r.Method == http.MethodPost {
		_, rest, _ := strings.Cut(c.arg, "/")
		t, path, badTiming := pathTiming(rest, loc, now)
		q, err := capture(c.r, path, body)
		return t, q, cmp.Or(badTiming, err)
	}
	d, err := parseDefinition(body)
	if err != nil {
		return timing{}, replay.Request{}, err
	}
	t, badTiming := d.timing(id, loc, now)
	q, err := d.request()
	return t, q, cmp.Or(badTiming, err)
}

func (s *Service) getSchedule(c call) error {
	id, err := c.id()
	if err != nil {
		return err
	}
	found, ok := s.schedules.get(id)
	if !ok {
		return errNoSchedule(id)
	}
	if c.isForDefinition() {
		return writeTagged(c, s.viewer().definition(&found), found.Request.Body)
	}
	return writeTagged(c, found.view(s.viewer()), found.Request.Body)
}

func (s *Service) deleteSchedule(c call) error {
	id, err := c.id()
	if err != nil {
		return err
	}
	var removed snapshot
	if err := s.change(func() (err error) {
		removed, err = s.schedules.remove(id, s.allowsChange(c))
		return err
	}); err != nil {
		return err
	}
	writeJSON(c.w, http.StatusOK, removed.view(s.viewer()))
	return nil
}

func (s *Service) listSchedules(c call) error {
	return writeList(c, "schedules", s.schedules.list(), s.config.Location)
}

func (s *Service) runJob(c call) error {
	if c.arg == "" {
		return badRequest("the path to replay is missing after /jobs/run; for the root, end with /")
	}
	body, err := c.body.all()
	if err != nil {
		return err
	}
	q, err := capture(c.r, c.arg, body)
	if err != nil {
		return err
	}
	if err := cmp.Or(checkTarget(q.Path()), c.precondition(missing)); err != nil {
		return err
	}
	var started job
	if err := s.change(func() (err error) {
		started, err = s.jobs.start(q)
		return err
	}); err != nil {
		return err
	}
	c.w.Header().Set("Location", c.mount()+"/jobs/"+started.id)
	writeJSON(c.w, http.StatusAccepted, acceptedView{started.id, started.status()})
	return nil
}

func (s *Service) getJob(c call) error {
	id, _ := c.id() // the server chose the ids, so a malformed one is just unknown
	found, ok := s.jobs.get(id)
	if !ok {
		return refusal(http.StatusNotFound, "there is no job %s among the latest %d", quote(c.arg), maxHistory)
	}
	if err := c.precondition(untagged); err != nil {
		return err
	}
	writeJSON(c.w, http.StatusOK, found.view(s.viewer()))
	return nil
}

func (s *Service) listJobs(c call) error {
	return writeList(c, "jobs", s.jobs.list(), s.config.Location)
}
