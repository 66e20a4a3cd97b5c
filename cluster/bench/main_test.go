//go:build unix

package main

import (
	"errors"
	"testing"

	"github.com/cronexpr/cronexpr/cluster/pgtest"
)

func TestMain(m *testing.M) {
	serveIfReplica()
	m.Run()
}

// A trial fails if a fire time is lost or doubled, or a job never completes. The
// times that it prints are not judged.
func TestTrialsAtASmallSize(t *testing.T) {
	for _, name := range []string{"burst", "added", "idle", "faults"} {
		t.Run(name, func(t *testing.T) {
			err := run(t.Context(), name, sizes{due: 1500, stored: 2000, lone: 5}, t.Output())
			if errors.Is(err, pgtest.ErrNoServer) {
				t.Skip(err)
			} else if err != nil {
				t.Fatal(err)
			}
		})
	}
}
