package queue

import (
	"container/heap"
	"slices"
	"time"
)

// A ByDue holds items in the order of their due times.
//
// Cron jobs come due in crowds, so items with the same due time are chained,
// and only the first of a chain is in the heap. Each of a crowd then leaves in
// constant time, in the order in which it came.
type ByDue[T any] struct {
	heads dueHeap[T]

	// tails holds the ends of recent chains, by a hash of the due time. When
	// one is forgotten, the next item due at that time starts another chain.
	tails [1 << tailBits]*Item[T]
}

const tailBits = 8

// An Item is a value's position in a [ByDue]. The value can hold its own Item, and
// so be queued without an allocation. The zero Item is in no queue.
type Item[T any] struct {
	Value T
	Due   time.Duration

	queue         *ByDue[T]
	ahead, behind *Item[T] // in its chain
	index         int      // in the heap, if it is the first of its chain
}

func (q *ByDue[T]) tail(due time.Duration) **Item[T] {
	const spread = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio
	return &q.tails[uint64(due)*spread>>(64-tailBits)]
}

// First returns the item that is due first, or nil.
func (q *ByDue[T]) First() *Item[T] {
	if len(q.heads) == 0 {
		return nil
	}
	return q.heads[0]
}

// Push queues value by way of item, which must be in no queue.
func (q *ByDue[T]) Push(item *Item[T], value T, due time.Duration) {
	*item = Item[T]{Value: value, Due: due, queue: q}
	tail := q.tail(due)
	if last := *tail; last != nil && last.Due == due {
		item.ahead, last.behind = last, item
	} else {
		heap.Push(&q.heads, item)
	}
	*tail = item
}

// Remove takes the item out of its queue, if it is in one.
func (item *Item[T]) Remove() {
	q := item.queue
	if q == nil {
		return
	}
	if tail := q.tail(item.Due); *tail == item {
		*tail = item.ahead
	}
	if item.behind != nil {
		item.behind.ahead = item.ahead
	}
	switch {
	case item.ahead != nil:
		item.ahead.behind = item.behind
	case item.behind != nil:
		q.heads[item.index], item.behind.index = item.behind, item.index
	default:
		heap.Remove(&q.heads, item.index)
	}
	*item = Item[T]{}
}

// A dueHeap is a [heap.Interface].
type dueHeap[T any] []*Item[T]

func (h dueHeap[T]) Len() int           { return len(h) }
func (h dueHeap[T]) Less(i, j int) bool { return h[i].Due < h[j].Due }

func (h dueHeap[T]) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *dueHeap[T]) Push(x any) {
	item := x.(*Item[T])
	item.index = len(*h)
	*h = append(*h, item)
}

func (h *dueHeap[T]) Pop() any {
	n := len(*h) - 1
	item := (*h)[n]
	*h = slices.Delete(*h, n, n+1)
	if n > 0 && n < cap(*h)/4 { // give memory back
		*h = slices.Clone(*h)
	}
	return item
}
