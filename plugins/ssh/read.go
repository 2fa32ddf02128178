package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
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
		if request.Offset == 0 && request.Length >= largeFile {
			if entry, err = l.read(ctx, transport.ReadRequest{Path: request.Path}, io.Discard); err != nil || entry.Kind != transport.File {
				return err
			}
			// scp sends whole files, which is wasteful for the start of a far longer one.
			if _, length := request.Span(entry.Size); length >= largeFile && length > entry.Size/2 {
				return l.download(ctx, request.Path, length, w)
			}
		}
		entry, err = l.read(ctx, request, w)
		return err
	})
	return entry, err
}

func (l *link) read(ctx context.Context, request transport.ReadRequest, w io.Writer) (entry transport.Entry, err error) {
	records := &recordWriter{}
	records.visit = func(described transport.Entry) error {
		entry, records.tail = described, w
		return nil
	}
	err = l.script(ctx, fmt.Sprintf("tcs_read %s %d %d", shell.Quote(request.Path), request.Offset, request.Length), nil, records)
	if err != nil && strings.HasSuffix(err.Error(), ": Not a directory") {
		err = &hostError{text: err.Error(), kind: fs.ErrNotExist}
	}
	entry.Path = request.Path
	return entry, err
}

func (r *remote) Sum(ctx context.Context, extents []transport.Extent) ([]uint32, error) {
	body := ":"
	for rest := extents; len(rest) > 0; {
		n := batchLength(rest, func(e transport.Extent) int { return len(e.Path) })
		var paths, lengths []string
		for _, extent := range rest[:n] {
			paths, lengths = append(paths, extent.Path), append(lengths, strconv.FormatInt(extent.Length, 10))
		}
		body += fmt.Sprintf("\ntcs_real %s; paths=(%s) lengths=(%s); tcs_sum", shell.Join(parentsOf(paths)...), shell.Join(paths...), shell.Join(lengths...))
		rest = rest[n:]
	}
	var out strings.Builder
	if err := r.script(ctx, body, nil, &out); err != nil {
		return nil, err
	}
	var sums []uint32
	for field := range strings.FieldsSeq(out.String()) {
		sum, err := strconv.ParseUint(field, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("the host's cksum answered %.80q, which is not understood", field)
		}
		sums = append(sums, uint32(sum))
	}
	return sums, nil
}

func parentsOf(paths []string) []string {
	parents := make([]string, len(paths))
	for i, p := range paths {
		parents[i] = path.Dir(p)
	}
	slices.Sort(parents)
	return slices.Compact(parents)
}
