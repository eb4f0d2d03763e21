// Package background runs the work that outlasts a request, and keeps a bug in any work from ending the process.
package background

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"sync"

	"squiggle/internal/redact"
)

// A Group is the background work of one service.
type Group struct {
	// Context ends with Interrupt.
	Context   context.Context
	Interrupt context.CancelFunc

	crashLog string
	running  sync.WaitGroup
}

// New makes a group that writes the trace of a bug to the file crashLog.
func New(crashLog string) *Group {
	g := &Group{crashLog: crashLog}
	g.Context, g.Interrupt = context.WithCancel(context.Background())
	return g
}

// Go starts some work. A panic in it is only logged: the request that needs the result will meet the same bug, and say so.
func (g *Group) Go(work func(context.Context)) {
	g.running.Go(func() {
		defer g.Recover(new(error))
		work(g.Context)
	})
}

// Close interrupts all work, and waits for it.
func (g *Group) Close() {
	g.Interrupt()
	g.running.Wait()
}

// Recover, when deferred, turns a panic into an error.
func (g *Group) Recover(err *error) {
	fault := recover()
	if fault == nil {
		return
	}
	*err = fmt.Errorf("squiggle has a bug; its trace is in %s", g.crashLog)
	if os.WriteFile(g.crashLog, fmt.Appendf(nil, "%s\n%s", redact.Text(fmt.Sprint(fault)), debug.Stack()), 0o600) != nil {
		*err = fmt.Errorf("squiggle has a bug: %.200v", fault)
	}
}
