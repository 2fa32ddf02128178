package pjm

import "slices"

// Status is a job's state in plain words.
type Status string

// A job that PJM does not list, or whose end codes are missing, is Unknown.
const (
	Queued    Status = "queued"
	Running   Status = "running"
	Held      Status = "held"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
	Unknown   Status = "unknown"
)

// Job is what PJM says of a job. What it does not say is left out. Times are as
// PJM prints them, in the host's zone.
type Job struct {
	ID       ID     `json:"jobId"`
	Name     string `json:"name,omitempty"`
	State    string `json:"state,omitempty"`
	Status   Status `json:"status"`
	Cause    string `json:"cause,omitempty"`
	ExitCode *int   `json:"exitCode,omitempty"`
	Signal   int    `json:"signal,omitempty"`
	PJMCode  *int   `json:"pjmCode,omitempty"`
	Reason   string `json:"reason,omitempty"`

	Group string `json:"resourceGroup,omitempty"`
	Nodes int    `json:"nodes,omitempty"`
	Cores int    `json:"cores,omitempty"`
	GPUs  int    `json:"gpus,omitempty"`

	SubmittedAt    string `json:"submittedAt,omitempty"`
	PlannedStart   string `json:"plannedStart,omitempty"`
	StartedAt      string `json:"startedAt,omitempty"`
	EndedAt        string `json:"endedAt,omitempty"`
	ElapsedSeconds *int64 `json:"elapsedSeconds,omitempty"`
	LimitSeconds   *int64 `json:"elapseLimitSeconds,omitempty"`

	Workdir    string `json:"workdir,omitempty"`
	StdoutPath string `json:"stdoutPath,omitempty"`
	StderrPath string `json:"stderrPath,omitempty"`
	StatsPath  string `json:"statsPath,omitempty"`

	// Model is NM, BU (bulk), ST (step) or MW.
	Model string `json:"-"`
	// SubJobs, of a parent, are in order. SubJobCount is how many PJM says it has.
	SubJobs     []*Job `json:"-"`
	SubJobCount int    `json:"-"`
	Usage       Usage  `json:"-"`
}

// Usage is what a job consumed; nil where PJM does not say.
type Usage struct {
	CPUMillis, MaxMemoryBytes, MemoryLimitBytes *int64
}

var liveStates = map[string]Status{
	"ACC": Queued, "QUE": Queued, "RNA": Queued,
	"RNP": Running, "RUN": Running, "RNE": Running, "RNO": Running, "RSM": Running,
	"HLD": Held, "SPP": Held, "SPD": Held,
}

// Stuck is the state of a job that cannot go on, and stays listed until it is deleted.
const Stuck = "ERR"

var endStates = []string{"EXT", "CCL", "RJT", Stuck}

// Ended reports whether the job will do no more.
func (j *Job) Ended() bool {
	return j.Status == Succeeded || j.Status == Failed || j.Status == Cancelled || j.Status == Unknown && slices.Contains(endStates, j.State)
}

// IsParent reports whether this stands for a whole bulk or step job.
func (j *Job) IsParent() bool {
	return len(j.SubJobs) > 0 || j.ID.Sub() == "" && (j.Model == "BU" || j.Model == "ST")
}

// EndCode is the meaning of a PJM code.
type EndCode struct {
	Status         Status
	Cause, Meaning string
}

// Causes that other packages act on.
const (
	CauseExitCode    = "exit_code"
	CauseSignal      = "signal"
	CauseElapseLimit = "elapse_limit"
	CauseOutOfMemory = "out_of_memory"
	CauseFileAccess  = "file_access"
	CauseDependency  = "step_dependency"
	CauseRejected    = "rejected"
	CauseShell       = "shell_failed"
	CauseSystem      = "system_failure"
	CauseStuck       = "scheduler_error"
)

var endCodes = map[int]EndCode{
	1:  {Cancelled, "", "it was deleted with pjdel"},
	2:  {Failed, CauseRejected, "PJM rejected it on acceptance"},
	3:  {Failed, CauseRejected, "the site's gate check refused to run it"},
	4:  {Cancelled, "", "it was interrupted by pjhold"},
	6:  {Cancelled, CauseDependency, "an earlier step did not meet this step's condition"},
	7:  {Failed, "deadline", "a scheduled stop of the system ended it"},
	8:  {Cancelled, CauseRejected, "the site's gate check cancelled it"},
	9:  {Failed, CauseSystem, "it was interrupted and may not be restarted"},
	11: {Failed, CauseElapseLimit, "it reached its time limit"},
	12: {Failed, CauseOutOfMemory, "it went over its memory limit"},
	16: {Failed, CauseFileAccess, "its working directory or an output file could not be used"},
	18: {Failed, "preempted", "another job took its nodes after its minimum time"},
	20: {Failed, CauseSystem, "a node went down"},
	21: {Failed, CauseShell, "its shell could not be started"},
	22: {Failed, CauseSystem, "the interconnect failed"},
	23: {Failed, CauseOutOfMemory, "the kernel's out-of-memory killer ended it"},
	25: {Failed, CauseSystem, "a fail-over of the job manager failed"},
	26: {Failed, CauseSystem, "the site's prologue or epilogue failed"},
	27: {Failed, CauseSystem, "the site's exit script failed"},
	28: {Failed, "job_environment", "its job environment (jobenv) could not be set up"},
	29: {Failed, "job_environment", "its job environment (jobenv) could not be used"},
	30: {Failed, CauseSystem, "suspending or resuming it failed"},
}

// Explain returns the meaning of a PJM code other than zero.
func Explain(pjmCode int) EndCode {
	if code, ok := endCodes[pjmCode]; ok {
		return code
	}
	if pjmCode >= 100 {
		return EndCode{Failed, CauseSystem, "PJM had an internal error"}
	}
	return EndCode{Failed, "pjm_code", "PJM ended it with a code that is not documented"}
}

// Judge sets Status and Cause from the state and the three codes. The PJM code
// comes first: a job killed at its time limit can show exit code 0.
func (j *Job) Judge() {
	j.Status, j.Cause = Unknown, ""
	if !slices.Contains(endStates, j.State) {
		j.ExitCode, j.Signal, j.PJMCode = nil, 0, nil // pjstat -v shows zeros before the end
		if status, ok := liveStates[j.State]; ok {
			j.Status = status
		}
		return
	}
	j.PlannedStart = ""
	switch {
	case j.PJMCode != nil && *j.PJMCode != 0:
		code := Explain(*j.PJMCode)
		j.Status, j.Cause = code.Status, code.Cause
	case j.State == "CCL":
		j.Status = Cancelled
	case j.State == "RJT":
		j.Status, j.Cause = Failed, CauseRejected
	case j.State == Stuck:
		j.Status, j.Cause = Failed, CauseStuck
	case j.Signal != 0:
		j.Status, j.Cause = Failed, CauseSignal
	case j.ExitCode != nil && *j.ExitCode != 0:
		j.Status, j.Cause = Failed, CauseExitCode
	case j.ExitCode != nil && j.PJMCode != nil:
		j.Status = Succeeded
	}
	if j.Status != Succeeded && j.Status != Unknown && j.ExitCode != nil && *j.ExitCode == 0 {
		j.ExitCode = nil // the script never exited
	}
}

// Families puts sub jobs under their parents, which are judged by them. Of rows
// with one id the last counts. It returns the jobs that have no parent among the
// rows, in order of id.
func Families(rows []*Job) []*Job {
	rows = slices.Clone(rows)
	slices.Reverse(rows)
	slices.SortStableFunc(rows, func(a, b *Job) int { return a.ID.Compare(b.ID) })
	rows = slices.CompactFunc(rows, func(a, b *Job) bool { return a.ID == b.ID })
	var top []*Job
	for _, row := range rows {
		if last := len(top) - 1; last >= 0 && row.ID.Parent() == top[last].ID {
			top[last].SubJobs = append(top[last].SubJobs, row)
		} else {
			job := *row
			top = append(top, &job)
		}
	}
	for _, job := range top {
		job.JudgeBySubJobs()
	}
	return top
}

// JudgeBySubJobs gives a parent, which has no codes of its own, the status of its
// most telling sub job. It succeeds only if every one is known to have.
func (j *Job) JudgeBySubJobs() {
	if _, live := liveStates[j.State]; live || len(j.SubJobs) == 0 {
		return
	}
	for _, status := range []Status{Running, Queued, Held, Failed, Unknown, Cancelled, Succeeded} {
		if i := slices.IndexFunc(j.SubJobs, func(sub *Job) bool { return sub.Status == status }); i >= 0 {
			j.Status, j.Cause = status, j.SubJobs[i].Cause
			break
		}
	}
	if j.Status == Succeeded && len(j.SubJobs) < j.SubJobCount {
		j.Status = Unknown
	}
	if j.State == "" && !slices.ContainsFunc(j.SubJobs, func(sub *Job) bool { return !sub.Ended() }) {
		j.State = "EXT" // an ended step job's own state is "-"
	}
}
