package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tcs-mcp/tcs-mcp/core/internal/action"
	"github.com/tcs-mcp/tcs-mcp/core/internal/pjm"
	"github.com/tcs-mcp/tcs-mcp/core/internal/text"
	"github.com/tcs-mcp/tcs-mcp/sdk/shell"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// CancelPreview names each job that will be deleted, and those that are left out.
type CancelPreview struct {
	Command string      `json:"command"`
	Jobs    []Cancelled `json:"jobs"`
	LeftOut []Cancelled `json:"leftOut,omitempty"`
}

// Cancelled is one job in a CancelPreview.
type Cancelled struct {
	ID      pjm.ID     `json:"jobId"`
	Name    string     `json:"name,omitempty"`
	State   string     `json:"state,omitempty"`
	Status  pjm.Status `json:"status"`
	SubJobs int        `json:"subJobs,omitempty"`
}

// PlanCancel previews deleting jobs. Only jobs that PJM lists as live are deleted,
// so nobody approves the end of a job that they could not be shown.
func (s *Service) PlanCancel(ctx context.Context, given []string) (*action.Plan, error) {
	ids, err := parseIDs(given)
	if err != nil {
		return nil, err
	}
	f, err := s.find(ctx, ids...)
	if err != nil {
		return nil, err
	}
	var preview CancelPreview
	var live []pjm.ID
	var words, states []string
	for _, id := range ids {
		job := f.jobs[id]
		shown := Cancelled{id, job.Name, job.State, job.Status, len(job.SubJobs)}
		if f.unlisted[id] || job.Ended() && job.State != pjm.Stuck {
			preview.LeftOut, states = append(preview.LeftOut, shown), append(states, fmt.Sprintf("%s is %s", id, job.Status))
		} else {
			preview.Jobs, live, words = append(preview.Jobs, shown), append(live, id), append(words, string(id))
		}
	}
	if len(live) == 0 {
		return nil, fmt.Errorf("nothing to cancel: no such job is live (%s); list_jobs shows those that are", strings.Join(states, ", "))
	}
	preview.Command = "pjdel " + shell.Join(words...)
	summary := fmt.Sprintf("cancel %d jobs: %s", len(live), strings.Join(words, ", "))
	if job := preview.Jobs[0]; len(live) == 1 && job.SubJobs > 0 {
		summary = fmt.Sprintf("cancel job %s (%s, %d sub jobs): %s", job.ID, job.Status, job.SubJobs, job.Name)
	} else if len(live) == 1 {
		summary = fmt.Sprintf("cancel job %s (%s): %s", job.ID, job.Status, job.Name)
	}
	return &action.Plan{
		Summary: summary, Preview: preview, Essential: true,
		Recheck: func(ctx context.Context) error {
			_, err := s.host.Connect(ctx) // an id never comes to mean another job; a dead link is better found now
			return err
		},
		Apply: func(ctx context.Context, _ *action.Run) action.Outcome { return s.cancel(ctx, live) },
	}, nil
}

func (s *Service) cancel(ctx context.Context, ids []pjm.ID) action.Outcome {
	accepted, said, err := s.pjm.Delete(ctx, ids)
	refused := slices.DeleteFunc(slices.Clone(ids), func(id pjm.ID) bool { return slices.Contains(accepted, id) })
	said = text.Clip(said, 3000)
	var outcome action.Outcome
	switch {
	case len(refused) == 0:
		outcome = action.Outcome{Status: action.Done, Message: fmt.Sprintf("PJM accepted the deletion of %s, which takes a moment; wait_job shows when it is over", text.Count(len(ids), "job"))}
	case errors.Is(err, transport.ErrUnreachable):
		outcome = action.Outcome{Status: action.Failed, Error: err.Error()}
	case err != nil || !strings.Contains(said, "[ERR") && !strings.Contains(said, "pjdel"):
		outcome = action.Outcome{Status: action.Unknown, Error: fmt.Sprintf("pjdel's answer for %v was lost or not understood (%v); see how they stand with get_job", refused, errors.Join(err, errors.New(said)))}
	default:
		outcome = action.Outcome{Status: action.Failed, Error: fmt.Sprintf("pjdel did not accept %v (it accepted %d others); they may have ended meanwhile, which get_job shows. It said: %s", refused, len(accepted), said)}
	}
	if len(ids) == 1 {
		outcome.JobID = string(ids[0])
	}
	return outcome
}
