package systems

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// askBusyBox has crond load the texts as a crontab. At log level 0 it prints the
// values that it selects in each field, as ones and zeros, or else an error, which
// counts as a refusal. Its clock cannot be set, so the search is done here.
func askBusyBox(t *testing.T, questions []question) [][]hop {
	entries := loadInBusyBox(t, questions)
	answers := make([][]hop, len(questions))
	for i, q := range questions {
		if len(entries[i]) != 5 {
			continue
		}
		for _, from := range q.froms {
			answers[i] = append(answers[i], hop{from, entries[i].next(from.UTC())})
		}
	}
	return answers
}

// An entry is the fields that crond read without an error.
type entry []string

func loadInBusyBox(t *testing.T, questions []question) (entries []entry) {
	need(t, "busybox")
	if os.Getuid() != 0 {
		t.Skip("crond reads only the crontabs that root owns")
	}
	const last = "last"
	var crontab strings.Builder
	for _, q := range questions {
		crontab.WriteString(q.text + " :\n")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "root"), []byte(crontab.String()+last+" * * * * :\n"), 0o600); err != nil {
		t.Fatal(err)
	}

	cmd := exec.Command("busybox", "crond", "-f", "-l", "0", "-L", "/dev/stdout", "-c", dir)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}()
	for lines := bufio.NewScanner(out); lines.Scan() && !strings.HasSuffix(lines.Text(), "parse error at "+last); {
		if line := lines.Text(); strings.Contains(line, " entry:") {
			entries = append(entries, nil)
		} else if strings.Trim(line, "01") == "" {
			entries[len(entries)-1] = append(entries[len(entries)-1], line)
		}
	}
	if len(entries) != len(questions)+1 {
		t.Fatalf("crond read %d of %d lines; Debian has it in busybox-static", len(entries), len(questions)+1)
	}
	return entries
}

func (e entry) next(from time.Time) time.Time {
	for day := from.Truncate(24 * time.Hour); day.Year() <= from.Year()+40; day = day.Add(24 * time.Hour) {
		if !e.firesOn(day) {
			continue
		}
		for minute := range 24 * 60 {
			if e[1][minute/60] == '1' && e[0][minute%60] == '1' {
				if at := day.Add(time.Duration(minute) * time.Minute); at.After(from) {
					return at
				}
			}
		}
	}
	return time.Time{}
}

// firesOn follows crond's source: either day field may match, but one that selects
// every value leaves the decision to the other.
func (e entry) firesOn(day time.Time) bool {
	days, months, weekdays := e[2], e[3], e[4]
	byDay, byWeekday := days[day.Day()] == '1', weekdays[day.Weekday()] == '1'
	if strings.Contains(days, "0") && strings.Contains(weekdays, "0") {
		return months[day.Month()-1] == '1' && (byDay || byWeekday)
	}
	return months[day.Month()-1] == '1' && byDay && byWeekday
}
