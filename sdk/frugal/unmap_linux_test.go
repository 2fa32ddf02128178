package frugal

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"testing"
)

func residentFileKiB(t *testing.T) (kib int) {
	status, err := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "RssFile:")
	if _, scanErr := fmt.Sscan(rest, &kib); err != nil || scanErr != nil {
		t.Fatal(err, scanErr)
	}
	return kib
}

func TestUnmappingFreesPagesThatComeBackIntact(t *testing.T) {
	stack := func() string { return string(debug.Stack()) } // reads the program's tables
	stack()
	before := residentFileKiB(t)
	unmapProgram()
	if after := residentFileKiB(t); after >= before || !strings.Contains(stack(), t.Name()) {
		t.Errorf("%d KiB of files were resident before, and %d after", before, after)
	}
}
