package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"
)

// Query narrows a scan before any line is decoded.
type Query struct {
	// Since leaves out older entries; the zero time leaves out none.
	Since time.Time
	// Containing keeps the lines whose JSON has any of these; nil keeps all.
	Containing []string
}

// Scan calls visit with entries from the newest to the oldest until it returns
// false. It needs no lock: a line that is torn, or still being written, is passed over.
func (j *Journal) Scan(query Query, visit func(Entry) bool) error {
	file, err := os.Open(j.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot read the journal: %w", err)
	}
	defer file.Close()
	wanted := func(data []byte) bool {
		return query.Containing == nil || slices.ContainsFunc(query.Containing, func(s string) bool { return bytes.Contains(data, []byte(s)) })
	}
	// Entries are in the order of time, but for changes of the clock.
	stopAt := query.Since.Add(-24 * time.Hour)
	var newerFormat error
	err = blocksBackwards(file, func(block []byte) bool {
		for rest := block; len(rest) > 0 && (len(rest) < len(block) || wanted(block)); {
			start := bytes.LastIndexByte(rest, '\n')
			line := rest[start+1:]
			rest = rest[:max(start, 0)]
			var entry Entry
			if !wanted(line) || json.Unmarshal(line, &entry) != nil || entry.Time.Before(query.Since) {
				continue
			}
			if entry.Version > Version {
				newerFormat = fmt.Errorf("the journal %s has entries of format %d, from a newer tcs-mcp; upgrade this one", j.path, entry.Version)
			}
			if newerFormat != nil || !visit(entry) {
				return false
			}
		}
		oldest, ok := timeOf(block)
		return !ok || !oldest.Before(stopAt)
	})
	return errors.Join(err, newerFormat)
}

// timeOf returns the time of the first entry in block.
func timeOf(block []byte) (time.Time, bool) {
	_, rest, _ := bytes.Cut(block, []byte(`"time":"`))
	stamp, _, _ := bytes.Cut(rest, []byte(`"`))
	t, err := time.Parse(time.RFC3339, string(stamp))
	return t, err == nil
}

// blocksBackwards calls visit with runs of whole lines, the last first.
func blocksBackwards(file *os.File, visit func([]byte) bool) error {
	end, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	buffer := make([]byte, min(end, 128<<10))
	for end > 0 {
		start := max(end-int64(len(buffer)), 0)
		block := buffer[:end-start]
		if _, err := file.ReadAt(block, start); err != nil {
			return fmt.Errorf("cannot read the journal: %w", err)
		}
		if start > 0 {
			firstBreak := bytes.IndexByte(block, '\n')
			if firstBreak < 0 { // one line fills the buffer
				buffer = make([]byte, 2*len(buffer))
				continue
			}
			block, start = block[firstBreak+1:], start+int64(firstBreak)
		}
		if !visit(block) {
			break
		}
		end = start
	}
	return nil
}

// Quoted returns s as it stands in a line, for [Query.Containing].
func Quoted(s string) string {
	encoded, _ := json.Marshal(s)
	return string(encoded)
}
