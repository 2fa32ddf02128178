package main

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/tcs-mcp/tcs-mcp/sdk/shell"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

func (r *remote) Sum(ctx context.Context, extents []transport.Extent) ([]uint32, error) {
	sums := make([]uint32, len(extents))
	// The rest have names that would confuse cksum's output, or grew while it ran.
	var plain, rest []int
	for i, extent := range extents {
		if strings.ContainsAny(extent.Path, "\n\\") {
			rest = append(rest, i)
		} else {
			plain = append(plain, i)
		}
	}
	grown, err := r.sum(ctx, extents, plain, 1, sums)
	if err != nil {
		return nil, err
	}
	short, err := r.sum(ctx, extents, append(rest, grown...), 0, sums)
	if len(short) > 0 {
		return nil, fmt.Errorf("%s is shorter than the %d bytes expected", extents[short[0]].Path, extents[short[0]].Length)
	}
	return sums, err
}

// sum fills in the sums at the chosen indexes, and returns those of which the
// host summed another length.
func (r *remote) sum(ctx context.Context, extents []transport.Extent, chosen []int, plainNames int, sums []uint32) (wrongLength []int, err error) {
	if len(chosen) == 0 {
		return nil, nil
	}
	body := fmt.Sprint("plain_names=", plainNames)
	for rest := chosen; len(rest) > 0; {
		n := batchLength(rest, func(i int) int { return len(extents[i].Path) })
		var paths, lengths []string
		for _, i := range rest[:n] {
			paths, lengths = append(paths, extents[i].Path), append(lengths, strconv.FormatInt(extents[i].Length, 10))
		}
		body += fmt.Sprintf("\ntcs_real %s; paths=(%s) lengths=(%s); tcs_sum || exit", shell.Join(parentsOf(paths)...), shell.Join(paths...), shell.Join(lengths...))
		rest = rest[n:]
	}
	var out bytes.Buffer
	if err := r.script(ctx, body, nil, &out); err != nil {
		return nil, err
	}
	for _, i := range chosen {
		var length int64
		if _, err := fmt.Fscanln(&out, &sums[i], &length); err != nil {
			return nil, fmt.Errorf("the answer of the host's cksum is not understood: %w", err)
		}
		if length != extents[i].Length {
			wrongLength = append(wrongLength, i)
		}
	}
	return wrongLength, nil
}
