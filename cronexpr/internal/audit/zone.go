package audit

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

const zoneField = "zone"

// zone returns the zone that an entry runs in, or nil if it is wrong or unresolved.
func (j *Judge) zone(e find.Entry) (*time.Location, []find.Finding) {
	name := e.Zone.Text
	switch {
	case e.Zone.Unresolved:
		return nil, nil
	case name == "" && e.Host == find.Cluster:
		return cmp.Or(j.Cluster, time.UTC), nil
	case name == "" && e.Host == find.Service:
		return time.UTC, nil
	case name == "":
		return j.Start(j.Machine).Location(), nil
	}
	if e.System == find.Spring {
		if m := javaOffset.FindStringSubmatch(name); m != nil {
			hours, _ := strconv.Atoi(m[1] + m[2])
			minutes, _ := strconv.Atoi(m[1] + cmp.Or(m[3], "0"))
			return time.FixedZone(name, hours*3600+minutes*60), nil
		}
		name = cmp.Or(javaZones[name], name)
	}

	// Every system looks a name up as it is written, where LoadZone forgives.
	hint := "write an IANA name such as Europe/Paris, with nothing after it"
	if loc, err := cronexpr.LoadZone(name); err == nil && loc != time.Local {
		if loc.String() == name {
			return loc, nil
		}
		hint = "write " + loc.String()
	}
	f := cronexpr.Finding{Code: "refused", Field: zoneField, Excerpt: syntax.Excerpt(name), Reason: "no time zone has this name", Hint: hint}
	if e.System == find.Unix || e.System == find.Spring && strings.HasPrefix(name, "GMT") {
		f.Code, f.Reason = "misread", f.Reason+", so the job runs in UTC"
	}
	return nil, []find.Finding{place(e.Zone, f)}
}

// zoneAsCommand reports a zone after a crontab's fields, where cron would run it.
func zoneAsCommand(e find.Entry) []find.Finding {
	word, _, _ := strings.Cut(e.Name, " ")
	if e.System != find.Unix || word == "" || word[0] < 'A' || word[0] > 'Z' || strings.Contains(word, "=") {
		return nil
	}
	if loc, err := cronexpr.LoadZone(word); err != nil || loc.String() != word {
		return nil
	}
	at := e.Schedule.Plus(strings.Index(e.Schedule.Source[e.Schedule.Offset:], word))
	return []find.Finding{at.Fault(word, "misread", "cron takes this zone for the command", "cronie takes CRON_TZ="+word+" on a line of its own; Debian's cron uses the machine's zone")}
}

// What java.util.TimeZone takes besides IANA names.
var (
	javaOffset = regexp.MustCompile(`^GMT([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?$`)
	javaZones  = map[string]string{
		"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires", "ART": "Africa/Cairo",
		"AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka", "CAT": "Africa/Harare",
		"CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai", "EAT": "Africa/Addis_Ababa",
		"ECT": "Europe/Paris", "IET": "America/Indiana/Indianapolis", "IST": "Asia/Kolkata", "JST": "Asia/Tokyo", //nolint:misspell // Java's name
		"MIT": "Pacific/Apia", "NET": "Asia/Yerevan", "NST": "Pacific/Auckland", "PLT": "Asia/Karachi",
		"PNT": "America/Phoenix", "PRT": "America/Puerto_Rico", "PST": "America/Los_Angeles", "SST": "Pacific/Guadalcanal",
		"VST": "Asia/Ho_Chi_Minh",
	}
)
