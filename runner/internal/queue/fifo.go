// Package queue holds the runner's two queues: one by arrival, and one by due time.
// Neither has a lock of its own.
package queue

// A FIFO is a first-in, first-out queue.
type FIFO[T any] []T

// Push adds x at the end.
func (q *FIFO[T]) Push(x T) { *q = append(*q, x) }

// Pop removes the first element, which must exist.
func (q *FIFO[T]) Pop() T {
	x := (*q)[0]
	clear((*q)[:1])
	if len(*q) == 1 {
		*q = (*q)[:0] // keeps the room, for the many lines that hold one at a time
	} else {
		*q = (*q)[1:]
	}
	return x
}
