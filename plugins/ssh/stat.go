package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tcs-mcp/tcs-mcp/sdk/shell"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

func (r *remote) Stat(ctx context.Context, paths []string) (all []transport.Resolution, err error) {
	err = r.use(ctx, func(ctx context.Context, l *link) error {
		for len(paths) > 0 {
			n := batchLength(paths, func(p string) int { return len(p) })
			resolutions, err := l.stat(ctx, paths[:n])
			if err != nil {
				return err
			}
			all, paths = append(all, resolutions...), paths[n:]
		}
		return nil
	})
	return all, err
}

// stat resolves each distinct parent once, since most paths of a call share one.
func (l *link) stat(ctx context.Context, paths []string) ([]transport.Resolution, error) {
	var parents []string
	parentOf, names := make([]int, len(paths)), make([]string, len(paths))
	for i, p := range paths {
		parent, name := path.Split(strings.TrimRight(p, "/"))
		if names[i] = "/" + name; name == "" || name == "." || name == ".." {
			parent, names[i] = p, ""
		}
		if parentOf[i] = slices.Index(parents, parent); parentOf[i] < 0 {
			parentOf[i], parents = len(parents), append(parents, parent)
		}
	}
	var reply statReply
	body := fmt.Sprintf("name=(%s) parent=(%s); tcs_stat %s %s",
		shell.Join(names...), strings.Trim(fmt.Sprint(parentOf), "[]"), shell.Quote(recordFormat("%y", "%p")), shell.Join(parents...))
	if err := l.scriptWithStderr(ctx, body, nil, &reply.out, &reply.complaints); err != nil {
		return nil, err
	}
	for i := range parents {
		parents[i] = reply.field()
	}
	var links []string
	for field := reply.field(); field != ""; field = reply.field() {
		links = append(links, field)
	}
	resolutions := make([]transport.Resolution, len(paths))
	for i := range resolutions {
		r := &resolutions[i]
		r.Entry, r.Err = reply.describe(cmp.Or(parents[parentOf[i]]+names[i], "/"))
		r.Final = r.Entry
	}
	for _, field := range links {
		digits, target, _ := strings.Cut(field, " ")
		i, err := strconv.Atoi(digits)
		if err != nil || i < 0 || i >= len(paths) {
			return nil, fmt.Errorf("the host described a link as %.80q, which is not understood", field)
		}
		resolutions[i].Final, resolutions[i].Err = reply.describe(target)
	}
	for i, r := range resolutions {
		if r.Final.Kind == transport.Link { // the host gave up
			resolutions[i].Err = fmt.Errorf("%s: too many levels of symbolic links", paths[i])
		}
	}
	return resolutions, nil
}

// statReply is the output of tcs_stat, consumed in order.
type statReply struct{ out, complaints bytes.Buffer }

func (r *statReply) field() string {
	field, _ := r.out.ReadString(0)
	return strings.TrimSuffix(field, "\x00")
}

// describe relies on find giving each path, in turn, a record or a line of complaint.
func (r *statReply) describe(real string) (transport.Entry, error) {
	if entry, rest, ok, _ := cutRecord(r.out.Bytes()); ok && entry.Path == real {
		r.out.Next(r.out.Len() - len(rest))
		return entry, nil
	}
	complaint, _ := r.complaints.ReadString('\n')
	err := classify(cmp.Or(complaint, "the host did not describe "+real))
	if errors.Is(err, fs.ErrNotExist) || strings.HasSuffix(complaint, ": Not a directory\n") {
		return transport.Entry{Path: real, Kind: transport.Missing}, nil
	}
	return transport.Entry{Path: real}, err
}
