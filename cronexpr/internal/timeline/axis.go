package timeline

import (
	"time"

	"github.com/cronexpr/cronexpr/cronexpr/internal/wall"
)

// A Mark is a label on the time axis.
type Mark struct {
	Column int
	Text   string
}

// Marks labels round wall times that are at least so many columns apart.
func (t *Timeline) Marks(apart int) (marks []Mark) {
	every := time.Duration(apart) * t.Column
	for _, minutes := range []time.Duration{5, 10, 15, 30, 60, 120, 180, 240, 360, 720, 1440} {
		if round := minutes * time.Minute; round >= every && round%t.Column == 0 {
			every = round
			break
		}
	}
	for column := range t.Starting {
		// After a clock change, a round time may lie inside a column.
		shown := wall.Of(t.ColumnStart(column))
		isRound := shown.Sub(shown.Truncate(min(every, wall.Day))) < t.Column
		if !isRound || marks != nil && column-marks[len(marks)-1].Column < apart {
			continue
		}
		layout := "15:04"
		if every >= wall.Day || shown.Equal(shown.Truncate(wall.Day)) {
			layout = "2 Jan"
		}
		marks = append(marks, Mark{column, shown.Format(layout)})
	}
	return marks
}
