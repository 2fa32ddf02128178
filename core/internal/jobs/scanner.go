package jobs

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/tcs-mcp/tcs-mcp/core/internal/files"
	"github.com/tcs-mcp/tcs-mcp/core/internal/pjm"
	"github.com/tcs-mcp/tcs-mcp/core/internal/text"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// outputScanner reads each output file once, however many polls there are.
type outputScanner struct {
	tree    *files.Tree
	pattern *regexp.Regexp
	scanned map[string]int64
	next    int // where to go on in a large sweep
	problem error
}

// scan is nil-safe. It does a bounded amount of reading, and goes on at the next poll.
func (o *outputScanner) scan(ctx context.Context, p poll, ids []pjm.ID) *OutputMatch {
	const filesPerPoll, timePerPoll = 64, 3 * time.Second
	if o == nil {
		return nil
	}
	var candidates []OutputMatch
	for _, id := range ids {
		for _, job := range append([]*pjm.Job{p.jobs[id]}, p.jobs[id].SubJobs...) {
			for _, file := range slices.Compact([]string{job.StdoutPath, job.StderrPath}) {
				if file != "" && !job.IsParent() && job.StartedAt != "" {
					candidates = append(candidates, OutputMatch{JobID: job.ID, Path: file})
				}
			}
		}
	}
	stopAt := time.Now().Add(timePerPoll)
	for range min(len(candidates), filesPerPoll) {
		candidate := candidates[o.next%len(candidates)]
		o.next++
		for more := true; more && time.Now().Before(stopAt); {
			var line []byte
			if line, more = o.scanPiece(ctx, candidate.Path); line != nil {
				candidate.Line = text.Clip(string(line), 500)
				return &candidate
			}
		}
	}
	return nil
}

func (o *outputScanner) scanPiece(ctx context.Context, file string) (line []byte, more bool) {
	const piece = 4 << 20
	entry, data, err := o.tree.ReadBytes(ctx, transport.ReadRequest{Path: file, Offset: o.scanned[file], Length: piece})
	if err != nil {
		o.problem = err
		return nil, false
	}
	if entry.Size < o.scanned[file] { // rewritten
		o.scanned[file] = 0
		return nil, true
	}
	if at := o.pattern.FindIndex(data); at != nil && len(data) > 0 {
		start := bytes.LastIndexByte(data[:at[0]], '\n') + 1
		whole, _, _ := bytes.Cut(data[start:], []byte("\n"))
		return whole, false
	}
	// An unfinished last line is read again, so that no match is split.
	done := bytes.LastIndexByte(data, '\n') + 1
	if done == 0 && len(data) == piece {
		done = piece
	}
	o.scanned[file] += int64(done)
	return nil, len(data) == piece
}
