package jobs

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/tcs-mcp/tcs-mcp/core/internal/files"
	"github.com/tcs-mcp/tcs-mcp/core/internal/pjm"
	"github.com/tcs-mcp/tcs-mcp/core/internal/safely"
	"github.com/tcs-mcp/tcs-mcp/core/internal/text"
)

// logTail is the end of one of a job's output files, or why that cannot be shown.
type logTail struct {
	job           pjm.ID
	path          string
	text, problem string
}

// readTails reads stdout and stderr side by side.
func (s *Service) readTails(ctx context.Context, job *pjm.Job) []logTail {
	const lines = 400
	if !hasRun(job) || job.IsParent() {
		return nil
	}
	paths := outputPaths(job)
	tails := make([]logTail, len(paths))
	errs := safely.Each(len(paths), func(i int) error {
		tails[i] = logTail{job: job.ID, path: paths[i]}
		page, err := s.tree.Read(ctx, files.ReadRequest{Path: paths[i], TailLines: lines})
		if tails[i].text = page.Text; err == nil && page.Type != "text" {
			tails[i].problem = page.Note
		}
		return err
	})
	for i, err := range errs {
		if err != nil {
			tails[i].problem = text.Clip(err.Error(), 500)
		}
	}
	return tails
}

// showTails returns a text block for each file that has something to say.
func showTails(tails []logTail, budget int) (blocks []string) {
	const lines = 20
	for _, tail := range tails {
		shown := string(text.Tail(text.LastLines([]byte(tail.text), lines), budget/len(tails)))
		if shown = cmp.Or(tail.problem, shown); strings.TrimSpace(shown) != "" {
			blocks = append(blocks, fmt.Sprintf("==> job %s, end of %s <==\n%s", tail.job, text.End(tail.path, 200), shown))
		}
	}
	return blocks
}
