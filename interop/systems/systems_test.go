package systems

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
)

var (
	count = flag.Int("texts", 250, "how many texts to give each system in each test")
	seed  = flag.Uint64("seed", 1, "of the random texts")
)

const (
	quartzJar = "/usr/share/java/quartz2.jar"
	lastYear  = 2199 // systemd's
)

type system struct {
	dialect cronexpr.Dialect
	shape   shape
	ask     oracle // nil where no package has the system, so that it needs -driver
	// horizon is how many years ahead its search looks.
	horizon int
	onlyUTC bool
	// older matches the texts that the packaged version treats otherwise than
	// the version that Check describes.
	older *regexp.Regexp
}

var systems = []system{
	{dialect: cronexpr.Kubernetes, ask: askKubernetes, horizon: 5},
	{dialect: cronexpr.Systemd, ask: askSystemd, horizon: 150},
	{dialect: cronexpr.NodeCron, shape: shape{seconds: 40}, horizon: 90,
		ask: driver([]string{"node", "testdata/node-cron.mjs"}, "testdata/node_modules/node-cron")},
	{dialect: cronexpr.Quartz, shape: shape{seconds: 100, years: 20, question: true}, horizon: 90,
		ask:   driver([]string{"java", "-cp", quartzJar, "testdata/Quartz.java"}, quartzJar),
		older: regexp.MustCompile(`(?i)^\s*(\S+\s+){3}(\S*[LW]\S*[,，]|\S*[,，]\S*[LW]|\S*(29|30|31)W|L\S(2[89]|30))`)},
	{dialect: cronexpr.Spring, shape: shape{seconds: 100}, horizon: 90},
	{dialect: cronexpr.Unix, horizon: 40, onlyUTC: true},
	{dialect: cronexpr.Cloudflare, horizon: 90, onlyUTC: true},
}

var now = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

// forEachSystem runs test on each system that has a package or a driver.
func forEachSystem(t *testing.T, test func(t *testing.T, s system, w writer)) {
	for _, s := range systems {
		if command := drivers[s.dialect]; command != nil {
			s.ask, s.older = driver(command), nil
		}
		if s.ask != nil {
			t.Run(s.dialect.String(), func(t *testing.T) {
				t.Parallel()
				test(t, s, writer{rand.New(rand.NewPCG(*seed, uint64(s.dialect)))})
			})
		}
	}
}

func (s system) write(w writer) string {
	if s.dialect == cronexpr.Systemd {
		return w.calendar()
	}
	return w.cron(s.shape)
}

// A trial is a text for a system, and what we take it to mean.
type trial struct {
	text  string
	meant cronexpr.Expression // zero if Parse refuses the text
}

// try returns the system's answer to each trial.
func (s system) try(t *testing.T, w writer, trials []trial) [][]hop {
	questions := make([]question, len(trials))
	for i, tr := range trials {
		questions[i] = question{tr.text, time.UTC, probes(tr.meant, w, 1)}
		if s.verdict(tr.text) == "misread" { // look harder for what bears that out
			questions[i].froms = probes(tr.meant, w, 8)
		}
	}
	if s.dialect == cronexpr.Systemd {
		newYear := now.AddDate(1, 0, 0)
		questions[0].froms = []time.Time{w.instant(), w.instant(), w.instant(), newYear.Add(-2 * time.Second), newYear.AddDate(0, 2, 0).Add(-time.Hour)}
	}
	return s.ask(t, questions)
}

// probes returns the instants at which a difference from e would show: a few at
// random, and the last fire in each of some minutes, hours, days and months.
func probes(e cronexpr.Expression, w writer, scale int) []time.Time {
	froms := []time.Time{w.instant(), w.instant(), w.instant()}
	for _, unit := range []struct {
		count int
		end   func(time.Time) time.Time
	}{
		{12, func(t time.Time) time.Time { return t.Add(time.Second) }},
		{60, func(t time.Time) time.Time { return t.Truncate(time.Minute).Add(time.Minute) }},
		{24, func(t time.Time) time.Time { return t.Truncate(time.Hour).Add(time.Hour) }},
		{32, func(t time.Time) time.Time { return t.Truncate(24*time.Hour).AddDate(0, 0, 1) }},
		{24, func(t time.Time) time.Time { return time.Date(t.Year(), t.Month()+1, 1, 0, 0, 0, 0, time.UTC) }},
	} {
		at := w.instant()
		if scale > 1 {
			at = now // a listed year may have few fires
		}
		for range scale * unit.count {
			at = e.Next(at)
			if at.IsZero() || at.Year() > 2060 {
				break
			}
			at = e.Prev(unit.end(at.UTC()))
			froms = append(froms, at)
		}
	}
	slices.SortFunc(froms, time.Time.Compare)
	return slices.CompactFunc(froms, time.Time.Equal)
}

var quartzWorkday = regexp.MustCompile(`(?i)\dW`)

// difference describes the first hop that is not ours, or returns "".
func (s system) difference(tr trial, hops []hop) string {
	for _, h := range hops {
		ours := tr.meant.Next(h.from)
		beyond := h.to.IsZero() && ours.Year() > min(h.from.Year()+s.horizon, lastYear)
		// The one fault that Check leaves to docs/systems.md.
		startedLate := s.dialect == cronexpr.Quartz && quartzWorkday.MatchString(tr.text) &&
			ours.Weekday() == time.Monday && ours.Sub(h.from) < 48*time.Hour && !tr.meant.Matches(h.from)
		if !ours.Equal(h.to) && !beyond && !startedLate {
			return fmt.Sprintf("after %v it fires at %v, and we do at %v", h.from, h.to.UTC(), ours)
		}
	}
	return ""
}

// verdict returns Check's gravest word on a text.
func (s system) verdict(text string) string {
	findings, err := cronexpr.Parser{Dialect: s.dialect}.Check(text, now)
	if err != nil {
		return "error"
	}
	for _, code := range []string{"refused", "misread", "system-bug"} {
		if slices.ContainsFunc(findings, func(f cronexpr.Finding) bool { return f.Code == code }) {
			return code
		}
	}
	return "clean"
}

// badValue matches the typing errors that Quartz can let through, and that stay
// errors: weekday 0, and a ? in a list.
var badValue = regexp.MustCompile(`^\s*(\S+\s+){5}(\S*\D)?0+(\D|$)|\?[,，]|[,，]\?`)

func TestVerdicts(t *testing.T) {
	forEachSystem(t, func(t *testing.T, s system, w writer) {
		var trials []trial
		for len(trials) < *count {
			if text := s.write(w); s.older == nil || !s.older.MatchString(text) {
				starred := text // Kubernetes takes ? for * anywhere, which Parse does not
				if s.dialect == cronexpr.Kubernetes {
					starred = strings.ReplaceAll(text, "?", "*")
				}
				e, _ := cronexpr.Parser{Dialect: s.dialect, HashKey: "key"}.Parse(starred)
				trials = append(trials, trial{text, e})
			}
		}

		tally := map[string]int{}
		for i, hops := range s.try(t, w, trials) {
			tr := trials[i]
			verdict, difference := s.verdict(tr.text), s.difference(tr, hops)
			var allowed []string
			switch {
			case strings.ContainsAny(tr.text, "–，＊／"), s.dialect == cronexpr.Quartz && strings.Contains(tr.text, ", "):
				// A typing error is an error, whatever a system happens to make of it.
				allowed = []string{"refused", "misread", "error"}
			case hops == nil:
				allowed, difference = []string{"refused", "error"}, "it refuses the text"
			case verdict == "error" && badValue.MatchString(tr.text):
				allowed = []string{"error"}
			case difference != "" && !tr.meant.IsZero():
				allowed = []string{"misread", "system-bug"}
			default:
				allowed, difference = []string{"clean", "system-bug"}, "it takes the text and fires as we do"
			}
			tally[verdict]++
			if !slices.Contains(allowed, verdict) {
				t.Errorf("%q is %s, but %s", tr.text, verdict, difference)
			}
		}
		t.Log(tally)
		if tally["clean"] < *count/5 || tally["refused"] == 0 {
			t.Error("the texts do not cover both verdicts")
		}
	})
}

func TestFormat(t *testing.T) {
	forEachSystem(t, func(t *testing.T, s system, w writer) {
		var trials []trial
		for tries := 0; len(trials) < *count; tries++ {
			if tries > 20**count {
				t.Fatalf("Format gave only %d texts in %d tries", len(trials), tries)
			}
			source := systems[w.IntN(len(systems))]
			e, err := cronexpr.Parser{Dialect: source.dialect, HashKey: "key"}.Parse(source.write(w))
			if err != nil {
				continue
			}
			e = e.In(time.UTC)
			if text, err := e.Format(s.dialect); err == nil && (s.older == nil || !s.older.MatchString(text)) {
				trials = append(trials, trial{text, e})
			}
		}
		for i, hops := range s.try(t, w, trials) {
			if tr := trials[i]; hops == nil {
				t.Errorf("%q, for %q, is refused", tr.text, tr.meant)
			} else if difference := s.difference(tr, hops); difference != "" {
				t.Errorf("%q, for %q: %s", tr.text, tr.meant, difference)
			}
		}
	})
}
