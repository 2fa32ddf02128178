package jobs

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/tcs-mcp/tcs-mcp/core/internal/pjm"
	"github.com/tcs-mcp/tcs-mcp/core/internal/text"
	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
)

// Suggestion is part of a job definition.
type Suggestion struct {
	Elapsed    string `json:"elapsed,omitempty"`
	VnodeCores int    `json:"vnodeCores,omitempty"`
}

// requestOf rebuilds a request from what is known of a job, to ask the rules about it.
func requestOf(job *pjm.Job) rules.Job {
	request := rules.Job{Name: job.Name, Group: job.Group}
	switch {
	case job.Nodes > 0:
		request.Nodes = job.Nodes
	case job.GPUs > 0:
		request.GPUs = job.GPUs
	default:
		request.VnodeCores = job.Cores
	}
	if job.LimitSeconds != nil {
		request.Elapse = time.Duration(*job.LimitSeconds) * time.Second
	}
	return request
}

// objection returns what the rules have against one field of a request, or "".
func (s *Service) objection(ctx context.Context, request rules.Job, field string) string {
	verdict, _ := s.rules.Check(ctx, request) // without rules a suggestion is just unchecked
	for _, finding := range verdict.Findings {
		if finding.Field == field && finding.Severity == rules.Error {
			return finding.Message
		}
	}
	return ""
}

func (s *Service) suggestMoreTime(ctx context.Context, job *pjm.Job, d *Diagnosis) {
	d.Next = "submit it again with a longer time limit, resuming from a checkpoint if it writes one"
	request := requestOf(job)
	if request.Elapse == 0 {
		return
	}
	limit := request.Elapse
	d.Summary = fmt.Sprintf("it reached its time limit of %s and was killed (PJM code 11)", pjm.FormatElapse(limit))
	var objection string
	// How long it needs is not known. Only time used is charged, so doubling costs little.
	for _, longer := range []time.Duration{max(2*limit, time.Minute), limit * 3 / 2, limit * 5 / 4} {
		request.Elapse = longer.Round(time.Second)
		if objection = s.objection(ctx, request, rules.FieldElapse); objection == "" {
			d.Suggestion = &Suggestion{Elapsed: pjm.FormatElapse(request.Elapse)}
			d.Next = fmt.Sprintf("submit it again with elapsed %s, resuming from a checkpoint if it writes one; how long it really needs is not known", d.Suggestion.Elapsed)
			return
		}
	}
	d.Next = "little or no more time is allowed (" + text.Clip(objection, 300) + "); write checkpoints and chain several jobs with step and after"
}

// suggestMoreMemory doubles the cores of a job on a shared node, if that is what brings memory there.
func (s *Service) suggestMoreMemory(ctx context.Context, job *pjm.Job) *Suggestion {
	request := requestOf(job)
	had, _ := s.rules.Check(ctx, request)
	request.VnodeCores *= 2
	more, _ := s.rules.Check(ctx, request)
	if had.MemoryBytes == 0 || more.MemoryBytes <= had.MemoryBytes || s.objection(ctx, request, rules.FieldVnodeCores) != "" {
		return nil
	}
	return &Suggestion{VnodeCores: request.VnodeCores}
}

// headroom is the margin that users commonly add to a measured need.
const headroom = 1.2

// betterFit speaks only for a job that ran to its end, or out of time or memory: another failed
// run's figures say nothing of what a whole one needs.
func (s *Service) betterFit(ctx context.Context, job, part *pjm.Job, sum totals, memoryLimit int64) *Suggestion {
	if job.Cause == pjm.CauseElapseLimit {
		var d Diagnosis
		s.suggestMoreTime(ctx, mostTelling(job), &d)
		return d.Suggestion
	}
	if job.Cause == pjm.CauseOutOfMemory {
		return s.suggestMoreMemory(ctx, mostTelling(job))
	}
	if job.Status != pjm.Succeeded || !sum.hasElapsed || job.Model == "ST" && job.IsParent() {
		return nil
	}
	var suggestion Suggestion
	request := requestOf(part)
	// Another run may be a few minutes slower for reasons that do not scale with its length.
	fitted := time.Duration(math.Ceil(max(sum.longest*headroom, sum.longest+120)/60)) * time.Minute
	if tooLong, tooTight := fitted < request.Elapse*3/4, sum.longest*headroom > request.Elapse.Seconds(); tooLong || tooTight {
		if request.Elapse = fitted; s.objection(ctx, request, rules.FieldElapse) == "" {
			suggestion.Elapsed = pjm.FormatElapse(fitted)
		}
	}
	const longEnoughToJudge = 30 // seconds
	if cores := float64(request.VnodeCores); cores > 1 && sum.hasCPU && sum.hasMemory && memoryLimit > 0 && sum.longest >= longEnoughToJudge {
		// Memory comes with cores, so the larger need decides.
		needed := math.Ceil(headroom * max(sum.busiest, cores*float64(sum.memory)/float64(memoryLimit)))
		if needed <= cores/2 {
			suggestion.VnodeCores = cmp.Or(int(needed), 1)
		}
	}
	if suggestion == (Suggestion{}) {
		return nil
	}
	return &suggestion
}
