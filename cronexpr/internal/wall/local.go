package wall

import (
	"os"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr"
)

// Local returns the machine's zone under its IANA name, where /etc/localtime is
// a link that tells it, and else time.Local.
func Local() *time.Location {
	name := time.Local.String()
	if name == "Local" {
		name, _ = os.Readlink("/etc/localtime") // without a link the zone has no name
	}
	if _, inDatabase, ok := strings.Cut(name, "zoneinfo/"); ok {
		name = inDatabase
	}
	if loc, err := cronexpr.LoadZone(name); err == nil {
		return loc
	}
	return time.Local
}

// ZoneName names t's zone. One that has no name is given by its offset at t.
func ZoneName(t time.Time) string {
	switch name := t.Location().String(); name {
	case "":
		return t.Format("UTC-07:00")
	case "Local":
		return t.Format("MST (UTC-07:00)")
	default:
		return name
	}
}
