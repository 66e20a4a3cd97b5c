package schedule

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/runner/internal/strand"
)

// A union is the fire times of several Kinds.
type union struct {
	parts  []Kind
	traits Traits
}

// Union returns the Kind that fires whenever any of parts does.
func Union(parts ...Kind) Kind {
	u := new(union)
	var why *syntax.Note
	if len(parts) == 0 {
		why = &syntax.Note{Reason: "a union of no triggers"}
	}
	for i, part := range parts {
		why = cmp.Or(why, checkHasInstants(part))
		// A union that is built up in a loop must not grow deep.
		if inner, ok := part.(*union); ok {
			u.parts = append(u.parts, inner.parts...)
		} else {
			u.parts = append(u.parts, part)
		}
		traits := part.Traits()
		u.traits.Floating = u.traits.Floating || traits.Floating
		u.traits.UserCode = u.traits.UserCode || traits.UserCode
		if i == 0 {
			u.traits.Zone = traits.Zone
		} else if u.traits.Zone != traits.Zone {
			u.traits.Zone = nil
		}
	}
	return checked(u, why)
}

// mapped returns the union of what a function makes of each part.
func (u *union) mapped(change func(Kind) Kind) Kind {
	parts := make([]Kind, len(u.parts))
	for i, part := range u.parts {
		parts[i] = change(part)
	}
	return Union(parts...)
}

// checkHasInstants reports an error unless k is valid and follows the wall clock.
func checkHasInstants(k Kind) *syntax.Note {
	if k.Traits().Monotonic {
		return &syntax.Note{Code: "needs-anchor", Reason: k.String() + " has no instants of its own", Hint: "anchor a rate, as in (@every 90m from 2027-01-04T09:00:00Z)"}
	}
	return checkValid(k)
}

// Parts returns the Kinds in a union, however deeply nested, each held to the
// bounds around it. Any other Kind is its own one part.
func Parts(k Kind) []Kind {
	var inner, parts []Kind
	if u, ok := as[*union](k); ok {
		inner = u.parts
	} else if d, ok := as[*daysOff](k); ok && d.isIdle() {
		inner = []Kind{d.inner}
	} else {
		return []Kind{k}
	}
	for _, nested := range inner {
		for _, part := range Parts(nested) {
			parts = append(parts, boundsOf(k).narrow(part))
		}
	}
	return parts
}

func (u *union) Next(t time.Time) (next time.Time) {
	for _, part := range u.parts {
		next = Earlier(next, part.Next(t))
	}
	return next
}

func (u *union) Prev(t time.Time) (last time.Time) {
	for _, part := range u.parts {
		last = Later(last, part.Prev(t))
	}
	return last
}

func (u *union) Traits() Traits   { return u.traits }
func (u *union) describe() string { return Describe(u) }

func (u *union) same(other Kind) bool {
	o, ok := other.(*union)
	return ok && slices.EqualFunc(u.parts, o.parts, Kind.same)
}

func (u *union) storable() error {
	for _, part := range u.parts {
		if err := part.storable(); err != nil {
			return err
		}
	}
	return nil
}

func (u *union) String() string {
	texts := make([]string, len(u.parts))
	for i, part := range u.parts {
		// Without parentheses, a part's zone or clauses would be read as the union's.
		texts[i] = part.String()
		if len(u.parts) == 1 || needsParentheses().MatchString(texts[i]) {
			texts[i] = "(" + texts[i] + ")"
		}
	}
	return strings.Join(texts, "; ")
}

var needsParentheses = syntax.Pattern(`TZ=|;|DTSTART| (from|until|except|nth) `)

func (u *union) strands(at time.Time) (set strand.Set) {
	for _, part := range u.parts {
		set = append(set, part.strands(at)...)
	}
	return set
}
