package find

import (
	"path/filepath"
	"strings"

	"github.com/cronexpr/cronexpr/internal/syntax"
)

// readTimer reads a systemd timer, or a drop-in for one.
func readTimer(f *file) {
	name, _ := cutTemplateSuffix(filepath.Base(f.path))
	if unit, ok := strings.CutSuffix(filepath.Base(filepath.Dir(f.path)), ".timer.d"); ok {
		name = unit
	}
	name = strings.TrimSuffix(name, ".timer")

	var section, setting string
	start, offset := 0, 0
	for line := range strings.Lines(f.text) {
		if setting == "" {
			start = offset
		}
		offset += len(line)
		if line = syntax.Trim(line); strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") {
			continue
		}
		line, goesOn := strings.CutSuffix(line, `\`)
		if setting = syntax.Shorten(setting+line+" ", maxText); goesOn && offset < len(f.text) {
			continue
		}
		key, value, _ := strings.Cut(setting, "=")
		key, value, setting = syntax.Trim(key), syntax.Trim(value), ""

		switch {
		case strings.HasPrefix(key, "["):
			section = key
		case !strings.EqualFold(key, "OnCalendar"):
		case value == "": // empties the list
			for i := range f.entries {
				f.entries[i].Disabled = true
			}
			f.spend(len(f.entries))
		default:
			at := f.at(start)
			e := Entry{System: Systemd, Name: name, Schedule: newValue(at.Plus(strings.IndexByte(at.Source, '=')+1), value)}
			if key != "OnCalendar" || section != "[Timer]" {
				e.Findings = []Finding{newValue(at, key).Fault(key, "refused", "systemd ignores this line", "write OnCalendar= under [Timer], both in this letter case")}
			}
			f.add(e)
		}
		if !f.spend(0) {
			return
		}
	}
}
