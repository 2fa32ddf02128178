package main

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// pieces returns data a few bytes at a time.
func pieces(data []byte, size uint8) io.Reader {
	var readers []io.Reader
	for piece := range slices.Chunk(data, int(size)+1) {
		readers = append(readers, bytes.NewReader(piece))
	}
	return io.MultiReader(readers...)
}

const testMarker = "\x1eMARK"

func checkFrames(t *testing.T, stream []byte, size uint8) {
	frames, want := newFrames(pieces(stream, size)), bytes.Split(stream, []byte(testMarker))
	for i, part := range want {
		var got bytes.Buffer
		err := frames.copyUntil(&got, testMarker)
		if last := i == len(want)-1; last != (err != nil) || !last && !bytes.Equal(got.Bytes(), part) || !bytes.HasPrefix(part, got.Bytes()) {
			t.Fatalf("part %d is %.100q, %v; want %.100q", i, &got, err, part)
		}
	}
}

func FuzzFrames(f *testing.F) {
	f.Add([]byte("greeting"+testMarker+"out\x1e\x1eMAR"+testMarker+"tail\x1eM"), uint8(0))
	f.Add([]byte(testMarker+testMarker+"\x00\xff"+testMarker), uint8(3))
	f.Fuzz(checkFrames)
}

func TestFalseStartsLongerThanTheBuffer(t *testing.T) {
	checkFrames(t, append(bytes.Repeat([]byte{0x1e}, 70000), testMarker...), 255)
}

func FuzzRecords(f *testing.F) {
	f.Add([]byte("f 3 644 1.5\x00a b\x00\x00l 1 777 -2.25\x00c\x00a b\x00"), uint8(0))
	f.Add([]byte("f 3\x00\x00\x00"), uint8(1))
	f.Fuzz(func(t *testing.T, stream []byte, size uint8) {
		parse := func(r io.Reader) (entries []transport.Entry, failed bool) {
			_, err := io.Copy(&recordWriter{visit: func(e transport.Entry) error {
				entries = append(entries, e)
				return nil
			}}, r)
			return entries, err != nil
		}
		whole, wholeFailed := parse(bytes.NewReader(stream))
		split, splitFailed := parse(pieces(stream, size))
		if !slices.Equal(whole, split) || wholeFailed != splitFailed {
			t.Fatalf("whole: %v, %v; in pieces: %v, %v", whole, wholeFailed, split, splitFailed)
		}
	})
}

func TestRecord(t *testing.T) {
	entry, rest, ok, err := cutRecord([]byte("l 7 2755 1700000000.1234567890\x00a\nb\x00../c\x00more"))
	want := transport.Entry{Path: "a\nb", Kind: transport.Link, Size: 7, Perm: 0o755, ModTime: time.Unix(1700000000, 123456789), Target: "../c"}
	if entry != want || string(rest) != "more" || !ok || err != nil {
		t.Errorf("got %+v, %q, %v, %v", entry, rest, ok, err)
	}
	if _, _, _, err := cutRecord([]byte("Welcome to the cluster today\x00\x00\x00")); err == nil || !strings.Contains(err.Error(), "not understood") {
		t.Errorf("got %v", err)
	}
}
