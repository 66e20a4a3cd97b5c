package cronexpr

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/dialect"
	"github.com/cronexpr/cronexpr/internal/syntax"
	"github.com/cronexpr/cronexpr/internal/zone"
)

// This file compiles items into bitsets, and says which days of a month those
// select.

// fields is a compiled expression: its sets, and what follows from them.
type fields struct {
	syntax.Sets
	earliest, latest int32  // the first and the last second of the day that match
	period           uint32 // the seconds from each match to the next, if that never varies
	cycle            cycle
	clockChange      zone.Rule
}

// A cycle says how much of the calendar a search has to look at.
type cycle uint8

const (
	noDay cycle = iota // never fires
	everyDay
	byWeekday // the weekday alone decides
	byDate
)

// A builder gathers the items of one expression, which must be valid.
type builder struct {
	rules   *dialect.Rules
	hashKey string

	spellings [syntax.FieldCount]syntax.Spelling
	plain     [syntax.FieldCount]uint64 // the values without L, W or #, counted from each field's lowest
	out       Expression
}

// compile returns what items select in a dialect.
func compile(rules *dialect.Rules, hashKey string, items []syntax.Item) syntax.Sets {
	b := builder{rules: rules, hashKey: hashKey}
	for i := range items {
		b.add(&items[i])
	}
	b.finish()
	return b.out.fields.Sets
}

func (b *builder) add(it *syntax.Item) {
	f, sets := it.Field, &b.out.fields
	b.spellings[f] = b.spellings[f].Spell(it)
	switch it.Form {
	case syntax.LastDay:
		sets.Days.FromEnd |= 1 << (31 - it.N.Value)
	case syntax.LastWorkday:
		sets.Workdays.FromEnd |= 1 << (31 - it.N.Value)
	case syntax.Workday:
		sets.Workdays.FromStart |= 1 << it.First.Value
	case syntax.LastWeekday:
		sets.Weekdays |= 1 << (7*syntax.LastRow + b.index(f, it.First)%7)
	case syntax.NthWeekday:
		sets.Weekdays |= 1 << (7*int(it.N.Value-1) + b.index(f, it.First)%7)
	case syntax.FromEnd:
		// An open step runs towards the month's end, and a range from its first day.
		first, last, step := it.First.Value, max(it.First.Value, it.Last.Value), max(it.Step.Value, 1)
		if it.HasStep() && it.Last.Kind == syntax.Absent {
			first = (first-1)%step + 1
		}
		for n := int(first); n <= int(last); n += int(step) {
			sets.Days.FromEnd |= 1 << (32 - n)
		}
	case syntax.Nothing:
	default:
		switch s := b.stride(it); {
		case f == syntax.Day && b.rules.DayZero:
			b.plain[f] |= s.withDayZero(it).bits(f.Size() + 1)
		case f != syntax.Year:
			b.plain[f] |= s.bits(f.Size())
		case it.Form == syntax.Every && !it.HasStep():
			b.plain[f] = everyYear
		default:
			for i := 0; i < s.count; i += s.step {
				sets.Years.Add(syntax.MinYear + s.first + i)
			}
		}
	}
}

// everyYear marks a year field with an item *, which takes in the years that
// cannot be named too.
const everyYear = 1

// addPlain is a short cut past items for the fields that make up most
// expressions: a lone * or ?, */n for a time, or a list of valid numbers and rising
// ranges. It takes the fields from f on while they are such, and returns the first
// that is not. It repeats a little of readItem for speed, and a property test holds
// the two to the same results.
func (b *builder) addPlain(f syntax.Field, toks []syntax.Token) syntax.Field {
	for i, set := 0, uint64(0); i+1 < len(toks) && f < syntax.Year; i += 2 {
		kind, next, spelling := toks[i].Kind, toks[i+1].Kind, syntax.Written
		if kind == syntax.Number {
			n := uint(int(toks[i].Value) - f.Min())
			if f == syntax.Weekday || n >= uint(f.Size()) {
				break
			}
			set |= 1 << (n & 63)
			if next == syntax.Dash && toks[i+2].Kind == syntax.Number {
				if last := uint(int(toks[i+2].Value) - f.Min()); n <= last && last < uint(f.Size()) {
					set |= stride{int(n), int(last-n) + 1, 1}.bits(f.Size())
					i, next = i+2, toks[i+3].Kind
				}
			}
			if next == syntax.Comma && toks[i+1].Value == 0 {
				continue
			}
		} else if set == 0 && (kind == syntax.Star || kind == syntax.Question && (f == syntax.Day || f == syntax.Weekday)) {
			set, spelling = 1<<(f.Size()&63)-1, syntax.OnlyStar
			if next == syntax.Slash && f < syntax.Day && toks[i+2].Kind == syntax.Number {
				if step := int(toks[i+2].Value); step > 1 && step <= f.Size() {
					set, spelling = stride{0, f.Size(), step}.bits(f.Size()), syntax.Written|syntax.LeadingStar|syntax.Stepped
					i, next = i+2, toks[i+3].Kind
				}
			}
		} else {
			break
		}
		if next != syntax.End {
			break
		}
		b.plain[f], b.spellings[f] = set, spelling
		f, set = f+1, 0
	}
	return f
}

// index counts a number or name from the field's lowest value. A weekday may be
// 7, the Sunday that ends the week.
func (b *builder) index(f syntax.Field, t syntax.Token) int {
	switch n := int(t.Value); {
	case f != syntax.Weekday:
		return n - f.Min()
	case t.Kind == syntax.Number:
		return n - b.rules.Sunday
	case n == 0 && b.rules.MondayFirst:
		return 7
	default:
		return n
	}
}

// A stride is count consecutive values of a field, of which every step-th is
// selected. It starts at the index first, and wraps past the highest value.
type stride struct{ first, count, step int }

// stride returns the values of an item without L, W or #.
func (b *builder) stride(it *syntax.Item) stride {
	f, size := it.Field, it.Field.Size()
	first, last := 0, size-1
	switch mondayFirst := f == syntax.Weekday && b.rules.MondayFirst; it.Form {
	case syntax.Every:
		if mondayFirst {
			first, last = 1, 7
		}
	case syntax.Saturday:
		first = last
	case syntax.Value:
		first = b.index(f, it.First)
		if !it.HasStep() {
			last = first
		} else if f == syntax.Weekday && b.rules.StepsToSeven {
			last = 7
		}
	case syntax.Range, syntax.HashedRange:
		first, last = b.index(f, it.First), b.index(f, it.Last)
		if mondayFirst {
			first %= 7
		}
	}
	if last < first {
		last += size
	}
	s := stride{first, last - first + 1, max(int(it.Step.Value), 1)}
	if it.Form == syntax.Hashed || it.Form == syntax.HashedRange {
		b.out.hashed |= 1 << f
		return s.hashed(it, b.hashKey)
	}
	return s
}

// withDayZero fits the days of an item to a dial that has a day 0 between the
// 31st and the 1st. No month has that day, but * starts on it and steps count it.
func (s stride) withDayZero(it *syntax.Item) stride {
	const dayZero = 31
	switch {
	case it.Form == syntax.Every && s.step <= dayZero: // a larger step would select no day at all
		s.first, s.count = dayZero, s.count+1
	case it.Form == syntax.Range && it.Last.Value < it.First.Value:
		s.count++
	}
	return s
}

// bits returns s as a set over size values, up to 60.
func (s stride) bits(size int) uint64 {
	set := ^uint64(0)
	if s.step > 1 {
		set = 1
		for width := s.step; width < s.count; width *= 2 {
			set |= set << width
		}
	}
	set &= 1<<s.count - 1
	return (set<<s.first | set>>(size-s.first)) & (1<<size - 1)
}

const daysInEveryMonth = 28

// hashed picks one value of s, or where its steps start. All of this is a stored
// format: users' jobs would move if it changed.
func (s stride) hashed(it *syntax.Item, key string) stride {
	f := it.Field
	s.count = min(s.count, f.Size()) // weekdays 0-7 name Sunday twice
	if f == syntax.Day {
		s.count = min(s.count, daysInEveryMonth-s.first)
	}
	if !it.HasStep() {
		s.step = s.count
	}
	// Each field hashes its own label, so that H H does not fall on a diagonal.
	label := [...]string{"second:", "minute:", "hour:", "day:", "month:", "weekday:"}[f]
	sum := sha256.Sum256(append(append(make([]byte, 0, 128), label...), key...))
	phase := int(binary.BigEndian.Uint64(sum[:]) % uint64(min(s.step, s.count)))
	return stride{(s.first + phase) % f.Size(), s.count - phase, s.step}
}

// finish moves the plain values into b.out, beside the items with L, W and #.
func (b *builder) finish() {
	f := &b.out.fields
	f.Seconds = max(b.plain[syntax.Second], 1) // second 0, where there is no such field
	f.Minutes, f.MinuteStep = b.plain[syntax.Minute], b.spellings[syntax.Minute]&syntax.Stepped != 0
	f.Hours = uint32(b.plain[syntax.Hour])
	f.Days.FromStart = uint32(b.plain[syntax.Day]) << 1
	f.Months = uint16(b.plain[syntax.Month]) << 1
	f.Weekdays |= syntax.WeekdaySet(b.plain[syntax.Weekday]) * syntax.EveryWeek
	if b.plain[syntax.Year] != 0 {
		f.Years = syntax.YearSet{}
	}
	if b.rules.MeansEither(b.spellings[syntax.Day], b.spellings[syntax.Weekday]) {
		// Where there is a day 0, a field that selects every value counts as *.
		f.EitherDay = !b.rules.DayZero || b.plain[syntax.Day] != math.MaxUint32 && !f.HasAllWeekdays()
	}
	f.derive()
}

// newFields returns the fields that have the given sets.
func newFields(s syntax.Sets) fields {
	f := fields{Sets: s}
	f.derive()
	return f
}

// derive drops what is redundant in the sets, and works out what follows.
func (f *fields) derive() {
	if !f.Weekdays.IsWeekly() {
		f.Weekdays &^= syntax.WeekdaySet(f.Weekdays.Weekly()) << (7 * syntax.LastRow)
	}
	if f.EitherDay && !f.RestrictsBothDays() {
		f.Days.FromStart, f.Weekdays, f.EitherDay = syntax.AllDays, syntax.AllWeekdays, false
	}
	if f.HasAllDays() {
		f.Days.FromEnd, f.Workdays = 0, syntax.DaySet{}
	}

	f.earliest = int32(3600*bits.TrailingZeros32(f.Hours) + 60*bits.TrailingZeros64(f.Minutes) + bits.TrailingZeros64(f.Seconds))
	f.latest = int32(3600*(bits.Len32(f.Hours)-1) + 60*(bits.Len64(f.Minutes)-1) + bits.Len64(f.Seconds) - 1)
	switch anyDate := f.HasAllDates(); {
	case anyDate && f.HasAllWeekdays():
		f.cycle, f.period = everyDay, f.findPeriod()
	case anyDate && f.Weekdays.IsWeekly() && f.Weekdays != 0:
		f.cycle = byWeekday
	case f.firesInSomeMonth():
		f.cycle = byDate
	default:
		f.cycle = noDay
	}

	switch {
	case f.Hours == syntax.AllHours:
		f.clockChange, f.MinuteStep = zone.FollowClock, false
	case f.Minutes == syntax.AllSixty:
		f.clockChange, f.MinuteStep = zone.BothPasses, false
	case f.MinuteStep:
		f.clockChange = zone.BothPasses
	default:
		f.clockChange = zone.FirstPass
	}
}

// findPeriod returns the distance between the times of day, and from the last to
// the first of the next day, if that is always the same. Else it returns 0.
func (f *fields) findPeriod() uint32 {
	switch {
	case f.Seconds&(f.Seconds-1) == 0 && f.Minutes&(f.Minutes-1) == 0:
		return 3600 * spacing(uint64(f.Hours), 24)
	case f.Hours != syntax.AllHours:
	case f.Seconds&(f.Seconds-1) == 0:
		return 60 * spacing(f.Minutes, 60)
	case f.Minutes == syntax.AllSixty:
		return spacing(f.Seconds, 60)
	}
	return 0
}

// spacing returns the distance between the members of a set around a dial of so
// many values, or 0 if they are uneven: if turning it by the first gap changes it.
func spacing(set uint64, size int) uint32 {
	set >>= bits.TrailingZeros64(set)
	gap := bits.TrailingZeros64(set&^1 | 1<<size)
	if set>>gap|1<<(size-gap) != set {
		return 0
	}
	return uint32(gap)
}

// firesInSomeMonth reports whether any selected month has a day that fires in some
// year. Every month starts on each weekday sooner or later, in leap years too,
// so a search needs no horizon once this holds.
func (f *fields) firesInSomeMonth() bool {
	for months := f.Months; months != 0; months &= months - 1 {
		month := bits.TrailingZeros16(months)
		for length := zone.DaysIn(zone.LeapYear, month); length >= zone.DaysIn(zone.CommonYear, month); length-- {
			for firstWeekday := range 7 {
				if dayMask(&f.Sets, length, firstWeekday) != 0 {
					return true
				}
			}
		}
	}
	return false
}

// selectedDays returns the days that s selects in one month of one year.
func selectedDays(s *syntax.Sets, m zone.Month) uint64 {
	if !syntax.Has(uint64(s.Months), m.Number()) || !s.Years.IsEvery() && !s.Years.Has(m.Year()) {
		return 0
	}
	return dayMask(s, m.Length(), m.FirstWeekday())
}

// dayMask returns the days that fire in a month of the given length and first
// weekday. Every day rule is here, and nowhere else.
func dayMask(s *syntax.Sets, monthLength, firstWeekday int) uint64 {
	days := daysOf(s.Days, monthLength)
	if !s.Workdays.IsEmpty() {
		days |= nearestWorkdays(daysOf(s.Workdays, monthLength), monthLength, firstWeekday)
	}
	switch {
	case s.HasAllWeekdays():
		return days
	case s.EitherDay:
		return days | weekdaysOf(s.Weekdays, monthLength, firstWeekday)
	default:
		return days & weekdaysOf(s.Weekdays, monthLength, firstWeekday)
	}
}

func daysUpTo(last int) uint64 { return 2<<(last&63) - 2 }

func daysOf(s syntax.DaySet, monthLength int) uint64 {
	return uint64(s.FromStart|s.FromEnd>>((31-monthLength)&31)) & daysUpTo(monthLength)
}

// nearestWorkdays moves the Saturdays among days to Friday and the Sundays to
// Monday, except where that would leave the month.
func nearestWorkdays(days uint64, monthLength, firstWeekday int) uint64 {
	saturdays := uint64(syntax.EveryWeek|1<<35) << ((7 - firstWeekday) & 7)
	sundays := saturdays<<1 | saturdays>>6
	moved := days&^(saturdays|sundays) | days&saturdays>>1 | days&sundays<<1

	beforeMonth, afterMonth := moved&1, moved&^(daysUpTo(monthLength)|1)
	return (moved | beforeMonth<<3 | afterMonth>>3) & daysUpTo(monthLength)
}

// weekdaysOf returns the days of a month that fall on the weekdays in s.
//
// Days 1 to 7 are the first of their weekdays, days 8 to 14 the second, and so
// on, just as the rows of s are. Only the order within a row differs: s starts
// on Sunday, and the month on firstWeekday. So turn every row by that much.
func weekdaysOf(s syntax.WeekdaySet, monthLength, firstWeekday int) uint64 {
	const allRows = syntax.EveryWeek | 1<<(7*syntax.LastRow)
	turn := firstWeekday & 7
	movedDown := syntax.WholeWeek >> turn * allRows
	s = s>>turn&movedDown | s<<(7-turn)&^movedDown

	// The last of each weekday is the one among the month's last seven days.
	lastWeek := syntax.WeekdaySet(syntax.WholeWeek) << ((monthLength - 7) & 63)
	last := syntax.WeekdaySet(s.Row(syntax.LastRow)) * syntax.EveryWeek & lastWeek
	return uint64(s|last) << 1 & daysUpTo(monthLength)
}

var macros = [...]struct {
	name   string
	fields fields
}{
	{"@daily", onTheHour(1, syntax.AllDays, syntax.AllMonths, syntax.WholeWeek)},
	{"@hourly", onTheHour(syntax.AllHours, syntax.AllDays, syntax.AllMonths, syntax.WholeWeek)},
	{"@weekly", onTheHour(1, syntax.AllDays, syntax.AllMonths, 1<<time.Sunday)},
	{"@monthly", onTheHour(1, 1<<1, syntax.AllMonths, syntax.WholeWeek)},
	{"@yearly", onTheHour(1, 1<<1, 1<<time.January, syntax.WholeWeek)},
	{"@annually", onTheHour(1, 1<<1, 1<<time.January, syntax.WholeWeek)},
	{"@midnight", onTheHour(1, syntax.AllDays, syntax.AllMonths, syntax.WholeWeek)},
}

func onTheHour(hours, days uint32, months uint16, week syntax.WeekdaySet) fields {
	return newFields(syntax.Sets{
		Seconds: 1, Minutes: 1, Hours: hours, Days: syntax.DaySet{FromStart: days}, Months: months, Weekdays: week * syntax.EveryWeek,
	})
}

// findMacro returns the fields that a macro stands for, or nil.
func findMacro(text string) *fields {
	if !strings.HasPrefix(text, "@") {
		return nil
	}
	for i := range macros {
		if m := &macros[i]; len(text) == len(m.name) && (text == m.name || strings.EqualFold(text, m.name)) {
			return &m.fields
		}
	}
	return nil
}
