package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"
)

// withProgress is clientCapabilities for a server that may answer before it has read the project, and so is asked to say when it works.
var withProgress = strings.Replace(clientCapabilities, "{",
	`{"window": {"workDoneProgress": true}, "experimental": {"serverStatusNotification": true},`, 1)

// statusToken stands among the tokens of progress for rust-analyzer's own notification, which covers the pauses between its tasks.
const statusToken = "status"

// An activity is the tasks that a server has begun and not ended.
type activity struct {
	mu    sync.Mutex
	tasks map[string]bool
	// idle is closed when the last task ends, and is nil before the first.
	idle chan struct{}
}

func (a *activity) set(token string, busy bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case busy && len(a.tasks) == 0:
		a.tasks, a.idle = map[string]bool{token: true}, make(chan struct{})
	case busy:
		a.tasks[token] = true
	case a.tasks[token]:
		delete(a.tasks, token)
		if len(a.tasks) == 0 {
			close(a.idle)
		}
	}
}

// ended gives a channel that is closed once the present tasks have ended, or nil if there has never been one.
func (a *activity) ended() <-chan struct{} {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.idle
}

// note takes a notification of progress or status.
func (a *activity) note(params json.RawMessage) {
	var n struct {
		Token     code
		Value     struct{ Kind string }
		Quiescent *bool
	}
	switch _ = json.Unmarshal(params, &n); { // A malformed one says nothing.
	case n.Quiescent != nil:
		a.set(statusToken, !*n.Quiescent)
	case n.Value.Kind == "begin" || n.Value.Kind == "end":
		a.set(string(n.Token), n.Value.Kind == "begin")
	}
}

// awaitIdle waits for a server's tasks. One that is too slow is left running, so that a later check can use its work.
func (p *process) awaitIdle(ctx context.Context) error {
	ended := p.activity.ended()
	if ended == nil {
		return nil
	}
	select {
	case <-ended:
	case <-p.conn.DisconnectNotify(): // The next exchange says why.
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(p.timeout):
		return fmt.Errorf("%s is still reading the project after %v", p.tool, p.timeout)
	}
	return nil
}
