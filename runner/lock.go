package runner

import (
	"sync"

	"github.com/cronexpr/cronexpr/runner/internal/crew"
)

// A lock is a mutex with which a goroutine can leave work, rather than wait to do it.
// When a crowd of runs end together, one goroutine then records them all. Else they
// would queue for the mutex, ahead of the jobs that have yet to fire.
type lock struct {
	sync.Mutex
	crew *crew.Crew

	inboxMu sync.Mutex
	inbox   []func()
}

// Lock takes the mutex, and does the work that was left with it.
func (l *lock) Lock() {
	l.Mutex.Lock()
	l.inboxMu.Lock()
	work := l.inbox
	l.inbox = nil
	l.inboxMu.Unlock()
	for _, f := range work {
		f()
	}
}

// post has f called with the mutex held: soon, and before whoever takes it next goes on.
func (l *lock) post(f func()) {
	l.inboxMu.Lock()
	l.inbox = append(l.inbox, f)
	isFirst := len(l.inbox) == 1
	l.inboxMu.Unlock()
	if isFirst {
		l.crew.Go(func() {
			l.Lock()
			defer l.Unlock()
		})
	}
}
