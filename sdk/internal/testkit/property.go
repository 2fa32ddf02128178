package testkit

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Property checks the same cases on each run, unless -rapid.seed chooses others.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	rapid.Check(t, property)
}
