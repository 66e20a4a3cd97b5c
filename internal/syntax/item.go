package syntax

// An Item is one member of a field's list, as it was written. It means nothing
// until a dialect says how weekdays are numbered.
type Item struct {
	Field Field
	Form  Form
	Span
	First, Last Token // a and b below, which are numbers or names; First may be the *
	N           Token // n below
	Step        Token // the number after a /, which the forms up to HashedRange may have
}

// A Form is the shape of an Item.
type Form uint8

const (
	Every       Form = iota // *, or nothing before a step
	Value                   // a; with a step, from a on
	Range                   // a-b
	Hashed                  // H
	HashedRange             // H(a-b)
	Any                     // ?
	LastDay                 // L or L-n
	Workday                 // aW
	LastWorkday             // LW or L-nW
	Saturday                // L as a weekday
	LastWeekday             // aL
	NthWeekday              // a#n
	FromEnd                 // systemd's a or a..b after ~, with or without a step
	Nothing                 // never written: what a system may make of an item
)

// HasStep reports whether it ends in /n.
func (it *Item) HasStep() bool { return it.Step.Kind != Absent }

// HasStar reports whether it starts with *, which /n does not.
func (it *Item) HasStar() bool { return it.Form == Every && it.First.Kind == Star }

// A Spelling is a set of facts about how a field was written, which matter
// beyond the values that it selects.
type Spelling uint8

const (
	Written     Spelling = 1 << iota
	Wild                 // it is nothing but * or ?
	LeadingStar          // it starts with * or ?
	StarItem             // it has an item *, ? or */1
	BareStar             // it has an item * or ? with no step
	Stepped              // it has an item with a step
)

// OnlyStar is the spelling of a field that is just * or ?.
const OnlyStar = Written | Wild | LeadingStar | StarItem | BareStar

// Spell adds the next item of a field to s.
func (s Spelling) Spell(it *Item) Spelling {
	if it.Form == Any || it.HasStar() {
		switch {
		case s == 0 && !it.HasStep():
			return OnlyStar
		case s == 0:
			s |= LeadingStar
		}
		if it.Step.Value <= 1 {
			s |= StarItem
		}
		if !it.HasStep() {
			s |= BareStar
		}
	}
	if it.HasStep() {
		s |= Stepped
	}
	return s&^Wild | Written
}
