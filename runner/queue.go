package runner

import "time"

// A dueHeap holds the entries that wait for one clock, the earliest at index 0.
//
// It is not a container/heap because it is on the path of every fire: with
// four children to a node and the keys in the slice, a pop touches few entries.
type dueHeap []dueEntry

type dueEntry struct {
	due   time.Duration // since the Runner's epoch
	entry *entry
}

const (
	heapArity = 4
	notQueued = -1 // the index of an entry that is in no heap
)

func (h *dueHeap) push(e *entry, due time.Duration) {
	*h = append(*h, dueEntry{})
	h.place(len(*h)-1, dueEntry{due, e})
}

func (h *dueHeap) remove(e *entry) {
	n := len(*h) - 1
	last := (*h)[n]
	(*h)[n] = dueEntry{}
	*h = (*h)[:n]
	if last.entry != e {
		h.place(int(e.index), last)
	}
	e.index = notQueued
}

// place stores x, moving the hole at i up or down to where x belongs.
func (h dueHeap) place(i int, x dueEntry) {
	for i > 0 {
		parent := (i - 1) / heapArity
		if h[parent].due <= x.due {
			break
		}
		h.set(i, h[parent])
		i = parent
	}
	for {
		least, due := i, x.due
		first := i*heapArity + 1
		for c := first; c < min(first+heapArity, len(h)); c++ {
			if h[c].due < due {
				least, due = c, h[c].due
			}
		}
		if least == i {
			break
		}
		h.set(i, h[least])
		i = least
	}
	h.set(i, x)
}

func (h dueHeap) set(i int, x dueEntry) {
	h[i] = x
	x.entry.index = int32(i)
}

// A fifo is a queue that reuses its memory.
type fifo[T any] struct {
	items []T
	head  int
}

func (q *fifo[T]) len() int {
	if q == nil {
		return 0
	}
	return len(q.items) - q.head
}

func (q *fifo[T]) push(x T) { q.items = append(q.items, x) }

func (q *fifo[T]) pop() T {
	x := q.items[q.head]
	q.head++
	if 2*q.head >= len(q.items) {
		n := copy(q.items, q.items[q.head:])
		clear(q.items[n:])
		q.items, q.head = q.items[:n], 0
	}
	return x
}
