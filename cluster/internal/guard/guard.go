// Package guard lends a transaction to code that may panic or never return,
// such as a River hook, and takes it back when that code has had its time.
package guard

import (
	"context"
	"errors"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/cronexpr/cronexpr/runner"
)

// ErrStalled is the error of a call that was abandoned.
var ErrStalled = errors.New("stalled")

// Nobody is the Item of a failure that no one item can be blamed for.
const Nobody = -1

// step is how often a call is checked. Time is counted in steps, not read from
// a clock, so that a pause of the whole process is not held against the call.
const step = 25 * time.Millisecond

// An Outcome says how a call went.
type Outcome[T any] struct {
	Value T
	Err   error
	Item  int           // the item to blame for Err
	Spent time.Duration // outside the database, roughly
}

// Call runs f with a loan of tx, until f returns or has spent patience outside
// the database. Either way, f cannot use tx afterwards.
func Call[T any](ctx context.Context, tx pgx.Tx, patience time.Duration, f func(context.Context, pgx.Tx) (T, error)) Outcome[T] {
	l := &loan{Tx: tx}
	l.item.Store(Nobody)
	ctx, cancel := context.WithCancel(context.WithValue(ctx, loanKey{}, l))
	defer cancel()
	defer l.end()

	done := make(chan Outcome[T], 1)
	go func() {
		var o Outcome[T]
		o.Err = Recover(func() (err error) {
			o.Value, err = f(ctx, l)
			return err
		})
		o.Item = int(l.item.Load())
		done <- o
	}()

	ticker := time.NewTicker(step)
	defer ticker.Stop()
	var spent, since time.Duration // since is when item was first seen
	for item := Nobody; spent < patience; {
		select {
		case o := <-done:
			o.Spent = spent
			return o
		case <-ticker.C:
		}
		if !l.inUse.TryLock() {
			continue
		}
		l.inUse.Unlock()
		if now := int(l.item.Load()); now != item {
			item, since = now, spent
		}
		spent += step
		if spent >= patience && since < patience/2 {
			return Outcome[T]{Err: ErrStalled, Item: item, Spent: spent}
		}
	}
	return Outcome[T]{Err: ErrStalled, Item: Nobody, Spent: spent}
}

// Begin says which item the call of ctx is starting on. It fails if the call
// has been abandoned.
func Begin(ctx context.Context, item int) error {
	if l, ok := ctx.Value(loanKey{}).(*loan); ok {
		l.item.Store(int64(item))
	}
	return ctx.Err()
}

// Recover calls f, and returns its panic as a [*runner.PanicError].
func Recover(f func() error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = &runner.PanicError{Value: v, Stack: debug.Stack()}
		}
	}()
	return f()
}

type loanKey struct{}

// A loan guards the three methods by which River inserts.
type loan struct {
	pgx.Tx
	item  atomic.Int64
	inUse sync.Mutex
	ended bool
}

func (l *loan) end() {
	l.inUse.Lock()
	defer l.inUse.Unlock()
	l.ended = true
}

func (l *loan) use() error {
	l.inUse.Lock()
	if l.ended {
		l.inUse.Unlock()
		return ErrStalled
	}
	l.item.Store(Nobody)
	return nil
}

func (l *loan) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	if err := l.use(); err != nil {
		return pgconn.CommandTag{}, err
	}
	defer l.inUse.Unlock()
	return l.Tx.Exec(ctx, sql, args...)
}

func (l *loan) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	if err := l.use(); err != nil {
		return nil, err
	}
	rows, err := l.Tx.Query(ctx, sql, args...)
	if err != nil {
		l.inUse.Unlock()
		return nil, err
	}
	return openRows{rows, sync.OnceFunc(l.inUse.Unlock)}, nil
}

func (l *loan) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return scanner(func(dest ...any) error {
		if err := l.use(); err != nil {
			return err
		}
		defer l.inUse.Unlock()
		return l.Tx.QueryRow(ctx, sql, args...).Scan(dest...)
	})
}

type openRows struct {
	pgx.Rows
	release func()
}

func (r openRows) Close() {
	r.Rows.Close()
	r.release()
}

type scanner func(dest ...any) error

func (s scanner) Scan(dest ...any) error { return s(dest...) }
