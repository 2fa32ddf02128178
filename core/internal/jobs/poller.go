package jobs

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tcs-mcp/tcs-mcp/core/internal/pjm"
	"github.com/tcs-mcp/tcs-mcp/core/internal/safely"
)

const (
	fastestPoll = 2 * time.Second
	slowestPoll = 30 * time.Second
	// Waits that arrive together share their first poll.
	gatherTime = 25 * time.Millisecond
	// A job that is in neither list for this long is given up as unknown.
	missingLimit = time.Minute
	// After a longer break in looking, the job may have been there meanwhile.
	longestBreak = 45 * time.Second
)

// poller asks PJM on behalf of all waits, and not at all while there are none.
// It takes the whole live list, so more waits cost no more calls.
type poller struct {
	live     func(context.Context, ...pjm.ID) ([]*pjm.Job, error)
	complete func(context.Context, []*pjm.Job, []pjm.ID) (*found, error)

	mu      sync.Mutex
	watches map[*watch]bool
	stop    context.CancelFunc // of the loop, while there is one
	joined  chan struct{}
	// absences outlast a wait, which by default is shorter than missingLimit.
	absences map[pjm.ID]absence
}

// absence is the first and the latest of the polls in a row that missed a job.
type absence struct{ first, latest time.Time }

// watch is one wait's subscription. Only the latest poll is kept for it.
type watch struct {
	ids   []pjm.ID
	polls chan poll
	// ended jobs are not asked about again.
	ended map[pjm.ID]bool
}

// poll is shared between watches, and must not be changed.
type poll struct {
	*found
	lost map[pjm.ID]bool
	at   time.Time
	err  error
}

func newPoller(live func(context.Context, ...pjm.ID) ([]*pjm.Job, error), complete func(context.Context, []*pjm.Job, []pjm.ID) (*found, error)) *poller {
	return &poller{live: live, complete: complete, watches: map[*watch]bool{}, absences: map[pjm.ID]absence{}}
}

// watch subscribes until the returned function is called.
func (p *poller) watch(ids []pjm.ID) (*watch, func()) {
	w := &watch{ids: ids, polls: make(chan poll, 1), ended: map[pjm.ID]bool{}}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.watches[w] = true; p.stop == nil {
		var ctx context.Context
		ctx, p.stop = context.WithCancel(context.Background())
		p.joined = make(chan struct{}, 1)
		go p.loop(ctx, p.joined)
	}
	select {
	case p.joined <- struct{}{}:
	default:
	}
	return w, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if delete(p.watches, w); len(p.watches) == 0 {
			p.stop()
			p.stop = nil
		}
	}
}

func (p *poller) loop(ctx context.Context, joined chan struct{}) {
	timer := time.NewTimer(gatherTime)
	defer timer.Stop()
	interval, earliest := fastestPoll, time.Now().Add(gatherTime)
	for {
		select {
		case <-ctx.Done():
			return
		case <-joined:
			interval = fastestPoll
			timer.Reset(time.Until(earliest))
		case <-timer.C:
			untilLost := p.pollOnce(ctx, joined)
			earliest = time.Now().Add(fastestPoll)
			timer.Reset(max(min(interval, untilLost), fastestPoll))
			interval = min(interval*3/2, slowestPoll)
		}
	}
}

// pollOnce returns the time until a missing job is to be given up.
func (p *poller) pollOnce(ctx context.Context, joined chan struct{}) (untilLost time.Duration) {
	result, began := poll{lost: map[pjm.ID]bool{}}, time.Now()
	var watches []*watch
	result.err = safely.Do(func() error {
		live, err := p.live(ctx)
		var ids []pjm.ID
		if watches, ids = p.interest(joined); err == nil { // also those who joined during the call
			result.found, err = p.complete(ctx, live, ids)
		}
		return err
	})
	result.at, untilLost = time.Now(), slowestPoll
	p.mu.Lock()
	defer p.mu.Unlock()
	if ctx.Err() != nil {
		return untilLost
	}
	if result.err == nil {
		untilLost = p.trackMissing(result, began)
	}
	for _, w := range watches {
		delivered := result
		select {
		case unread := <-w.polls: // it may hold the only sighting of a job's end
			delivered = merge(unread, result)
		default:
		}
		for _, id := range w.ids {
			w.ended[id] = w.ended[id] || result.err == nil && result.jobs[id] != nil && result.jobs[id].Ended()
		}
		w.polls <- delivered
	}
	return untilLost
}

func (p *poller) interest(joined chan struct{}) (watches []*watch, ids []pjm.ID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-joined:
	default:
	}
	for w := range p.watches {
		watches = append(watches, w)
		ids = append(ids, slices.DeleteFunc(slices.Clone(w.ids), func(id pjm.ID) bool { return w.ended[id] })...)
	}
	slices.Sort(ids)
	return watches, slices.Compact(ids)
}

// trackMissing is called under the lock.
func (p *poller) trackMissing(result poll, began time.Time) (untilLost time.Duration) {
	maps.DeleteFunc(p.absences, func(_ pjm.ID, a absence) bool { return began.Sub(a.latest) > longestBreak })
	untilLost = slowestPoll
	for id, job := range result.jobs {
		if !result.unlisted[id] || job.Ended() {
			delete(p.absences, id)
			continue
		}
		p.absences[id] = absence{cmp.Or(p.absences[id].first, result.at), result.at}
		left := missingLimit - result.at.Sub(p.absences[id].first)
		if result.lost[id] = left <= 0; left > 0 {
			untilLost = min(untilLost, left)
		}
	}
	return untilLost
}

// merge returns what two polls know together. The newer one's word counts.
func merge(older, newer poll) poll {
	if older.found == nil {
		return newer
	}
	if newer.found == nil {
		older.err = newer.err
		return older
	}
	both := &found{jobs: maps.Clone(older.jobs), unlisted: maps.Clone(older.unlisted)}
	maps.Copy(both.jobs, newer.jobs)
	maps.Copy(both.unlisted, newer.unlisted)
	newer.found = both
	return newer
}
