package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strconv"
	"strings"

	"github.com/tcs-mcp/tcs-mcp/sdk/shell"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

func (r *remote) Walk(ctx context.Context, request transport.WalkRequest, visit func(transport.Entry) error) error {
	find := []string{"find", ".", "-ignore_readdir_race", "-mindepth", "1"}
	if request.Depth > 0 {
		find = append(find, "-maxdepth", strconv.Itoa(request.Depth))
	}
	find = append(find, "-type", "d", "(", "-false")
	for _, relative := range request.Prune {
		find = append(find, "-o", "-path", "./"+globEscaper.Replace(relative))
	}
	for _, name := range request.PruneNames {
		find = append(find, "-o", "-name", globEscaper.Replace(name))
	}
	find = append(find, ")", "-prune", "-printf", recordFormat("%y", "%P"),
		"-o", "-type", "d", "!", "(", "-readable", "-executable", ")", "-prune", "-printf", recordFormat(unreadableKind, "%P"),
		"-o", "-printf", recordFormat("%y", "%P"))
	dir := shell.Quote(request.Path)
	return r.script(ctx, "tcs_real "+dir+"; cd -- "+dir+" && exec "+shell.Join(find...), nil, &recordWriter{visit: func(entry transport.Entry) error {
		if strings.Count(entry.Path, "/")+1 == request.Depth {
			entry.Unreadable = false // it was not to be entered anyway
		}
		return visit(entry)
	}})
}

func (r *remote) Read(ctx context.Context, request transport.ReadRequest, w io.Writer) (entry transport.Entry, err error) {
	err = r.use(ctx, func(ctx context.Context, l *link) error {
		// scp sends whole files, so it is for a large one of which most is wanted.
		var from, below int64
		if request.Offset == 0 && request.Length >= largeFile {
			from, below = largeFile, 2*min(request.Length, math.MaxInt64/2)
		}
		entry, err = l.read(ctx, request, from, below, w)
		if err == nil && entry.Kind == transport.File && from <= entry.Size && entry.Size < below {
			err = l.download(ctx, request.Path, min(request.Length, entry.Size), w)
		}
		return err
	})
	return entry, err
}

// read only describes a file whose size is in [from, below).
func (l *link) read(ctx context.Context, request transport.ReadRequest, from, below int64, w io.Writer) (entry transport.Entry, err error) {
	records := &recordWriter{}
	records.visit = func(described transport.Entry) error {
		entry, records.tail = described, w
		return nil
	}
	err = l.script(ctx, fmt.Sprintf("tcs_read %s %d %d %d %d", shell.Quote(request.Path), request.Offset, request.Length, from, below), nil, records)
	if err != nil && strings.HasSuffix(err.Error(), ": Not a directory") {
		err = &hostError{text: err.Error(), kind: fs.ErrNotExist}
	}
	entry.Path = request.Path
	return entry, err
}
