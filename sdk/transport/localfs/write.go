package localfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// Write implements [transport.Files].
func (Files) Write(ctx context.Context, request transport.WriteRequest, content io.Reader) error {
	if err := requireReal(request.Path); err != nil {
		return err
	}
	if request.Mode == transport.Append {
		return appendTo(ctx, request, content)
	}
	var old fs.FileInfo
	perm := fs.FileMode(0o666)
	if request.Executable {
		perm = 0o777
	}
	if request.Mode == transport.Replace {
		var err error
		if old, err = os.Lstat(request.Path); err != nil {
			return err
		}
		if !old.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file", request.Path)
		}
	}
	if old != nil || request.Perm != 0 {
		perm = 0o600 // private until it has its real mode
	}
	temp, err := os.OpenFile(request.Temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	err = errors.Join(fill(ctx, temp, request, old, content), temp.Close())
	if err == nil && !request.ModTime.IsZero() {
		err = os.Chtimes(request.Temp, time.Time{}, request.ModTime)
	}
	if err == nil {
		err = rename(request.Temp, request.Path, old != nil)
	}
	if err != nil {
		_ = os.Remove(request.Temp)
	}
	return err
}

func fill(ctx context.Context, temp *os.File, request transport.WriteRequest, old fs.FileInfo, content io.Reader) error {
	if err := copyExactly(ctx, temp, content, request.Size, request.Path); err != nil {
		return err
	}
	if old != nil {
		if err := inherit(temp, old); err != nil {
			return fmt.Errorf("keeping the mode and group of %s: %w", request.Path, err)
		}
		// The old content is about to go, so the new must be on disk: some file
		// systems report a full quota only now.
		if err := temp.Sync(); err != nil {
			return err
		}
	}
	if request.Perm != 0 {
		return temp.Chmod(request.Perm)
	}
	return nil
}

func inherit(temp *os.File, old fs.FileInfo) error {
	fresh, err := temp.Stat()
	if err != nil {
		return err
	}
	if group := old.Sys().(*syscall.Stat_t).Gid; group != fresh.Sys().(*syscall.Stat_t).Gid {
		if err := temp.Chown(-1, int(group)); err != nil {
			return err
		}
	}
	return temp.Chmod(old.Mode())
}

func appendTo(ctx context.Context, request transport.WriteRequest, content io.Reader) error {
	file, err := openRegular(request.Path, os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return err
	}
	err = copyExactly(ctx, file, content, request.Size, request.Path)
	if err == nil && request.Perm != 0 {
		err = file.Chmod(request.Perm)
	}
	if err := errors.Join(err, file.Close()); err != nil || request.ModTime.IsZero() {
		return err
	}
	return os.Chtimes(request.Path, time.Time{}, request.ModTime)
}
