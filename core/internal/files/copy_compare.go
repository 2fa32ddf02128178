package files

import (
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/tcs-mcp/tcs-mcp/core/internal/action"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

const (
	// Files up to headBytes are always compared by content. Larger ones are too,
	// unless both size and time agree.
	headBytes = 64 << 10
	// The newest files may be logs. Their first bytes are summed at the preview,
	// so that one which only grew can be told from one that was rewritten.
	watchedFiles = 256
)

// sums is a list of checksums to take on one machine, each into its own variable.
type sums struct {
	tree    *Tree
	dir     string
	extents []transport.Extent
	into    []*uint32
}

func (s *sums) add(relative string, length int64) *uint32 {
	sum := new(uint32)
	s.extents, s.into = append(s.extents, transport.Extent{Path: path.Join(s.dir, relative), Length: length}), append(s.into, sum)
	return sum
}

// takeSums works on all lists at once.
func takeSums(ctx context.Context, lists ...*sums) error {
	const perCall = 20_000
	var tasks []func() error
	for _, s := range lists {
		tasks = append(tasks, func() error {
			for start := 0; start < len(s.extents); start += perCall {
				values, err := s.tree.Files.Sum(ctx, s.extents[start:min(start+perCall, len(s.extents))])
				if err != nil {
					return err
				}
				for i, value := range values {
					*s.into[start+i] = value
				}
			}
			return nil
		})
	}
	return inParallel(tasks...)
}

// sameTime allows for file systems that keep only seconds, as Lustre does.
func sameTime(a, b time.Time) bool {
	return a.Equal(b) || a.Unix() == b.Unix() && (a.Nanosecond() == 0 || b.Nanosecond() == 0)
}

// classify decides which candidates are sent, with one call to each end.
func (c *copying) classify(ctx context.Context, candidates []*item) error {
	source, destination := &sums{tree: c.From, dir: c.source.Path}, &sums{tree: c.To, dir: c.destination.Path}
	identical := map[*item]func() bool{}
	var watched []*item
	for _, it := range candidates {
		from, to := it.source, it.existing
		switch {
		case from.Kind != to.Kind || from.Size != to.Size && from.Kind == transport.File:
			if from.Kind == transport.File {
				watched = append(watched, it)
			}
		case from.Kind == transport.Link || from.Size == 0 || from.Size > headBytes && sameTime(from.ModTime, to.ModTime):
			identical[it] = func() bool { return from.Target == to.Target }
		default:
			a, b := source.add(from.Path, from.Size), destination.add(from.Path, from.Size)
			identical[it] = func() bool { return *a == *b }
			if from.Size <= headBytes {
				it.sourceHead, it.existingHead = a, b
			}
		}
	}
	slices.SortStableFunc(watched, func(a, b *item) int { return b.source.ModTime.Compare(a.source.ModTime) })
	for _, it := range watched[:min(len(watched), watchedFiles)] {
		it.sourceHead = source.add(it.source.Path, min(it.source.Size, headBytes))
	}
	if err := takeSums(ctx, source, destination); err != nil {
		return fmt.Errorf("comparing the files: %w", err)
	}
	for _, it := range candidates {
		tally := &c.replaced
		switch {
		case identical[it] != nil && identical[it]():
			tally = &c.unchanged
		case it.existing.Kind == transport.Missing:
			tally = &c.fresh
		case !c.Overwrite:
			tally = &c.differing
		}
		if tally.add(c.label(it), it.source, ""); tally == &c.fresh || tally == &c.replaced {
			c.items = append(c.items, it)
		}
	}
	return nil
}

// recheck looks at both ends again. Files that have appeared in the source are
// not sent. One that only grew is, at its new length.
func (c *copying) recheck(ctx context.Context) error {
	now, err := c.survey(ctx)
	if err != nil {
		return err
	}
	if now.source.Path != c.source.Path || now.destination.Path != c.destination.Path {
		return action.Stale("a path has come to lead elsewhere")
	}
	sources := make(map[string]transport.Entry, len(now.entries))
	for _, entry := range now.entries {
		sources[entry.Path] = entry
	}
	source, destination := &sums{tree: c.From, dir: c.source.Path}, &sums{tree: c.To, dir: c.destination.Path}
	type comparison struct {
		path     string
		was, now *uint32
	}
	var comparisons []comparison
	for _, it := range c.items {
		was, is := it.source, sources[it.source.Path]
		grew := it.sourceHead != nil && is.Kind == transport.File && is.Size > was.Size
		switch {
		case !sameState(was, is) && !grew:
			return action.Stale(fmt.Sprintf("the source %q has changed", c.label(it)))
		case !sameState(it.existing, now.at(was.Path)):
			return action.Stale(fmt.Sprintf("%q has changed or appeared at the destination", c.label(it)))
		}
		if grew {
			comparisons = append(comparisons, comparison{c.label(it), it.sourceHead, source.add(was.Path, min(was.Size, headBytes))})
		}
		if it.existingHead != nil {
			comparisons = append(comparisons, comparison{c.label(it), it.existingHead, destination.add(was.Path, it.existing.Size)})
		}
	}
	if err := takeSums(ctx, source, destination); err != nil {
		return err
	}
	if i := slices.IndexFunc(comparisons, func(c comparison) bool { return *c.was != *c.now }); i >= 0 {
		return action.Stale(fmt.Sprintf("%q has changed", comparisons[i].path))
	}
	for _, it := range c.items {
		it.source = sources[it.source.Path]
	}
	return nil
}
