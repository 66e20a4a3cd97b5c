package render

import (
	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
)

// Format returns text that a system reads as s, or else what it cannot say. It
// reads each text back to hear the system's verdict on it, and on any objection
// tries the other ways to select the same days. If the best that it finds has a
// caveat, that is named too.
func Format(s syntax.Sets, system *dialect.System) (text string, caveats, lacks []string) {
	if system.First != syntax.Second && s.Seconds != 1 {
		lacks, s.Seconds = append(lacks, "seconds"), 1
	}
	if system.Last != syntax.Year && !s.Years.IsEvery() {
		lacks, s.Years = append(lacks, "a year"), syntax.YearSet{}
	}
	best := try(&s, system)
	if !best.isClean() {
		for _, other := range respellings(&s, system.DayMask) {
			if best.isClean() || !system.SameWalls(s, other) {
				continue
			}
			if a := try(&other, system); a.isClean() || a.lacks == nil && best.lacks != nil {
				best = a
			}
		}
	}
	lacks = append(lacks, best.lacks...)
	if lacks != nil {
		return "", nil, lacks
	}
	return best.text, best.caveats, nil
}

// An attempt is one way to write some sets, and what is wrong with it in a system.
type attempt struct {
	text           string
	caveats, lacks []string
}

func (a attempt) isClean() bool { return a.caveats == nil && a.lacks == nil }

// try writes s as it stands.
func try(s *syntax.Sets, system *dialect.System) (a attempt) {
	a.text, a.lacks = system.Write(s)
	if a.lacks != nil {
		return a
	}
	read, valid := system.Read(a.text)
	if !valid || !system.SameWalls(*s, read.Sets) {
		return attempt{lacks: []string{"these days"}}
	}
	for _, objection := range system.Judge(&read) {
		if objection.Code == dialect.Caveat {
			a.caveats = append(a.caveats, objection.Feature)
		} else {
			a.lacks = append(a.lacks, objection.Feature)
		}
	}
	return a
}
