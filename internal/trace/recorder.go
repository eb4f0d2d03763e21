package trace

import (
	"encoding/json"
	"os"
	"slices"
	"sync"
	"time"

	"squiggle/internal/access"
	"squiggle/internal/workspace"
)

// A Recorder writes what one workspace sees into the traces of its sessions. Its
// callers only queue: diffs, redaction and writing happen behind them, in order.
//
// A trace grows only with its session's own requests. The changes that come between
// them wait in a backlog. Where some were missed, the trace gets a new Base.
type Recorder struct {
	writer   writer
	handover string // the file that tells the next process which sessions have missed nothing
	queue    chan func()
	wake     chan struct{} // ends the delay
	done     chan struct{}

	mu       sync.Mutex
	backlogs map[string]*backlog // by session
	last     Request             // of any session
}

// A Request is one that has been answered, as it was: the recorder takes the secrets out.
type Request struct {
	Session, Host string
	// Project is where the host started, if it says.
	Project string
	// Record has absolute paths, and always its Cwd.
	Record  Record
	Remarks []Record
	// Open has all squiggles that the session has in the workspace.
	Open []Current
	// Unchecked has all of its gaps there.
	Unchecked []Gap
	Now       *workspace.Snapshot
	Policy    *access.Policy
}

// A Seen change has the call that made it, if that is known.
type Seen struct {
	workspace.Change
	Time                       time.Time
	Session, Agent, Call, Tool string
}

type backlog struct {
	changes  []Seen
	others   int  // how many of them are not the session's own
	complete bool // the trace and these changes together give the present
	asked    time.Time
}

const (
	// maxOthers is how many changes of others a backlog takes. A new Base is cheaper than the diffs of a large checkout.
	maxOthers = 200
	// maxQueue is how many requests may wait for a disk that has stalled.
	maxQueue = 4096
	// writeDelay keeps the writing of a step from taking a core from the step's own check and hooks.
	writeDelay = 40 * time.Millisecond
)

// NewRecorder starts a recorder. It keeps the file handover between processes.
func NewRecorder(store Store, root string, ws *workspace.Workspace, handover string) *Recorder {
	r := &Recorder{
		writer:   writer{store: store, root: root, ws: ws, sessions: map[string]*traceState{}},
		handover: handover, queue: make(chan func(), maxQueue), wake: make(chan struct{}, 1), done: make(chan struct{}),
		backlogs: map[string]*backlog{},
	}
	// The file is removed when it is read, since it is out of date from then on.
	var left handoverFile
	data, err := os.ReadFile(handover)
	usable := err == nil && os.Remove(handover) == nil && ws.Resumed()
	if usable && json.Unmarshal(data, &left) == nil && left.Version == Version {
		for session, asked := range left.Sessions {
			r.backlogs[session] = &backlog{complete: true, asked: asked}
		}
	}
	go r.work()
	return r
}

func (r *Recorder) work() {
	defer close(r.done)
	for job := range r.queue {
		select {
		case <-time.After(writeDelay):
		case <-r.wake:
		}
		for job(); len(r.queue) > 0; {
			(<-r.queue)()
		}
	}
}

type handoverFile struct {
	Version  int                  `json:"version"`
	Sessions map[string]time.Time `json:"sessions"`
}

// Saw takes the changes between two snapshots. Calls of Saw and Answered must come in the order of the snapshots.
func (r *Recorder) Saw(changes []Seen) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range changes {
		if c.Session != "" && r.backlogs[c.Session] == nil {
			r.backlogs[c.Session] = new(backlog)
		}
	}
	for session, b := range r.backlogs {
		for _, c := range changes {
			b.changes = append(b.changes, c)
			if c.Session != session {
				b.others++
			}
		}
		if b.others > maxOthers {
			// What the session itself did to a file that others changed too goes into the Base.
			mixed := map[string]bool{}
			for _, c := range b.changes {
				mixed[c.Path] = mixed[c.Path] || c.Session != session
			}
			b.changes = slices.DeleteFunc(b.changes, func(c Seen) bool { return mixed[c.Path] })
			b.others, b.complete = 0, false
			if len(b.changes) == 0 {
				delete(r.backlogs, session)
			}
		}
	}
}

// Answered records a request, after the changes that led up to it.
func (r *Recorder) Answered(request Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var b backlog
	if waiting := r.backlogs[request.Session]; waiting != nil {
		b = *waiting
	}
	delete(r.backlogs, request.Session)
	r.last = request
	select {
	case r.queue <- func() { r.writer.write(request, b) }:
		if request.Record.Kind != SessionEnd {
			r.backlogs[request.Session] = &backlog{complete: true, asked: request.Record.Time}
		}
	default:
	}
}

// Pause forgets the changes that wait, for while tracing is off.
func (r *Recorder) Pause() {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.backlogs)
}

// Flush waits until all that was answered is written.
func (r *Recorder) Flush() {
	written := make(chan struct{})
	r.queue <- func() { close(written) }
	select {
	case r.wake <- struct{}{}:
	default:
	}
	<-written
}

// Close writes what is left. No other call may be in progress.
func (r *Recorder) Close() {
	close(r.queue)
	close(r.wake)
	<-r.done
	left := handoverFile{Version, map[string]time.Time{}}
	for session, b := range r.backlogs {
		if b.complete && len(b.changes) > b.others && r.last.Policy != nil { // its call is still running
			r.writer.write(Request{Session: session, Now: r.last.Now, Policy: r.last.Policy}, *b)
			b.changes = nil
		}
		if b.complete && len(b.changes) == 0 && !r.writer.failed(session) && time.Since(b.asked) < 24*time.Hour {
			left.Sessions[session] = b.asked
		}
	}
	if data, err := json.Marshal(left); err == nil && len(left.Sessions) > 0 {
		_ = os.WriteFile(r.handover, data, 0o600) // without it, each trace gets a new Base
	}
}
