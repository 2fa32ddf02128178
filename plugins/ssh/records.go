package main

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// recordFormat is find's -printf format for an entry, with kind and path given
// as directives. A record is three fields, each ended by NUL.
func recordFormat(kind, path string) string { return kind + ` %s %m %T@\0` + path + `\0%l\0` }

// unreadableKind stands in for %y on a directory that cannot be entered.
const unreadableKind = "!"

var kinds = map[string]transport.Kind{"f": transport.File, "d": transport.Directory, unreadableKind: transport.Directory, "l": transport.Link}

// cutRecord parses the record that data starts with. ok is false if it is not all there yet.
func cutRecord(data []byte) (entry transport.Entry, rest []byte, ok bool, err error) {
	fields := bytes.SplitN(data, []byte{0}, 4)
	if len(fields) < 4 {
		return entry, data, false, nil
	}
	head := strings.Fields(string(fields[0]))
	if len(head) != 4 {
		return entry, nil, false, fmt.Errorf("the host described a file as %.80q, which is not understood", fields[0])
	}
	seconds, fraction, _ := strings.Cut(head[3], ".")
	number := func(digits string, base int) int64 {
		n, parseErr := strconv.ParseInt(digits, base, 64)
		if parseErr != nil {
			err = fmt.Errorf("the host described a file as %.80q, which is not understood", fields[0])
		}
		return n
	}
	entry = transport.Entry{
		Path: string(fields[1]), Target: string(fields[2]), Kind: kinds[head[0]], Unreadable: head[0] == unreadableKind,
		Size: number(head[1], 10), Perm: fs.FileMode(number(head[2], 8)).Perm(),
		ModTime: time.Unix(number(seconds, 10), number((fraction + "000000000")[:9], 10)),
	}
	if entry.Kind == "" {
		entry.Kind = transport.Special
	}
	return entry, fields[3], err == nil, err
}

// recordWriter calls visit for each record written to it. If visit sets tail,
// all that follows goes there.
type recordWriter struct {
	visit   func(transport.Entry) error
	tail    io.Writer
	pending []byte
}

func (w *recordWriter) Write(p []byte) (int, error) {
	const longestRecord = 1 << 20
	if w.tail != nil {
		return w.tail.Write(p)
	}
	data := append(w.pending, p...)
	for w.tail == nil {
		entry, rest, ok, err := cutRecord(data)
		if ok {
			data, err = rest, w.visit(entry)
		} else if err == nil && len(data) > longestRecord {
			err = fmt.Errorf("the host sent %.80q where a file's description should be", data)
		} else if err == nil {
			w.pending = append(w.pending[:0], data...)
			return len(p), nil
		}
		if err != nil {
			return 0, err
		}
	}
	_, err := w.tail.Write(data)
	return len(p), err
}
