package systems

import (
	"cmp"
	"errors"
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
	name    string // if it is not the dialect's
	dialect cronexpr.Dialect
	shape   shape
	ask     oracle // nil where no package has the system, so that it needs -driver
	// horizon is how many years ahead its search looks.
	horizon   int
	onlyUTC   bool
	inProcess bool // it is cheap to ask, and gets more texts
	isFork    bool // it may have mended what Check says of the original
	// avoid matches the texts that crash the packaged version, or that it treats
	// otherwise than the version that Check describes.
	avoid *regexp.Regexp
}

// paddedMonth can make gorhill/cronexpr overflow its stack. Its fork is asked.
var paddedMonth = regexp.MustCompile(`^\s*((\S+\s+){3}(\S*[,-])?0\d\S*(\s+\S+){1,2}|(\S+\s+){4}(\S*[,-])?0\d\S*(\s+\S+){2,})\s*$`)

var systems = []system{
	{dialect: cronexpr.Kubernetes, shape: shape{spare: ",+"}, ask: askKubernetes, horizon: 5, inProcess: true},
	{dialect: cronexpr.Robfig, shape: shape{seconds: 50, spare: ",+", zones: true}, ask: askRobfig, horizon: 5, inProcess: true},
	{dialect: cronexpr.Gorhill, shape: shape{seconds: 50, years: 50, spare: ","}, ask: askGorhill, avoid: paddedMonth, horizon: 70, inProcess: true, onlyUTC: true},
	{name: "Nomad", dialect: cronexpr.Gorhill, shape: shape{seconds: 50, years: 50, spare: ","}, ask: askNomad, horizon: 70, onlyUTC: true, isFork: true},
	{dialect: cronexpr.BusyBox, ask: askBusyBox, horizon: 40, onlyUTC: true, avoid: regexp.MustCompile(`@`)}, // a macro crashes Debian's build
	{dialect: cronexpr.Systemd, ask: askSystemd, horizon: 150},
	{dialect: cronexpr.NodeCron, shape: shape{seconds: 40}, horizon: 90,
		ask: driver([]string{"node", "testdata/node-cron.mjs"}, "testdata/node_modules/node-cron")},
	{dialect: cronexpr.Quartz, shape: shape{seconds: 100, years: 20, question: true}, horizon: 90,
		ask:   driver([]string{"java", "-cp", quartzJar, "testdata/Quartz.java"}, quartzJar),
		avoid: regexp.MustCompile(`(?i)^\s*(\S+\s+){3}(\S*[LW]\S*[,，]|\S*[,，]\S*[LW]|\S*(29|30|31)W|L\S(2[89]|30))`)},
	{dialect: cronexpr.Spring, shape: shape{seconds: 100}, horizon: 90},
	{dialect: cronexpr.Unix, horizon: 40, onlyUTC: true},
	{dialect: cronexpr.Cloudflare, horizon: 90, onlyUTC: true},
}

var now = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

// forEachSystem runs test on each system that has a package or a driver.
func forEachSystem(t *testing.T, test func(t *testing.T, s system, w writer)) {
	for _, s := range systems {
		if command := drivers[s.dialect]; command != nil {
			s.ask, s.avoid = driver(command), nil
		}
		if s.ask != nil {
			t.Run(cmp.Or(s.name, s.dialect.String()), func(t *testing.T) {
				t.Parallel()
				test(t, s, writer{rand.New(rand.NewPCG(*seed, uint64(s.dialect)))})
			})
		}
	}
}

func (s system) texts() int {
	if s.inProcess {
		return 4 * *count
	}
	return *count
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
		if s.verdict(tr.text) == "misread" && !s.isFork { // look harder for what bears that out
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

// difference describes the first hop that is not ours, or returns "".
func (s system) difference(tr trial, hops []hop) string {
	for _, h := range hops {
		ours := tr.meant.Next(h.from)
		beyond := h.to.IsZero() && ours.Year() > min(h.from.Year()+s.horizon, lastYear)
		if ours.Equal(h.to) || beyond {
			continue
		}
		// What Check's caveat on Quartz's W describes.
		startedLate := s.dialect == cronexpr.Quartz && s.finds(tr.text, "caveat") &&
			ours.Weekday() == time.Monday && ours.Sub(h.from) < 48*time.Hour && !tr.meant.Matches(h.from)
		if !startedLate {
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

// finds reports whether one of Check's findings on a text has some words in it.
func (s system) finds(text, words string) bool {
	findings, _ := cronexpr.Parser{Dialect: s.dialect}.Check(text, now)
	return strings.Contains(fmt.Sprint(findings), words)
}

var (
	zeroOrListedQuestion = regexp.MustCompile(`^\s*(\S+\s+){5}(\S*\D)?0+(\D|$)|\?[,，]|[,，]\?`)
	lastRange            = regexp.MustCompile(`(\d{4})-(\d{4})\S*$`)
	afterStar            = regexp.MustCompile(`[*?],\S*$`)
)

// letsThrough reports whether a text that Parse refuses has a typing error which
// the system can overlook, though it does not read it as meant.
func (s system) letsThrough(text string) bool {
	switch s.dialect {
	case cronexpr.Quartz:
		return zeroOrListedQuestion.MatchString(text)
	case cronexpr.Kubernetes, cronexpr.Robfig:
		return slices.Contains(strings.Fields(text), ",") // it selects nothing
	case cronexpr.Gorhill:
		if years := lastRange.FindStringSubmatch(text); years != nil && years[1] > years[2] {
			return true
		}
		_, err := cronexpr.Parser{Dialect: s.dialect, HashKey: "key"}.Parse(text)
		var e *cronexpr.SyntaxError
		return errors.As(err, &e) && (strings.Contains(e.Reason, "years cannot run backward") || afterStar.MatchString(text[:e.Offset]))
	}
	return false
}

func TestVerdicts(t *testing.T) {
	forEachSystem(t, func(t *testing.T, s system, w writer) {
		var trials []trial
		for len(trials) < s.texts() {
			if text := s.write(w); s.avoid == nil || !s.avoid.MatchString(text) {
				e, _ := cronexpr.Parser{Dialect: s.dialect, HashKey: "key"}.Parse(text)
				trials = append(trials, trial{text, e})
			}
		}

		tally := map[string]int{}
		for i, hops := range s.try(t, w, trials) {
			tr := trials[i]
			verdict, difference := s.verdict(tr.text), s.difference(tr, hops)
			var allowed []string
			switch {
			case strings.ContainsAny(tr.text, "–，＊／"), s.dialect == cronexpr.Quartz && strings.Contains(tr.text, ", "),
				s.dialect == cronexpr.Gorhill && len(strings.Fields(tr.text)) > 7:
				// A typing error is an error, whatever a system happens to make of it.
				allowed = []string{"refused", "misread", "error"}
			case hops == nil && s.dialect == cronexpr.BusyBox:
				allowed, difference = []string{"refused", "misread", "error"}, "it logs an error"
				if s.finds(tr.text, "it logs an error for it") {
					allowed = []string{"clean"}
				}
			case hops == nil:
				allowed, difference = []string{"refused", "error"}, "it refuses the text"
			case verdict == "error" && s.letsThrough(tr.text):
				allowed = []string{"error"}
			case difference != "" && !tr.meant.IsZero():
				allowed = []string{"misread", "system-bug"}
			default:
				allowed, difference = []string{"clean", "system-bug"}, "it takes the text and fires as we do"
				if s.isFork {
					allowed = append(allowed, "misread")
				}
			}
			tally[verdict]++
			if !slices.Contains(allowed, verdict) {
				t.Errorf("%q is %s, but %s", tr.text, verdict, difference)
			}
		}
		t.Log(tally)
		if tally["clean"] < s.texts()/5 || tally["refused"] == 0 {
			t.Error("the texts do not cover both verdicts")
		}
	})
}

func TestFormat(t *testing.T) {
	forEachSystem(t, func(t *testing.T, s system, w writer) {
		var trials []trial
		for tries := 0; len(trials) < s.texts(); tries++ {
			if tries > 20*s.texts() {
				t.Fatalf("Format gave only %d texts in %d tries", len(trials), tries)
			}
			source := systems[w.IntN(len(systems))]
			e, err := cronexpr.Parser{Dialect: source.dialect, HashKey: "key"}.Parse(source.write(w))
			if err != nil {
				continue
			}
			e = e.In(time.UTC)
			if text, err := e.Format(s.dialect); err == nil && (s.avoid == nil || !s.avoid.MatchString(text)) {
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
