// Package frugal keeps a long-lived process small on a shared login node.
// Importing it caps the process at four busy threads. The plugin package imports
// it, so plugin authors need not.
package frugal

import (
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// This cannot wait for main: on a node of a hundred cores, a collection during
// other packages' initialisation already starts dozens of threads.
func init() { runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), 4)) }

const (
	restAfter = 300 * time.Millisecond
	// The call after an unmapping takes a few milliseconds more, so it is rare.
	unmapEvery = 10 * time.Second
)

var resting = sync.OnceValue(func() *time.Timer {
	var unmappedAt atomic.Int64
	return time.AfterFunc(restAfter, func() {
		debug.FreeOSMemory()
		if now := time.Now(); now.Sub(time.Unix(unmappedAt.Load(), 0)) > unmapEvery {
			unmappedAt.Store(now.Unix())
			unmapProgram()
		}
	})
})

// Rest tells that some work has just ended. Unless more follows in a moment, the
// memory that it needed goes back to the system. Go would keep it for minutes.
func Rest() { resting().Reset(restAfter) }
