package main

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
)

const (
	standardHeadings = "JOB_ID JOB_NAME MD ST USER START_DATE ELAPSE_LIM NODE_REQUIRE VNODE CORE V_MEM"
	verboseHeadings  = "JOB_ID JOB_NAME MD ST USER GROUP START_DATE ELAPSE_TIM ELAPSE_LIM NODE_REQUIRE VNODE CORE V_MEM " +
		"V_POL E_POL RANK LST EC PC SN PRI ACCEPT RSC_GRP REASON"
)

// The table cuts these columns to their width. A long value in any other shifts the row.
var cutHeadings = []string{"JOB_NAME", "USER", "GROUP", "REASON"}

// shownColumns silently leaves out chosen items that are unknown or need -s.
func (q *query) shownColumns() (shown []column) {
	if q.items == nil && q.detailed {
		return labelledColumns()
	}
	names, nameOf := q.items, func(c column) string { return c.item }
	if q.items == nil {
		names, nameOf = strings.Fields(standardHeadings), func(c column) string { return c.heading }
		if q.verbose {
			names = strings.Fields(verboseHeadings)
		}
	}
	for i, name := range names {
		at := slices.IndexFunc(columns, func(c column) bool { return nameOf(c) == name })
		repeated := slices.Contains(names[i+1:], name)
		if name != "" && at >= 0 && !repeated && (q.detailed || columns[at].heading != "") {
			shown = append(shown, columns[at])
		}
	}
	return shown
}

// print writes nothing at all, not even a header, when there are no rows.
func (q *query) print(out *bufio.Writer, rows []*row) {
	if len(rows) == 0 {
		return
	}
	shown := q.shownColumns()
	if q.detailed && !q.data {
		for _, r := range rows {
			fmt.Fprint(out, when(q.items == nil, "[Job Statistical Information]\n"), block(r, shown))
		}
		return
	}
	var line []byte
	printLine := func(mark string, cell func(column) string) {
		line = append(line[:0], when(q.data, mark)...)
		for i, c := range shown {
			if q.data {
				line = append(append(line, q.delimiter...), cell(c)...)
			} else {
				line = appendPadded(append(line, when(i > 0, " ")...), c, cell(c))
			}
		}
		line = append(line, '\n')
		_, _ = out.Write(line) // the reader may have left
	}
	printLine("H", func(c column) string { return rows[0].form(c.heading, c.label) })
	for _, r := range rows {
		printLine("", func(c column) string { return c.text(r) })
	}
}

// appendPadded counts bytes, not characters, as C's printf does.
func appendPadded(line []byte, c column, text string) []byte {
	if len(text) > c.width && slices.Contains(cutHeadings, c.heading) {
		text = text[:c.width]
	}
	return append(append(line, text...), strings.Repeat(" ", max(c.width-len(text), 0))...)
}
