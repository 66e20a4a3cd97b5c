package httpsched

import (
	"crypto/rand"
	"encoding/hex"
	"strings"
)

type uuid [16]byte

// parseID reads a UUID in any letter case, with or without its hyphens and
// braces, and returns the one spelling that is listed and names its file.
func parseID(text string) (string, error) {
	digits := text
	if len(text) > 2 && text[0] == '{' && text[len(text)-1] == '}' {
		digits = text[1 : len(text)-1]
	}
	if len(digits) == 36 && digits[8] == '-' && digits[13] == '-' && digits[18] == '-' && digits[23] == '-' {
		digits = strings.ReplaceAll(digits, "-", "")
	}
	raw, err := hex.DecodeString(digits)
	if err != nil || len(raw) != len(uuid{}) {
		return "", badRequest("id %s is not a UUID such as 77916239-0dfe-4217-9e2a-ceaa9e5bed42", quote(text))
	}
	return uuid(raw).String(), nil
}

// newID returns a random UUID, of version 4.
func newID() string {
	var u uuid
	rand.Read(u[:]) //nolint:errcheck // It never fails.
	u[6] = u[6]&0x0f | 0x40
	u[8] = u[8]&0x3f | 0x80
	return u.String()
}

func (u uuid) String() string {
	h := hex.EncodeToString(u[:])
	return h[:8] + "-" + h[8:12] + "-" + h[12:16] + "-" + h[16:20] + "-" + h[20:]
}
