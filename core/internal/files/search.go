package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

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
