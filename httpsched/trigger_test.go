package httpsched

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func putTrigger(text string) string { return fmt.Sprintf(`{"trigger": %q, "path": "/x"}`, text) }

func (g *rig) times(layout string) (times []string) {
	for _, r := range g.take() {
		times = append(times, r.at.Format(layout))
	}
	return times
}

func TestEachKindOfTriggerRunsAndOutlastsADeployment(t *testing.T) {
	// Each is put at 00:00, and again at 00:25 after a restart that took from 00:15 until then.
	for text, want := range map[string][]string{
		"*/20 * * * *":                      {"00:25", "00:40", "01:00"},
		"5 0 * * *; 50 0 * * *":             {"00:05", "00:50"},
		"@every 30m":                        {"00:00", "00:30", "01:00"},
		"rate(30 minutes)":                  {"00:00", "00:30", "01:00"},
		"@every 20m until 2000-01-01T00:45": {"00:00", "00:25", "00:40"},
		"@every 45m from 1999-12-31T23:20":  {"00:05", "00:50"},
		"@every 2w from 2000-01-01T00:10":   {"00:10"},
		"@delay 29m":                        {"00:00", "00:30", "01:00"},
		"@once 2000-01-01T00:10":            {"00:10"},
		"@once 2000-01-01T00:20":            {"00:25"},
		"@once 1999-12-31T23:59":            {"00:00"},
		"@every 30m wait first":             {"00:30", "01:00"},
		"DTSTART:20000101T001000 RRULE:FREQ=MINUTELY;INTERVAL=10;COUNT=3": {"00:10", "00:25", "00:30"},
		"10 0 * * * except SAT":             nil,
		"10 0 31 * * except FRI move later": {"00:10"},
		"-":                                 nil,
	} {
		for _, path := range []string{"/x", "/jobs/run/x"} {
			t.Run(text+path, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					g := newRig(t, Config{Dir: t.TempDir(), App: sleeper(time.Minute)})
					body := fmt.Sprintf(`{"trigger": %q, "path": %q}`, text, path)
					listed := decode[listedSchedule](t, g.must(201, "PUT", putA, body)).Trigger
					pass(15 * time.Minute)
					g.restart(10 * time.Minute)
					g.must(200, "PUT", putA, body)
					pass(2 * time.Minute)
					g.must(200, "PUT", putA, fmt.Sprintf(`{"trigger": %q, "path": %q}`, listed, path))
					pass(40 * time.Minute)
					equal(t, "replays", g.times("15:04"), want)
					equal(t, "trigger", g.a().Trigger, listed)
				})
			})
		}
	}
}

// daysOff returns a list of so many dates, every other day from 4 January 2000.
func daysOff(n int) string {
	dates := make([]string, n)
	for i := range dates {
		dates[i] = time.Date(2000, 1, 4+2*i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	return strings.Join(dates, ",")
}

func TestBusinessSchedulesAreStoredListedAndRun(t *testing.T) {
	const calendar = "DTSTART;TZID=Europe/Berlin:20000104T090000\r\nRRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,\r\n TH;COUNT=5\r\nEXDATE;TZID=Europe/Berlin:20000118T090000\r\n"
	for _, c := range []struct{ text, shown, want string }{
		{calendar, "Tuesday", "01-04 01-06 01-20 02-01"},
		{"0 9 * * MON-FRI except 01-03 nth 3", "3rd", "01-06 02-03"},
		{"0 9 23 * * except SAT,SUN move earlier", "except", "01-21"},
		{"0 9 * * MON except " + daysOff(1000), "Monday", "01-03 01-17 01-31"},
	} {
		synctest.Test(t, func(t *testing.T) {
			g := newRig(t, Config{Dir: t.TempDir(), Location: zone(t, "Europe/Berlin")})
			listed := decode[listedSchedule](t, g.must(201, "PUT", putA, putTrigger(c.text))).Trigger
			contains(t, listed, "Europe/Berlin")
			g.config.Location = nil
			g.restart(0)
			equal(t, "trigger", g.list()[0].Trigger, listed)
			page := g.must(200, "GET", "/schedules/list", "", "Accept", browserAccept).Body.String()
			contains(t, page, c.shown)
			if len(page) > 5000 {
				t.Errorf("the page has %d bytes", len(page))
			}
			for day := 1; day <= 35; day++ { // it is up only around 09:00 in Berlin
				g.restart(time.Until(time.Date(2000, 1, day, 7, 59, 59, 0, time.UTC)))
				g.must(200, "PUT", putA, putTrigger(listed))
				pass(time.Minute)
			}
			equal(t, "replays", strings.ReplaceAll(strings.Join(g.times("01-02T15:04:05"), " "), "T08:00:00", ""), c.want)
		})
	}
}

func TestATriggerTakesTheZoneDialectAndHashOfTheCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Location: zone(t, "Asia/Tokyo")})
		next := func(target, fields string) string {
			return decode[listedSchedule](t, send(g, "PUT", target, `{"path": "/x", `+fields+`}`)).Next.UTC().Format("Mon 15:04:05")
		}
		equal(t, "by default", next(putA, `"trigger": "@once 2000-01-03T18:00"`), "Mon 09:00:00")
		equal(t, "given", next(putA, `"trigger": "@once 2000-01-03T18:00", "zone": "Europe/Paris"`), "Mon 17:00:00")
		equal(t, "in the text", next(putA, `"trigger": "CRON_TZ=Europe/Paris 0 18 * * *; 0 19 * * *"`), "Sat 17:00:00")
		equal(t, "dialect", next(putA, `"trigger": "0 0 18 ? * 1", "dialect": "quartz"`), "Sun 09:00:00")
		equal(t, "H", next(putA, `"trigger": "H H H * * *"`), next(putA, `"cron": "H H H * * *"`))
	})
}

func TestAnotherEndKeepsTheGridAndMakesUpNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir()})
		g.must(201, "PUT", putA, putTrigger("@every 10m until 2000-01-01T00:15"))
		pass(3 * time.Minute)
		g.must(200, "PUT", putA, putTrigger("@every 10m until 2000-01-01T00:25"))
		pass(42 * time.Minute)
		g.must(200, "PUT", putA, putTrigger("@every 10m until 2000-01-01T00:25"))
		g.must(200, "PUT", putA, `{"seconds": 600, "path": "/x"}`)
		g.restart(0)
		pass(10 * time.Minute)
		equal(t, "replays", g.times("15:04"), []string{"00:00", "00:10", "00:20", "00:50"})
	})
}

func TestAScheduleThatTurnsToJobsAndBackKeepsItsTimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{App: sleeper(90 * time.Second)})
		for _, path := range []string{"/x", "/jobs/run/x", "/x"} {
			send(g, "PUT", putA, `{"cron": "1,2,11,12,21,22 * * * *", "path": "`+path+`"}`)
			pass(10 * time.Minute)
		}
		equal(t, "replays", g.times("15:04"), []string{"00:01", "00:11", "00:12", "00:21"})
		equal(t, "skipped and job", fmt.Sprint(g.a().Skipped, g.a().Job), "2 <nil>")
	})
}

func TestAnIntervalThatWaitsFirstHasNoRunBeforeThat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newRig(t, Config{Dir: t.TempDir()})
		g.must(201, "PUT", putA, putTrigger("@every 24h wait first until 2000-01-01T09:00Z"))
		pass(10 * time.Hour)
		g.restart(0)
		g.must(200, "PUT", putA, putTrigger("@every 24h wait first"))
		g.must(200, "PUT", putA, `{"trigger": "@every 24h wait first", "path": "/moved"}`)
		pass(20 * time.Hour)
		g.expect("00:00:00 POST /moved")
	})
}
