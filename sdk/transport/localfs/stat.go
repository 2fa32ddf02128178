package localfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// Stat implements [transport.Files].
func (Files) Stat(_ context.Context, paths []string) ([]transport.Resolution, error) {
	resolutions := make([]transport.Resolution, len(paths))
	known := resolver{}
	for i, path := range paths {
		resolutions[i] = known.resolve(path)
	}
	return resolutions, nil
}

// resolver has the real path of each folder seen in one call, since most paths
// of a call share their parents.
type resolver map[string]string

func (known resolver) folder(dir string) (string, error) {
	if real, ok := known[dir]; ok || dir == "" {
		return real, nil
	}
	above, name := splitLast(dir)
	start, err := known.folder(above)
	if err != nil {
		return start, err
	}
	real, err := realPathFrom(start, name)
	if err == nil {
		known[dir] = real
	}
	return real, err
}

func splitLast(path string) (dir, name string) {
	dir, name = filepath.Split(strings.TrimRight(path, "/"))
	return strings.TrimRight(dir, "/"), name
}

func (known resolver) resolve(path string) (r transport.Resolution) {
	dir, name := splitLast(path)
	parent, err := known.folder(dir)
	r.Entry.Path = filepath.Join("/", parent, name)
	if err == nil {
		r.Entry, err = describe(r.Entry.Path)
	}
	r.Final = r.Entry
	if err == nil && r.Entry.Kind == transport.Link {
		if r.Final.Path, err = realPathFrom(parent, name); err == nil {
			r.Final, err = describe(r.Final.Path)
		}
	}
	r.Err = err
	return r
}

// requireReal fails if any element of path is a link.
func (known resolver) requireReal(path string) error {
	if real, err := known.folder(strings.TrimRight(path, "/")); err != nil || cmp.Or(real, "/") != filepath.Clean(path) {
		return fmt.Errorf("%s: %w", path, transport.ErrLink)
	}
	return nil
}

// realPathFrom follows every link in path, from the real folder start. Unlike
// filepath.EvalSymlinks it goes on past what is missing, so a dangling link shows
// where a write would land.
func realPathFrom(start, path string) (string, error) {
	const maxLinks = 40
	real, rest := cmp.Or(start, "/"), strings.Split(path, "/")
	for links := 0; len(rest) > 0; {
		next := filepath.Join(real, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil { // no link, or nothing that can be followed
			real = next
			continue
		}
		if links++; links > maxLinks {
			return next, &fs.PathError{Op: "resolve", Path: filepath.Join(start, path), Err: syscall.ELOOP}
		}
		if filepath.IsAbs(target) {
			real = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return real, nil
}

func describe(path string) (transport.Entry, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return transport.Entry{Path: path, Kind: transport.Missing}, nil
	}
	if err != nil {
		return transport.Entry{Path: path}, err
	}
	return entryOf(path, info), nil
}

func entryOf(path string, info fs.FileInfo) transport.Entry {
	entry := transport.Entry{Path: path, Kind: transport.Special, Size: info.Size(), Perm: info.Mode().Perm(), ModTime: info.ModTime()}
	switch info.Mode().Type() {
	case 0:
		entry.Kind = transport.File
	case fs.ModeDir:
		entry.Kind = transport.Directory
	case fs.ModeSymlink:
		entry.Kind = transport.Link
		entry.Target, _ = os.Readlink(path)
	}
	return entry
}

func requireReal(path string) error { return resolver{}.requireReal(path) }
