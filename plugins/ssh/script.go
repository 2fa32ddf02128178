package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

var errNUL = errors.New("a path, argument or variable holds a NUL byte")

// script runs our own bash code, and turns its failure into an error.
func (l *link) script(ctx context.Context, body string, input []byte, stdout io.Writer) error {
	return l.scriptWithStderr(ctx, body, input, stdout, io.Discard)
}

func (l *link) scriptWithStderr(ctx context.Context, body string, input []byte, stdout, stderr io.Writer) error {
	if strings.Contains(body, `$'\x00'`) { // bash would cut the word short there
		return errNUL
	}
	w, err := l.pool.take(ctx)
	if err != nil {
		return err
	}
	defer l.pool.put(w)
	complaint := &lastBytes{}
	exit, err := w.run(ctx, request{body: body, input: input}, stdout, io.MultiWriter(complaint, stderr))
	switch {
	case err != nil || exit.Code == 0:
		return err
	case complaint.String() == "":
		return fmt.Errorf("a file operation on the host ended with status %d", exit.Code)
	}
	return classify(complaint.String())
}

func (r *remote) script(ctx context.Context, body string, input []byte, stdout io.Writer) error {
	return r.use(ctx, func(ctx context.Context, l *link) error { return l.script(ctx, body, input, stdout) })
}

// hostError is a complaint of the host's tools, which run under LC_ALL=C.
type hostError struct {
	text string
	kind error
}

func (e *hostError) Error() string { return e.text }
func (e *hostError) Unwrap() error { return e.kind }

var errorEndings = map[string]error{
	"No such file or directory": fs.ErrNotExist,
	"File exists":               fs.ErrExist,
	"Directory not empty":       fs.ErrExist,
	"Permission denied":         fs.ErrPermission,
	"Operation not permitted":   fs.ErrPermission,
	"Symbolic link in the way":  transport.ErrLink,
	"Invalid cross-device link": transport.ErrCrossDevice,
}

func classify(complaint string) error {
	complaint = strings.TrimSpace(complaint)
	ending := complaint[strings.LastIndex(complaint, ": ")+1:]
	return &hostError{text: complaint, kind: errorEndings[strings.TrimSpace(ending)]}
}

// batchLength is how many of the first items fit one command line.
func batchLength[T any](items []T, size func(T) int) int {
	const budget = 96 << 10
	total := 0
	for i, item := range items {
		if total += size(item) + 16; total > budget && i > 0 {
			return i
		}
	}
	return len(items)
}

func parentsOf(paths []string) []string {
	parents := make([]string, len(paths))
	for i, p := range paths {
		parents[i] = path.Dir(p)
	}
	slices.Sort(parents)
	return slices.Compact(parents)
}
