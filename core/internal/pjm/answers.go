package pjm

import (
	"errors"
	"regexp"
	"strings"
)

var (
	submitted = regexp.MustCompile(`PJM 0000 pjsub Job (\S+) submitted`)
	// PJM's own errors, and a site wrapper's such as GENKAI1003. Warnings have codes too.
	errorLine = regexp.MustCompile(`(?m)\[ERR\.?\]|^PJM 00(0[1-9]|[1-7]\d|90)\b|^\W*[A-Z]{4,} ?\d{4}\b`)
)

// Submission is what pjsub's answer proves.
type Submission struct {
	// ID is set if the job was accepted, whatever the exit status.
	ID ID
	// Refused is set if it certainly was not. With neither, nobody knows.
	Refused bool
}

// ParsePjsub reads pjsub's output. exitCode is nil if pjsub was not seen to exit.
func ParsePjsub(output string, exitCode *int) Submission {
	if match := submitted.FindStringSubmatch(output); match != nil {
		id, _ := ParseID(match[1])
		return Submission{ID: id}
	}
	// An internal error or a signal may strike after the job was accepted.
	if exitCode == nil || *exitCode > 128 || strings.Contains(output, "PJM 0091") {
		return Submission{}
	}
	return Submission{Refused: errorLine.MatchString(output) || *exitCode != 0 && strings.TrimSpace(output) != ""}
}

var deleteAccepted = regexp.MustCompile(`PJM 01(?:00 pjdel Accepted|19 pjdel Already accepted) job (\S+?)\.?(?m:\s*$)`)

// ParsePjdel returns the ids, as pjdel wrote them, whose deletion it accepted.
// For a step job it names each sub job.
func ParsePjdel(output string) (accepted []ID) {
	for _, match := range deleteAccepted.FindAllStringSubmatch(output, -1) {
		accepted = append(accepted, ID(match[1]))
	}
	return accepted
}

// applyPjwait fills in end codes from lines of "ID PJMCODE EXITCODE SIGNAL".
// Any other line, such as that of a job still running, changes nothing.
func applyPjwait(output string, jobs map[ID]*Job) {
	for line := range strings.Lines(output) {
		words := strings.Fields(line)
		if len(words) != 4 || jobs[ID(words[0])] == nil {
			continue
		}
		codes := Job{}
		err := errors.Join(fieldNamed("PJM CODE").read(&codes, words[1]), fieldNamed("EXIT CODE").read(&codes, words[2]), fieldNamed("SIGNAL NO").read(&codes, words[3]))
		if job := jobs[ID(words[0])]; err == nil && codes.PJMCode != nil {
			job.PJMCode, job.ExitCode, job.Signal = codes.PJMCode, codes.ExitCode, codes.Signal
			job.Judge()
		}
	}
}
