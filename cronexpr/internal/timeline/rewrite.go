package timeline

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
)

// A rewriter writes one schedule's text again for other minutes.
type rewriter struct {
	Schedule
	from        time.Time
	first, last time.Time // the wall times of a day's first and last fire
	parser      cronexpr.Parser
	findings    []cronexpr.Finding // what the text has now
	known       map[int]Move
}

func newRewriter(s Schedule, from time.Time) *rewriter {
	w := &rewriter{
		Schedule: s, from: from, known: map[int]Move{},
		parser: cronexpr.Parser{Dialect: s.Expression.Dialect()},
	}
	// If the text names its zone, a new text must name it too to be found equal.
	if e, _ := w.parser.Parse(s.Text); e.Location() == nil {
		w.parser.Location = s.Expression.Location()
	}
	_, w.first, w.last = usualDay(s.Expression)
	w.findings, _ = w.parser.Check(s.Text, from) // a text that only its place allows has none
	return w
}

// moved returns the schedule some minutes later, or a Move with no Text if there
// is no safe way to write that.
func (w *rewriter) moved(minutes int) Move {
	move, ok := w.known[minutes]
	if !ok {
		move = w.write(minutes)
		w.known[minutes] = move
	}
	return move
}

func (w *rewriter) write(minutes int) Move {
	if w.IsShared {
		return Move{}
	}
	// No start may leave its day, since a job often works on "yesterday". And the
	// starts of one hour must stay in one hour, for one text to say them.
	shift := time.Duration(minutes) * time.Minute
	first, last := w.first.Add(shift), w.last.Add(shift)
	if first.Day() != w.first.Day() || last.Day() != w.last.Day() || first.Hour()-w.first.Hour() != last.Hour()-w.last.Hour() {
		return Move{}
	}
	// A zone that is some minutes ahead shows each wall time that much later.
	list, _, err := w.Expression.In(time.UTC).Rezone(time.FixedZone("", 60*minutes), w.first.Add(-1))
	if err != nil || len(list) != 1 {
		return Move{}
	}
	want := list[0].In(w.Expression.Location())
	for _, text := range w.spellings(want) {
		if got, err := w.parser.Parse(text); err == nil && got.Equal(want) && w.isNoWorse(text) {
			return Move{Minutes: minutes, Text: text, series: series{got, clockOf(w.System, text), w.DaysLater}}
		}
	}
	return Move{}
}

// cronField matches a field of a cron text, and leaves out the cron( ) around them.
var cronField = regexp.MustCompile(`[^\s()]+`)

// spellings returns texts that may say e, those that keep the most of the old text first.
func (w *rewriter) spellings(e cronexpr.Expression) (texts []string) {
	formatted, err := e.In(nil).Format(w.parser.Dialect)
	if err != nil {
		return nil
	}
	// Put one field of the formatted text in the place of the old one, and then
	// the next too. At the right place these are the minute and the hour.
	old, fields := cronField.FindAllStringIndex(w.Text, -1), cronField.FindAllString(formatted, -1)
	prefix := ""
	if len(old) > 0 && strings.Contains(w.Text[:old[0][1]], "=") {
		prefix, old = w.Text[:old[0][1]]+" ", old[1:]
	}
	for width := 1; width <= 2; width++ {
		for i := 0; i < 2 && i+width <= min(len(old), len(fields)); i++ {
			texts = append(texts, w.Text[:old[i][0]]+strings.Join(fields[i:i+width], " ")+w.Text[old[i+width-1][1]:])
		}
	}
	if w.KeepsForm {
		return texts
	}
	// A zone that the old text names, before or after its fields, must stay.
	if zone := " " + e.Location().String(); strings.HasSuffix(w.Text, zone) {
		formatted += zone
	}
	return append(texts, prefix+formatted)
}

// isNoWorse reports whether the system takes a text, with no finding that the old
// one lacks, such as a time that the clock skips.
func (w *rewriter) isNoWorse(text string) bool {
	findings, err := w.parser.Check(text, w.from)
	return err == nil && !slices.ContainsFunc(findings, func(f cronexpr.Finding) bool {
		return !slices.ContainsFunc(w.findings, func(old cronexpr.Finding) bool { return old.Code == f.Code })
	})
}
