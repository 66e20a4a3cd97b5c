package english

import (
	"strings"
	"testing"
	"time"
)

func TestWords(t *testing.T) {
	nine := time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)
	for _, c := range []struct{ got, want string }{
		{Join(nil, "and"), ""},
		{Join([]string{"a"}, "and"), "a"},
		{Join([]string{"a", "b", "c"}, "or"), "a, b or c"},
		{Few(strings.Fields("a b c d e f g h i")), "a, b, c, d, e, f, g, h and i"},
		{Few(strings.Fields("a b c d e f g h i j")), "a, b, c, d, e and 5 more"},
		{Quantity(0, "day"), "0 days"},
		{Quantity(1, "day"), "1 day"},
		{Join(wordsFor([]int{1, 2, 3, 4, 10, 11, 12, 13, 21, 111, 122}, Ordinal), "and"), "1st, 2nd, 3rd, 4th, 10th, 11th, 12th, 13th, 21st, 111th and 122nd"},
		{Join(wordsFor([]int{3, -1, -2}, Position), "and"), "3rd, last and 2nd to last"},
		{Period(49*time.Hour + time.Minute + 5*time.Second), "49 hours, 1 minute and 5 seconds"},
		{Period(time.Hour), "1 hour"},
		{Every("1 hour"), "Every hour"},
		{Every("11 hours"), "Every 11 hours"},
		{Every("1 hour and 30 minutes"), "Every 1 hour and 30 minutes"},
		{DateAndTime(nine), "4 January 2027 at 09:00"},
		{TimeOfDay(nine.Add(30 * time.Second)), "09:00:30"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
