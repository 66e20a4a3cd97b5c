package systems

import (
	"errors"
	"strings"
	"testing"
	"time"

	gorhill "github.com/gorhill/cronexpr"
	nomad "github.com/hashicorp/cronexpr"
	robfig "github.com/robfig/cron/v3"
)

type schedule interface{ Next(time.Time) time.Time }

// library asks a Go library. A panic in its parser counts as a refusal, and one in
// its search as no fire time.
func library[S schedule](parse func(text string) (S, error)) oracle {
	return func(_ *testing.T, questions []question) [][]hop {
		answers := make([][]hop, len(questions))
		for i, q := range questions {
			var s S
			err := errors.New("it panics")
			survive(func() { s, err = parse(q.text) })
			if err != nil {
				continue
			}
			for _, from := range q.froms {
				h := hop{from: from.In(q.zone)}
				survive(func() { h.to = s.Next(h.from) })
				answers[i] = append(answers[i], h)
			}
		}
		return answers
	}
}

func survive(f func()) {
	defer func() { _ = recover() }()
	f()
}

var (
	askRobfig = library(robfig.NewParser(
		robfig.SecondOptional | robfig.Minute | robfig.Hour | robfig.Dom | robfig.Month | robfig.Dow | robfig.Descriptor).Parse)
	askGorhill = library(gorhill.Parse)
	askNomad   = library(nomad.Parse)

	// The API server refuses a zone in the text, and leaves the rest to robfig/cron.
	askKubernetes = library(func(text string) (robfig.Schedule, error) {
		if strings.Contains(text, "TZ") {
			return nil, errors.New("a zone in the text")
		}
		return robfig.ParseStandard(text)
	})
)
