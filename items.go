package cronexpr

import "time"

// This file reads the items of one field. Each function takes the tokens from
// its position on, and returns those it left. A tokEnd closes every field, so
// looking one token ahead is always safe.

// A span is count consecutive values of a field, of which every step-th is
// selected. first is counted from the field's lowest value, and the span wraps
// past the highest.
type span struct{ first, count, step int }

// bits returns s as a set over size values, up to 60.
func (s span) bits(size int) uint64 {
	set := ^uint64(0)
	if s.step > 1 {
		set = 1
		for width := s.step; width < s.count; width *= 2 {
			set |= set << (width & 63)
		}
	}
	set &= 1<<(s.count&63) - 1
	return (set<<(s.first&63) | set>>((size-s.first)&63)) & (1<<(size&63) - 1)
}

// readLone reads the fields that make up most expressions, a lone *, ? or valid
// number, and reports whether it did. readField reads all others.
func (r *reader) readLone(f field, t *token) bool {
	w := &r.written[f]
	switch t.kind {
	case tokNumber:
		n := int(t.value) - f.min()
		if f >= weekdayField || n < 0 || n >= f.size() {
			return false
		}
		r.sets[f] = 1 << (n & 63)
	case tokQuestion:
		if f != dayField && f != weekdayField {
			return false
		}
		fallthrough
	case tokStar:
		r.sets[f], w.traits = 1<<(f.size()&63)-1, isWild|leadingStar|starItem
	default:
		return false
	}
	w.start, w.end = t.start, t.end
	return true
}

func (r *reader) readField(f field, toks []token) *SyntaxError {
	if toks[0].kind == tokStar {
		r.written[f].traits = leadingStar
	}

	rest, spaced := toks, false
	for {
		var err *SyntaxError
		if rest, err = r.readItem(f, rest); err != nil {
			return err
		}
		if rest[0].kind != tokComma {
			break
		}
		spaced = spaced || rest[0].value != 0
		rest = rest[1:]
	}
	if rest[0].kind != tokEnd {
		return r.unexpected(f, rest[0])
	}
	r.written[f].start, r.written[f].end = toks[0].start, rest[0].end
	if spaced {
		return r.strayComma(f, toks)
	}
	return nil
}

func (r *reader) add(f field, s span) {
	if f != yearField {
		r.sets[f] |= s.bits(f.size())
		return
	}
	for i := 0; i < s.count; i += s.step {
		r.out.fields.years.add(minYear + s.first + i)
	}
}

// compile moves the plain values into r.out, beside the items with L, W and #.
func (r *reader) compile() {
	f := &r.out.fields
	f.seconds = max(r.sets[secondField], 1) // second 0, where there is no such field
	f.minutes, f.minuteStep = r.sets[minuteField], r.wrote(minuteField, hasStep)
	f.hours = uint32(r.sets[hourField])
	f.days.fromStart = uint32(r.sets[dayField]) << 1
	f.months = uint16(r.sets[monthField]) << 1
	f.weekdays |= weekdaySet(r.sets[weekdayField]) * everyWeek
	if r.wrote(yearField, bareStar) {
		f.years = yearSet{}
	}
	f.eitherDay = r.meansEitherDay(r.rules.bothDays)
	f.finish()
}

func (r *reader) readItem(f field, toks []token) ([]token, *SyntaxError) {
	s := span{0, f.size(), 1}
	var err *SyntaxError
	switch head := toks[0].kind; head {
	case tokStar, tokSlash:
		if f == weekdayField && r.rules.mondayFirst {
			s.first = int(time.Monday)
		}
		if head == tokStar {
			if toks = toks[1:]; toks[0].kind != tokSlash {
				r.written[f].traits |= bareStar
			}
		}
		if s.step, toks, err = r.readStep(f, toks); head == tokStar && s.step == 1 {
			r.written[f].traits |= starItem
		}
	case tokL:
		return r.readLast(f, toks)
	case tokH:
		s, toks, err = r.readHashed(f, toks)
	default:
		if s.first, err = r.value(f, toks[0]); err != nil {
			return nil, err
		}
		switch toks[1].kind {
		case tokW, tokL, tokSharp:
			return r.readDaySuffix(f, s.first, toks)
		case tokDash:
			if s, toks, err = r.readRange(f, toks); err != nil {
				return nil, err
			}
		case tokSlash:
			last := f.size() - 1
			if f == weekdayField && r.rules.stepsToSeven {
				last = 7
			}
			s, toks = between(f, s.first, last), toks[1:]
		default:
			s.count, toks = 1, toks[1:]
		}
		s.step, toks, err = r.readStep(f, toks)
	}
	if err != nil {
		return nil, err
	}
	r.add(f, s)
	return toks, nil
}

// between returns the span from first to last, wrapping if they are reversed.
func between(f field, first, last int) span {
	if last < first {
		last += f.size()
	}
	return span{first, last - first + 1, 1}
}

// value returns a number or name, counted from the field's lowest value. A
// weekday may be 7, the Sunday that ends the week.
func (r *reader) value(f field, t token) (int, *SyntaxError) {
	n := int(t.value)
	switch {
	case t.kind == tokNumber:
		r.written[f].traits |= hasNumber
		low, high := r.numberRange(f)
		if n < low || n > high {
			return 0, r.outOfRange(f, t)
		}
		return n - low, nil
	case t.kind == tokMonth && f == monthField:
		return n - 1, nil
	case t.kind == tokWeekday && f == weekdayField:
		if n == 0 && r.rules.mondayFirst {
			return 7, nil
		}
		return n, nil
	}
	return 0, r.unexpected(f, t)
}

func (r *reader) numberRange(f field) (low, high int) {
	if f == weekdayField {
		return r.rules.sunday, 7
	}
	return f.min(), f.max()
}

// readRange reads a-b.
func (r *reader) readRange(f field, toks []token) (span, []token, *SyntaxError) {
	first, err := r.value(f, toks[0])
	if err != nil {
		return span{}, nil, err
	}
	if toks[1].kind != tokDash {
		return span{}, nil, r.tokenFault(f, toks[1], "a range needs two ends", "write it as in H(0-29)")
	}
	last, err := r.value(f, toks[2])
	if err != nil {
		return span{}, nil, err
	}
	if f == yearField && last < first {
		return span{}, nil, r.fault(f, int(toks[0].start), int(toks[2].end), "a range of years cannot run backward", "put the earlier year first")
	}
	if f == weekdayField && first == 7 && r.rules.mondayFirst {
		first = 0
	}
	return between(f, first, last), toks[3:], nil
}

// readStep reads /n if it comes next. Otherwise the step is 1.
func (r *reader) readStep(f field, toks []token) (int, []token, *SyntaxError) {
	if toks[0].kind != tokSlash {
		return 1, toks, nil
	}
	t := toks[1]
	step := int(t.value)
	if t.kind != tokNumber || step == 0 || step > f.size() && r.detected {
		return 0, nil, r.badStep(f, toks[0], t)
	}
	r.written[f].traits |= hasStep
	return step, toks[2:], nil
}

// readLast reads an item that starts with L.
func (r *reader) readLast(f field, toks []token) ([]token, *SyntaxError) {
	if f == weekdayField {
		r.add(f, span{int(time.Saturday), 1, 1})
		return toks[1:], nil
	}
	if f != dayField {
		return nil, r.unexpected(f, toks[0])
	}

	before := 0
	if toks = toks[1:]; toks[0].kind == tokDash {
		if before = int(toks[1].value); toks[1].kind != tokNumber || before > 30 {
			return nil, r.tokenFault(f, toks[1], "L- takes a number from 0 to 30", "L-3 is three days before the last day of the month")
		}
		toks = toks[2:]
	}
	set := &r.out.fields.days
	if toks[0].kind == tokW {
		set, toks = &r.out.fields.workdays, toks[1:]
	}
	set.fromEnd |= 1 << (31 - before)
	return toks, nil
}

// readDaySuffix reads nW, dL or d#k, where value is that of toks[0].
func (r *reader) readDaySuffix(f field, value int, toks []token) ([]token, *SyntaxError) {
	suffix := toks[1]
	if f == dayField && suffix.kind == tokW {
		r.out.fields.workdays.fromStart |= 2 << value
		return toks[2:], nil
	}
	if f != weekdayField || suffix.kind == tokW {
		return nil, r.unexpected(f, suffix)
	}

	if toks[0].kind == tokNumber {
		r.written[f].traits |= hasOrdinal
	}
	row, rest := lastRow, toks[2:]
	if suffix.kind == tokSharp {
		if row = int(rest[0].value) - 1; rest[0].kind != tokNumber || row < 0 || row > 4 {
			return nil, r.tokenFault(f, rest[0], "# takes a number from 1 to 5", "FRI#3 is the third Friday of the month, and FRIL the last")
		}
		rest = rest[1:]
	}
	r.out.fields.weekdays |= 1 << (7*row + value%7)
	return rest, nil
}
