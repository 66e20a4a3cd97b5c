package main

import (
	"regexp"
	"strings"
	"time"

	hashicorp "github.com/hashicorp/cronexpr"
	gocron "github.com/netresearch/go-cron"
	"github.com/reugn/go-quartz/quartz"
	robfig "github.com/robfig/cron/v3"
)

// Every library is called through this interface, as a scheduler would.
type schedule interface{ Next(time.Time) time.Time }

// A peerParser is another library's way to read an expression with seconds.
type peerParser struct {
	name  string
	spell func(text string) string // puts our text in its syntax, untimed
	parse func(text string, loc *time.Location) (schedule, error)
}

var (
	robfigParser = robfig.NewParser(robfig.SecondOptional | robfig.Minute | robfig.Hour | robfig.Dom | robfig.Month | robfig.Dow | robfig.Descriptor)
	gocronParser = gocron.MustNewParser(gocron.SecondOptional | gocron.Minute | gocron.Hour | gocron.Dom | gocron.Month | gocron.Dow | gocron.Descriptor | gocron.Extended)
)

var peerParsers = []peerParser{
	{"robfig/cron", strings.Clone, func(text string, _ *time.Location) (schedule, error) { return robfigParser.Parse(text) }},
	{"robfig/cron", strings.Clone, func(text string, _ *time.Location) (schedule, error) { return robfig.ParseStandard(text) }}, // faster on five fields
	{"go-cron", strings.Clone, func(text string, _ *time.Location) (schedule, error) { return gocronParser.Parse(text) }},
	{"hashicorp/cronexpr", withYear, func(text string, _ *time.Location) (schedule, error) { return hashicorp.Parse(text) }},
	{"go-quartz", forQuartz, func(text string, loc *time.Location) (schedule, error) {
		trigger, err := quartz.NewCronTriggerWithLoc(text, loc)
		return quartzSchedule{trigger}, err
	}},
}

// withYear keeps six fields from being read as minute to year.
func withYear(text string) string {
	if len(strings.Fields(text)) == 6 {
		return text + " *"
	}
	return text
}

var starStep = regexp.MustCompile(`(^| )\*/`)

func forQuartz(text string) string {
	if len(strings.Fields(text)) == 5 {
		text = "0 " + text
	}
	return starStep.ReplaceAllString(text, "${1}0/")
}

type quartzSchedule struct{ trigger *quartz.CronTrigger }

func (s quartzSchedule) Next(t time.Time) time.Time {
	next, err := s.trigger.NextFireTime(t.UnixNano())
	if err != nil {
		return time.Time{}
	}
	return time.Unix(0, next)
}

// A peerSchedule is one peer's reading of an expression.
type peerSchedule struct {
	peerParser
	schedule
}

// rightPeers returns the peers that read text and agree with ours, from a sample
// of the starts. None follows our rule for clock changes, so that is not asked.
func rightPeers(text string, ours schedule, starts []time.Time) (right []peerSchedule) {
peers:
	for _, p := range peerParsers {
		s, err := p.parse(p.spell(text), starts[0].Location())
		if err != nil {
			continue
		}
		for i := 0; i < len(starts); i += 1 + len(starts)/1000 {
			if t, want := starts[i], ours.Next(starts[i]); !s.Next(t).Equal(want) && !nearClockChange(t) && !nearClockChange(want) {
				continue peers
			}
		}
		right = append(right, peerSchedule{p, s})
	}
	if right == nil {
		panic("no peer is right about " + text)
	}
	return right
}

func nearClockChange(t time.Time) bool {
	_, before := t.AddDate(0, 0, -8).Zone()
	_, after := t.AddDate(0, 0, 8).Zone()
	return before != after
}
