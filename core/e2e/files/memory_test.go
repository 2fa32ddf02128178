package files_test

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"testing"

	"github.com/tcs-mcp/tcs-mcp/core/e2e/rig"
)

// memory sums a field of /proc's file over the server and its descendants, in MiB.
func (s session) memory(file, field string) (total float64) {
	line := regexp.MustCompile(`(?m)^` + field + `:\s+(\d+) kB`)
	for _, process := range s.Family() {
		content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", process.PID, file))
		if match := line.FindSubmatch(content); match != nil {
			kib, _ := strconv.ParseFloat(string(match[1]), 64)
			total += kib / 1024
		}
	}
	return total
}

// fillFolder makes many names quickly, as hard links to a few empty files.
func (s session) fillFolder(dir string, count int) {
	name := func(i int) string { return s.Path(fmt.Sprintf("%s/result-%06d.dat", dir, i)) }
	for i := range count {
		if i%1000 == 0 {
			s.Write(name(i), "")
		} else {
			s.must(os.Link(name(i-i%1000), name(i)))
		}
	}
}

func TestHugeLogAndFolderInLittleMemory(t *testing.T) {
	if runtime.GOOS != "linux" {
		rig.Lacks(t, "Linux's /proc")
	}
	overBoth(t, rig.Options{Release: true}, func(s session) {
		s.must(os.Truncate(s.Write("log", ""), 5<<30))
		s.appendTo("log", "step 1\nstep 2\n完了\n")
		s.fillFolder("many", 100_000)

		equal(s, "the tail", body(s.OK("read_file", `{"path": "log", "tailLines": 2}`)), "step 2\n完了\n")
		s.requireShows(s.OK("list_files", justPath, "many"), `[{"path":"result-000000.dat"`, `"total":100000,"nextOffset":200`)
		s.requireList("the last page", s.listPaths(`{"path": "many", "offset": 99998}`), "result-099998.dat", "result-099999.dat")

		peak := s.memory("status", "VmHWM")
		s.t.Logf("peak RSS %.1f MiB; now RSS %.1f MiB, PSS %.1f MiB", peak, s.memory("status", "VmRSS"), s.memory("smaps_rollup", "Pss"))
		if peak == 0 || peak >= 100 {
			s.t.Errorf("the processes' peaks add up to %.1f MiB", peak)
		}
	})
}
