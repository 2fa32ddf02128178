package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"sync"

	"github.com/tcs-mcp/tcs-mcp/core/internal/action"
	"github.com/tcs-mcp/tcs-mcp/core/internal/journal"
	"github.com/tcs-mcp/tcs-mcp/core/internal/text"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// ManageRequest is a manage_files call. Operation is mkdir, copy, move or delete.
type ManageRequest struct {
	Operation, Path, Destination string
	Recursive, Overwrite         bool
}

// ManagePreview describes a mkdir, move or delete.
type ManagePreview struct {
	Operation   string         `json:"operation"`
	Path        string         `json:"path"`
	Type        transport.Kind `json:"type,omitempty"`
	Destination string         `json:"destination,omitempty"`
	Files       int            `json:"files"`
	Folders     int            `json:"folders"`
	Bytes       int64          `json:"bytes"`
	Overwrites  bool           `json:"overwrites,omitempty"`
	LiveJobs    []string       `json:"liveJobs,omitempty"`
	Notes       []string       `json:"notes,omitempty"`
}

// LiveJobs describes the unfinished jobs that write at or below a real path.
type LiveJobs func(ctx context.Context, real string) ([]string, error)

// PlanManage previews one operation.
func (t *Tree) PlanManage(ctx context.Context, r ManageRequest, liveJobs LiveJobs) (*action.Plan, error) {
	if needsTwo := r.Operation == "copy" || r.Operation == "move"; needsTwo != (r.Destination != "") {
		return nil, errors.New("copy and move need a destination, the exact path of the result; mkdir and delete take none")
	}
	switch r.Operation {
	case "mkdir":
		return t.planMkdir(ctx, r.Path)
	case "copy":
		return PlanCopy(ctx, CopyRequest{Verb: "copy", From: t, To: t, Source: r.Path, Destination: r.Destination, Overwrite: r.Overwrite})
	}
	return t.planRemoval(ctx, r, liveJobs)
}

func (t *Tree) planMkdir(ctx context.Context, given string) (*action.Plan, error) {
	_, entry, err := t.Follow(ctx, given)
	if err != nil {
		return nil, err
	}
	preview := ManagePreview{Operation: "mkdir", Path: entry.Path, Folders: 1}
	if entry.Kind == transport.Directory {
		preview.Folders, preview.Notes = 0, []string{"the folder already exists, so there is no need to confirm"}
	} else if entry.Kind != transport.Missing {
		return nil, fmt.Errorf("%q already exists, and is %s; choose another name", given, describeKind(entry.Kind))
	}
	return &action.Plan{
		Summary: summarize("mkdir", entry.Path), Preview: preview, Paths: []string{entry.Path},
		Recheck: func(ctx context.Context) error {
			_, now, err := t.Follow(ctx, given)
			if err == nil && now.Path != entry.Path {
				return action.Stale(fmt.Sprintf("%q has come to lead elsewhere", given))
			}
			return err
		},
		Apply: func(ctx context.Context, _ *action.Run) action.Outcome {
			outcome := action.Conclude(t.Files.Change(ctx, []transport.Op{{Kind: transport.Mkdir, Path: entry.Path}}), "made the folder", "look with list_files")
			outcome.Path = entry.Path
			return outcome
		},
	}, nil
}

// removal is a delete or a move: either way the source goes from where it is.
type removal struct {
	source, destination transport.Entry
	parentMissing       bool
	content             census
}

// locate judges both ends. A link is acted on itself.
func (t *Tree) locate(ctx context.Context, r ManageRequest) (m removal, err error) {
	paths := []string{r.Path}
	if r.Operation == "move" {
		absolute, err := t.Absolute(ctx, r.Destination)
		if err != nil {
			return m, err
		}
		paths = append(paths, r.Destination, absolute+"/..")
	}
	bounds, places, err := t.Resolve(ctx, paths...)
	if err != nil {
		return m, err
	}
	root, isRoot := bounds.rootAt(places[0].Entry.Path)
	if m.source, err = places[0].Itself(); isRoot && (err == nil || places[0].Entry.Kind == transport.Link) {
		return m, fmt.Errorf("%q is or holds the root %s, which cannot be deleted or moved; name what is inside it", r.Path, root)
	}
	if err != nil {
		return m, err
	}
	if held := bounds.protectedBelow(m.source.Path, true); len(held) > 0 {
		return m, fmt.Errorf("%q holds %s, which is %w", r.Path, held[0], ErrProtected)
	}
	if m.source.Kind == transport.Missing {
		return m, notFound(r.Path)
	}
	if r.Operation == "delete" {
		return m, nil
	}
	_, leadsErr := places[1].Follow()
	if m.destination, err = places[1].Itself(); err != nil || leadsErr != nil {
		return m, cmp.Or(leadsErr, err)
	}
	m.parentMissing = m.destination.Kind == transport.Missing && places[2].Final.Kind == transport.Missing
	held := bounds.protectedBelow(m.destination.Path, false)
	switch {
	case len(held) > 0:
		err = fmt.Errorf("%q is where %s belongs, which is %w", r.Destination, held[0], ErrProtected)
	case Within(m.destination.Path, m.source.Path):
		err = fmt.Errorf("%q cannot be moved onto or into itself", r.Path)
	case places[1].Final.Kind == transport.Directory:
		err = fmt.Errorf("%q is an existing folder, and a move never replaces or merges one; the destination is the exact path of the result, as in %q",
			r.Destination, path.Join(r.Destination, path.Base(m.source.Path)))
	case m.source.Kind == transport.Link && places[0].Final.Path == m.destination.Path:
		err = fmt.Errorf("%q is a link to %q, so the move would destroy the only copy", r.Path, r.Destination)
	case m.destination.Kind != transport.Missing && m.source.Kind == transport.Directory:
		err = fmt.Errorf("%q exists and is not a folder; delete it first, or choose another name", r.Destination)
	case m.destination.Kind != transport.Missing && !r.Overwrite:
		err = fmt.Errorf("%q already exists; set overwrite to replace it, or choose another name", r.Destination)
	case m.parentMissing:
		_, err = places[2].Follow()
	}
	return m, err
}

func (t *Tree) planRemoval(ctx context.Context, r ManageRequest, liveJobs LiveJobs) (*action.Plan, error) {
	m, err := t.locate(ctx, r)
	if err != nil {
		return nil, err
	}
	preview := ManagePreview{Operation: r.Operation, Path: m.source.Path, Type: m.source.Kind, Destination: m.destination.Path}
	var asking sync.WaitGroup
	var jobsErr error
	asking.Go(func() {
		jobsErr = action.Guard(func() (err error) { preview.LiveJobs, err = liveJobs(ctx, m.source.Path); return err })
	})
	m.content, err = t.count(ctx, m.source)
	if asking.Wait(); err != nil {
		return nil, err
	}
	if r.Operation == "delete" && !r.Recursive && m.content.files+m.content.folders > 1 {
		return nil, fmt.Errorf("%q is a folder with %s (%s); set recursive to delete it with all of that", r.Path, text.Count(m.content.files, "file"), text.Bytes(m.content.bytes))
	}
	preview.Files, preview.Folders, preview.Bytes = m.content.files, m.content.folders, m.content.bytes
	preview.Overwrites = r.Operation == "move" && m.destination.Kind != transport.Missing
	preview.Notes = m.notes(preview, jobsErr)

	lead := fmt.Sprintf("%s %s, %s", r.Operation, text.Count(m.content.files, "file"), text.Bytes(m.content.bytes))
	if m.source.Kind == transport.Link {
		lead = r.Operation + " a link"
	}
	if preview.Overwrites {
		lead += ", overwrite"
	}
	if len(preview.LiveJobs) > 0 {
		lead += ", job live"
	}
	plan := &action.Plan{Preview: preview, Paths: []string{m.source.Path}, Recheck: func(ctx context.Context) error { return t.recheckRemoval(ctx, r, m) }}
	if r.Operation == "delete" {
		plan.Essential = true
		plan.Apply = func(ctx context.Context, _ *action.Run) action.Outcome {
			err := t.Files.Change(ctx, []transport.Op{{Kind: transport.Remove, Path: m.source.Path}})
			if err != nil && m.source.Kind == transport.Directory {
				err = fmt.Errorf("%w (part of the folder may be gone)", err)
			}
			return action.Conclude(err, "deleted "+text.Count(m.content.files, "file"), "see what is left with list_files")
		}
	} else {
		t.addMove(plan, m)
	}
	plan.Summary = summarize(lead, plan.Paths...)
	return plan, nil
}

func (m removal) notes(preview ManagePreview, jobsErr error) (notes []string) {
	if preview.Operation == "delete" {
		notes = append(notes, "a delete cannot be undone")
	}
	if m.source.Kind == transport.Link {
		notes = append(notes, fmt.Sprintf("only the link goes; %q is not touched", m.source.Target))
	}
	if preview.Overwrites {
		notes = append(notes, fmt.Sprintf("this overwrites the existing destination (%s)", text.Bytes(m.destination.Size)))
	}
	if m.content.unreadable > 0 {
		notes = append(notes, text.Count(m.content.unreadable, "folder")+" could not be read, so there is more than is counted")
	}
	if jobsErr != nil {
		notes = append(notes, "whether a live job writes there could not be checked: "+text.Clip(jobsErr.Error(), 300))
	}
	return notes
}

func (t *Tree) recheckRemoval(ctx context.Context, r ManageRequest, was removal) error {
	now, err := t.locate(ctx, r)
	if err == nil {
		now.content, err = t.count(ctx, now.source)
	}
	switch {
	case err != nil:
		return err
	case now.content != was.content:
		return action.Stale(fmt.Sprintf("%q has changed", r.Path))
	case now.destination.Path != was.destination.Path || !sameState(now.destination, was.destination):
		return action.Stale(fmt.Sprintf("%q has changed or appeared", r.Destination))
	}
	return nil
}

func (t *Tree) addMove(plan *action.Plan, m removal) {
	from, to := m.source.Path, m.destination.Path
	stage := stageFor(m.source.Kind, to)
	plan.Paths, plan.Litter = append(plan.Paths, to), []journal.Litter{{Path: stage}}
	plan.Apply = func(ctx context.Context, run *action.Run) action.Outcome {
		ops := []transport.Op{{Kind: transport.Rename, Path: from, To: to, Replace: m.destination.Kind != transport.Missing}}
		if m.parentMissing {
			ops = append([]transport.Op{{Kind: transport.Mkdir, Path: path.Dir(to)}}, ops...)
		}
		err := t.Files.Change(ctx, ops)
		if errors.Is(err, transport.ErrCrossDevice) {
			err = t.moveByCopy(ctx, m, stage, run)
		}
		outcome := action.Conclude(err, "moved "+text.Count(m.content.files, "file"), "look at both paths with list_files")
		outcome.Path = to
		return outcome
	}
}

// moveByCopy crosses file systems, as from /home to /fast. The source is deleted
// only once all of it has been copied and it has not changed.
func (t *Tree) moveByCopy(ctx context.Context, m removal, stage string, run *action.Run) error {
	c, err := newCopy(ctx, CopyRequest{From: t, To: t, Source: m.source.Path, Destination: m.destination.Path, Overwrite: true, replaceLink: true})
	if err != nil {
		return err
	}
	if c.skipped.Count > 0 {
		return fmt.Errorf("the destination is on another file system, and some of the source cannot be copied there: %s. Nothing was moved", c.skipped.Paths[0])
	}
	if c.destination.Path != m.destination.Path || !sameState(c.destination, m.destination) {
		return errors.New("the destination changed during the move; nothing was moved")
	}
	c.stage = stage
	if err := c.run(ctx, run); err != nil {
		return fmt.Errorf("copying to the other file system: %w; the source is intact", err)
	}
	_, places, err := t.Resolve(ctx, m.source.Path)
	if err != nil {
		return err
	}
	if now, err := t.count(ctx, places[0].Entry); err != nil || now != m.content {
		return errors.Join(err, errors.New("the source changed while it was copied to the other file system, so it was kept; compare the two, then delete one"))
	}
	return t.Files.Change(ctx, []transport.Op{{Kind: transport.Remove, Path: m.source.Path}})
}
