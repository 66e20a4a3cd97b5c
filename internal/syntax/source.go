package syntax

// A Source is a text and what the parser saw in it.
type Source struct {
	Text     string // as given
	Detected bool   // no dialect was named
	Marked   bool   // & or | stands before the weekdays
	Zone     Span   // the prefix, from CRON_TZ= to the end of the name, or systemd's name at the end
	Body     Span   // the fields or the macro, without the prefix, cron(...) and blanks
	Spare    Span   // a comma with no item after it, which the dialect passes over
	Tokens   []Token
	Items    []Item // none for a macro
}

// At returns a part of the text.
func (s *Source) At(span Span) string { return s.Text[span.Start:span.End] }

// Fields splits the tokens by field, as written. Each part ends with an End.
func (s *Source) Fields() (fields [][]Token) {
	start := 0
	for i, t := range s.Tokens {
		if t.Kind == End {
			fields, start = append(fields, s.Tokens[start:i+1]), i+1
		}
	}
	return fields
}

// ItemsOf returns the items of one field.
func (s *Source) ItemsOf(f Field) []Item {
	start := 0
	for start < len(s.Items) && s.Items[start].Field != f {
		start++
	}
	end := start
	for end < len(s.Items) && s.Items[end].Field == f {
		end++
	}
	return s.Items[start:end]
}

// SpanOf returns where a field stands, or the whole body if it was not written.
func (s *Source) SpanOf(f Field) Span {
	items := s.ItemsOf(f)
	if len(items) == 0 {
		return s.Body
	}
	return Span{items[0].Start, items[len(items)-1].End}
}

// Spelling returns how a field was written.
func (s *Source) Spelling(f Field) (spelling Spelling) {
	for _, it := range s.ItemsOf(f) {
		spelling = spelling.Spell(&it)
	}
	return spelling
}
