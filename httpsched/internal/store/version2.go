package store

import (
	"bytes"
	"fmt"

	"github.com/cronexpr/cronexpr/internal/journal"
)

// readVersion2 returns the notes in a journal of version 2. Its lines are
// "{checksum} {kind} {id} {JSON}", and the kinds are:
//
//	boot    the first line, with the writer's boot id in place of an id
//	note    as a set line is now
//	intent  as an intend line is now
//	sent    makes the last intent of its id a note
func readVersion2(data []byte) (map[string][]byte, error) {
	lines, err := journal.Lines(data, 0, 1) // the first line was synced before the file had its name
	if err != nil {
		return nil, err
	}
	if len(lines) == 0 || !bytes.HasPrefix(lines[0], []byte("boot ")) {
		return nil, fmt.Errorf("%w: its first line is missing", journal.ErrDamaged)
	}
	notes, intents := map[string][]byte{}, map[string]int{} // the index of each id's last
	restarted, firstTorn := true, len(lines)
	text := func(i int) []byte { return bytes.SplitN(lines[i], []byte(" "), 3)[2] }
	for i, line := range lines {
		fields := bytes.SplitN(line, []byte(" "), 3)
		if len(fields) < 3 {
			firstTorn = min(firstTorn, i)
			continue
		}
		switch id := string(fields[1]); string(fields[0]) {
		case "boot":
			restarted = id == "" || id != journal.BootID()
		case "note":
			notes[id] = text(i)
		case "intent":
			intents[id] = i
			if restarted {
				notes[id] = text(i)
			}
		case "sent":
			// Its intent had been synced, with all before it, so none of that can be torn.
			intent, found := intents[id]
			if !found || intent > firstTorn {
				return nil, fmt.Errorf("line %d is %w", min(firstTorn, i)+1, journal.ErrDamaged)
			}
			notes[id] = text(intent)
			delete(intents, id)
		}
	}
	return notes, nil
}
