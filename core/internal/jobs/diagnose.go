package jobs

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tcs-mcp/tcs-mcp/core/internal/pjm"
	"github.com/tcs-mcp/tcs-mcp/core/internal/text"
	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
)

// Diagnosis says why a job failed or waits, and what to do.
type Diagnosis struct {
	// JobID is set if this is about one of the job's sub jobs.
	JobID pjm.ID `json:"jobId,omitempty"`
	// Cause is finer than the job's where the output shows more.
	Cause    string   `json:"cause,omitempty"`
	Summary  string   `json:"summary"`
	Evidence []string `json:"evidence,omitempty"`
	Next     string   `json:"next,omitempty"`
	// Suggestion holds fields to change in the definition.
	Suggestion *Suggestion `json:"suggestion,omitempty"`
}

// Suggestion is part of a job definition.
type Suggestion struct {
	Elapsed    string `json:"elapsed,omitempty"`
	VnodeCores int    `json:"vnodeCores,omitempty"`
}

// diagnose is nil for a job that runs or succeeded. tails are those of mostTelling(job).
func (s *Service) diagnose(ctx context.Context, job *pjm.Job, tails []logTail) (d *Diagnosis) {
	subject := mostTelling(job)
	switch subject.Status {
	case pjm.Queued, pjm.Held:
		d = explainWait(subject)
	case pjm.Failed, pjm.Cancelled:
		d = s.explainEnd(ctx, subject, tails)
	}
	if d != nil && subject != job {
		d.JobID = subject.ID
	}
	return d
}

// nextSteps follow the causes that PJM itself reports.
var nextSteps = map[string]string{
	pjm.CauseOutOfMemory: moreMemory,
	pjm.CauseFileAccess:  "check that the workdir and the folders of -o and -e exist and are writable, and that the quota is not full",
	pjm.CauseDependency:  "diagnose the earlier step with get_job, then submit the rest as a new chain",
	pjm.CauseRejected:    "compare the request with list_resources; the account may lack the group or the points",
	pjm.CauseShell:       "check the script's #! line, and that it has no CRLF or BOM; validate_job finds both",
	pjm.CauseSystem:      "this was not the job's fault; submit it again, and tell the site if it recurs",
	pjm.CauseStuck:       "read the reason, then remove the job with cancel_job and submit it again",
	"deadline":           "submit it again after the stop, or with a time limit that ends before it",
	"preempted":          "raise the minimum time, or submit it again to resume",
	"job_environment":    "check the value of jobenv against the site's guide",
}

func (s *Service) explainEnd(ctx context.Context, job *pjm.Job, tails []logTail) *Diagnosis {
	d := &Diagnosis{Cause: job.Cause, Next: nextSteps[job.Cause]}
	const readOutput = "the end of its output shows no known sign, so the cause is not known; read more with read_job_output"
	switch {
	case job.PJMCode != nil && *job.PJMCode != 0:
		d.Summary = fmt.Sprintf("%s (PJM code %d)", pjm.Explain(*job.PJMCode).Meaning, *job.PJMCode)
	case job.Cause == pjm.CauseExitCode && job.ExitCode != nil:
		d.Summary, d.Next = fmt.Sprintf("its script exited with code %d", *job.ExitCode), readOutput
	case job.Cause == pjm.CauseSignal:
		d.Summary, d.Next = fmt.Sprintf("its script was ended by signal %d", job.Signal), readOutput
	default:
		d.Summary = "PJM left it in state " + job.State
	}
	if job.Reason != "" {
		d.Evidence = []string{"REASON: " + job.Reason}
	}
	if job.State == pjm.Stuck {
		d.Next = strings.TrimPrefix(d.Next+". It stays in the queue until cancel_job removes it", ". ")
	}
	switch job.Cause {
	case pjm.CauseElapseLimit:
		s.suggestMoreTime(ctx, job, d)
	case pjm.CauseExitCode, pjm.CauseSignal:
		if symptom, lines := recognise(tails, job.ExitCode); symptom != nil {
			d.Cause, d.Summary, d.Evidence, d.Next = symptom.cause, symptom.summary+"; "+d.Summary, lines, symptom.next
		}
	}
	return d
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

// waitReasons explain pjstat's REASON, which a table may cut short.
var waitReasons = []struct{ start, meaning, next string }{
	{"INSUFF", "the resources that it needs are in use", smallerStartsSooner},
	{"ANOTHER JOB", "another job took the resources first", smallerStartsSooner},
	{"RUNLIMIT", "the limit on jobs running at once is reached", "it starts when other jobs end; list_resources shows the limits"},
	{"USELIMIT", "the limit on cores, nodes or GPUs in use at once is reached", "it starts when other jobs of the user or group end; list_resources shows the limits"},
	{"RSCGRP STOP", "its resource group is stopped", "see the site's maintenance notices, or use another group"},
	{"RSCUNIT STOP", "its resource unit is stopped", "see the site's maintenance notices"},
	{"DEADLINE", "a scheduled stop of the system is in the way", "a shorter time limit may let it run before the stop"},
	{"IMPOSSIBLE", "the scheduler finds no way to run it", "cancel it, and compare the request with list_resources"},
	{"WAIT SCHED", "the scheduler has not placed it yet", ""},
}

const smallerStartsSooner = "a smaller size or a shorter time limit often starts sooner; list_resources shows what is free"

func explainWait(job *pjm.Job) *Diagnosis {
	d := &Diagnosis{Summary: "it is waiting in the queue", Next: "wait_job waits for it"}
	if job.Status == pjm.Held {
		d.Summary, d.Next = "it is held or suspended, and does not run until it is released", "ask the user: their own hold is released with pjrls, the site's by the site"
	}
	if job.Reason != "" {
		d.Evidence = []string{"REASON: " + job.Reason}
	}
	for _, reason := range waitReasons {
		if strings.HasPrefix(job.Reason, reason.start) && job.Status == pjm.Queued {
			d.Summary, d.Next = d.Summary+" because "+reason.meaning, cmp.Or(reason.next, d.Next)
		}
	}
	if job.PlannedStart != "" {
		d.Summary += "; PJM plans to start it at " + job.PlannedStart + " (host time), which may move"
	} else if job.Status == pjm.Queued {
		d.Summary += "; PJM gives no planned start"
	}
	return d
}
