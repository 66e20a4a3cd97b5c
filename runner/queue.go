package runner

import "time"

// A dueQueue holds the entries that wait for one clock.
//
// Cron jobs come due in crowds, so entries with the same due time are chained,
// and only the first of a chain is in the heap. A crowd then leaves in constant
// time for each, and in the order it was allocated in, which caches reward.
type dueQueue struct {
	heap dueHeap

	// tails holds the ends of recent chains, by a hash of the due time. When
	// one is forgotten, the next entry due at that time starts another chain.
	tails [1 << tailBits]dueEntry
}

type dueEntry struct {
	due   time.Duration // since the Runner's epoch
	entry *entry
}

// links is an entry's place in a dueQueue.
type links struct {
	prev, next *entry
	index      int32 // in the heap, if prev is nil
	tail       uint8 // in tails, if it is there
	queued     bool
}

const tailBits = 5

func (q *dueQueue) push(e *entry, due time.Duration) {
	const spread = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio
	e.links = links{queued: true, tail: uint8(uint64(due) * spread >> (64 - tailBits))}
	x, tail := dueEntry{due, e}, &q.tails[e.tail]
	if tail.entry != nil && tail.due == due {
		e.prev, tail.entry.next = tail.entry, e
	} else {
		q.heap = append(q.heap, x)
		q.heap.place(len(q.heap)-1, x)
	}
	*tail = x
}

func (q *dueQueue) remove(e *entry) {
	if tail := &q.tails[e.tail]; tail.entry == e {
		tail.entry = e.prev
	}
	if e.next != nil {
		e.next.prev = e.prev
	}
	switch i, n := int(e.index), len(q.heap)-1; {
	case e.prev != nil:
		e.prev.next = e.next
	case e.next != nil:
		q.heap.set(i, dueEntry{q.heap[i].due, e.next})
	default:
		last := q.heap[n]
		q.heap[n] = dueEntry{}
		if q.heap = q.heap[:n]; i < n {
			q.heap.place(i, last)
		}
	}
	e.links = links{}
}

// A dueHeap has the earliest entry at index 0. It is not a container/heap so
// that the keys can be in the slice, four children to a cache line.
type dueHeap []dueEntry

const heapArity = 4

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

func (q *fifo[T]) len() int { return len(q.items) - q.head }

func (q *fifo[T]) push(x T) { q.items = append(q.items, x) }

func (q *fifo[T]) pop() T {
	var x T
	x, q.items[q.head] = q.items[q.head], x // or a stock would keep a removed job alive
	if q.head++; 2*q.head >= len(q.items) {
		n := copy(q.items, q.items[q.head:])
		clear(q.items[q.head:])
		q.items, q.head = q.items[:n], 0
	}
	return x
}

func (q *fifo[T]) shrink() { *q = fifo[T]{items: append([]T(nil), q.items[q.head:]...)} }
