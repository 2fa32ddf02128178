package main

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"io"
)

// newMarker returns a delimiter that no output can hold by chance. It starts
// with a rare byte, so that ordinary output is never held back as a possible start.
func newMarker() string { return "\x1e" + rand.Text() }

// frames cuts a stream at markers.
type frames struct{ *bufio.Reader }

func newFrames(r io.Reader) frames { return frames{bufio.NewReaderSize(r, 64<<10)} }

// copyUntil passes on everything before the next marker as it arrives, and
// consumes the marker. It ignores w's errors, so that the stream stays in step.
func (f frames) copyUntil(w io.Writer, marker string) error {
	delimiter := []byte(marker)
	for held := 0; ; {
		if _, err := f.Peek(held + 1); err != nil {
			return io.ErrUnexpectedEOF
		}
		data, _ := f.Peek(f.Buffered())
		before, _, found := bytes.Cut(data, delimiter)
		if held = 0; !found {
			held = overlap(data, delimiter)
			before = data[:len(data)-held]
		}
		if len(before) > 0 {
			_, _ = w.Write(before)
		}
		if found {
			_, _ = f.Discard(len(before) + len(delimiter))
			return nil
		}
		_, _ = f.Discard(len(before))
	}
}

// overlap is the length of the longest end of data that starts delimiter.
func overlap(data, delimiter []byte) int {
	n := min(len(data), len(delimiter)-1)
	for n > 0 && !bytes.HasSuffix(data, delimiter[:n]) {
		n--
	}
	return n
}
