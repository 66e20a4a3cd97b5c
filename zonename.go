package cronexpr

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// loaded shares one Location among all the expressions that name a zone. Only
// well-formed names of real zones get in, which bounds it.
var loaded = struct {
	sync.RWMutex
	byName map[string]*time.Location
}{byName: map[string]*time.Location{}}

var errUnknownZone = errors.New("unknown time zone")

// loadZone is time.LoadLocation for a name in any letter case.
func loadZone(name string) (*time.Location, error) {
	loaded.RLock()
	loc := loaded.byName[name]
	loaded.RUnlock()
	if loc != nil {
		return loc, nil
	}
	name = strings.Map(foldPunctuation, name)
	if !zoneNamePattern().MatchString(name) {
		return nil, errUnknownZone
	}

	loaded.Lock()
	defer loaded.Unlock()
	// The usual spelling goes first, because a file system that ignores case
	// would accept a name that other machines refuse.
	for _, spelling := range []string{respellZone(name), name} {
		if loc := loaded.byName[spelling]; loc != nil {
			return loc, nil
		}
		spelling = strings.Clone(spelling) // do not pin the caller's text
		if loc, err := time.LoadLocation(spelling); err == nil {
			loaded.byName[spelling] = loc
			return loc, nil
		}
	}
	return nil, errUnknownZone
}

var zoneNamePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\w+-]+(/[\w+-]+)*$`)
})

// irregularWords are the words in IANA zone names that are not simply
// capitalised.
const irregularWords = "au es of BajaNorte BajaSur ComodRivadavia DeNoronha DumontDUrville " +
	"EasterIsland McMurdo ACT CDT CET CHAT CST EDT EET EST GB GMT HST IN LHI MDT MET MST NSW NZ " +
	"PDT PRC PST ROC ROK SU UCT US UTC WET"

// respellZone gives name the letter case of the IANA database.
func respellZone(name string) string {
	out := []byte(strings.ToLower(name))
	for start, end := 0, 0; start < len(out); start = end + 1 {
		for end = start; end < len(out) && isLetter(out[end]); {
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

// unknownZoneHint tells a missing zone from a missing database.
func unknownZoneHint(load func(string) (*time.Location, error)) string {
	if _, err := load("Europe/London"); err != nil {
		return `this machine has no time zone database: install one, or import _ "time/tzdata"`
	}
	return "write an IANA name such as Europe/Paris or UTC"
}

// checkReloadable reports an error unless loc's name stands for loc's rules, as
// far as the years that an expression can name.
func checkReloadable(loc *time.Location) error {
	name := loc.String()
	named, err := loadZone(name)
	switch {
	case err != nil:
		return fmt.Errorf("zone %q cannot be loaded by name; %s", shorten(name), unknownZoneHint(time.LoadLocation))
	case strings.EqualFold(name, "Local"), strings.EqualFold(name, "localtime"):
		return fmt.Errorf("zone %q is another zone on another machine; bind one by its IANA name", name)
	case named != loc && !hasSameOffsets(loc, named):
		return fmt.Errorf("zone %q has other offsets than the zone of that name; bind one from time.LoadLocation", name)
	}
	return nil
}

// hasSameOffsets compares loc with the zone of its name. That reads hundreds of
// periods, so a match is remembered.
func hasSameOffsets(loc, named *time.Location) bool {
	z := findZone(loc)
	if z != nil && z.likeItsName.Load() {
		return true
	}
	end := int64(firstOfMonth(maxYear+1, 1)-unixEpochDay) * secondsPerDay
	same := slices.EqualFunc(readPeriods(loc, 0, end), readPeriods(named, 0, end), func(a, b period) bool {
		return a.offset == b.offset && max(a.start, 0) == max(b.start, 0)
	})
	if z != nil {
		z.likeItsName.Store(same)
	}
	return same
}
