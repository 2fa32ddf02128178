package action

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tcs-mcp/tcs-mcp/core/internal/text"
)

var gapMark = regexp.MustCompile(`\[\.\.\. (\d+) bytes were not kept \.\.\.\]\n`)

func joinOutputPages(t *testing.T, run *Run) string {
	var joined strings.Builder
	for offset := new(int64); offset != nil; {
		page := run.page(offset, false)
		if page.NextOffset != nil && *page.NextOffset <= *offset {
			t.Fatalf("paging stands still at %d", *offset)
		}
		joined.WriteString(page.Text)
		offset = page.NextOffset
	}
	return joined.String()
}

func TestRunKeepsTheStartAndEndOfItsOutput(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		var all strings.Builder
		for range random.IntN(1 << random.IntN(17)) {
			all.WriteString([]string{"a", "\n", "\x01", "玄", "🍣"}[random.IntN(5)])
		}
		output, run := all.String(), &Run{limit: 1 + random.IntN(1<<random.IntN(18))}
		for chunk := range slices.Chunk([]byte(output), 1+random.IntN(5000)) {
			if _, _ = run.Write(chunk); len(run.head)+len(run.tail) > 2*run.limit {
				t.Fatalf("%d bytes are held for a limit of %d", len(run.head)+len(run.tail), run.limit)
			}
		}
		joined, summary := joinOutputPages(t, run), run.page(nil, false)
		if !utf8.ValidString(joined+summary.Text) || len(summary.Text) > text.Budget+100 || summary.OutputBytes != int64(len(output)) {
			t.Fatalf("the summary of %d bytes is %.200q", len(output), summary.Text)
		}
		if len(output) <= run.limit {
			if joined != output || summary.DroppedBytes != 0 {
				t.Fatalf("%d bytes within a limit of %d came back as %d", len(output), run.limit, len(joined))
			}
			continue
		}
		parts := gapMark.Split(joined, -1)
		start, end := parts[0], parts[1]
		kept := len(start) + len(end)
		if !strings.HasPrefix(output, start) || !strings.HasSuffix(output, end) || kept > run.limit || kept < run.limit-6 ||
			int(summary.DroppedBytes) != len(output)-kept || gapMark.FindStringSubmatch(joined)[1] != strconv.Itoa(len(output)-kept) ||
			!strings.HasSuffix(summary.Text, end[max(len(end)-100, 0):]) {
			t.Fatalf("of %d bytes with a limit of %d, %d and %d were kept", len(output), run.limit, len(start), len(end))
		}
	}
}

func TestRunPagesLoseNoByteOfOtherEncodings(t *testing.T) {
	output, run := strings.Repeat("\x82\xa0", 20_000), &Run{limit: 1 << 20}
	_, _ = run.Write([]byte(output))
	if joined := joinOutputPages(t, run); joined != output {
		t.Errorf("%d bytes came back as %d", len(output), len(joined))
	}
}

func TestRunHoldsBackACharacterThatIsStillComing(t *testing.T) {
	run, offset, followed := &Run{limit: 1 << 20}, new(int64), ""
	for _, c := range []byte("a玄🍣") {
		_, _ = run.Write([]byte{c})
		page := run.page(offset, true)
		if offset, followed = page.NextOffset, followed+page.Text; !utf8.ValidString(page.Text) {
			t.Fatalf("a page is %q", page.Text)
		}
	}
	if followed != "a玄🍣" {
		t.Errorf("following the output gave %q", followed)
	}
	_, _ = run.Write([]byte(strings.Repeat("x", 2*text.Budget) + "\xe7"))
	if !utf8.ValidString(run.page(nil, true).Text) {
		t.Error("the summary ends inside a character")
	}
}
