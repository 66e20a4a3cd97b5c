package render_test

import (
	"strings"
	"testing"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/render"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/tabletest"
)

// The table has a column for each dialect.
func TestFormats(t *testing.T) {
	tabletest.Check(t, "testdata/formats.tsv", 1, func(row []string) (texts []string) {
		for d := cronexpr.Dialect(1); int(d) < len(dialect.Table); d++ {
			text, err := cronexpr.MustParse(row[0]).Format(d)
			if err != nil {
				text = strings.TrimPrefix(err.Error(), "cronexpr: "+d.String()+" ")
			}
			texts = append(texts, text)
		}
		return texts
	})
}

func TestField(t *testing.T) {
	const quarters = 1 | 1<<15 | 1<<30 | 1<<45
	for _, c := range []struct {
		field syntax.Field
		sets  syntax.Sets
		want  string
	}{
		{syntax.Hour, syntax.Sets{Hours: syntax.AllHours}, "*"},
		{syntax.Hour, syntax.Sets{Hours: 0b1101110}, "1-3,5,6"},
		{syntax.Hour, syntax.Sets{Hours: 1 | 1<<8 | 1<<16}, "*/8"},
		{syntax.Hour, syntax.Sets{Hours: 1<<1 | 1<<9 | 1<<17}, "1-17/8"},
		// A step among the minutes makes a cadence, so it is neither added nor lost.
		{syntax.Minute, syntax.Sets{Minutes: quarters, Hours: 1}, "0,15,30,45"},
		{syntax.Minute, syntax.Sets{Minutes: quarters, Hours: 1, MinuteStep: true}, "*/15"},
		{syntax.Minute, syntax.Sets{Minutes: quarters, Hours: syntax.AllHours}, "*/15"},
		// A leading * would make both day fields have to match.
		{syntax.Day, syntax.Sets{Days: syntax.DaySet{FromStart: 0xaaaaaaaa}}, "*/2"},
		{syntax.Day, syntax.Sets{Days: syntax.DaySet{FromStart: 0xaaaaaaaa}, EitherDay: true}, "1-31/2"},
		{syntax.Day, syntax.Sets{Days: syntax.DaySet{FromEnd: 1 << 28}, Workdays: syntax.DaySet{FromStart: 1 << 15, FromEnd: 1 << 31}}, "15W,L-3,LW"},
		{syntax.Weekday, syntax.Sets{Weekdays: 0b1110*syntax.EveryWeek | 1<<(7*2+5) | 1<<(7*syntax.LastRow)}, "MON-WED,FRI#3,SUNL"},
	} {
		if got := render.Field(&c.sets, c.field); got != c.want {
			t.Errorf("%v: got %q, want %q", c.field, got, c.want)
		}
	}
}
