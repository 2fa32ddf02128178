package files

import (
	"fmt"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// glob matches relative paths. Without a slash it matches a name at any depth.
type glob string

func newGlob(pattern string) (glob, error) {
	const mostAlternatives = 8 // each {a,b} multiplies the work
	if !doublestar.ValidatePattern(pattern) || strings.Count(pattern, "{") > mostAlternatives {
		return "", fmt.Errorf("%q is not a usable pattern; write one such as *.c, src/**/*.f90 or *.{out,err}, with a backslash before a literal [ or {", pattern)
	}
	if rest, anchored := strings.CutPrefix(strings.TrimPrefix(pattern, "./"), "/"); anchored || strings.HasPrefix(pattern, "./") {
		return glob("/" + strings.TrimSuffix(rest, "/")), nil
	}
	return glob(strings.TrimSuffix(pattern, "/")), nil
}

func (g glob) hasPath() bool { return strings.Contains(string(g), "/") }

// matches is always true for the empty glob.
func (g glob) matches(relative string) bool {
	if !g.hasPath() {
		relative = path.Base(relative)
	}
	return g == "" || doublestar.MatchUnvalidated(strings.TrimPrefix(string(g), "/"), relative)
}

func (g glob) isLiteral() bool { return g != "" && !strings.ContainsAny(string(g), `*?[{\`) }
