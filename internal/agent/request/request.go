// Package request has a request in progress: what was asked, under which rules, and the reply as it is put together.
package request

import (
	"context"
	"io/fs"
	"slices"
	"sync"
	"time"

	"squiggle/internal/access"
	"squiggle/internal/agent/guard"
	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/config"
	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/shell"
	"squiggle/internal/trace"
	"squiggle/internal/verify"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// A Request belongs to one goroutine.
type Request struct {
	wire.Request
	Began, Answered time.Time
	Settings        *config.Settings
	Policy          *access.Policy

	// Kind and Calls are those of the event, if the request is one.
	Kind  wire.EventKind
	Calls []Call
	// Away is set if the agent stands in another workspace, which judges its commands.
	Away bool

	// These are set once the workspace is open.
	Checkers Checkers
	Agent    ledger.Agent
	// Batches says that the agent's host tells the end of a batch of calls.
	Batches bool
	// Reports says that the reply has the agent's news, and Step is what has changed since the one before.
	Reports bool
	Step    ledger.Step
	// Missed has the edits whose text was not found just once. Their paths are absolute.
	Missed []wire.Replacement
	// Released is set at a stop that the gate has judged, and has not held.
	Released bool

	Reply wire.Reply
	// Notices are those of the reply's messages that nothing would say again.
	Notices message.List
	// Remarks say what happened, for the trace, where the reply does not show it.
	Remarks []trace.Record
	onLost  []func()
}

// Checkers are those for the caller's toolchains.
type Checkers interface {
	Named(name string) lint.Checker
	Concerned(path string, generated bool) []string
	Problems() []string
	Withheld() []string
	Warm(ctx context.Context, tree lint.Tree, path string)
	Compare(ctx context.Context, wait time.Duration, change lint.Change) lint.Outcome
	Check(ctx context.Context, wait time.Duration, request lint.Request) lint.Result
	Navigator() lint.Navigator
	Outliner() lint.Outliner
	Site() lint.Site
	RunTests(ctx context.Context, c verify.Command, before *workspace.Snapshot, progress func(string)) verify.Result
}

// A Call is a tool call with its command parsed. One that is known to write nothing has the reach NoFiles.
type Call struct {
	wire.Call
	Line *shell.Line
	// Files are the workspace's names for Paths.
	Files []string
	// AtRisk is set by the guard.
	AtRisk []guard.AtRisk
}

// noCommand is the line of every call that has none, which spares an edit the start of a parser.
var noCommand = sync.OnceValue(func() *shell.Line { return shell.Read("") })

// Parse reads a request, with the settings and path rules as they are now.
func Parse(in wire.Request) *Request {
	r := &Request{Request: in, Began: time.Now(), Settings: config.Load(in.Root)}
	c := in.Caller
	r.Policy = access.Load(access.Scope{Root: in.Root, Project: c.Project, Home: c.Home, ConfigDir: c.ConfigDir, Added: c.Added,
		Protect: r.Settings.Guard.Protect, Secret: r.Settings.Guard.Secret})
	if in.Event == nil {
		return r
	}
	r.Kind, r.Away = in.Event.Kind, c.Cwd != "" && c.Cwd != in.Root && fspath.Root(c.Cwd, c.Project) != in.Root
	for _, call := range in.Event.Calls {
		line := noCommand()
		if call.Command != "" {
			line = shell.ReadIn(shell.DialectOf(call.Shell), call.Command)
		}
		if line.ReadOnly() {
			call.Reach = wire.NoFiles
		}
		r.Calls = append(r.Calls, Call{Call: call, Line: line, Files: r.InWorkspace(call.Paths...)})
		if call.Missed != nil {
			r.Missed = append(r.Missed, *call.Missed)
		}
	}
	return r
}

// StepName names the step that an event ends, by its last call that could change files. It is empty if there is none.
func (r *Request) StepName() string {
	for _, call := range slices.Backward(r.Calls) {
		if call.Reach != wire.NoFiles {
			return "call " + call.ID
		}
	}
	return ""
}

// Denied reports whether the event's calls will not run.
func (r *Request) Denied() bool {
	return r.Reply.Decision == wire.Deny || r.Reply.Decision == wire.AskUser && r.Caller.Abilities().NoQuestions
}

// Hold decides on the event's calls. The first denial wins, and else the first question.
func (r *Request) Hold(decision wire.Decision, reason ...message.Message) {
	if decision != "" && (r.Reply.Decision == "" || r.Reply.Decision == wire.AskUser && decision == wire.Deny) {
		r.Reply.Decision, r.Reply.Reason = decision, reason
	}
}

// GuardScope says where the guard is to judge the request's calls. now is nil where there is no ledger.
func (r *Request) GuardScope(now *workspace.Snapshot) guard.Scope {
	scope := guard.Scope{Root: r.Root, Cwd: r.Caller.Cwd, Home: r.Caller.Home, Env: r.Env, Policy: r.Policy,
		Rules: r.Settings.Guard.Commands, RulesOff: r.Settings.Guard.Off}
	scope.InGit = func(path string) bool { return now != nil && now.InGit(path) }
	if now != nil {
		scope.Own = r.Agent.Owns
	}
	return scope
}

// Report adds to the main part of the reply, which stands before the notices. If the reply is lost, the caller must have it said again.
func (r *Request) Report(messages ...message.Message) {
	r.Reply.Model = slices.Insert(r.Reply.Model, len(r.Reply.Model)-len(r.Notices), messages...)
}

// Tell adds notices for the model. If the reply is lost, a later one has them.
func (r *Request) Tell(messages ...message.Message) {
	r.Reply.Model, r.Notices = append(r.Reply.Model, messages...), append(r.Notices, messages...)
}

// TellUser is Tell for the user.
func (r *Request) TellUser(messages ...message.Message) {
	r.Reply.User = append(r.Reply.User, messages...)
}

// Room is how many more bytes a hook's reply can take.
func (r *Request) Room() int { return report.HookBudget - r.Reply.Model.Size() }

// Style words findings for the caller.
func (r *Request) Style(budget int) report.Style {
	read := func(path string) ([]byte, error) {
		if !r.MayRead(path) {
			return nil, fs.ErrPermission
		}
		return r.Agent.Ledger().Now().Read(path)
	}
	return report.Style{Show: r.Show, Hidden: r.Policy.Hidden, Read: read, Budget: budget, More: "run_checks or `squiggle check` lists them"}
}

// Remark adds to the trace. name is that of a file, command or guide.
func (r *Request) Remark(kind trace.Kind, name, text string) {
	r.Remarks = append(r.Remarks, trace.Record{Kind: kind, Agent: r.Caller.Agent, Name: name, Text: text})
}

// ShowProgress tells the client that long work goes on.
func (r *Request) ShowProgress(text string) {
	if r.Progress != nil && text != "" {
		r.Progress(text)
	}
}

// OnLost adds to what Lost does.
func (r *Request) OnLost(retract func()) { r.onLost = append(r.onLost, retract) }

// Lost takes back the record of all that the reply told, which has not reached its reader.
func (r *Request) Lost() {
	for _, retract := range r.onLost {
		retract()
	}
}
