package jobs

import (
	"cmp"
	"strings"

	"github.com/tcs-mcp/tcs-mcp/core/internal/pjm"
)

// waitReasons explain pjstat's REASON, which a table may cut short.
var waitReasons = []struct{ words, meaning, next string }{
	{"INSUFF", "the resources that it needs are in use", smallerStartsSooner},
	{"ANOTHER JOB", "another job took the resources first", smallerStartsSooner},
	{"RUNLIMIT", "the limit on jobs running at once is reached", "it starts when other jobs end; list_resources shows the limits"},
	{"USELIMIT", "the limit on cores, nodes or GPUs in use at once is reached", "it starts when other jobs of the user or group end; list_resources shows the limits"},
	{"RSCGRP STOP", "its resource group is stopped", "see the site's maintenance notices, or use another group"},
	{"RSCUNIT STOP", "its resource unit is stopped", "see the site's maintenance notices"},
	{"DEADLINE", "a scheduled stop of the system is in the way", "a shorter time limit may let it run before the stop"},
	{"IMPOSSIBLE", "the scheduler finds no way to run it", "cancel it, and compare the request with list_resources"},
	{" DELA", "it could not start at the time that was planned or asked for", ""},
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
		if strings.Contains(job.Reason, reason.words) && job.Status == pjm.Queued {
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
