package files

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tcs-mcp/tcs-mcp/core/internal/text"
	"github.com/tcs-mcp/tcs-mcp/sdk/transport"
)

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

// needsCharacters reports whether a regular expression would match otherwise if
// it took each byte for a character. ".*" would not, but "a.b" would.
func needsCharacters(re *syntax.Regexp, repeated bool) bool {
	switch re.Op {
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return !repeated
	case syntax.OpLiteral, syntax.OpCharClass:
		wide := slices.DeleteFunc(slices.Clone(re.Rune), func(c rune) bool { return c <= unicode.MaxASCII })
		negatedASCII := re.Op == syntax.OpCharClass && slices.Equal(wide, []rune{unicode.MaxRune})
		return len(wide) > 0 && (!negatedASCII || !repeated)
	}
	return slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool {
		return needsCharacters(sub, re.Op == syntax.OpStar || re.Op == syntax.OpPlus)
	})
}

// needsUTF8 is false wherever bytes will do, as they also match across Shift-JIS.
func (r SearchRequest) needsUTF8() bool {
	if r.Regex {
		parsed, err := syntax.Parse(r.Query, syntax.Perl)
		return err != nil || needsCharacters(parsed, false)
	}
	return r.IgnoreCase && strings.ContainsFunc(r.Query, func(c rune) bool { return c > unicode.MaxASCII })
}

func grepCommand(r SearchRequest, find []string, onMac bool) transport.Command {
	utf8Locale, dialect := "C.UTF-8", "-P"
	if onMac { // its -E has \d, \w and the like
		utf8Locale, dialect = "en_US.UTF-8", "-E"
	}
	if !r.Regex {
		dialect = "-F"
	}
	if r.IgnoreCase {
		dialect += "i"
	}
	// grep holds a whole line, and a sparse file can be one line of many gigabytes.
	// The query is kept out of find's arguments, where "{}" and ";" have a meaning.
	script := `ulimit -v 1048576 2>/dev/null; query=$1; shift; "$@" -print0 | `
	binaryFiles := "-I"
	if r.needsUTF8() {
		// In this locale -I would drop a line for one Shift-JIS byte, so text files are picked first.
		if !r.IsLog {
			script += `xargs -0 grep -Il --null -e '' /dev/null | `
		}
		script += "LC_ALL=" + utf8Locale + " "
	}
	if r.IsLog || r.needsUTF8() {
		binaryFiles = "-a"
	}
	script += fmt.Sprintf(`xargs -0 grep -nH --null --line-buffered %s %s -e "$query" /dev/null`, binaryFiles, dialect)
	return transport.Command{
		Argv: append([]string{"/bin/sh", "-c", script, "sh", r.Query}, find...),
		Env:  []string{"LC_ALL=C"}, Timeout: scanTime, ReadOnly: true,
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
