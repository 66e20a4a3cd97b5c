package cronexpr

import (
	"crypto/sha256"
	"encoding/binary"
)

// hashLabels, like the rest of hashOf, is a stored format: users' jobs would
// move if it changed.
var hashLabels = [fieldCount]string{"second", "minute", "hour", "day", "month", "weekday"}

// hashOf returns the first eight bytes, big-endian, of the SHA-256 of the
// field's label, a colon and the key. Each field gets its own number, so that
// H H does not fall on a diagonal.
func hashOf(key string, f field) uint64 {
	input := make([]byte, 0, 128)
	input = append(append(append(input, hashLabels[f]...), ':'), key...)
	sum := sha256.Sum256(input)
	return binary.BigEndian.Uint64(sum[:])
}

// readHashed reads H, H/n, H(a-b) or H(a-b)/n.
func (r *reader) readHashed(f field, toks []token) (span, []token, *SyntaxError) {
	h := toks[0]
	if f == yearField {
		return span{}, nil, r.tokenFault(f, h, "H cannot choose a year", "write the years, or * for every year")
	}
	if r.hashKey == "" {
		return span{}, nil, r.tokenFault(f, h, "H needs a hash key",
			"set Parser.HashKey (--hash-key on the command line) to something stable, such as the job's name")
	}

	s := span{0, f.size(), 1}
	var err *SyntaxError
	if toks = toks[1:]; toks[0].kind == tokOpen {
		if s, toks, err = r.readRange(f, toks[1:]); err != nil {
			return span{}, nil, err
		}
		if toks[0].kind != tokClose {
			return span{}, nil, r.tokenFault(f, toks[0], "H( is never closed", "write it as in H(0-29)")
		}
		toks = toks[1:]
	}
	s.count = min(s.count, f.size()) // weekdays 0-7 name Sunday twice
	if f == dayField && s.first+s.count > daysInEveryMonth {
		if s.first >= daysInEveryMonth || s.first+s.count > f.size() {
			return span{}, nil, r.fault(f, int(h.start), int(toks[0].start), "H chooses among days 1 to 28, which every month has",
				"write a range within 1-28, lower day first, or L for the last day")
		}
		s.count = daysInEveryMonth - s.first
	}

	stepped := toks[0].kind == tokSlash
	if s.step, toks, err = r.readStep(f, toks); err != nil {
		return span{}, nil, err
	}
	if !stepped {
		s.step = s.count
	}
	phase := int(hashOf(r.hashKey, f) % uint64(min(s.step, s.count)))
	return span{(s.first + phase) % f.size(), s.count - phase, s.step}, toks, nil
}
