package systems

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr"
)

// A question asks a system for the next fire of a text after some instants.
type question struct {
	text  string
	zone  *time.Location
	froms []time.Time
}

// A hop is from an instant to the next fire, which is zero if there is none.
type hop struct{ from, to time.Time }

// An oracle answers questions with a real system. A refusal has no hops.
type oracle func(t *testing.T, questions []question) [][]hop

// drivers holds the command line of each -driver flag.
var drivers = map[cronexpr.Dialect][]string{}

func init() {
	flag.Func("driver", "`dialect=command` that answers for a system as the programs in testdata do", func(value string) error {
		name, command, _ := strings.Cut(value, "=")
		var d cronexpr.Dialect
		err := d.UnmarshalText([]byte(name))
		drivers[d] = strings.Fields(command)
		return err
	})
}

// need skips a test whose system is missing, unless CI demands them all.
func need(t *testing.T, program string, files ...string) {
	t.Helper()
	_, err := exec.LookPath(program)
	for _, file := range files {
		_, missing := os.Stat(file)
		err = cmp.Or(err, missing)
	}
	if err != nil && os.Getenv("CRONEXPR_TEST_SYSTEMS") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

// driver asks a program. It reads lines of zone;from,from,...;text with Unix
// times, and answers each with "refused" or the next fires, 0 for none.
func driver(command []string, files ...string) oracle {
	return func(t *testing.T, questions []question) [][]hop {
		need(t, command[0], files...)
		var in, stderr strings.Builder
		for _, q := range questions {
			froms := make([]string, len(q.froms))
			for i, from := range q.froms {
				froms[i] = strconv.FormatInt(from.Unix(), 10)
			}
			fmt.Fprintf(&in, "%s;%s;%s\n", q.zone, strings.Join(froms, ","), q.text)
		}
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Stdin, cmd.Stderr = strings.NewReader(in.String()), &stderr
		out, err := cmd.Output()
		lines := strings.Fields(string(out))
		if err != nil || len(lines) != len(questions) {
			t.Fatalf("%s gave %d answers to %d questions: %v\n%s", command[0], len(lines), len(questions), err, &stderr)
		}

		answers := make([][]hop, len(questions))
		for i, line := range lines {
			if line == "refused" {
				continue
			}
			for j, fire := range strings.Split(line, ",") {
				h := hop{from: questions[i].froms[j].In(questions[i].zone)}
				if seconds, err := strconv.ParseInt(fire, 10, 64); err != nil {
					t.Fatal(err)
				} else if seconds != 0 {
					h.to = time.Unix(seconds, 0)
				}
				answers[i] = append(answers[i], h)
			}
		}
		return answers
	}
}

var elapse = regexp.MustCompile(`(?m)^ *(?:Next elapse|Iter(?:\.|ation) #\d+): \w+ (\S+ \S+) UTC`)

// askSystemd takes the starting instants of the first question for all of
// them, since systemd-analyze has one a call. It follows each for some fires.
func askSystemd(t *testing.T, questions []question) [][]hop {
	need(t, "systemd-analyze")
	const fires, divider = 12, "1971-02-03 04:05:06"
	var texts []string
	for _, q := range questions {
		if q.zone != time.UTC {
			q.text += " " + q.zone.String()
		}
		texts = append(texts, q.text, divider)
	}

	answers := make([][]hop, len(questions))
	for _, base := range questions[0].froms {
		cmd := exec.CommandContext(t.Context(), "systemd-analyze", "calendar",
			fmt.Sprintf("--iterations=%d", fires), fmt.Sprintf("--base-time=@%d", base.Unix()), "--")
		cmd.Args, cmd.Env = append(cmd.Args, texts...), []string{"TZ=UTC", "LC_ALL=C"}
		out, err := cmd.Output() // fails if it refuses any text
		blocks := strings.Split(string(out), "Normalized form: "+divider)
		if len(blocks) != len(questions)+1 {
			t.Fatalf("systemd-analyze gave %d answers to %d questions: %v", len(blocks)-1, len(questions), err)
		}
		for i, q := range questions {
			if !strings.Contains(blocks[i], "Normalized form") {
				continue
			}
			from, elapses := base.In(q.zone), elapse.FindAllStringSubmatch(blocks[i], -1)
			for _, match := range elapses {
				to, err := time.Parse(time.DateTime, match[1])
				if err != nil {
					t.Fatal(err)
				}
				answers[i], from = append(answers[i], hop{from, to}), to.In(q.zone)
			}
			if len(elapses) < fires {
				answers[i] = append(answers[i], hop{from: from})
			}
		}
	}
	return answers
}
