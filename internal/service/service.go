// Package service answers the requests for one workspace. It only composes: Service.answer is the path of a request.
package service

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"squiggle/internal/access"
	"squiggle/internal/agent/gate"
	"squiggle/internal/agent/observe"
	"squiggle/internal/agent/request"
	"squiggle/internal/agent/scheduler"
	"squiggle/internal/agent/tracker"
	"squiggle/internal/background"
	"squiggle/internal/checkers"
	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/tools"
	"squiggle/internal/tools/search"
	"squiggle/internal/tools/undo"
	"squiggle/internal/trace"
	"squiggle/internal/verify"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
	"squiggle/internal/workspace/atomicwrite"
	"squiggle/lint"
)

// Options say how a Service is run.
type Options struct {
	StateDir string
	// Resident is set in a daemon, which watches the files and works between requests.
	Resident bool
}

// A Service is safe for concurrent use.
type Service struct {
	root       string
	options    Options
	background *background.Group
	duplicates duplicates
	startup    startup
	undo       *observe.Undo
	// policy is that of the last request. It says which files must stay out of every store.
	policy atomic.Pointer[access.Policy]

	// The rest is set once startup has ended.
	checkers  *checkers.Pool
	tracker   *tracker.Tracker
	scheduler *scheduler.Scheduler
	gate      gate.Gate
	tools     *tools.Tools
	observers observe.All
	loops     observe.Loops
	// problems are our own, which each agent is told once.
	problems []string
}

// answer takes one request from the front to the reply. The front makes text of that.
func (s *Service) answer(ctx context.Context, in wire.Request) (r *request.Request, err error) {
	defer s.background.Recover(&err)
	r = request.Parse(in) // settings, path rules and shell commands
	defer adviseTrust(r)
	if s.answerEarly(ctx, r) { // the files are still being listed, and the hook cannot wait
		return r, nil
	}
	defer heartbeat(r)()
	if err := s.attach(r); err != nil { // its agent and its checkers
		return nil, err
	}
	s.tracker.Enter(r)        // sync the files, and attribute their changes to the open calls
	render := s.check(ctx, r) // ask the guard, the checkers, the gate or a tool
	now := s.tracker.Ledger.Now()
	s.observers.Observe(r, now) // loops, silenced errors, undo
	render()                    // word the results in the room that is left
	s.observers.Finish(r, now)  // guides, the trace
	s.tracker.Leave(r)          // save the ledger
	return r, nil
}

// Handle answers a request. If the reply does not reach its reader, the caller must call lost.
func (s *Service) Handle(ctx context.Context, in wire.Request) (reply wire.Reply, lost func()) {
	if in.Event != nil && s.duplicates.repeats(in.Event) {
		return wire.Reply{Duplicate: true}, func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.background.Context, cancel)()
	in.Root = s.root
	if in.Event != nil && in.Event.Kind == wire.SessionStart && s.options.Resident {
		s.background.Go(func(ctx context.Context) { s.warmUp(ctx, in) })
	}
	r, err := s.answer(ctx, in)
	if err != nil {
		return wire.Reply{Error: new(message.From(err))}, func() {}
	}
	return r.Reply, r.Lost
}

// attach waits for the workspace to open, and gives a request its agent and its checkers.
func (s *Service) attach(r *request.Request) error {
	if err := s.startup.wait(); err != nil {
		return fmt.Errorf("%s cannot be read: %w", s.root, err)
	}
	s.policy.Store(r.Policy)
	r.Agent, r.Checkers = s.tracker.Ledger.Agent(r.Caller.Session, r.Caller.Agent), s.checkersFor(r.Request)
	return nil
}

func (s *Service) checkersFor(in wire.Request) *checkers.Set {
	return s.checkers.For(in.Env, in.Caller.Session, in.Event != nil)
}

// heartbeat shows the client of a request that runs tests that the daemon is not stuck, until stop is called or their time is up.
func heartbeat(r *request.Request) (stop func()) {
	if r.Kind != wire.TurnStop && (r.Checks == nil || !r.Checks.Tests) {
		return func() {}
	}
	ctx, cancel := context.WithDeadline(context.Background(), r.Began.Add(verify.MaxTime))
	var beating sync.WaitGroup
	beating.Go(func() {
		for ticks := time.Tick(3 * time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				r.ShowProgress(fmt.Sprintf("running for %v", time.Since(r.Began).Round(time.Second)))
			}
		}
	})
	return func() {
		cancel()
		beating.Wait()
	}
}

// CrashLog is the file in a workspace's state folder that has the traces of our own bugs.
func CrashLog(stateDir string) string { return filepath.Join(stateDir, "crash.log") }

// Open starts a service. It returns at once, and lists the files meanwhile.
func Open(root string, options Options) *Service {
	s := &Service{root: root, options: options, background: background.New(CrashLog(options.StateDir))}
	s.policy.Store(request.Parse(wire.Request{Root: root}).Policy)
	s.undo = &observe.Undo{Journal: undo.Open(undoDir(options.StateDir), root, s.secret), Screen: new(trace.Screen)}
	s.startup.done = make(chan struct{})
	go func() {
		defer close(s.startup.done)
		defer s.background.Recover(&s.startup.err)
		s.startup.err = s.open()
	}()
	return s
}

func undoDir(stateDir string) string { return filepath.Join(stateDir, "undo") }

func (s *Service) secret(path string, text func() ([]byte, error)) bool {
	return s.policy.Load().HiddenWith(path, text)
}

func (s *Service) open() error {
	dir, resident := s.options.StateDir, s.options.Resident
	// An interrupted edit is put right before anything looks at the files. A write that needs the journal says why it cannot have it.
	writer, problems, _ := atomicwrite.Open(filepath.Join(dir, "commit"))
	ws, err := workspace.Open(s.root, workspace.Options{StateDir: filepath.Join(dir, "baseline"), Sweep: !resident, Secret: s.secret})
	if err != nil {
		return err
	}
	s.problems = problems
	s.checkers = checkers.Open(s.root, fspath.Cached(filepath.Join(dir, "cache")), func() lint.Tree {
		now, _ := ws.Peek() // which gives out no change, since a call may be half done
		return now
	})
	traces := observe.OpenTrace(dir, ws)
	s.loops = observe.OpenLoops(dir, s.undo.Screen)
	// The order matters: undo keeps nothing for a call that a loop has stopped, and the trace must see the whole reply.
	s.observers = observe.All{observe.NewResend(), observe.OpenSilenced(dir), observe.Edits{}, s.loops, s.undo,
		observe.Tests{}, observe.OpenGuides(dir, ws.Last(), s.background, resident), traces}
	s.tracker = tracker.Open(tracker.Options{Workspace: ws, Checkers: s.checkers, StateDir: dir, Resident: resident}, s.observers.Changed)
	s.scheduler = scheduler.New(s.background, resident)
	s.gate = gate.Gate{Tracker: s.tracker, Scheduler: s.scheduler}
	s.tools = &tools.Tools{Tracker: s.tracker, Scheduler: s.scheduler, Journal: s.undo.Journal, Writer: writer, Index: search.New(0)}
	s.catchUp(traces)
	return nil
}

// warmUp prepares the checkers for a session.
func (s *Service) warmUp(ctx context.Context, in wire.Request) {
	if s.startup.wait() == nil {
		checkers, now := s.checkersFor(in), s.tracker.Sync()
		s.tracker.HaveBaseline()
		checkers.Warm(ctx, now, "")
	}
}

// Interrupt makes the requests in progress return soon.
func (s *Service) Interrupt() { s.background.Interrupt() }

// Close saves what the next process needs. No request may be in progress.
func (s *Service) Close() error {
	s.background.Interrupt()
	err := s.startup.wait()
	s.background.Close()
	if err != nil {
		return err
	}
	return errors.Join(s.observers.Close(), s.checkers.Close(), s.tracker.Close())
}
