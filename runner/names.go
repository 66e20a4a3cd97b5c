package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cronexpr/cronexpr/internal/english"
)

// This file has the text and the JSON of the package's small types.

// The names of each type's values, from 0 on.
var (
	overlapNames = []string{"skip", "allow", "queue"}
	outcomeNames = []string{"none", "ran", "failed", "skipped", "missed"}
	stateNames   = []string{"idle", "ended", "disabled", "running", "paused"}
)

// String returns "skip", "allow" or "queue".
func (o Overlap) String() string { return nameOf(o, overlapNames) }

// MarshalText returns the name that String does.
func (o Overlap) MarshalText() ([]byte, error) { return textOf(o, "Overlap", overlapNames) }

// UnmarshalText reads a name, in any letter case.
func (o *Overlap) UnmarshalText(text []byte) error { return readName(o, text, "Overlap", overlapNames) }

// String returns "ran", "failed", "skipped", "missed" or "none".
func (o Outcome) String() string { return nameOf(o, outcomeNames) }

// MarshalText returns the name that String does.
func (o Outcome) MarshalText() ([]byte, error) { return textOf(o, "Outcome", outcomeNames) }

// UnmarshalText reads a name, in any letter case.
func (o *Outcome) UnmarshalText(text []byte) error { return readName(o, text, "Outcome", outcomeNames) }

// String returns the state's name in lower case.
func (s State) String() string { return nameOf(s, stateNames) }

// MarshalText returns the name that String does.
func (s State) MarshalText() ([]byte, error) { return textOf(s, "State", stateNames) }

// UnmarshalText reads a name, in any letter case.
func (s *State) UnmarshalText(text []byte) error { return readName(s, text, "State", stateNames) }

func nameOf[T ~uint8](v T, names []string) string {
	if int(v) >= len(names) {
		return fmt.Sprint(uint8(v))
	}
	return names[v]
}

func textOf[T ~uint8](v T, what string, names []string) ([]byte, error) {
	if int(v) >= len(names) {
		return nil, fmt.Errorf("runner: unknown %s %d", what, uint8(v))
	}
	return []byte(names[v]), nil
}

func readName[T ~uint8](v *T, text []byte, what string, names []string) error {
	i := slices.Index(names, strings.ToLower(strings.TrimSpace(string(text))))
	if i < 0 {
		return fmt.Errorf("runner: unknown %s %q; want %s", what, text, english.Join(names, "or"))
	}
	*v = T(i)
	return nil
}

type eventJSON struct {
	Job       string
	Outcome   Outcome
	Scheduled time.Time `json:",omitzero"`
	Start     time.Time `json:",omitzero"`
	Duration  string    `json:",omitzero"`
	Err       string    `json:",omitzero"`
}

// MarshalJSON gives the duration and the error as text, and leaves out what the
// Event does not have.
func (ev Event) MarshalJSON() ([]byte, error) {
	view := eventJSON{Job: ev.Job, Outcome: ev.Outcome, Scheduled: ev.Scheduled, Start: ev.Start}
	if !ev.Start.IsZero() {
		view.Duration = ev.Duration.String()
	}
	if ev.Err != nil {
		view.Err = ev.Err.Error()
	}
	return json.Marshal(view)
}

// UnmarshalJSON reads what MarshalJSON writes. Of the error it has only the text.
func (ev *Event) UnmarshalJSON(data []byte) error {
	view := eventJSON{Duration: "0s"}
	if err := json.Unmarshal(data, &view); err != nil {
		return err
	}
	duration, err := time.ParseDuration(view.Duration)
	*ev = Event{Job: view.Job, Outcome: view.Outcome, Scheduled: view.Scheduled, Start: view.Start, Duration: duration}
	if view.Err != "" {
		ev.Err = errors.New(view.Err)
	}
	return err
}

// MarshalJSON gives the trigger as its String, which a Schedule of your own has too.
func (s Status) MarshalJSON() ([]byte, error) {
	type fields Status // without this method
	return json.Marshal(struct {
		Name, Trigger string
		fields
	}{s.Name, s.Trigger.String(), fields(s)})
}
