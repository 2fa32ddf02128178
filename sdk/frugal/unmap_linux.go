package frugal

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// unmapProgram lets go of the program's code and tables. Start-up touches nearly
// all of them once; the pages that are in real use come back from the page cache.
func unmapProgram() {
	self, _ := os.Executable()
	smaps, _ := os.ReadFile("/proc/self/smaps")
	var start, end uintptr
	for line := range strings.Lines(string(smaps)) {
		var mode string
		if self != "" && strings.HasSuffix(line, " "+self+"\n") {
			if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &mode); err != nil || strings.Contains(mode, "w") {
				start = 0
			}
		} else if size, ok := strings.CutPrefix(line, "Anonymous:"); ok {
			// Pages that differ from the file, as after relocation, could not come back.
			if start != 0 && strings.TrimSpace(size) == "0 kB" {
				_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_DONTNEED)
			}
			start = 0
		}
	}
}
