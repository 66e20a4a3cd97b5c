// Package convert writes a trigger as an expression, as a recurrence rule, or for
// a system in another zone.
package convert

import (
	"fmt"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/operand"
	"github.com/cronexpr/cronexpr/runner"
)

// Expression returns the expression that has t's wall times after from.
func Expression(t runner.Trigger, from time.Time) (cronexpr.Expression, error) {
	if e := operand.PlainExpression(t); !e.IsZero() {
		return e, nil
	}
	return t.Expression(from)
}

// A Season is a time in which one list of texts holds.
type Season struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until,omitzero"` // zero if they hold for ever
	Texts []string  `json:"converted"`
}

// Seasons returns the texts that fire at e's instants on a system in loc, through
// the year after from.
func Seasons(e cronexpr.Expression, to cronexpr.Dialect, loc *time.Location, from time.Time) (seasons []Season, err error) {
	for start, after := from, from; start.Before(from.AddDate(1, 0, 0)); {
		list, until, err := e.Rezone(loc, after)
		if err != nil {
			return nil, err
		}
		texts := []string{} // not null in JSON
		for _, part := range list {
			formatted, err := part.FormatAll(to)
			if err != nil {
				return nil, fmt.Errorf("in %s it is %s: %w", loc, part.In(nil), err)
			}
			texts = append(texts, formatted...)
		}
		if len(seasons) == 0 || !slices.Equal(seasons[len(seasons)-1].Texts, texts) {
			seasons = append(seasons, Season{From: start.In(loc).Truncate(time.Second), Texts: texts})
		}
		seasons[len(seasons)-1].Until = until.In(loc)
		if until.IsZero() {
			break
		}
		// A fire time that the clock change moves lies at the change itself.
		start, after = until, until.Add(-time.Nanosecond)
	}
	return seasons, nil
}
