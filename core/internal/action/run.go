package action

import (
	"fmt"
	"sync"

	"github.com/tcs-mcp/tcs-mcp/core/internal/text"
)

// Run collects what an Apply reports while it works. It keeps the start and the
// end of the output, since a build's error is at the end.
type Run struct {
	mu       sync.Mutex
	limit    int
	head     []byte
	tail     []byte
	written  int64
	progress Progress
}

// Progress is how far a transfer or copy has come, in bytes.
type Progress struct {
	Done  int64 `json:"doneBytes"`
	Total int64 `json:"totalBytes"`
}

// SetTotal announces the size of the work.
func (r *Run) SetTotal(bytes int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress.Total = bytes
}

// Advance reports more of it done.
func (r *Run) Advance(bytes int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress.Done += bytes
}

// Progress is zero for an action that reports none.
func (r *Run) Progress() Progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.progress
}

// Write adds output, and never fails.
func (r *Run) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.written += int64(len(p))
	n := min(r.limit/2-len(r.head), len(p))
	r.head, r.tail = append(r.head, p[:n]...), append(r.tail, p[n:]...)
	if len(r.tail) > 2*r.tailLimit() { // trimming only now and then keeps this linear
		r.tail = append(r.tail[:0], r.keptTail()...)
	}
	return len(p), nil
}

func (r *Run) tailLimit() int   { return r.limit - r.limit/2 }
func (r *Run) keptTail() []byte { return r.tail[max(len(r.tail)-r.tailLimit(), 0):] }

func (r *Run) discardOutput() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.limit, r.head, r.tail = 0, nil, nil
}

// OutputPage is part of an action's output. Offsets count all that was written.
type OutputPage struct {
	OutputBytes int64 `json:"outputBytes,omitempty"`
	// NextOffset is where the first part that is not shown begins.
	NextOffset *int64 `json:"nextOffset,omitempty"`
	// DroppedBytes, from the middle, were over max_output_bytes and are gone.
	DroppedBytes int64  `json:"droppedBytes,omitempty"`
	Text         string `json:"-"`
}

// segments returns the kept output: one run of bytes, or two with a gap between.
func (r *Run) segments() (first, second []byte, secondStart int64) {
	tail := r.keptTail()
	if int64(len(r.head)+len(tail)) == r.written {
		return append(r.head[:len(r.head):len(r.head)], tail...), nil, r.written
	}
	tail = text.TrimPartialStart(tail)
	return text.TrimPartialEnd(r.head), tail, r.written - int64(len(tail))
}

// page returns the output from offset or, if that is nil, its start and its end.
func (r *Run) page(offset *int64, growing bool) OutputPage {
	r.mu.Lock()
	defer r.mu.Unlock()
	first, second, secondStart := r.segments()
	page := OutputPage{OutputBytes: r.written, DroppedBytes: secondStart - int64(len(first))}
	var next int64
	switch {
	case offset != nil && *offset < int64(len(first)):
		page.Text, next = readFrom(first, *offset, growing && page.DroppedBytes == 0)
	case offset != nil:
		page.Text, next = readFrom(second, max(*offset-secondStart, 0), growing)
		if next += secondStart; *offset < secondStart {
			page.Text = fmt.Sprintf("[... %d bytes were not kept ...]\n", secondStart-*offset) + page.Text
		}
	case page.DroppedBytes == 0 && len(text.Head(first, text.Budget)) == len(first):
		page.Text, next = readFrom(first, 0, growing)
	default:
		start, end := text.Head(first, text.Budget/4), second
		if page.DroppedBytes == 0 {
			end = first
		}
		if growing {
			end = text.TrimPartialEnd(end)
		}
		end, next = text.Tail(end, text.Budget*3/4), int64(len(start))
		page.Text = fmt.Sprintf("%s\n[... %d bytes left out; get_action with offset %d shows what was kept ...]\n%s", start, r.written-next-int64(len(end)), next, end)
	}
	if next < r.written || growing && r.written > 0 {
		page.NextOffset = &next
	}
	return page
}

// readFrom returns a page and where it ends. If data is growing, a last character
// that is not all there waits for the next page.
func readFrom(data []byte, offset int64, growing bool) (string, int64) {
	if growing {
		data = text.TrimPartialEnd(data)
	}
	_, start := text.Straddle(data, int(min(offset, int64(len(data)))))
	part := text.Head(data[start:], text.Budget)
	return string(part), int64(start + len(part))
}
