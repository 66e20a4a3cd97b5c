package schedule

import (
	"errors"
	"strings"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// An invalid stands for a Kind that its constructor refused. It never fires.
type invalid struct {
	off
	text string
	why  *syntax.Note // with no position: only the parser knows one
}

// Unset stands for a trigger that was never given a value.
var Unset Kind = invalid{why: &syntax.Note{Reason: `no Trigger (to switch a job off, use Off or "-")`}}

// checked returns k if why is nil, and otherwise an invalid with the text of k.
func checked(k Kind, why *syntax.Note) Kind {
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
	if why := checkValid(k); why != nil {
		return errors.New(strings.TrimSuffix(why.Reason+"; "+why.Hint, "; "))
	}
	return nil
}

// checkValid is Validate with the reason as a note.
func checkValid(k Kind) *syntax.Note {
	b := boundsOf(k)
	if i, ok := b.Kind.(invalid); ok {
		return i.why
	}
	if b.isEmpty() {
		return &syntax.Note{Code: "ends-before-start", Reason: "the trigger ends before it starts", Hint: `put the earlier time after "from"`}
	}
	return nil
}
