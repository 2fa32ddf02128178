package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tcs-mcp/tcs-mcp/core/internal/text"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

// SearchRequest asks for the lines that hold Query, in a file or below a folder.
type SearchRequest struct {
	Path, Query, Pattern string
	Regex, IgnoreCase    bool
	Limit                int
	// IsLog searches the file even if it has stray NULs.
	IsLog bool
}

// Found is the result of a search.
type Found struct {
	Path    string  `json:"path"`
	Matches []Match `json:"matches"`
	// Incomplete says why there may be more.
	Incomplete string `json:"incomplete,omitempty"`
	Skipped    string `json:"skipped,omitempty"`
}

// Match is one line. Its path is relative to the search's.
type Match struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// CompileQuery checks a query, and returns it as Go matches it.
func CompileQuery(query string, isRegex, ignoreCase bool) (*regexp.Regexp, error) {
	const longest = 2000
	if query == "" || len(query) > longest || strings.ContainsAny(query, "\n\x00") {
		return nil, fmt.Errorf("the text to look for must be one line of 1 to %d bytes", longest)
	}
	if !isRegex {
		query = regexp.QuoteMeta(query)
	}
	if ignoreCase {
		query = "(?i)" + query
	}
	compiled, err := regexp.Compile(query)
	if err != nil {
		return nil, fmt.Errorf("%w; correct the regular expression, or put a backslash before a character that is meant literally", err)
	}
	return compiled, nil
}

// Search runs find and grep on the host. It follows no link.
func (t *Tree) Search(ctx context.Context, r SearchRequest) (Found, error) {
	query, err := CompileQuery(r.Query, r.Regex, r.IgnoreCase)
	pattern, patternErr := newGlob(r.Pattern)
	if err := cmp.Or(err, patternErr); err != nil {
		return Found{}, err
	}
	bounds, target, err := t.Follow(ctx, r.Path)
	if err != nil {
		return Found{}, err
	}
	found, start := Found{Path: target.Path}, "."
	switch target.Kind {
	case transport.Missing:
		return found, MissingError{notFound(r.Path)}
	case transport.Special:
		return found, fmt.Errorf("%q is a FIFO, socket or device, which is not read", r.Path)
	case transport.File:
		found.Path, start = path.Dir(target.Path), "./"+path.Base(target.Path)
	}
	if skipped := bounds.protectedBelow(target.Path, true); len(skipped) > 0 {
		found.Skipped = "protected, and not searched: " + strings.Join(skipped, ", ")
	}
	command := grepCommand(r, findArguments(start, pattern, bounds.protectedBelow(target.Path, false)), bounds.looseNames)
	command.Dir = found.Path
	matches := &matchWriter{limit: r.Limit, query: query, keep: func(relative string) bool {
		return pattern.matches(relative) && !bounds.isProtected(path.Join(found.Path, relative))
	}}
	exit, complaint, err := t.runTool(ctx, command, matches)
	switch {
	case errors.Is(err, errEnough):
		found.Incomplete = "there are more matches; narrow the query, the path or the pattern"
	case err != nil:
		return found, err
	case exit.TimedOut:
		found.Incomplete = fmt.Sprintf("the search stopped after %s; narrow the path or the pattern", scanTime)
	case complaint != "" && len(matches.found) == 0 && !strings.Contains(complaint, "./"):
		return found, fmt.Errorf("the search failed: %s", complaint)
	case complaint != "":
		found.Incomplete = "some files could not be searched: " + complaint
	}
	slices.SortStableFunc(matches.found, func(a, b Match) int { return strings.Compare(a.Path, b.Path) })
	if found.Matches = text.Fit(matches.found, text.Budget); len(found.Matches) < len(matches.found) {
		found.Incomplete = "there are more matches than fit; narrow the query, the path or the pattern"
	}
	return found, nil
}

var escapeGlob = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace

func findArguments(start string, pattern glob, protected []string) []string {
	find := []string{"find", start, "(", "-name", ".git"}
	for _, relative := range protected {
		find = append(find, "-o", "-path", "./"+escapeGlob(relative))
	}
	find = append(find, ")", "-prune", "-o", "-type", "f")
	// This only spares grep some files; the pattern itself is applied to the matches.
	if name := path.Base(string(pattern)); pattern != "" && !strings.ContainsAny(string(pattern), `{[?\`) {
		find = append(find, "-name", name)
	}
	return find
}

func grepCommand(r SearchRequest, find []string, onMac bool) transport.Command {
	grep := []string{"grep", "-n", "-H", "--null", "--line-buffered", "-I"}
	if r.IsLog {
		grep[len(grep)-1] = "-a"
	}
	if r.IgnoreCase {
		grep = append(grep, "-i")
	}
	// In a UTF-8 locale grep would pass over Shift-JIS files as binary, so it gets
	// one only for a pattern that needs to know characters.
	locale, wide := "C", (r.Regex || r.IgnoreCase) && strings.ContainsFunc(r.Query, func(c rune) bool { return c > unicode.MaxASCII })
	syntax := "-P"
	if wide {
		locale = "C.UTF-8"
	}
	if onMac { // its -E has \d, \w and the like
		syntax, locale = "-E", strings.Replace(locale, "C.", "en_US.", 1)
	}
	if !r.Regex {
		syntax = "-F"
	}
	// The query is kept out of find's arguments, where "{}" and ";" have a meaning.
	script := `query=$1; shift; "$@" -print0 | xargs -0 ` + strings.Join(grep, " ") + " " + syntax + ` -e "$query" /dev/null`
	return transport.Command{
		Argv: append([]string{"/bin/sh", "-c", script, "sh", r.Query}, find...),
		Env:  []string{"LC_ALL=" + locale}, Timeout: scanTime, ReadOnly: true,
	}
}

var errEnough = errors.New("enough matches")

// matchWriter parses grep's "PATH\0LINE:TEXT\n" in bounded memory.
type matchWriter struct {
	limit int
	query *regexp.Regexp
	keep  func(relative string) bool
	found []Match

	path, line []byte
	inLine     bool
}

func (w *matchWriter) Write(p []byte) (int, error) {
	const longestLine = 1 << 20
	for rest := p; len(rest) > 0; {
		var part []byte
		var ended bool
		if !w.inLine {
			part, rest, w.inLine = bytes.Cut(rest, []byte{0})
			w.path = append(w.path, part[:min(len(part), longestLine-len(w.path))]...)
			continue
		}
		part, rest, ended = bytes.Cut(rest, []byte("\n"))
		if w.line = append(w.line, part[:min(len(part), longestLine-len(w.line))]...); !ended {
			break
		}
		if err := w.endMatch(); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (w *matchWriter) endMatch() error {
	// Older greps announce a binary file on a line of its own, before the next path.
	for bytes.HasPrefix(w.path, []byte("Binary file ")) {
		_, w.path, _ = bytes.Cut(w.path, []byte(" matches\n"))
	}
	relative := strings.TrimPrefix(string(w.path), "./")
	digits, line, _ := bytes.Cut(w.line, []byte(":"))
	w.path, w.line, w.inLine = w.path[:0], w.line[:0], false
	if !w.keep(relative) {
		return nil
	}
	if len(w.found) == w.limit {
		return errEnough
	}
	number, _ := strconv.Atoi(string(digits))
	w.found = append(w.found, Match{relative, number, excerpt(bytes.TrimSuffix(line, []byte("\r")), w.query)})
	return nil
}

// excerpt cuts a long line down to the part around its match.
func excerpt(line []byte, query *regexp.Regexp) string {
	const width = 300
	start := 0
	if at := query.FindIndex(line); len(line) > width && at != nil {
		start = max(at[0]-width/3, 0)
	}
	shown, before, after := line, "", ""
	if start > 0 {
		shown, before = text.TrimPartialStart(line[start:]), "…"
	}
	if len(shown) > width {
		shown, after = text.TrimPartialEnd(shown[:width]), "…"
	}
	return before + string(shown) + after
}
