package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A union is the fire times of several Kinds.
type union struct {
	parts  []Kind
	traits Traits
}

// Union returns the Kind that fires whenever any of parts does.
func Union(parts ...Kind) Kind {
	u := new(union)
	var err error
	if len(parts) == 0 {
		err = errors.New("a union of no triggers")
	}
	for _, part := range parts {
		if err == nil {
			err = checkHasInstants(part)
		}
		// A union that is built up in a loop must not grow deep.
		if inner, ok := part.(*union); ok {
			u.parts = append(u.parts, inner.parts...)
		} else {
			u.parts = append(u.parts, part)
		}
		traits := part.Traits()
		u.traits.Floating = u.traits.Floating || traits.Floating
		u.traits.UserCode = u.traits.UserCode || traits.UserCode
	}
	return checked(u, err)
}

// checkHasInstants reports an error unless k is valid and follows the wall clock.
func checkHasInstants(k Kind) error {
	if k.Traits().Monotonic {
		return fmt.Errorf("%q has no instants of its own; anchor a rate, as in (@every 90m from 2027-01-04T09:00:00Z)", k)
	}
	return Validate(k)
}

// Parts returns the Kinds in a union, however deeply nested, each held to the
// bounds around it. Any other Kind is its own one part.
func Parts(k Kind) []Kind {
	u, ok := as[*union](k)
	if !ok {
		return []Kind{k}
	}
	var parts []Kind
	for _, nested := range u.parts {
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
		// Without parentheses, a part's zone or bounds would be read as the union's.
		texts[i] = part.String()
		if _, bounds := split(texts[i]); len(u.parts) == 1 || bounds != "" || strings.Contains(texts[i], "TZ=") {
			texts[i] = "(" + texts[i] + ")"
		}
	}
	return strings.Join(texts, "; ")
}
