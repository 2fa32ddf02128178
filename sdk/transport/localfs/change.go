package localfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// Change implements [transport.Files].
func (Files) Change(ctx context.Context, ops []transport.Op) error {
	known := resolver{}
	for i, op := range ops {
		if i > 0 && op.Kind != ops[i-1].Kind { // only neighbours of one kind are independent
			clear(known)
		}
		if err := errors.Join(ctx.Err(), known.checkPaths(op)); err != nil {
			return err
		}
		if err := apply(ctx, op); err != nil {
			return err
		}
	}
	return nil
}

func (known resolver) checkPaths(op transport.Op) error {
	switch op.Kind {
	case transport.Mkdir:
		return known.requireReal(op.Path)
	case transport.Rename, transport.Copy:
		if err := known.requireReal(filepath.Dir(op.To)); err != nil {
			return err
		}
	}
	return known.requireReal(filepath.Dir(op.Path))
}

func apply(ctx context.Context, op transport.Op) error {
	switch op.Kind {
	case transport.Mkdir:
		return mkdir(op.Path, op.Perm)
	case transport.Rename:
		return rename(op.Path, op.To, op.Replace)
	case transport.Remove:
		return os.RemoveAll(op.Path)
	case transport.Copy:
		return copyFile(ctx, op.Path, op.To)
	case transport.Symlink:
		return os.Symlink(op.To, op.Path)
	}
	return fmt.Errorf("unknown operation %d", op.Kind)
}

func mkdir(path string, perm fs.FileMode) error {
	_, missing := os.Lstat(path)
	if err := os.MkdirAll(path, 0o777); err != nil || missing == nil || perm == 0 {
		return err
	}
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	return os.Chmod(path, perm|info.Mode()&fs.ModeSetgid) // a shared project folder passes on its group
}

func rename(from, to string, replace bool) error {
	var err error
	if replace {
		err = syscall.Rename(from, to)
	} else if err = renameExclusive(from, to); errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		// Lustre and NFS cannot refuse atomically, so look first.
		if _, err = os.Lstat(to); err == nil {
			err = syscall.EEXIST
		} else {
			err = syscall.Rename(from, to)
		}
	}
	if errors.Is(err, syscall.EXDEV) {
		err = transport.ErrCrossDevice
	}
	if err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}

func copyFile(ctx context.Context, from, to string) error {
	source, err := openRegular(from, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	err = copyExactly(ctx, target, source, info.Size(), from)
	if err := errors.Join(err, target.Chmod(info.Mode().Perm()), target.Close()); err != nil {
		return err
	}
	return os.Chtimes(to, time.Time{}, info.ModTime())
}
