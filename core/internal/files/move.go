package files

import (
	"cmp"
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

// judgeMove refuses a move that could lose anything but a file that overwrite gives up.
func (m *removal) judgeMove(r ManageRequest, from, to, parent Place) (err error) {
	_, leadsErr := to.Follow()
	if m.destination, err = to.Itself(); err != nil || leadsErr != nil {
		return cmp.Or(leadsErr, err)
	}
	bounds, exists := to.bounds, m.destination.Kind != transport.Missing
	m.parentMissing = !exists && parent.Final.Kind == transport.Missing
	switch {
	case Within(m.destination.Path, m.source.Path):
		err = fmt.Errorf("%q cannot be moved onto or into itself", r.Path)
	case to.Final.Kind == transport.Directory:
		err = fmt.Errorf("%q is an existing folder, and a move never replaces or merges one; the destination is the exact path of the result, as in %q",
			r.Destination, path.Join(r.Destination, path.Base(m.source.Path)))
	case bounds.needsFolderAt(m.destination.Path):
		err = reservedPlace(r.Destination)
	case m.source.Kind != transport.Directory && strings.HasSuffix(r.Destination, "/"):
		err = notExactDestination(r.Destination, m.source.Path)
	case m.source.Kind == transport.Link && bounds.key(from.Final.Path) == bounds.key(m.destination.Path):
		err = fmt.Errorf("%q is a link to %q, so the move would destroy the only copy", r.Path, r.Destination)
	case exists && m.source.Kind == transport.Directory:
		err = fmt.Errorf("%q exists and is not a folder; delete it first, or choose another name", r.Destination)
	case exists && !r.Overwrite:
		err = fmt.Errorf("%q already exists; set overwrite to replace it, or choose another name", r.Destination)
	case m.parentMissing:
		_, err = parent.Follow()
	}
	return err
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
	c, err := newCopy(ctx, CopyRequest{From: t, To: t, Source: m.source.Path, Destination: m.destination.Path, Overwrite: true, isMove: true})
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
		return fmt.Errorf("copying to the other file system: %w; the source is intact, and part of it may be at the destination too", err)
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
