package cronexpr

import (
	"io/fs"
	"strings"
	"testing"
	"time"
)

func TestHintNamesMissingZoneDatabase(t *testing.T) {
	missing := func(string) (*time.Location, error) { return nil, fs.ErrNotExist }
	if hint := unknownZoneHint(missing); !strings.Contains(hint, "time/tzdata") {
		t.Errorf("without a database: %s", hint)
	}
	if hint := unknownZoneHint(time.LoadLocation); strings.Contains(hint, "time/tzdata") {
		t.Errorf("with a database: %s", hint)
	}
}
