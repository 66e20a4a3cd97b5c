package lint

import (
	"fmt"
	"slices"
	"time"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/english"
	"github.com/cronexpr/cronexpr/internal/notation"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file checks which days are selected.

const longDate = "Monday 2006-01-02"

// fires reports whether the expression fires again, and makes a finding if not.
func (c *checker) fires() bool {
	switch date := c.onlyDate(); {
	case !c.Bound.Next(c.Now).IsZero():
		return true
	case c.isGuess(syntax.Day) || c.isGuess(syntax.Month) || c.isGuess(syntax.Weekday):
	case c.Bound.CanFire():
		c.report("never", syntax.Year, "never fires again: the last time was "+c.Bound.Prev(c.Now.Add(1)).Format(longDate), "if the job should run, change the year")
	case !date.IsZero():
		c.report("never", syntax.Weekday, "never fires: "+date.Format(time.DateOnly)+" is a "+date.Weekday().String(),
			"write "+date.Format("Mon")+" as the weekday, or change the date")
	case c.firesInOtherYears():
		c.report("never", syntax.Year, "never fires: there is no such date in these years", "if the job should run, change the year")
	default:
		c.report("never", syntax.Day, "never fires: there is no such date",
			"if the job should run, change the day or the month"+c.lastDayAdvice("; %s is the last day of any month"))
	}
	return false
}

// onlyDate returns the one date that the fields other than the weekday select, or
// the zero time if they do not select just one.
func (c *checker) onlyDate() time.Time {
	s := &c.Sets
	years, months, days := s.Years.Members(), syntax.Members(uint64(s.Months)), syntax.Members(uint64(s.Days.FromStart))
	if len(years) != 1 || len(months) != 1 || len(days) != 1 || days[0] > zone.DaysIn(years[0], months[0]) || !s.Weekdays.IsWeekly() {
		return time.Time{}
	}
	return time.Date(years[0], time.Month(months[0]), days[0], 0, 0, 0, 0, time.UTC)
}

// lastDayAdvice puts the system's way to write the month's last day in format. It
// returns "" if there is none.
func (c *checker) lastDayAdvice(format string) string {
	last := c.LastDayText(len(c.ItemsOf(syntax.Day)) > 1)
	if last == "" {
		return ""
	}
	return fmt.Sprintf(format, last)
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
			hint := "to run in every month, choose a day up to the 28th, or the 1st of the next"
			if advice := c.lastDayAdvice("write %s for the last day of every month"); advice != "" {
				hint = advice + c.IfSupports(dialect.LastDay|dialect.Offset, ", or L-1 for the day before it")
			}
			c.reportItem("short-month", &it, "there is no "+english.Ordinal(day)+" in "+english.Join(lacking, "or"), hint)
		}
	}
}

func (c *checker) bothDays() {
	// If one of the fields selects every value, either means every day.
	either := c.Sets.EitherDay || c.Sets.HasAllDays() && c.Sets.HasAllWeekdays()
	switch {
	case c.Marked, c.BothDays == dialect.Narrow, c.demandsBothDays(syntax.Day), c.demandsBothDays(syntax.Weekday):
		// Whoever writes these has chosen the rule.
	case either && c.Items != nil && c.MeansEither(c.Spelling(syntax.Day), c.Spelling(syntax.Weekday)):
		hint := "write * in one of them"
		both := c.Sets
		both.EitherDay = false
		switch offer, _, _ := c.offer(both); {
		case !c.Sets.EitherDay:
		case offer != "":
			hint += "; to require both, " + offer
		default:
			hint += "; " + c.SystemName() + " has no text that requires both of these, so for that have the job test the weekday"
		}
		c.report("both-days", syntax.Weekday, "both day fields are set, and "+c.Name+" fires when either one matches", hint)
	case c.Sets.RestrictsBothDays():
		c.report("both-days", syntax.Weekday, "both day fields are set, and "+c.Name+" fires only when both match",
			"write * in one of them; to fire on either, use two expressions")
	}
}

// demandsBothDays reports whether a day field opens with the crontab idiom for
// "both must match": a * with a step that selects only the first value.
func (c *checker) demandsBothDays(f syntax.Field) bool {
	list := c.ItemsOf(f)
	return c.BothIf&syntax.LeadingStar != 0 && (f == syntax.Day || f == syntax.Weekday) &&
		len(list) > 1 && list[0].HasStar() && int(list[0].Step.Value) >= f.Size()
}

// twins returns the dialect's row and that of its twin, in the table's order.
func (c *checker) twins() (earlier, later *dialect.Rules) {
	twin := &dialect.Table[c.Twin]
	return &dialect.Table[min(c.Twin, twin.Twin)], &dialect.Table[max(c.Twin, twin.Twin)]
}

// weekdayNumbers warns where a text would suit Quartz or Spring, whose weekday
// numbers differ. Quartz refuses six fields without a ?.
func (c *checker) weekdayNumbers() {
	items := c.ItemsOf(syntax.Weekday)
	isZero := func(t syntax.Token) bool { return t.Kind == syntax.Number && t.Value == 0 }
	hasQuestion := slices.ContainsFunc(c.Items, func(it syntax.Item) bool { return it.Form == syntax.Any })
	quartzRules, springRules := c.twins()
	if quartzRules.Sunday == springRules.Sunday || c.BothDays != dialect.Refuse && !hasQuestion ||
		slices.ContainsFunc(items, func(it syntax.Item) bool { return isZero(it.First) || isZero(it.Last) }) {
		return
	}
	quartz, spring := c.Compile(quartzRules, items).Weekdays, c.Compile(springRules, items).Weekdays
	if quartz != spring {
		c.report("weekday-number", syntax.Weekday,
			"Quartz reads this as "+notation.Weekdays(quartz)+", and Spring as "+notation.Weekdays(spring)+"; it was read as "+c.Name,
			"write the names that you mean, which both read alike")
	}
}

// unixWeekdays warns of weekday numbers in a system that people take for Unix,
// where each is a day later. Whoever selects the working week or the weekend has
// read the system's manual.
func (c *checker) unixWeekdays() {
	const workingWeek, weekend = 0b0111110 * syntax.EveryWeek, 0b1000001 * syntax.EveryWeek
	items := c.ItemsOf(syntax.Weekday)
	if !c.UnixHabits || !slices.ContainsFunc(items, func(it syntax.Item) bool { return it.First.Kind == syntax.Number || it.Last.Kind == syntax.Number }) {
		return
	}
	own, unix := c.Compile(c.Rules, items).Weekdays, c.Compile(&dialect.Table[dialect.Unix], items).Weekdays
	if own != unix && own != workingWeek && own != weekend {
		c.report("weekday-number", syntax.Weekday,
			"Sunday is 1 in "+c.Name+", so this is "+notation.Weekdays(own)+", where Unix's cron reads "+notation.Weekdays(unix),
			"write the names that you mean, which both read alike")
	}
}

// debianAndKubernetes warns where five fields mean other days in these two, since
// people copy them from one to the other.
func (c *checker) debianAndKubernetes() {
	debianRules, kubernetesRules := c.twins()
	meansBoth := c.demandsBothDays(syntax.Day) || c.demandsBothDays(syntax.Weekday)
	if debianRules.BothIf == kubernetesRules.BothIf || c.Items == nil || !c.Detected && meansBoth {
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
	hint := "write steps in the day fields with both ends, as in 1-31/2, and * only on its own"
	if meansBoth {
		hint = "name the Unix dialect if this is for a crontab; Kubernetes cannot require both day fields"
	}
	c.report("debian-kubernetes", blamed,
		"Debian cron fires "+english.Dates(&debian, c.DayMask)+"; Kubernetes fires "+english.Dates(&kubernetes, c.DayMask), hint)
}

func (c *checker) loneL() {
	for _, it := range c.Items {
		if it.Form == syntax.Saturday {
			c.reportItem("weekday-l", &it, "L alone in the weekday field is every Saturday",
				"write SAT"+c.IfSupports(dialect.LastDay|dialect.NthWeekday, ", or FRIL for the last Friday of the month, or L as the day of month for its last day"))
		}
	}
}
