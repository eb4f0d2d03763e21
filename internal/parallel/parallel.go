// Package parallel deals numbered jobs out to a few goroutines.
package parallel

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// maxWorkers leaves the cores of a large machine to the agent's own commands.
const maxWorkers = 8

// Each does the jobs below n, until ctx ends, and waits for them. A single one runs on the caller's goroutine.
// A job's panic reaches the caller.
func Each(ctx context.Context, n int, job func(i int)) {
	Share(ctx, n, maxWorkers, func(turns iter.Seq[int]) {
		for i := range turns {
			job(i)
		}
	})
}

// Share is Each for workers that have state of their own. There are at most so many, and one for each processor.
func Share(ctx context.Context, n, most int, worker func(turns iter.Seq[int])) {
	count := min(runtime.GOMAXPROCS(0), most, n)
	if count == 0 {
		return
	}
	// Neighbours mostly share a folder, so a worker takes a few at once where there are many.
	run := min(1+n/(64*count), 16)
	var next atomic.Int64
	turns := func(yield func(int) bool) {
		for {
			end := int(next.Add(int64(run)))
			for i := end - run; i < end; i++ {
				if i >= n || ctx.Err() != nil || !yield(i) {
					return
				}
			}
		}
	}
	var failed atomic.Pointer[string]
	work := func() {
		defer func() {
			if r := recover(); r != nil {
				failed.CompareAndSwap(nil, new(fmt.Sprintf("%v\n%s", r, debug.Stack())))
			}
		}()
		worker(turns)
	}
	var workers sync.WaitGroup
	for range count - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	if message := failed.Load(); message != nil {
		panic(*message)
	}
}
