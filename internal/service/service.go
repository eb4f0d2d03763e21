// Package service answers the requests for one workspace, by composing the
// workspace, the ledger, the checkers and the tools.
package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"squiggle/internal/access"
	"squiggle/internal/agent/ledger"
	"squiggle/internal/checkers"
	"squiggle/internal/config"
	"squiggle/internal/redact"
	"squiggle/internal/shell"
	"squiggle/internal/tools/edit"
	"squiggle/internal/tools/search"
	"squiggle/internal/tools/undo"
	"squiggle/internal/trace"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
	"squiggle/internal/workspace/atomicwrite"
)

// Options say how a Service is run.
type Options struct {
	StateDir string
	// Resident is set in a daemon, which watches the files and works between requests.
	Resident bool
}

// A Service is safe for concurrent use.
type Service struct {
	root    string
	options Options
	// ctx ends, and background waits for, the work that outlasts a request.
	ctx        context.Context
	interrupt  context.CancelFunc
	background sync.WaitGroup

	opened   chan struct{} // closed once the fields down to writer are set
	openErr  error
	ws       *workspace.Workspace
	store    *store
	journal  *undo.Journal
	screen   trace.Screen
	checkers *checkers.Set
	tracer   *tracer
	library  *library
	writer   *atomicwrite.Writer

	index      *search.Index
	misses     edit.Misses
	echoes     echoes
	backlog    backlog
	lastPolicy atomic.Pointer[access.Policy]
	// writing is held from reading the files of an edit to writing them.
	writing sync.Mutex

	mu       sync.Mutex // guards all below
	now      *workspace.Snapshot
	ticks    map[string]int // by checker, counts the changes that concern it
	ledger   *ledger.Ledger
	runners  map[*ledger.Lane]*runner
	troubles []string // of our own, which each agent is told once
	// fresh is set while no baseline is older than this process.
	fresh bool
	// unsaved is set while a write of the ledger is due.
	unsaved    bool
	encodeTook time.Duration // by the last one
}

// Open starts a service. It returns at once, and reads the files meanwhile.
func Open(root string, options Options) *Service {
	s := &Service{root: root, options: options, opened: make(chan struct{}), index: search.New(0), ticks: map[string]int{}, runners: map[*ledger.Lane]*runner{}}
	s.ctx, s.interrupt = context.WithCancel(context.Background())
	go func() {
		defer close(s.opened)
		defer s.survive(&s.openErr)
		s.openErr = s.open()
	}()
	return s
}

func (s *Service) open() (err error) {
	dir := s.options.StateDir
	// An interrupted edit is put right before anything looks at the files.
	var notes []string
	s.writer, notes, _ = atomicwrite.Open(filepath.Join(dir, "commit")) // a write that needs the journal says why it cannot have it
	s.lastPolicy.Store(policyOf(wire.Request{Root: s.root}, config.Load(s.root)))
	s.ws, err = workspace.Open(s.root, workspace.Options{StateDir: filepath.Join(dir, "baseline"), Sweep: !s.options.Resident, Secret: s.secretWith})
	if err != nil {
		return err
	}
	s.journal = undo.Open(filepath.Join(dir, "undo"), s.root, s.secretWith)
	s.troubles = notes
	if why := s.ws.Limited(); why != "" {
		s.troubles = append(s.troubles, "only the files that edit tools name are checked here, and not their users: "+why)
	}
	s.checkers = checkers.Open(s.root, filepath.Join(dir, "cache"), s.onDisk)
	s.tracer, s.library = openTracer(s), openLibrary(s)
	s.resume()
	s.catchUp()
	return nil
}

// secretWith reports whether a version of a file must stay out of every store.
func (s *Service) secretWith(rel string, text func() ([]byte, error)) bool {
	return s.lastPolicy.Load().HiddenWith(rel, text)
}

// Interrupt makes the requests in progress return soon.
func (s *Service) Interrupt() { s.interrupt() }

// Close saves what the next process needs. No request may be in progress.
func (s *Service) Close() error {
	s.interrupt()
	if <-s.opened; s.openErr != nil {
		return s.openErr
	}
	s.background.Wait()
	_ = s.journal.Flush() // there is nobody to tell
	s.tracer.close()
	s.ledger.Leave(s.now)
	data, texts, err := s.ledger.EncodeWhole()
	return errors.Join(err, s.checkers.Close(), s.ws.Close(texts...), s.store.close(data))
}

// A request is a wire.Request in progress.
type request struct {
	wire.Request
	*Service
	ctx      context.Context
	deadline time.Time // for checkers
	settings *config.Settings
	policy   *access.Policy
	retract  []func() // undo, under mu, the record of what the reply tells
	began    time.Time
	remarks  []remark
	lines    map[string]*shell.Line // by their text
	person   string                 // what to add for the person behind the host
}

// A remark is something that happened in a request, and that its reply's text does not show as data.
type remark struct {
	kind remarkKind
	// name is that of the file, command or guide that it concerns.
	name, text string
}

func (r *request) remark(kind remarkKind, name, text string) {
	r.remarks = append(r.remarks, remark{kind, name, text})
}

type remarkKind string

const (
	missedEdit remarkKind = "missed-edit"
	looped     remarkKind = "loop"
	silenced   remarkKind = "silenced"
	guided     remarkKind = "guide"
	passed     remarkKind = "verify-passed"
	failed     remarkKind = "verify-failed"
	unverified remarkKind = "verify-unchecked"
)

// Handle answers a request. If the reply does not reach its reader, the caller must call lost.
func (s *Service) Handle(ctx context.Context, in wire.Request) (reply wire.Reply, lost func()) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	r := &request{Request: in, Service: s, ctx: ctx, began: time.Now(), deadline: time.Now().Add(in.Wait)}
	reply, err := r.dispatch()
	if err != nil {
		reply = wire.Reply{Failed: true, Text: err.Error()}
	}
	r.trace(reply)
	return reply, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, f := range r.retract {
			f()
		}
	}
}

func (r *request) dispatch() (reply wire.Reply, err error) {
	defer r.survive(&err)
	if r.Event != nil && r.echoes.repeats(r.Event) {
		return wire.Reply{Duplicate: true}, nil
	}
	if r.Event != nil && r.Event.Kind == wire.SessionStart && r.options.Resident {
		r.background.Go(r.warmUp)
	}
	if reply, ok := r.answerEarly(); ok {
		return reply, nil
	}
	if r.Event != nil && r.Event.Kind == wire.TurnStop || r.Checks != nil && r.Checks.Tests {
		defer r.heartbeat()()
	}
	if <-r.opened; r.openErr != nil {
		return reply, fmt.Errorf("%s cannot be read: %w", r.root, r.openErr)
	}
	r.checkers.Adapt(r.Env, r.Event != nil)
	r.settings = r.checkers.Settings()
	r.policy = policyOf(r.Request, r.settings)
	r.lastPolicy.Store(r.policy)
	switch {
	case r.Event != nil:
		return r.event(*r.Event), nil
	case r.Edit != nil:
		reply.Text, err = r.edit(*r.Edit)
	case r.Search != nil:
		reply.Text, err = r.search(*r.Search)
	case r.Read != nil:
		reply.Text, err = r.read(*r.Read)
	case r.Find != nil:
		reply.Text, err = r.find(*r.Find)
	case r.Rename != nil:
		reply.Text, err = r.rename(*r.Rename)
	case r.Checks != nil:
		reply.Text, err = r.checks(*r.Checks)
	case r.Undo != nil:
		reply.Text, err = r.undo(*r.Undo)
	case r.Goal != nil:
		reply.Text, err = r.setGoal(*r.Goal)
	case r.Agents:
		reply.Text = r.agents()
	case r.Mend != nil:
		reply = r.mend(*r.Mend)
	case r.Status:
		reply.Text = r.status()
	default:
		err = errors.New("this squiggle does not know that request")
	}
	return reply, err
}

func (s *Service) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// CrashLog is the file in a workspace's state folder that has the traces of our own faults.
func CrashLog(stateDir string) string { return filepath.Join(stateDir, "crash.log") }

// survive, when deferred, turns a panic into an error.
func (s *Service) survive(err *error) {
	fault := recover()
	if fault == nil {
		return
	}
	name := CrashLog(s.options.StateDir)
	*err = fmt.Errorf("squiggle has a bug; its trace is in %s", name)
	if s.options.StateDir == "" || os.WriteFile(name, fmt.Appendf(nil, "%s\n%s", redact.Text(fmt.Sprint(fault)), debug.Stack()), 0o600) != nil {
		*err = fmt.Errorf("squiggle has a bug: %.200v", fault)
	}
}

func (r *request) status() (text string) {
	r.locked(func() {
		r.sync()
		agents, open := 0, 0
		for a := range r.ledger.Agents() {
			agents, open = agents+1, open+len(a.Answerable(nil))
		}
		text = fmt.Sprintf("files      %d\nagents     %d\nsquiggles  %d open\nstate      %s", len(r.now.Files()), agents, open, r.options.StateDir)
	})
	return text
}
