package main

import (
	"errors"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// These trials run other programs of the project, from the root of the checkout.

func fromRoot(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stderr = "..", os.Stderr
	return cmd
}

// numberIn returns the number that a pattern's group matches in a program's output.
func numberIn(output []byte, pattern string) float64 {
	match := regexp.MustCompile(pattern).FindSubmatch(output)
	if match == nil {
		log.Fatalf("no %q in:\n%s", pattern, output)
	}
	return must(strconv.ParseFloat(string(match[1]), 64))
}

func httpRows() []row {
	output := must(fromRoot("go", "test", "-run=^$", "-bench=Crowd/10000", "-benchtime=1x", "./httpsched").Output())
	return []row{{
		"10,000 due at once with a directory: p99 lateness", "ms",
		numberIn(output, `([\d.]+) ms-with-dir`), "in memory", numberIn(output, `([\d.]+) ms-in-memory`),
	}}
}

// clusterRows gives the median of three bursts, each on a new server.
func clusterRows() []row {
	var rows []row
	for range 3 {
		output, err := fromRoot("cluster/postgres.sh", "go", "-C", "cluster", "run", "./bench", "burst").Output()
		if err != nil {
			log.Printf("the trial of cluster failed: %v", err)
			return nil
		}
		rows = append(rows, row{
			"100,000 due at once", "s",
			numberIn(output, `three replicas: ([\d.]+) s`), "River's `InsertMany`", numberIn(output, `([\d.]+) s on three`),
		})
	}
	slices.SortFunc(rows, byRatio)
	return rows[1:2]
}

func checkRows() (rows []row) {
	if *repositories == "" {
		return nil
	}
	dir := must(os.MkdirTemp("", "cronexpr-bench"))
	defer os.RemoveAll(dir)
	must(fromRoot("go", "build", "-o", dir, "./cronexpr").Output())
	for path := range strings.SplitSeq(*repositories, ",") {
		r := race(filepath.Base(path), 1, scanner(filepath.Join(dir, "cronexpr"), "check", "-f", path),
			[]entrant{{"`grep -r`", scanner("grep", "-r", "--exclude-dir=.git", "cron", path)}})
		const ms = float64(time.Millisecond)
		rows = append(rows, row{r.name, "ms", r.ours / ms, r.peer, r.theirs / ms})
	}
	return rows
}

// scanner runs a program for which exit code 1 is a result, and no failure.
func scanner(name string, args ...string) func() {
	return func() {
		cmd := exec.Command(name, args...)
		cmd.Stdout = io.Discard // through a pipe, as grep stops early if it writes to /dev/null
		var exit *exec.ExitError
		if err := cmd.Run(); err != nil && (!errors.As(err, &exit) || exit.ExitCode() != 1) {
			log.Fatalf("%v: %v", cmd, err)
		}
	}
}
