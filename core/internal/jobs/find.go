package jobs

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/tcs-mcp/tcs-mcp/core/internal/pjm"
	"github.com/tcs-mcp/tcs-mcp/core/internal/safely"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// found is the answer to a look-up. It has a job for every id asked for.
type found struct {
	jobs map[pjm.ID]*pjm.Job
	// unlisted marks the jobs that PJM did not list.
	unlisted map[pjm.ID]bool
	*memory
}

// find asks PJM, then a job's .stats file, then the journal. A job that none of
// them knows has the status unknown.
func (s *Service) find(ctx context.Context, ids ...pjm.ID) (*found, error) {
	listed, err := s.pjm.Find(ctx, ids...)
	if err != nil {
		return nil, err
	}
	return s.supplement(ctx, listed, ids)
}

func (s *Service) findOne(ctx context.Context, given string) (*pjm.Job, *found, error) {
	id, err := pjm.ParseID(given)
	if err != nil {
		return nil, nil, err
	}
	var f *found
	if err := safely.Together(func() (err error) { f, err = s.find(ctx, id); return err }, func() error { s.tree.Prepare(ctx); return nil }); err != nil {
		return nil, nil, err
	}
	return f.jobs[id], f, nil
}

// complete is find for a caller that has the live list already.
func (s *Service) complete(ctx context.Context, live []*pjm.Job, ids []pjm.ID) (*found, error) {
	listed, err := s.pjm.Complete(ctx, live, ids)
	if err != nil {
		return nil, err
	}
	return s.supplement(ctx, listed, ids)
}

func (s *Service) supplement(ctx context.Context, listed map[pjm.ID]*pjm.Job, ids []pjm.ID) (*found, error) {
	m, err := s.recall(ctx, ids)
	if err != nil {
		return nil, err
	}
	f := &found{map[pjm.ID]*pjm.Job{}, map[pjm.ID]bool{}, m}
	recorded := make([]*pjm.Job, len(ids))
	var reading errgroup.Group
	reading.SetLimit(readsAtOnce)
	for i, id := range ids {
		job := listed[id]
		if f.unlisted[id] = job == nil; job == nil {
			job = m.reconstruct(id)
		}
		m.fillIn(job)
		if f.jobs[id] = job; f.unlisted[id] || job.Ended() && job.Status == pjm.Unknown {
			reading.Go(func() error {
				return safely.Do(func() error { recorded[i] = s.readStats(ctx, job); return nil })
			})
		}
	}
	if err := reading.Wait(); err != nil {
		return nil, err
	}
	for i, id := range ids {
		if recorded[i] != nil {
			f.jobs[id] = recorded[i]
			m.fillIn(recorded[i])
		}
		s.remember(m, f.jobs[id])
	}
	return f, ctx.Err()
}

// readsAtOnce keeps the load on a shared login node small.
const readsAtOnce = 4

// readStats returns an ended job as its .stats file has it, or nil.
func (s *Service) readStats(ctx context.Context, job *pjm.Job) *pjm.Job {
	const largest = 4 << 20
	if job.StatsPath == "" || job.IsParent() {
		return nil
	}
	_, content, err := s.tree.ReadBytes(ctx, transport.ReadRequest{Path: job.StatsPath, Length: largest})
	recorded, parseErr := pjm.ParsePjstat(string(content))
	if err != nil || parseErr != nil {
		return nil
	}
	if recorded := pjm.Index(recorded)[job.ID]; recorded != nil && recorded.Ended() {
		return recorded
	}
	return nil
}
