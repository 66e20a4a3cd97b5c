package schedule

import "strings"

// An invalid stands for a Kind that its constructor refused. It never fires.
type invalid struct {
	off
	text string
	why  *problem
}

// A problem is why a Kind is refused. The parser makes a SyntaxError of it.
type problem struct{ code, reason, hint string }

func (p *problem) Error() string { return strings.TrimSuffix(p.reason+"; "+p.hint, "; ") }

// Unset stands for a trigger that was never given a value.
var Unset Kind = invalid{why: &problem{reason: `no Trigger (to switch a job off, use Off or "-")`}}

// checked returns k, or if there is a problem an invalid that is written as k is.
func checked(k Kind, why *problem) Kind {
	if why != nil {
		return invalid{text: k.String(), why: why}
	}
	return k
}

func (i invalid) String() string { return i.text }

func (i invalid) same(other Kind) bool {
	o, ok := other.(invalid)
	return ok && i.text == o.text
}

// Validate reports why k cannot be used, if it cannot.
func Validate(k Kind) error {
	if why := problemOf(k); why != nil {
		return why
	}
	return nil
}

func problemOf(k Kind) *problem {
	b := boundsOf(k)
	if i, ok := b.Kind.(invalid); ok {
		return i.why
	}
	if b.isEmpty() {
		return &problem{"ends-before-start", "the trigger ends before it starts", `put the earlier time after "from"`}
	}
	return nil
}
