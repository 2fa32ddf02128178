// Package localfs implements [transport.Files] on this machine. The direct
// transport serves it, and tcs-mcp uses it for the near end of a transfer.
package localfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// Files is this machine's file system.
type Files struct{}

var _ transport.Files = Files{}

// Walk implements [transport.Files].
func (Files) Walk(ctx context.Context, request transport.WalkRequest, visit func(transport.Entry) error) error {
	if err := requireReal(request.Path); err != nil {
		return err
	}
	dir, err := openDir(request.Path)
	if err != nil {
		return err
	}
	return walk(ctx, request, dir, "", 1, visit)
}

func openDir(path string) (*os.File, error) {
	return os.OpenFile(path+"/.", os.O_RDONLY|syscall.O_DIRECTORY, 0) // "/." also needs the right to search it
}

// walk reads dir in batches, so that a huge folder needs little memory, and closes it.
func walk(ctx context.Context, request transport.WalkRequest, dir *os.File, prefix string, depth int, visit func(transport.Entry) error) error {
	defer dir.Close()
	for ctx.Err() == nil {
		infos, err := dir.Readdir(512) // leaves out what vanishes meanwhile
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		for _, info := range infos {
			relative := prefix + info.Name()
			absolute := request.Path + "/" + relative
			entry := entryOf(absolute, info)
			entry.Path = relative
			var below *os.File
			if info.IsDir() && depth != request.Depth && !slices.Contains(request.Prune, relative) && !slices.Contains(request.PruneNames, info.Name()) {
				below, err = openDir(absolute)
				entry.Unreadable = err != nil && !errors.Is(err, fs.ErrNotExist)
			}
			if err := visit(entry); err != nil {
				_ = below.Close()
				return err
			}
			if below != nil {
				if err := walk(ctx, request, below, relative+"/", depth+1, visit); err != nil {
					return err
				}
			}
		}
	}
	return ctx.Err()
}

// Read implements [transport.Files].
func (Files) Read(ctx context.Context, request transport.ReadRequest, w io.Writer) (transport.Entry, error) {
	if err := requireReal(request.Path); err != nil {
		return transport.Entry{}, err
	}
	entry, err := describe(request.Path)
	if entry.Kind == transport.Missing {
		err = &fs.PathError{Op: "read", Path: request.Path, Err: syscall.ENOENT}
	}
	start, length := request.Span(entry.Size)
	if err != nil || entry.Kind != transport.File || length == 0 {
		return entry, err
	}
	file, err := openRegular(request.Path, os.O_RDONLY)
	if err != nil {
		return entry, err
	}
	defer file.Close()
	_, err = copyUpTo(ctx, w, io.NewSectionReader(file, start, length), length)
	return entry, err
}

// openRegular never follows a link or waits for the other end of a FIFO.
func openRegular(path string, flag int) (*os.File, error) {
	file, err := os.OpenFile(path, flag|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if errors.Is(err, syscall.ELOOP) {
		return nil, fmt.Errorf("%s: %w", path, transport.ErrLink)
	}
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		_ = file.Close()
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return file, nil
}

// copyUpTo copies at most limit bytes, and stops soon after ctx ends.
func copyUpTo(ctx context.Context, w io.Writer, r io.Reader, limit int64) (copied int64, err error) {
	const step = 8 << 20
	buffer := make([]byte, max(min(limit, 256<<10), 1))
	for copied < limit && err == nil {
		want := min(limit-copied, step)
		var n int64
		n, err = io.CopyBuffer(w, io.LimitReader(r, want), buffer)
		if copied += n; n < want {
			break
		}
		if err == nil {
			err = ctx.Err()
		}
	}
	return copied, err
}

func copyExactly(ctx context.Context, w io.Writer, r io.Reader, size int64, path string) error {
	copied, err := copyUpTo(ctx, w, r, size)
	if err == nil && copied < size {
		return fmt.Errorf("%s: only %d of %d bytes were there", path, copied, size)
	}
	return err
}

// Sum implements [transport.Files].
func (Files) Sum(ctx context.Context, extents []transport.Extent) ([]uint32, error) {
	sums, known := make([]uint32, len(extents)), resolver{}
	for i, extent := range extents {
		if err := known.requireReal(filepath.Dir(extent.Path)); err != nil {
			return nil, err
		}
		file, err := openRegular(extent.Path, os.O_RDONLY)
		if err != nil {
			return nil, err
		}
		var checksum transport.Checksum
		err = copyExactly(ctx, &checksum, file, extent.Length, extent.Path)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
		sums[i] = checksum.Sum32()
	}
	return sums, nil
}
