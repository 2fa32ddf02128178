package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

const (
	// maxChannels is sshd's default MaxSessions. A lower limit is learnt from refusals.
	maxChannels = 10
	// maxWorkers, besides copies, leaves sessions to a user who shares the connection.
	maxWorkers = 8
	// warmWorkers stay open, as a new one costs two round trips and a .bashrc.
	warmWorkers = 3
	// Copies leave this many channels to workers, so that calls go on beside a transfer.
	spareChannels = 2
	// After this long, spare workers are closed and a refused channel is tried again.
	settleTime = 30 * time.Second
)

// pool hands out a link's workers, one to a channel. Callers queue.
type pool struct {
	link *link

	mu       sync.Mutex
	changed  chan struct{} // closed and replaced at each change
	idle     []*worker
	workers  int // idle, busy, copying, starting or closing
	starting int
	waiting  int
	copies   int
	limit    int
	settle   *time.Timer
}

func newPool(l *link) *pool {
	p := &pool{link: l, changed: make(chan struct{}), limit: maxChannels}
	p.settle = time.AfterFunc(settleTime, func() {
		p.update(func() {
			p.limit = maxChannels
			for len(p.idle) > warmWorkers {
				p.closeIdle()
			}
		})
	})
	return p
}

func (p *pool) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	close(p.changed)
	p.changed = make(chan struct{})
}

// await calls ready under the lock, again after each change, until it is true.
func (p *pool) await(ctx context.Context, ready func() bool) error {
	for {
		p.mu.Lock()
		done, changed := p.link.alive() && ready(), p.changed
		p.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		case <-p.link.dead:
			return fmt.Errorf("%w: %s", transport.ErrOutcomeUnknown, p.link.cause.Error())
		}
	}
}

func (p *pool) warm() {
	p.update(func() {
		for p.workers < min(warmWorkers+p.copies, p.limit) {
			p.startWorker()
		}
	})
}

// take returns whichever worker is free first, and starts one more meanwhile.
func (p *pool) take(ctx context.Context) (w *worker, err error) {
	p.mu.Lock()
	p.waiting++
	p.mu.Unlock()
	err = p.await(ctx, func() bool {
		if last := len(p.idle) - 1; last >= 0 {
			w, p.idle = p.idle[last], p.idle[:last]
			p.waiting--
		} else if p.starting < p.waiting && p.workers < min(maxWorkers+p.copies, p.limit) {
			p.startWorker()
		}
		return w != nil
	})
	if err != nil {
		p.update(func() { p.waiting-- })
	}
	return w, err
}

func (p *pool) put(w *worker) {
	p.update(func() {
		if !w.ended.Load() {
			p.idle = append(p.idle, w)
		}
		if len(p.idle) > warmWorkers {
			p.settle.Reset(settleTime)
		}
	})
}

// startWorker is called under the lock.
func (p *pool) startWorker() {
	p.workers++
	p.starting++
	go func() {
		w, err := startWorker(p.link)
		if err != nil {
			p.update(func() {
				p.starting--
				p.workers--
				p.refused(err)
			})
			return
		}
		p.update(func() {
			p.starting--
			p.idle = append(p.idle, w)
		})
		w.wait()
		p.update(func() {
			p.workers--
			p.idle = slices.DeleteFunc(p.idle, func(other *worker) bool { return other == w })
		})
	}()
}

// refused makes do with the channels that are open. It is called under the lock.
func (p *pool) refused(err error) {
	p.limit = max(p.workers, 1)
	p.settle.Reset(settleTime)
	if p.workers == 0 {
		p.link.close(err)
	}
}

func (p *pool) closeIdle() {
	w := p.idle[0]
	p.idle = p.idle[1:]
	go w.close()
}

// takeForGood is take for a copy, which uses the worker up. Call release afterwards.
func (p *pool) takeForGood(ctx context.Context) (w *worker, release func(), err error) {
	err = p.await(ctx, func() bool {
		room := p.copies < max(p.limit-spareChannels, 1)
		if room {
			p.copies++
		}
		return room
	})
	if err != nil {
		return nil, nil, err
	}
	release = func() { p.update(func() { p.copies-- }) }
	if w, err = p.take(ctx); err != nil {
		release()
		return nil, nil, err
	}
	p.warm()
	return w, release, nil
}
