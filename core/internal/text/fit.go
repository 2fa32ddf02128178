// Package text fits bytes and lists into a tool result, and words numbers for people.
package text

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Budget is the room for bulk content in one result, counted after JSON escaping.
// It leaves space for the rest within the 30 KB that clients pass on uncut.
const Budget = 24000

// cost is the most that a character takes inside a JSON string.
func cost(r rune, size int) int {
	switch {
	case r == '\n' || r == '\t' || r == '\r' || r == '"' || r == '\\':
		return 2
	case r < ' ' || r == '\u2028' || r == '\u2029':
		return 6
	case r == utf8.RuneError:
		return 3
	}
	return size
}

// Head returns the longest start of data that fits budget and ends between characters.
func Head(data []byte, budget int) []byte {
	end := 0
	for end < len(data) {
		r, size := utf8.DecodeRune(data[end:])
		if budget -= cost(r, size); budget < 0 {
			break
		}
		end += size
	}
	return data[:end]
}

// Tail returns the longest end of data that fits budget and starts between characters.
func Tail(data []byte, budget int) []byte {
	start := len(data)
	for start > 0 {
		r, size := utf8.DecodeLastRune(data[:start])
		if budget -= cost(r, size); budget < 0 {
			break
		}
		start -= size
	}
	return data[start:]
}

// TrimPartialStart drops the rest of a character that began before data.
func TrimPartialStart(data []byte) []byte {
	for n := 0; n < utf8.UTFMax-1 && len(data) > 0 && !utf8.RuneStart(data[0]); n++ {
		data = data[1:]
	}
	return data
}

// TrimPartialEnd drops the start of a character that goes on after data.
func TrimPartialEnd(data []byte) []byte {
	for i := len(data) - 1; i >= 0 && i > len(data)-utf8.UTFMax; i-- {
		if utf8.RuneStart(data[i]) {
			if !utf8.FullRune(data[i:]) {
				return data[:i]
			}
			break
		}
	}
	return data
}

// Straddle returns the start and end of the character that a cut at offset would
// split, or offset twice. Bytes that are not UTF-8 can be cut anywhere.
func Straddle(data []byte, offset int) (start, end int) {
	for start = offset - 1; start >= 0 && start > offset-utf8.UTFMax; start-- {
		if _, size := utf8.DecodeRune(data[start:]); start+size > offset {
			return start, start + size
		}
	}
	return offset, offset
}

// LastLines returns the last n lines of data, or all if it has no more.
func LastLines(data []byte, n int) []byte {
	start := len(bytes.TrimSuffix(data, []byte("\n")))
	for ; n > 0 && start >= 0; n-- {
		start = bytes.LastIndexByte(data[:start], '\n')
	}
	return data[min(start+1, len(data)):]
}

// Clip shortens s to budget by cutting out its middle, and says so there.
func Clip(s string, budget int) string {
	data := []byte(s)
	if len(Head(data, budget)) == len(data) {
		return s
	}
	head, tail := Head(data, budget/2-20), Tail(data, budget/2-20)
	return string(head) + " [... " + Bytes(int64(len(data)-len(head)-len(tail))) + " left out ...] " + string(tail)
}

// Start returns s, cut to n characters with an ellipsis if it is longer.
func Start(s string, n int) string {
	if runes := []rune(s); len(runes) > n {
		return string(runes[:max(n-1, 0)]) + "…"
	}
	return s
}

// End is Start for a path, whose end says the most.
func End(s string, n int) string {
	if runes := []rune(s); len(runes) > n {
		return "…" + string(runes[len(runes)-max(n-1, 0):])
	}
	return s
}

// OneLine replaces what could break or disguise a line that a person approves.
func OneLine(s string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) || r == '"' || r == '\\' || r == utf8.RuneError {
			return '?'
		}
		return r
	}, s)
}

// Fit returns the first items whose JSON fits budget, but always one. It is never nil.
func Fit[T any](items []T, budget int) []T {
	for i, item := range items {
		encoded, _ := json.Marshal(item)
		if budget -= len(encoded) + 1; budget < 0 && i > 0 {
			return items[:i]
		}
	}
	return append([]T{}, items...)
}

// Paging says where a page of a list stands.
type Paging struct {
	Total int `json:"total"`
	// NextOffset is absent on the last page.
	NextOffset int `json:"nextOffset,omitempty"`
}

// Window returns up to limit items from offset.
func Window[T any](items []T, offset, limit int) []T {
	items = items[min(offset, len(items)):]
	return items[:min(limit, len(items))]
}

// Page cuts to Budget the window that starts at offset in a list of the given total.
func Page[T any](window []T, offset, total int) ([]T, Paging) {
	page := Fit(window, Budget)
	paging := Paging{Total: total}
	if offset+len(page) < total {
		paging.NextOffset = offset + len(page)
	}
	return page, paging
}
