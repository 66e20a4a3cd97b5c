package main

import (
	"fmt"
	"iter"
	"os"
	"sync"
	"time"

	"github.com/cronexpr/cronexpr"
	"github.com/cronexpr/cronexpr/cronexpr/internal/audit"
	"github.com/cronexpr/cronexpr/cronexpr/internal/find"
)

func (c *console) judge(o *options, machine *time.Location) *audit.Judge {
	return &audit.Judge{
		HashKey: o.parser.HashKey, Machine: machine, Cluster: o.machineZone, MinGap: o.minGap, Ignore: o.ignore,
		Start: func(loc *time.Location) time.Time { return c.start(o, loc) },
	}
}

// search judges all that is under the paths of -f.
func (c *console) search(o *options, machine *time.Location) (iter.Seq[audit.Result], error) {
	for _, operand := range o.operands { // as the shell makes of -f *.yaml
		if _, err := os.Lstat(operand); err != nil {
			return nil, usagef("give either an expression or paths with -f; there is no file %.64q", operand)
		}
	}
	finder := find.Finder{Exclude: o.exclude, Stdin: c.stdin}
	if o.parser.Dialect != 0 {
		finder.Dialect = nameOf(o.parser.Dialect)
	}
	stop := c.showProgress(&finder)
	entries := finder.Find(append(o.paths, o.operands...))
	stop()

	j := c.judge(o, machine)
	return func(yield func(audit.Result) bool) {
		for e := range entries {
			if !yield(j.Entry(e)) {
				return
			}
		}
	}, nil
}

// showProgress counts files on a terminal until stop is called.
func (c *console) showProgress(finder *find.Finder) (stop func()) {
	if !c.progress {
		return func() {}
	}
	var shower sync.WaitGroup
	done := make(chan struct{})
	shower.Go(func() {
		for tick, erase := time.Tick(200*time.Millisecond), ""; ; erase = "\r\x1b[K" {
			select {
			case <-tick:
				fmt.Fprintf(c.stderr, "\rSearching: %d files", finder.Seen.Load())
			case <-done:
				fmt.Fprint(c.stderr, erase)
				return
			}
		}
	})
	return func() {
		close(done)
		shower.Wait()
	}
}

func nameOf(d cronexpr.Dialect) string {
	name, _ := d.MarshalText() // only the zero Dialect and real ones get here
	return string(name)
}
