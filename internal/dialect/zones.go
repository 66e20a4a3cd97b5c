package dialect

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// ZoneNames says how a system looks up the name in its zone setting.
type ZoneNames uint8

const (
	IANAZones ZoneNames = iota // it refuses any other name
	LibcZones                  // it takes any other name for UTC
	JavaZones                  // it also has GMT+2, and abbreviations such as PST
)

// LoadZone returns the zone that the system takes a name for. If there is none,
// the note says what the system does instead; it has no place.
func (r *Rules) LoadZone(name string) (*time.Location, syntax.Note) {
	if r.ZoneNames == JavaZones {
		if m := javaOffset().FindStringSubmatch(name); m != nil {
			hours, _ := strconv.Atoi(m[1] + m[2])
			minutes, _ := strconv.Atoi(m[1] + cmp.Or(m[3], m[4], "0"))
			seconds, _ := strconv.Atoi(m[1] + cmp.Or(m[5], "0")) // since Java 21
			return time.FixedZone(name, hours*3600+minutes*60+seconds), syntax.Note{}
		}
		name = cmp.Or(javaAbbreviations[name], name)
	}

	// Every system looks a name up as it is written, where zone.Load forgives.
	note := syntax.NewNote(Refused, syntax.NoField, syntax.Span{}, "no time zone has this name", "write an IANA name such as Europe/Paris, with nothing after it")
	if loc := zone.Load(syntax.Trim(name)); loc != nil && loc != time.Local {
		if loc.String() == name {
			return loc, syntax.Note{}
		}
		note.Hint = "write " + loc.String()
	}
	if r.ZoneNames == LibcZones || r.ZoneNames == JavaZones && strings.HasPrefix(name, "GMT") {
		note.Code, note.Reason = Misread, note.Reason+", so the job runs in UTC"
	}
	return nil, note
}

// What java.util.TimeZone takes besides IANA names.
var (
	javaOffset        = syntax.Pattern(`^GMT([+-])([01]?\d|2[0-3])(?:([0-5]\d)|:([0-5]\d)(?::([0-5]\d))?)?$`)
	javaAbbreviations = map[string]string{
		"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires", "ART": "Africa/Cairo",
		"AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka", "CAT": "Africa/Harare",
		"CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai", "EAT": "Africa/Addis_Ababa",
		"ECT": "Europe/Paris", "IET": "America/Indiana/Indianapolis", "IST": "Asia/Kolkata", "JST": "Asia/Tokyo", //nolint:misspell // Java's name
		"MIT": "Pacific/Apia", "NET": "Asia/Yerevan", "NST": "Pacific/Auckland", "PLT": "Asia/Karachi",
		"PNT": "America/Phoenix", "PRT": "America/Puerto_Rico", "PST": "America/Los_Angeles", "SST": "Pacific/Guadalcanal",
		"VST": "Asia/Ho_Chi_Minh",
	}
)
