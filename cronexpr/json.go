package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf16"
)

// marshal returns v as indented JSON, with prefix before each line but the first.
// It also escapes what a terminal or a CI runner would act on, which package json does not.
func marshal(v any, prefix string) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetIndent(prefix, "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err) // it is given only plain structs
	}
	text := bytes.TrimSpace(b.Bytes())
	if bytes.Contains(text, []byte("##[")) {
		text = bytes.ReplaceAll(text, []byte("##["), []byte(`##\u005b`))
	}
	if slices.Max(text) < unicode.MaxASCII {
		return text
	}
	var safe []byte
	for _, r := range string(text) {
		if r == '\n' || unicode.IsGraphic(r) {
			safe = append(safe, string(r)...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			safe = fmt.Appendf(safe, `\u%04x`, unit)
		}
	}
	return safe
}

func (c *console) printJSON(v any) error {
	c.printf("%s\n", marshal(v, ""))
	return nil
}
