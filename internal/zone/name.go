package zone

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// loaded shares one Location among all the expressions that name a zone. Only
// well-formed names of real zones get in, which bounds it.
var loaded = struct {
	sync.RWMutex
	byName map[string]*time.Location
}{byName: map[string]*time.Location{}}

// Load is time.LoadLocation for a name in any letter case. It returns nil if
// there is no such zone.
func Load(name string) *time.Location {
	loaded.RLock()
	loc := loaded.byName[name]
	loaded.RUnlock()
	if loc != nil {
		return loc
	}
	name = strings.Map(syntax.Fold, name)
	if !zoneNamePattern().MatchString(name) {
		return nil
	}

	loaded.Lock()
	defer loaded.Unlock()
	// The usual spelling goes first, because a file system that ignores case
	// would accept a name that other machines refuse.
	for _, spelling := range []string{respellZone(name), name} {
		if loc := loaded.byName[spelling]; loc != nil {
			return loc
		}
		spelling = strings.Clone(spelling) // do not pin the caller's text
		if loc, err := time.LoadLocation(spelling); err == nil {
			loaded.byName[spelling] = loc
			return loc
		}
	}
	return nil
}

var zoneNamePattern = syntax.Pattern(`^[\w+-]+(/[\w+-]+)*$`)

// irregularWords are the words in IANA zone names that are not simply
// capitalised.
const irregularWords = "au es of BajaNorte BajaSur ComodRivadavia DeNoronha DumontDUrville " +
	"EasterIsland McMurdo ACT CDT CET CHAT CST EDT EET EST GB GMT HST IN LHI MDT MET MST NSW NZ " +
	"PDT PRC PST ROC ROK SU UCT US UTC WET"

// respellZone gives name the letter case of the IANA database.
func respellZone(name string) string {
	out := []byte(strings.ToLower(name))
	for start, end := 0, 0; start < len(out); start = end + 1 {
		for end = start; end < len(out) && 'a' <= out[end] && out[end] <= 'z'; {
			end++
		}
		if end == start {
			continue
		}
		out[start] -= 'a' - 'A'
		for word := range strings.FieldsSeq(irregularWords) {
			if strings.EqualFold(word, name[start:end]) {
				copy(out[start:], word)
			}
		}
	}
	return string(out)
}

// HasDatabase tells a missing zone from a missing database.
func HasDatabase() bool { return Load("Europe/London") != nil }

// CheckReloadable reports an error unless loc's name stands for loc's rules.
func CheckReloadable(loc *time.Location) error {
	name := loc.String()
	switch named := Load(name); {
	case named == nil && !HasDatabase():
		return fmt.Errorf(`zone %q cannot be loaded by name without a time zone database; install one, or import _ "time/tzdata"`, syntax.Excerpt(name))
	case named == nil:
		return fmt.Errorf("zone %q cannot be loaded by name; bind one by its IANA name", syntax.Excerpt(name))
	case strings.EqualFold(name, "Local"), strings.EqualFold(name, "localtime"):
		return fmt.Errorf("zone %q is another zone on another machine; bind one by its IANA name", name)
	case !Same(loc, named):
		return fmt.Errorf("zone %q has other offsets than the zone of that name; bind one from time.LoadLocation", name)
	}
	return nil
}

// SettledYear is a year by which every zone has given up its list of changes
// for a yearly rule, or for none.
const SettledYear = 2200

// Same reports whether two zones have the same offsets. Copies of the database
// differ before 1970, so zones of one name are compared from then on. That reads
// hundreds of periods, so a match is remembered.
func Same(a, b *time.Location) bool {
	if a == b {
		return true
	}
	z := findZone(a)
	if z != nil && z.sameAs.Load() == b {
		return true
	}
	first, last := StartOfYear(1), StartOfYear(SettledYear)
	if strings.EqualFold(a.String(), b.String()) {
		first = 0
	}
	for p := range Periods(a, first, last) {
		for q := range Periods(b, max(p.Start, first), min(p.End-1, last)) {
			if q.Offset != p.Offset {
				return false
			}
		}
	}
	if z != nil {
		z.sameAs.Store(b)
	}
	return true
}
