package interop

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/go-co-op/gocron/v2"

	"github.com/cronexpr/cronexpr"
)

type gocronExpr struct{ e cronexpr.Expression }

func (g *gocronExpr) IsValid(text string, loc *time.Location, now time.Time) (err error) {
	g.e, err = cronexpr.Parser{Location: loc}.Parse(text)
	if err == nil && g.e.Next(now).IsZero() {
		return gocron.ErrCronJobInvalid
	}
	return err
}

func (g *gocronExpr) Next(last time.Time) time.Time {
	_, offset := last.Zone()
	return g.e.Next(last).In(time.FixedZone("", offset))
}

func driveGocron(t *testing.T, loc *time.Location, text string, task func()) func() {
	s, err := gocron.NewScheduler(gocron.WithLocation(loc))
	must(t, err)

	_, err = s.NewJob(gocron.CronJob(text, false), gocron.NewTask(task),
		gocron.WithCronImplementation(&gocronExpr{}))

	must(t, err)
	s.Start()
	return func() { must(t, s.Shutdown()) }
}

func TestGocron(t *testing.T) { testScenarios(t, driveGocron) }

// plainExpr is gocronExpr without the fixed offset.
type plainExpr struct{ gocronExpr }

func (p *plainExpr) Next(last time.Time) time.Time { return p.e.Next(last) }

// If this fails, gocron has changed and gocronExpr.Next can be one line.
func TestGocronNeedsTheFixedOffset(t *testing.T) {
	got := repeatedHour.play(t, func(t *testing.T, loc *time.Location, text string, task func()) func() {
		s, err := gocron.NewScheduler(gocron.WithLocation(loc))
		must(t, err)
		_, err = s.NewJob(gocron.CronJob(text, false), gocron.NewTask(task), gocron.WithCronImplementation(&plainExpr{}))
		must(t, err)
		s.Start()
		return func() { must(t, s.Shutdown()) }
	})
	if want := []string{"10-29 01:00 -0400", "10-29 02:00 -0500"}; !slices.Equal(got, want) {
		t.Errorf("ran at %q, want %q", got, want)
	}
}

func TestGocronErrors(t *testing.T) {
	s, err := gocron.NewScheduler()
	must(t, err)
	defer func() { must(t, s.Shutdown()) }()
	add := func(text string) error {
		_, err := s.NewJob(gocron.CronJob(text, false), gocron.NewTask(func() {}), gocron.WithCronImplementation(&gocronExpr{}))
		return err
	}
	if err, syntax := add("0 24 * * *"), new(cronexpr.SyntaxError); !errors.As(err, &syntax) {
		t.Errorf("hour 24: got %v, want a SyntaxError", err)
	}
	if err := add("0 0 31 2 *"); !errors.Is(err, gocron.ErrCronJobInvalid) {
		t.Errorf("31 February: got %v, want ErrCronJobInvalid", err)
	}
}
