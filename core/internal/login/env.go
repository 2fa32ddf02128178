package login

import (
	"slices"
	"strings"
)

// Env is an environment, as NAME=value. It is never changed in place.
type Env []string

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	for _, variable := range e {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// With returns a copy in which the variable is set.
func (e Env) With(name, value string) Env {
	others := slices.DeleteFunc(slices.Clone(e), func(variable string) bool { return strings.HasPrefix(variable, name+"=") })
	return append(others, name+"="+value)
}
