package audit

import (
	"cmp"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

const zoneField = "zone"

// zone returns the zone that a schedule runs in, or nil if it is wrong or unresolved.
func (j *Judge) zone(r *Result) (*time.Location, []find.Finding) {
	switch {
	case r.Zone.Unresolved:
		return nil, nil
	case r.Zone.Text != "":
	case r.Host == find.Cluster:
		return cmp.Or(j.Cluster, time.UTC), nil
	case r.Host == find.Service:
		return time.UTC, nil
	default:
		return j.Start(j.Machine).Location(), nil
	}
	loc, note := dialect.Table[r.Dialect].LoadZone(r.Zone.Text)
	// An unknown system may have names of its own, such as those of Windows, but none with a slash.
	if loc != nil || r.System == find.Unknown && !strings.Contains(r.Zone.Text, "/") {
		return loc, nil
	}
	f := r.Zone.Locate(cronexpr.Finding{Code: note.Code, Field: zoneField, Excerpt: syntax.Excerpt(r.Zone.Text), Reason: note.Reason, Hint: note.Hint})
	f.Warning = r.System == find.Unknown
	return nil, []find.Finding{f}
}

// zoneAsCommand reports a zone after a crontab's fields, where cron would run it.
func zoneAsCommand(e find.Entry) []find.Finding {
	word, _, _ := strings.Cut(e.Name, " ")
	if e.System != find.Unix || word == "" || word[0] < 'A' || word[0] > 'Z' || strings.Contains(word, "=") {
		return nil
	}
	distance := strings.Index(e.Schedule.Source[e.Schedule.Byte:], word)
	if loc, err := cronexpr.LoadZone(word); distance < 0 || err != nil || loc.String() != word {
		return nil
	}
	return []find.Finding{e.Schedule.Plus(distance).NewError(word, "misread", "cron takes this zone for the command",
		"cronie takes CRON_TZ="+word+" on a line of its own; Debian's cron uses the machine's zone")}
}

var abbreviation = syntax.Pattern(`^[A-Z]{2,4}T$`)

// allowAbbreviation makes a warning of the error that systemd knows no zone such as JST.
func allowAbbreviation(f *find.Finding) {
	if f.Cause == "unknown-zone" && abbreviation().MatchString(f.Excerpt) {
		f.Warning, f.Code = true, "zone-abbreviation"
		f.Reason, f.Hint = "systemd takes an abbreviation only on a machine whose own zone has it", "write an IANA name such as Europe/Paris"
	}
}
