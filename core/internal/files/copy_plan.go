package files

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/tcs-mcp/tcs-mcp/core/internal/action"
	"github.com/tcs-mcp/tcs-mcp/core/internal/journal"
	"github.com/tcs-mcp/tcs-mcp/core/internal/text"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// CopyRequest is a copy on the host, an upload or a download. A folder is merged
// into the destination: identical files are skipped and nothing is deleted.
type CopyRequest struct {
	Verb                string
	From, To            *Tree
	Source, Destination string
	Overwrite           bool
	Exclude             []string
	// replaceLink takes a link at the destination as itself.
	replaceLink bool
}

// CopyPreview counts each class of file, and names the first few.
type CopyPreview struct {
	Operation   string `json:"operation"`
	Source      string `json:"source"`
	Destination string `json:"destination"`
	New         Tally  `json:"new"`
	Replaced    Tally  `json:"replaced"`
	Unchanged   Tally  `json:"unchanged"`
	// Differing files are kept as they are, for want of overwrite.
	Differing Tally    `json:"differing,omitzero"`
	Skipped   Tally    `json:"skipped,omitzero"`
	Notes     []string `json:"notes,omitempty"`
}

// Tally is a class of files.
type Tally struct {
	Count int      `json:"count"`
	Bytes int64    `json:"bytes"`
	Paths []string `json:"paths,omitempty"`
	room  int
}

func (t *Tally) add(relative string, entry transport.Entry, remark string) {
	const roomForPaths = 4000
	if t.Count++; entry.Kind == transport.File {
		t.Bytes += entry.Size
		remark = strings.TrimSuffix(text.Bytes(entry.Size)+", "+remark, ", ")
	} else if remark == "" {
		remark = string(entry.Kind)
	}
	if t.room += len(relative) + len(remark) + 6; t.room < roomForPaths || t.Count == 1 {
		t.Paths = append(t.Paths, fmt.Sprintf("%s (%s)", text.End(text.OneLine(relative), 300), remark))
	}
}

// item is a file or link to send. Its entries' paths are relative; "" is the top.
type item struct {
	source transport.Entry
	// existing is what it replaces, or Missing.
	existing transport.Entry
	// sourceHead and existingHead are checksums of the first bytes, where taken.
	sourceHead, existingHead *uint32
}

// copying is a CopyRequest worked out.
type copying struct {
	CopyRequest
	source, destination transport.Entry
	folders             []transport.Entry // to create, parents first
	items               []*item
	stage               string

	fresh, replaced, unchanged, differing, skipped Tally
}

// stageFor names the folder in which files wait until they are verified. It must
// be on the destination's file system.
func stageFor(kind transport.Kind, destination string) string {
	if kind != transport.Directory {
		destination = path.Dir(destination)
	}
	return path.Join(destination, action.NewLitterName())
}

// PlanCopy previews a copy or a transfer.
func PlanCopy(ctx context.Context, r CopyRequest) (*action.Plan, error) {
	c, err := newCopy(ctx, r)
	if err != nil {
		return nil, err
	}
	preview := CopyPreview{r.Verb, c.source.Path, c.destination.Path, c.fresh, c.replaced, c.unchanged, c.differing, c.skipped, nil}
	lead := fmt.Sprintf("%s %s, %s", r.Verb, text.Count(len(c.items), "file"), text.Bytes(c.fresh.Bytes+c.replaced.Bytes))
	done := fmt.Sprintf("sent %s (%s); %d unchanged", text.Count(len(c.items), "file"), text.Bytes(c.fresh.Bytes+c.replaced.Bytes), c.unchanged.Count)
	if c.replaced.Count > 0 {
		lead += fmt.Sprintf(", overwrite %d", c.replaced.Count)
		preview.Notes = append(preview.Notes, "this overwrites "+text.Count(c.replaced.Count, "existing file"))
	}
	if c.differing.Count > 0 {
		if len(c.items) == 0 {
			return nil, fmt.Errorf("the destination already exists and differs, in %s: %s; set overwrite to replace, or choose another destination",
				text.Count(c.differing.Count, "file"), text.Clip(strings.Join(c.differing.Paths, ", "), 1500))
		}
		kept := text.Count(c.differing.Count, "file") + " that differ at the destination are NOT sent; set overwrite to replace them"
		preview.Notes, done = append(preview.Notes, kept), done+"; "+kept
	}
	if c.skipped.Count > 0 {
		done += fmt.Sprintf("; %d skipped, as previewed", c.skipped.Count)
	}
	if len(c.items)+len(c.folders) == 0 {
		preview.Notes = append(preview.Notes, "there is nothing to send, so no need to confirm")
	}
	return &action.Plan{
		Summary: summarize(lead, c.destination.Path), Preview: preview, Stoppable: true,
		Paths: []string{c.source.Path, c.destination.Path}, Litter: []journal.Litter{{Path: c.stage, Local: r.To.isLocal()}},
		Recheck: c.recheck,
		Apply: func(ctx context.Context, run *action.Run) action.Outcome {
			const resume = "no file is half written, and the same call again sends only what is missing"
			err := c.run(ctx, run)
			outcome := action.Conclude(err, done, resume)
			if cause := context.Cause(ctx); err != nil && errors.Is(cause, action.ErrStopped) {
				outcome.Status, outcome.Error = action.Failed, cause.Error()
			}
			if outcome.Path = c.destination.Path; outcome.Status == action.Failed {
				outcome.Error += "; " + resume
			}
			return outcome
		},
	}, nil
}

func newCopy(ctx context.Context, r CopyRequest) (*copying, error) {
	s, err := r.survey(ctx)
	if err != nil {
		return nil, err
	}
	c := &copying{CopyRequest: r, source: s.source, destination: s.destination, skipped: s.skipped, stage: stageFor(s.source.Kind, s.destination.Path)}
	var candidates []*item
	blocked := map[string]bool{}
	for _, entry := range s.entries {
		existing, isFolder := s.at(entry.Path), entry.Kind == transport.Directory
		switch {
		case blocked[path.Dir(entry.Path)]:
			blocked[entry.Path] = isFolder
		case existing.Kind == transport.Missing && isFolder:
			c.folders = append(c.folders, entry)
		case existing.Kind == transport.Directory && isFolder && !existing.Unreadable:
		case !isFolder && existing.Kind != transport.Directory && existing.Kind != transport.Special:
			candidates = append(candidates, &item{source: entry, existing: existing})
		case entry.Path != "" && (existing.Kind == transport.Link || entry.Kind == transport.Link || existing.Unreadable):
			blocked[entry.Path] = true
			c.skipped.add(entry.Path, entry, "the destination has "+describeKind(existing.Kind)+" there that cannot be entered or replaced")
		default:
			return nil, fmt.Errorf("%q is %s, but the source has %s there; a destination is the exact path of the result, never a folder to drop it into, so choose another or exclude it",
				path.Join(s.destination.Path, entry.Path), describeKind(existing.Kind), describeKind(entry.Kind))
		}
	}
	return c, c.classify(ctx, candidates)
}

func (c *copying) label(it *item) string {
	if it.source.Path == "" {
		return path.Base(c.destination.Path)
	}
	return it.source.Path
}
