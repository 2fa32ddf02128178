// Package safely runs work so that a panic becomes an error. A server that dies
// is not started again, so every goroutine that does real work goes through here.
package safely

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"sync"
)

// Do runs one task.
func Do(task func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error in tcs-mcp: %v. Please report it with this trace:\n%.3000s", cause, debug.Stack())
		}
	}()
	return task()
}

// Together runs tasks side by side, so that they share a round trip. It waits for
// all, and returns the error of the first in the list that failed.
func Together(tasks ...func() error) error {
	errs := make([]error, len(tasks))
	var others sync.WaitGroup
	for i := len(tasks) - 1; i > 0; i-- {
		others.Go(func() { errs[i] = Do(tasks[i]) })
	}
	if len(tasks) > 0 {
		errs[0] = Do(tasks[0])
	}
	others.Wait()
	return cmp.Or(errs...)
}
