package runner

import (
	"container/heap"
	"slices"
	"time"
)

// A dueQueue holds entries in the order of their due times.
//
// Cron jobs come due in crowds, so entries with the same due time are chained,
// and only the first of a chain is in the heap. Each of a crowd then leaves in
// constant time, in the order in which it came.
type dueQueue struct {
	heads dueHeap

	// tails holds the ends of recent chains, by a hash of the due time. When
	// one is forgotten, the next entry due at that time starts another chain.
	tails [1 << tailBits]*entry
}

const tailBits = 8

// links is an entry's place in a dueQueue.
type links struct {
	queue         *dueQueue // nil if it is in none
	due           time.Duration
	ahead, behind *entry // in its chain
	index         int    // in the heap, if it is the first of its chain
}

func (q *dueQueue) tail(due time.Duration) **entry {
	const spread = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio
	return &q.tails[uint64(due)*spread>>(64-tailBits)]
}

// first returns the entry that is due first, or nil.
func (q *dueQueue) first() *entry {
	if len(q.heads) == 0 {
		return nil
	}
	return q.heads[0]
}

func (q *dueQueue) push(e *entry, due time.Duration) {
	e.links = links{queue: q, due: due}
	tail := q.tail(due)
	if last := *tail; last != nil && last.due == due {
		e.ahead, last.behind = last, e
	} else {
		heap.Push(&q.heads, e)
	}
	*tail = e
}

// dequeue takes e out of its queue, if it is in one.
func (e *entry) dequeue() {
	q := e.queue
	if q == nil {
		return
	}
	if tail := q.tail(e.due); *tail == e {
		*tail = e.ahead
	}
	if e.behind != nil {
		e.behind.ahead = e.ahead
	}
	switch {
	case e.ahead != nil:
		e.ahead.behind = e.behind
	case e.behind != nil:
		q.heads[e.index], e.behind.index = e.behind, e.index
	default:
		heap.Remove(&q.heads, e.index)
	}
	e.links = links{}
}

// A dueHeap is a [heap.Interface].
type dueHeap []*entry

func (h dueHeap) Len() int           { return len(h) }
func (h dueHeap) Less(i, j int) bool { return h[i].due < h[j].due }

func (h dueHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *dueHeap) Push(x any) {
	e := x.(*entry)
	e.index = len(*h)
	*h = append(*h, e)
}

func (h *dueHeap) Pop() any {
	n := len(*h) - 1
	e := (*h)[n]
	*h = slices.Delete(*h, n, n+1)
	if n > 0 && n < cap(*h)/4 { // give memory back
		*h = slices.Clone(*h)
	}
	return e
}

// A fifo is a first-in, first-out queue.
type fifo[T any] []T

func (q *fifo[T]) push(x T) { *q = append(*q, x) }

func (q *fifo[T]) pop() T {
	x := (*q)[0]
	clear((*q)[:1])
	if len(*q) == 1 {
		*q = (*q)[:0] // keeps the room, for the many lines that hold one at a time
	} else {
		*q = (*q)[1:]
	}
	return x
}
