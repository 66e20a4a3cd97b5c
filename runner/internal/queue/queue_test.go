package queue

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/cronexpr/cronexpr/internal/expect"
)

func TestByDueGivesTheEarliestFirst(t *testing.T) {
	for seed := range uint64(150) {
		random, spread := rand.New(rand.NewPCG(seed, 0)), []int64{3, 50, 1000}[seed%3]
		var q ByDue[int]
		items, due := make([]Item[int], 100), map[int]time.Duration{}
		for range 100 + random.IntN(300) {
			i := random.IntN(len(items))
			if _, isQueued := due[i]; isQueued {
				items[i].Remove()
				delete(due, i)
			} else {
				due[i] = time.Duration(random.Int64N(spread))
				q.Push(&items[i], i, due[i])
			}
		}
		for _, want := range slices.Sorted(maps.Values(due)) {
			first := q.First()
			if d, ok := due[first.Value]; !ok || d != want || first.Due != want {
				t.Fatalf("seed %d: the first item is due at %v, want %v", seed, first.Due, want)
			}
			delete(due, first.Value)
			first.Remove()
		}
		expect.Equal(t, "empty", q.First() == nil, true)
	}
}

func TestACrowdKeepsItsOrderAndOnePositionInTheHeap(t *testing.T) {
	var q ByDue[int]
	items := make([]Item[int], 5)
	for i := range items {
		q.Push(&items[i], i, time.Minute)
	}
	expect.Equal(t, "heap", len(q.heads), 1)
	items[2].Remove()
	items[2].Remove() // it is in no queue now
	var order []int
	for first := q.First(); first != nil; first = q.First() {
		order = append(order, first.Value)
		first.Remove()
	}
	expect.Equal(t, "order", order, []int{0, 1, 3, 4})
}

func TestFIFOLetsGoOfWhatItPops(t *testing.T) {
	var q FIFO[string]
	q.Push("a")
	q.Push("b")
	room := q[:2]
	expect.Equal(t, "popped", []string{q.Pop(), q.Pop()}, []string{"a", "b"})
	expect.Equal(t, "left behind", room, FIFO[string]{"", ""})
	expect.Equal(t, "length", len(q), 0)
}
