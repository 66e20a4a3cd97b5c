package find

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/cronexpr/cronexpr/internal/expect"
)

// codes gives line:column:code for each problem, and "job" for each schedule.
func codes(t crontab, text string) string {
	var list []string
	t.system = Unix
	t.read("", iotest.OneByteReader(strings.NewReader(text)), func(e Entry) bool {
		if e.System != "" {
			list = append(list, "job")
		}
		for _, p := range e.Findings {
			list = append(list, fmt.Sprintf("%d:%d:%s%s", p.Line, p.Column(), p.Code, map[bool]string{true: "?"}[p.Warning]))
		}
		return true
	})
	return strings.Join(list, " ")
}

func TestCrontabAsCronReadsIt(t *testing.T) {
	const at = "0 9 * * * "
	for text, want := range map[string]string{
		at + "x":                             "job 1:12:no-final-newline",
		"A=b":                                "1:4:no-final-newline",
		at + "x\n# end":                      "job",
		at + "x\n  ":                         "job",
		"#\r\nA=b\r\n" + at + "x\r\n\r\n":    "job 3:12:line-ending",
		"\r\n":                               "1:1:line-ending",
		"#\r" + at + "x\r":                   "1:2:line-ending job",
		"\ufeff#\n" + at + "x\n":             "1:1:byte-order-mark job",
		"\u00a0" + at + "x\n":                "job 1:1:refused",
		"0 9 * * *\u00a0x\n":                 "job 1:10:refused",
		"0\t9 * * *\tx\n":                    "job",
		at + "\n":                            "job 1:11:no-command",
		"@daily # later\n":                   "job 1:8:no-command",
		at + strings.Repeat("x", 998) + "\n": "job",
		at + strings.Repeat("x", 999) + "\n": "job 1:11:not-debian?",

		at + "date +%F\n":             "job 1:17:percent",
		at + "echo '5 %'\n":           "job 1:19:percent",
		at + "echo $(expr 5 % 2)\n":   "job 1:25:percent",
		at + `date +\%F` + "\n":       "job",
		at + `echo \\%F` + "\n":       "job 1:18:percent?",
		at + "mail -s 'a' joe%Hi\n":   "job 1:26:percent?",
		at + "x # at 50% of a load\n": "job",
		at + "echo ${#a}%\n":          "job 1:21:percent",

		"MAILTO=\n":                             "1:8:not-debian?",
		"MAILTO = \t\n":                         "1:11:not-debian?",
		"MAILTO=\"\"\nA = 'b c' \n'B C'=d #e\n": "",
		"A=\"b\n":                               "1:3:bad-variable",
		"A=\"b\" # c\n":                         "1:7:bad-variable",
		"A=" + strings.Repeat("x", 996) + "\n":  "",
		"A=" + strings.Repeat("x", 997) + "\n":  "1:3:not-debian?",
		at + "A=b x\n":                          "job",
		"CRON_TZ=UTC\n":                         "1:9:not-debian?",
		"TZ=UTC\n":                              "",
		"TZ=UTC " + at + "x\n":                  "job 1:1:misread",
		"15~45 ~ * * SAT-SUN x\n":               "job 1:1:not-debian? 1:7:not-debian? 1:13:not-debian?",
		"45~15 5-0 * * * x\n":                   "job",
		strings.Repeat("\n", 10_000):            "",
		strings.Repeat("\n", 10_002):            "10001:1:not-debian?",
	} {
		if got := codes(crontab{}, text); got != want {
			t.Errorf("%.40q: got %q, want %q", text, got, want)
		}
	}
}

func TestZonePrefixBesideOddBlanks(t *testing.T) {
	for _, line := range []string{
		"TZ=UTC\u00a00 9 * * * x\n",
		"TZ=UTC\u00a0 0 9 * * * x\n",
		"\u200bTZ=UTC 0 9 * * * x\n",
	} {
		var jobs []string
		c := crontab{system: Unix}
		c.read("", strings.NewReader(line), func(e Entry) bool {
			if e.System != "" {
				jobs = append(jobs, e.Zone.Text+"|"+e.Schedule.Text+"|"+e.Name)
			}
			return true
		})
		expect.Equal(t, fmt.Sprintf("%q", line), jobs, []string{"UTC|0 9 * * *|x"})
	}
}

func TestCrontabForDebianAlone(t *testing.T) {
	if got, want := codes(crontab{debian: true}, "MAILTO=\nCRON_TZ=UTC\n15~45 * * * * x\n"), "1:8:refused 2:9:misread job 3:1:misread"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUserField(t *testing.T) {
	for line, want := range map[string]string{
		"@daily www-data php x":       "job",
		"@daily root -n x":            "job",
		"@daily root [ -x a ] && a":   "job",
		"@daily /bin/x a":             "job 1:8:no-user",
		"@daily python3 /x.py":        "job 1:8:no-user",
		"@daily backup --all":         "job 1:8:no-user",
		"@daily backup > /dev/null":   "job 1:8:no-user",
		"@daily root":                 "job 1:12:no-command",
		"-0 9 * * * root x":           "job 1:1:not-debian?",
		"0 0 9 * * * root has-second": "job",
	} {
		if got := codes(crontab{hasUsers: true}, line+"\n"); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestCrontabInUTF16(t *testing.T) {
	got := summaries(&Finder{Stdin: strings.NewReader(inUTF16(binary.LittleEndian)("@daily x\n"))}, "-")
	if want := `<stdin>:1:1 unix x "@daily" blocked=byte-order-mark|<stdin>:1:1 byte-order-mark`; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}

func TestAFaultInSavingBlocksEveryJob(t *testing.T) {
	for text, want := range map[string]string{
		"@daily a\n@daily b\n": "", "@daily a\n@daily b": "no-final-newline", "@daily a\n@daily b\r\n": "line-ending", "@daily a\n# end": "",
	} {
		for e := range (&Finder{Stdin: strings.NewReader(text)}).Find([]string{"-"}) {
			if e.System != "" && e.BlockedBy != want {
				t.Errorf("%q: %s is blocked by %q", text, e.Name, e.BlockedBy)
			}
		}
	}
}

func TestPasted(t *testing.T) {
	for line, want := range map[string]string{ // the schedule, if a command follows
		"0 9 * * * /bin/x -a\n":     "0 9 * * *",
		" @daily backup":            "@daily",
		"0 9 * * MON, WED cd /; ls": "0 9 * * MON, WED",
		"0 9 * * * 7z a b.7z":       "0 9 * * *",
		"0 0 9 * * MON ./x":         "0 0 9 * * MON",
		"0 9 * * /bin/x":            "0 9 * *",
		"0 0 9 * * mondy":           "",
		"0 0 9 * * lun-ven 2027":    "",
		"0 0 9 * * WEEKDAYS":        "",
		"0 9 * * * # at nine":       "",
		"@every 5 minutes":          "",
		"0 9 * * * /a\n0 8 * * * b": "",
		"0 9 * * *":                 "",
	} {
		got := ""
		if e, ok := Pasted(line, ""); ok {
			got = e.Schedule.Text
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
