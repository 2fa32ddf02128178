package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk/shell"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

func (r *remote) Write(ctx context.Context, request transport.WriteRequest, content io.Reader) error {
	return r.use(ctx, func(ctx context.Context, l *link) error {
		switch {
		case request.Mode == transport.Append:
			return l.appendTo(ctx, request, content)
		case request.Size >= largeFile:
			return l.writeLarge(ctx, request, content)
		}
		data, err := readContent(content, request.Size, request.Path)
		if err != nil {
			return err
		}
		return l.script(ctx, createTemp(request)+removeTempOnExit(request)+"cat >>"+shell.Quote(request.Temp)+" || exit\n"+commitTemp(request), data, io.Discard)
	})
}

func readContent(content io.Reader, size int64, path string) ([]byte, error) {
	data := make([]byte, size)
	if n, err := io.ReadFull(content, data); err != nil {
		return nil, fmt.Errorf("%s: only %d of %d bytes were there: %w", path, n, size, err)
	}
	return data, nil
}

func (l *link) writeLarge(ctx context.Context, request transport.WriteRequest, content io.Reader) error {
	if err := l.script(ctx, createTemp(request), nil, io.Discard); err != nil {
		return err
	}
	err := l.upload(ctx, request.Temp, request.Size, content)
	if err == nil {
		err = l.script(ctx, removeTempOnExit(request)+commitTemp(request), nil, io.Discard)
	}
	if err != nil {
		cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_ = l.script(cleanup, removeTempOnExit(request), nil, io.Discard)
	}
	return err
}

func createTemp(request transport.WriteRequest) string {
	target, temp := shell.Quote(request.Path), shell.Quote(request.Temp)
	check, private := "tcs_absent", ""
	if request.Mode == transport.Replace {
		check = "tcs_regular"
	}
	if request.Mode == transport.Replace || request.Perm != 0 {
		private = "umask 077; " // until it has its real mode
	}
	return fmt.Sprintf("tcs_real %[1]s; %[2]s %[1]s; tcs_absent %[3]s; %[4]sset -C; true >%[3]s || exit\n", target, check, temp, private)
}

func removeTempOnExit(request transport.WriteRequest) string {
	return "temp=" + shell.Quote(request.Temp) + `; trap '[[ ! -e $temp ]] || rm -f -- "$temp"' EXIT` + "\n"
}

func commitTemp(request transport.WriteRequest) string {
	target, temp := shell.Quote(request.Path), shell.Quote(request.Temp)
	var steps []string
	if request.Mode == transport.Replace {
		// The old content is about to go, so the new must be on disk: some file
		// systems report a full quota only at sync.
		steps = append(steps, "sync -- "+temp, "chgrp --reference="+target+" -- "+temp, "chmod --reference="+target+" -- "+temp)
	}
	steps = append(steps, setAttributes(request, temp)...)
	steps = append(steps, renames([]transport.Op{{Path: request.Temp, To: request.Path, Replace: request.Mode == transport.Replace}}))
	return strings.Join(steps, " || exit\n")
}

func setAttributes(request transport.WriteRequest, quotedFile string) (steps []string) {
	if request.Perm != 0 {
		steps = append(steps, fmt.Sprintf("chmod %o -- %s", request.Perm.Perm(), quotedFile))
	} else if request.Executable && request.Mode == transport.Create {
		steps = append(steps, "chmod +x -- "+quotedFile)
	}
	if t := request.ModTime; !t.IsZero() {
		steps = append(steps, "touch -m -d "+shell.Quote(t.UTC().Format(time.RFC3339Nano))+" -- "+quotedFile)
	}
	return steps
}

func (l *link) appendTo(ctx context.Context, request transport.WriteRequest, content io.Reader) error {
	body := fmt.Sprintf("tcs_real %[1]s; tcs_regular %[1]s; cat >>%[1]s", shell.Quote(request.Path))
	body = strings.Join(append([]string{body}, setAttributes(request, shell.Quote(request.Path))...), " && ")
	for left := request.Size; ; {
		data, err := readContent(content, min(left, largeFile), request.Path)
		if err == nil {
			err = l.script(ctx, body, data, io.Discard)
		}
		if left -= int64(len(data)); err != nil || left == 0 {
			return err
		}
	}
}
