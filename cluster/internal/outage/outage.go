// Package outage crashes the throwaway PostgreSQL of cluster/postgres.sh, for
// this module's tests and benchmark.
package outage

import (
	"fmt"
	"os"
	"os/exec"
)

// Crash stops the server with no checkpoint and no goodbye to its clients,
// calls meanwhile, and starts the server again. No other test may be running.
func Crash(meanwhile func()) (err error) {
	control := func(args ...string) error {
		if out, err := exec.Command(os.Getenv("CRONEXPR_TEST_PG_CTL"), args...).CombinedOutput(); err != nil {
			return fmt.Errorf("pg_ctl %s: %w\n%s", args[0], err, out)
		}
		return nil
	}
	if err := control("stop", "--mode=immediate"); err != nil {
		return err
	}
	defer func() { err = control("start") }()
	meanwhile()
	return nil
}
