package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/render"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file checks which days are selected.

const longDate = "Monday 2006-01-02"

// fires reports whether the expression fires again, and makes a finding if not.
func (c *checker) fires() bool {
	switch {
	case !c.Fires.Next(c.Now).IsZero():
		return true
	case c.isGuess(syntax.Day) || c.isGuess(syntax.Month) || c.isGuess(syntax.Weekday):
	case c.Fires.CanFire():
		c.report("never", syntax.Year, "never fires again: the last time was "+c.Fires.Prev(c.Now.Add(1)).Format(longDate), "if the job should run, change the year")
	case c.firesInOtherYears():
		c.report("never", syntax.Year, "never fires: there is no such date in these years", "if the job should run, change the year")
	default:
		c.report("never", syntax.Day, "never fires: there is no such date",
			"if the job should run, change the day or the month"+c.ifHas(dialect.LastDay, "; L is the last day of any month"))
	}
	return false
}

func (c *checker) firesInOtherYears() bool {
	anyYear := c.Sets
	anyYear.Years = syntax.YearSet{}
	return !c.SameWalls(anyYear, syntax.Sets{})
}

func (c *checker) shortMonths() {
	if c.Sets.HasAllDays() || c.Sets.Days.FromEnd != 0 || c.isGuess(syntax.Month) {
		return
	}
	for _, it := range c.ItemsOf(syntax.Day) {
		if it.First.Kind != syntax.Number {
			continue
		}
		var lacking []string
		day := int(it.First.Value)
		for _, month := range syntax.Members(uint64(c.Sets.Months)) {
			if day > zone.DaysIn(zone.LeapYear, month) {
				lacking = append(lacking, time.Month(month).String())
			} else if day > zone.DaysIn(zone.CommonYear, month) {
				lacking = append(lacking, "February of a common year")
			}
		}
		if lacking != nil {
			c.reportItem("short-month", &it, "there is no "+english.Ordinal(day)+" in "+english.Join(lacking, "or"),
				cmp.Or(c.ifHas(dialect.LastDay, "write L for the last day of every month, or L-1 for the day before it"),
					"to run in every month, choose a day up to the 28th, or the 1st of the next"))
		}
	}
}

func (c *checker) bothDays() {
	switch {
	case c.Items != nil && c.Rules.MeansEither(c.Spelling(syntax.Day), c.Spelling(syntax.Weekday)):
		hint := "write * in one of them" + c.ifHas(dialect.NthWeekday, "; for the first Monday, write MON#1")
		both := c.Sets
		both.EitherDay = false
		if text, lacks := render.Format(&both, c.Rules); lacks == nil && c.Sets.EitherDay {
			hint += `; to require both, write "` + text + `"`
		}
		c.report("both-days", syntax.Weekday, "both day fields are set, and "+c.Rules.Name+" fires when either one matches", hint)
	case c.Sets.RestrictsBothDays():
		c.report("both-days", syntax.Weekday, "both day fields are set, and "+c.Rules.Name+" fires only when both match",
			"write * in one of them; to fire on either, use two expressions")
	}
}

// weekdayNumbers warns where a text would suit Quartz or Spring, whose weekday
// numbers differ. Quartz refuses six fields without a ?.
func (c *checker) weekdayNumbers() {
	items := c.ItemsOf(syntax.Weekday)
	isZero := func(t syntax.Token) bool { return t.Kind == syntax.Number && t.Value == 0 }
	hasQuestion := slices.ContainsFunc(c.Items, func(it syntax.Item) bool { return it.Form == syntax.Any })
	if c.Rules.First != syntax.Second || c.Rules.BothDays != dialect.Refuse && !hasQuestion ||
		slices.ContainsFunc(items, func(it syntax.Item) bool { return isZero(it.First) || isZero(it.Last) }) {
		return
	}
	quartz, spring := c.Compile(&dialect.Table[dialect.Quartz], items).Weekdays, c.Compile(&dialect.Table[dialect.Spring], items).Weekdays
	if quartz != spring {
		c.report("weekday-number", syntax.Weekday,
			"Quartz reads this as "+render.Weekdays(quartz)+", and Spring as "+render.Weekdays(spring)+"; it was read as "+c.Rules.Name,
			"write the names that you mean, which both read alike")
	}
}

// debianAndKubernetes warns where five fields mean other days in these two, since
// people copy them from one to the other.
func (c *checker) debianAndKubernetes() {
	debianRules, kubernetesRules := &dialect.Table[dialect.Unix], &dialect.Table[dialect.Kubernetes]
	if c.Rules != debianRules && c.Rules != kubernetesRules || c.Items == nil {
		return
	}
	debian, kubernetes := c.Compile(debianRules, c.Items), c.Compile(kubernetesRules, c.Items)
	if c.SameWalls(debian, kubernetes) {
		return
	}
	blamed, day, weekday := syntax.Weekday, c.Spelling(syntax.Day), c.Spelling(syntax.Weekday)
	if debianRules.MeansEither(day, weekday) != kubernetesRules.MeansEither(day, weekday) && day&(syntax.LeadingStar|syntax.StarItem) != 0 {
		blamed = syntax.Day
	}
	c.report("debian-kubernetes", blamed,
		"Debian cron fires "+english.Dates(&debian, c.DayMask)+"; Kubernetes fires "+english.Dates(&kubernetes, c.DayMask),
		"write steps in the day fields with both ends, as in 1-31/2, and * only on its own")
}

func (c *checker) loneL() {
	for _, it := range c.Items {
		if it.Form == syntax.Saturday {
			c.reportItem("weekday-l", &it, "L alone in the weekday field is every Saturday",
				"write SAT"+c.ifHas(dialect.LastDay|dialect.NthWeekday, ", or FRIL for the last Friday of the month, or L as the day of month for its last day"))
		}
	}
}
