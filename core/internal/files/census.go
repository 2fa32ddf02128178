package files

import (
	"context"
	"fmt"
	"hash/maphash"
	"time"

	"github.com/tcs-mcp/tcs-mcp/core/internal/text"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// census counts what is at and below a path, in constant memory.
type census struct {
	files, folders, unreadable int
	bytes                      int64
	// digest does not depend on the order of the walk.
	digest uint64
}

var censusSeed = maphash.MakeSeed()

func (c *census) add(entry transport.Entry) error {
	state := struct {
		path, target string
		kind         transport.Kind
		size, time   int64
	}{path: entry.Path, target: entry.Target, kind: entry.Kind}
	if entry.Kind == transport.Directory {
		c.folders++
	} else {
		c.files++
		state.size, state.time = entry.Size, entry.ModTime.UnixNano()
	}
	if entry.Kind == transport.File {
		c.bytes += entry.Size
	}
	if entry.Unreadable {
		c.unreadable++
	}
	c.digest += maphash.Comparable(censusSeed, state)
	return nil
}

// walkTime bounds a walk that has to be complete.
const walkTime = 2 * time.Minute

func (t *Tree) walkAll(ctx context.Context, request transport.WalkRequest, visit func(transport.Entry) error) error {
	limited, cancel := context.WithTimeout(ctx, walkTime)
	defer cancel()
	err := t.Files.Walk(limited, request, visit)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return fmt.Errorf("%q could not be counted within %s; take its subfolders one at a time", request.Path, text.Duration(walkTime))
	}
	return err
}

func (t *Tree) count(ctx context.Context, top transport.Entry) (c census, err error) {
	if err = c.add(top); top.Kind == transport.Directory {
		err = t.walkAll(ctx, transport.WalkRequest{Path: top.Path}, c.add)
	}
	return c, err
}
