package httpsched

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
)

const (
	victimDirVariable  = "HTTPSCHED_TEST_VICTIM_DIR"
	victimLifeVariable = "HTTPSCHED_TEST_VICTIM_LIFE"
	crowdDirVariable   = "HTTPSCHED_TEST_CROWD_DIR"

	absent = "-" // the state of an id with no schedule; any other is a path
)

// bodyFor returns a body of several disk blocks that only path has.
func bodyFor(path string) string { return strings.Repeat(path, 1000) }

// writeUntilKilled is the child process. It prints "try ID STATE" before each
// change, "ack ID STATE" after its 2xx, and "ran - PATH" for each replay.
func writeUntilKilled(dir, life string) {
	app := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { fmt.Println("ran -", r.URL.Path) })
	s, err := New(Config{App: app, Authorize: allow, Dir: dir})
	if err != nil {
		panic(err)
	}
	seed, _ := strconv.ParseUint(life, 10, 64)
	for worker := range 4 {
		go func() {
			random := rand.New(rand.NewPCG(seed, uint64(worker)))
			for n := 0; ; n++ {
				id := numberedID(10*worker + random.IntN(3))
				state := fmt.Sprintf("/v%s.%d.%d", life, worker, n)
				method, target, body := "POST", "/schedules/schedule/"+id+"/86400"+state, bodyFor(state)
				if _, exists := s.schedules.get(id); exists && random.IntN(2) == 0 {
					state, method, target, body = absent, "DELETE", "/schedules/"+id, ""
				}
				fmt.Println("try", id, state)
				if w := send(s, method, target, body); w.Code/100 != 2 {
					panic(w.Body.String())
				}
				fmt.Println("ack", id, state)
			}
		}()
	}
	_, _ = io.Copy(io.Discard, os.Stdin) // ends only if the test has died first
	os.Exit(1)
}

// killAfter starts a child on dir, kills it once it has printed so many lines,
// and returns all that it printed.
func killAfter(t *testing.T, lines int, env ...string) []string {
	self, err := os.Executable()
	check(t, err)
	child := exec.CommandContext(t.Context(), self)
	child.Env = append(os.Environ(), env...)
	var stderr strings.Builder
	child.Stderr = &stderr
	_, err = child.StdinPipe()
	check(t, err)
	stdout, err := child.StdoutPipe()
	check(t, err)
	check(t, child.Start())

	var printed []string
	for scanner := bufio.NewScanner(stdout); scanner.Scan(); {
		printed = append(printed, scanner.Text())
		if len(printed) == lines {
			check(t, child.Process.Kill()) // SIGKILL
		}
	}
	if err := child.Wait(); len(printed) < lines || stderr.Len() > 0 {
		t.Fatalf("%s: the child was not simply killed: %v\n%s", env, err, &stderr)
	}
	return printed
}

func TestAHundredKillsLoseNothing(t *testing.T) {
	// Most of the time goes in waiting for the disk, so four series run at once.
	var wg sync.WaitGroup
	for series := range uint64(4) {
		wg.Go(func() { t.Run(fmt.Sprint("series ", series), func(t *testing.T) { killRepeatedly(t, 25, series) }) })
	}
	wg.Wait()
}

// killRepeatedly kills one child after another on the same directory.
func killRepeatedly(t *testing.T, kills int, seed uint64) {
	dir := t.TempDir()
	random := rand.New(rand.NewPCG(seed, 0))
	known := map[string]string{} // by id
	ran := map[string]bool{}     // by path
	var acks, deletes, midWrite int

	for life := range kills {
		unanswered := map[string]string{}
		for _, line := range killAfter(t, 5+random.IntN(30), victimDirVariable+"="+dir, victimLifeVariable+"="+strconv.Itoa(life)) {
			switch f := strings.Fields(line); f[0] {
			case "try":
				unanswered[f[1]] = f[2]
			case "ack":
				delete(unanswered, f[1])
				known[f[1]] = f[2]
				acks++
				if f[2] == absent {
					deletes++
				}
			case "ran":
				if ran[f[2]] {
					t.Fatalf("life %d: %s ran twice for one fire time", life, f[2])
				}
				ran[f[2]] = true
			}
		}

		// The leftovers stay where they are, for the next child's New to deal with.
		found, torn := map[string]string{}, false
		for name := range files(t, dir) {
			torn = torn || strings.HasSuffix(name, tempSuffix)
		}
		for _, c := range stored(t, dir) {
			if string(c.Request.Body) != bodyFor(c.Request.URI) {
				t.Fatalf("life %d: %s is not whole", life, c.ID)
			}
			found[c.ID] = c.Request.URI
		}
		if torn {
			midWrite++
		}
		for n := range 40 {
			id := numberedID(n)
			got, want := cmp.Or(found[id], absent), cmp.Or(known[id], absent)
			if got != want && got != unanswered[id] {
				t.Fatalf("life %d: %s is %s, but was acknowledged as %s", life, id, got, want)
			}
			known[id] = got
		}
	}

	listed := map[string]string{}
	for _, v := range newRig(t, Config{Dir: dir}).list() {
		listed[v.ID] = v.Request.URI
	}
	maps.DeleteFunc(known, func(_, state string) bool { return state == absent })
	equal(t, "schedules at the end", listed, known)

	t.Logf("%d kills, %d of them with a file half written; %d changes acknowledged, %d of them deletes; %d runs", kills, midWrite, acks, deletes, len(ran))
	if midWrite < kills/10 || deletes == 0 || len(ran) == 0 {
		t.Error("too little was going on for the kills to prove anything")
	}
}

// runUntilKilled is a child process that prints the path of each replay.
func runUntilKilled(dir string) {
	app := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { fmt.Println(r.URL.Path) })
	if _, err := New(Config{App: app, Authorize: allow, Dir: dir}); err != nil {
		panic(err)
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(1)
}

func TestAKillInACrowdRepeatsNoRunAndMisreportsNone(t *testing.T) {
	const crowd = 2000
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) { // in the year 2000, so each is long overdue
		g := newRig(t, Config{Dir: dir})
		for i := range crowd {
			g.must(201, "POST", fmt.Sprint("/schedules/schedule/", numberedID(i), "/1000/3153600000", []string{"/", "/jobs/run/"}[i%2], i), "")
		}
	})
	ran := map[string]int{}
	for _, path := range killAfter(t, crowd/4, crowdDirVariable+"="+dir) {
		ran[path]++
	}
	before := len(ran)

	g := newRig(t, Config{Dir: dir})
	for slices.ContainsFunc(g.list(), func(v listedSchedule) bool { return v.Outcome == nil }) {
		runtime.Gosched()
	}
	listed := g.list()
	check(t, g.Close())
	for _, r := range g.seen {
		ran[strings.TrimPrefix(r.line, "POST ")]++
	}
	unknown, unsent := 0, 0
	for _, v := range listed {
		switch times := ran[strings.TrimPrefix(v.Request.URI, "/jobs/run")]; {
		case *v.Outcome == "unknown" && times <= 1:
			unknown, unsent = unknown+1, unsent+1-times
		case *v.Outcome != "completed" || times != 1:
			t.Errorf("%s ran %d times, and is listed as %s", v.Request.URI, times, *v.Outcome)
		}
	}
	t.Logf("%d ran before the kill; %d are listed as unknown, of which %d printed nothing", before, unknown, unsent)
	if unknown > 64 {
		t.Errorf("%d outcomes are unknown, but only 64 runs go at a time", unknown)
	}
}
