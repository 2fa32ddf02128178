package pjm

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// ID names one job or sub job: "123", "123[4]" or "123_1". It is never a range,
// which PJM's commands would take in its place.
type ID string

// ParseID checks an id and drops its leading zeros.
func ParseID(s string) (ID, error) {
	parent, sub, form := ID(strings.TrimSpace(s)).split()
	number, err := strconv.ParseUint(parent, 10, 63)
	if err == nil && form == "" {
		return ID(strconv.FormatUint(number, 10)), nil
	}
	if subNumber, subErr := strconv.ParseUint(sub, 10, 31); err == nil && subErr == nil {
		return ID(fmt.Sprintf(form, number, subNumber)), nil
	}
	return "", fmt.Errorf(`%.60q is not a job id; give one id such as "123", "123[4]" or "123_1", not a range, a name or an option`, s)
}

func (id ID) split() (parent, sub, form string) {
	if parent, sub, ok := strings.Cut(string(id), "_"); ok {
		return parent, sub, "%d_%d"
	}
	if parent, sub, ok := strings.Cut(string(id), "["); ok && strings.HasSuffix(sub, "]") {
		return parent, sub[:len(sub)-1], "%d[%d]"
	}
	return string(id), "", ""
}

// Parent is the id without its sub job's number.
func (id ID) Parent() ID {
	parent, _, _ := id.split()
	return ID(parent)
}

// Sub is the sub job's number, or "".
func (id ID) Sub() string {
	_, sub, _ := id.split()
	return sub
}

// Compare orders ids by number, a parent before its sub jobs.
func (id ID) Compare(other ID) int {
	byNumber := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }
	parent, sub, _ := id.split()
	otherParent, otherSub, _ := other.split()
	return cmp.Or(byNumber(parent, otherParent), byNumber(sub, otherSub))
}

// ExpandPath fills in the % patterns of an output path.
func ExpandPath(pattern string, id ID, name string) string {
	return strings.NewReplacer("%j", string(id.Parent()), "%J", string(id), "%b", id.Sub(), "%s", id.Sub(), "%n", name).Replace(pattern)
}
