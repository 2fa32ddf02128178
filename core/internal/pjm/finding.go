package pjm

import (
	"fmt"
	"slices"

	"github.com/tcs-mcp/tcs-mcp/core/internal/text"
	"github.com/tcs-mcp/tcs-mcp/sdk/rules"
)

// Finding is one thing wrong with a job.
type Finding struct {
	Severity rules.Severity `json:"severity"`
	Field    string         `json:"field"`
	Message  string         `json:"message"`
	Fix      string         `json:"fix"`
	Line     int            `json:"line,omitempty"`
}

// The fields that findings name, besides the rules package's.
const (
	FieldScript = "script"
	FieldArgs   = "pjsubArgs"
	FieldOutput = "output"
	FieldAfter  = "after"
	FieldCost   = "maxPoints"
)

// Findings collects findings.
type Findings []Finding

// Errorf adds a finding that blocks submission. Line is zero if there is none.
func (f *Findings) Errorf(field string, line int, fix, format string, args ...any) {
	f.Add(Finding{rules.Error, field, fmt.Sprintf(format, args...), fix, line})
}

// Warnf adds one that does not.
func (f *Findings) Warnf(field string, line int, fix, format string, args ...any) {
	f.Add(Finding{rules.Warning, field, fmt.Sprintf(format, args...), fix, line})
}

// Add adds a finding, cut to a length that a result can hold.
func (f *Findings) Add(finding Finding) {
	finding.Message, finding.Fix = text.Clip(finding.Message, 1200), text.Clip(finding.Fix, 1200)
	*f = append(*f, finding)
}

// Valid reports whether there is no error.
func (f Findings) Valid() bool {
	return !slices.ContainsFunc(f, func(finding Finding) bool { return finding.Severity == rules.Error })
}

// Faults reports whether there is an error about the field.
func (f Findings) Faults(field string) bool {
	return slices.ContainsFunc(f, func(finding Finding) bool { return finding.Severity == rules.Error && finding.Field == field })
}

// Sorted returns the findings with errors first, each kind in its order.
func (f Findings) Sorted() Findings {
	sorted := append(Findings{}, f...)
	slices.SortStableFunc(sorted, func(a, b Finding) int {
		if a.Severity == b.Severity {
			return 0
		} else if a.Severity == rules.Error {
			return -1
		}
		return 1
	})
	return sorted
}
