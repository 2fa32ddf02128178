package login

import (
	"context"
	"sync/atomic"
	"time"
)

// cached is a value that is fetched until that succeeds, by one caller at a time.
type cached[T any] struct {
	value    *atomic.Pointer[T]
	fetching chan struct{}
	failure  error
	failedAt time.Time
}

func newCached[T any]() cached[T] {
	return cached[T]{value: new(atomic.Pointer[T]), fetching: make(chan struct{}, 1)}
}

func (c *cached[T]) known() bool { return c.value.Load() != nil }

func (c *cached[T]) get(ctx context.Context, fetch func(context.Context) (T, error)) (value T, err error) {
	if c.known() {
		return *c.value.Load(), nil
	}
	asked := time.Now()
	select {
	case c.fetching <- struct{}{}:
		defer func() { <-c.fetching }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	if c.known() {
		return *c.value.Load(), nil
	}
	if c.failedAt.After(asked) { // callers that waited for one attempt share its result
		return value, c.failure
	}
	if value, err = fetch(ctx); err == nil {
		c.value.Store(&value)
	} else if ctx.Err() == nil {
		c.failure, c.failedAt = err, time.Now()
	}
	return value, err
}
