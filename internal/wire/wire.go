// Package wire has the requests that the fronts send to a workspace's daemon, the
// replies, and the client. It uses the standard library only, since the hook links it.
//
// A connection carries one request. The daemon sends a byte to show that it is
// alive, reads the request and writes the reply, each as a line of JSON. The
// client sends a byte back once the reply has reached its reader.
// Builds of different ages talk to each other, so fields are added and never changed.
package wire

import "time"

// A Request has exactly one of its operations set.
type Request struct {
	Build  Build
	Root   string // the workspace
	Caller Caller
	// Env has the caller's toolchain variables.
	Env []string
	// Wait is the longest wait for checkers.
	Wait time.Duration

	Event  *Event  `json:",omitempty"`
	Edit   *Edit   `json:",omitempty"`
	Search *Search `json:",omitempty"`
	Read   *Read   `json:",omitempty"`
	Find   *Find   `json:",omitempty"`
	Rename *Rename `json:",omitempty"`
	Checks *Checks `json:",omitempty"`
	Undo   *Undo   `json:",omitempty"`
	Status bool    `json:",omitempty"`
	Stop   bool    `json:",omitempty"`
}

// A Caller is who asks, from where, and under which host's path rules.
type Caller struct {
	Session string
	Agent   string // empty for the session's main agent
	Call    string // the host's id of the tool call
	// Hooked is set when a hook sent the request or announced the call. Hooks then do the reporting.
	Hooked bool
	// Approved is set when our hook spared the call the host's prompt.
	Approved bool

	Cwd  string // where the agent stands, with links resolved
	Mode string // the host's permission mode

	Project, Home, ConfigDir string   // where the host's settings are
	Added                    []string // more folders that the host has opened to the agent
}

// A Reply answers any request.
type Reply struct {
	Text   string `json:",omitempty"` // for the model, or for the person who ran a command
	Failed bool   `json:",omitempty"` // Text says why the request was refused
	Person string `json:",omitempty"` // for the person behind a host
	Hold   bool   `json:",omitempty"` // the agent may not stop yet
	Allow  bool   `json:",omitempty"` // the tool call needs no prompt
	// Retired says that the daemon has left to make way for the caller's newer build.
	Retired bool `json:",omitempty"`
}

// EventKind is a moment in an agent's work, whatever a host calls it.
type EventKind string

// The kinds of event.
const (
	SessionStart EventKind = "session-start"
	Prompt       EventKind = "prompt"
	TaskDone     EventKind = "task-done" // background calls have ended
	BeforeCall   EventKind = "before-call"
	AfterCall    EventKind = "after-call"
	AfterBatch   EventKind = "after-batch" // all calls of one model turn have ended
	AgentStop    EventKind = "agent-stop"  // a subagent is done
	TurnStop     EventKind = "turn-stop"
	SessionEnd   EventKind = "session-end"
)

// An Event is what a hook saw.
type Event struct {
	Kind  EventKind
	Calls []Call `json:",omitempty"`
}

// Reach says which files a tool call may change.
type Reach string

// The reaches of a call.
const (
	NoFiles    Reach = ""
	NamedFiles Reach = "named"
	AnyFiles   Reach = "any"
)

// A Call is a tool call in an event.
type Call struct {
	ID, Tool   string
	Reach      Reach    `json:",omitempty"`
	Paths      []string `json:",omitempty"` // absolute
	Background bool     `json:",omitempty"`
	// Took is how long a call that has ended ran, if the host says.
	Took time.Duration `json:",omitempty"`
	// Own is set for one of squiggle's tools, which can be approved.
	Own bool `json:",omitempty"`
	// Missed is the host's own edit, if the host did not find its text just once.
	Missed *Replacement `json:",omitempty"`
}

// A Replacement is one edit of one file.
type Replacement struct {
	Path, Old, New string
	All            bool
}

// Edit is edit_file.
type Edit struct {
	Edits  []Replacement
	DryRun bool
}

// Search is search_code.
type Search struct {
	Pattern           string
	Regex, IgnoreCase bool
	Path, Glob        string
	Context           int
	Output            string
	Limit, Offset     int
	IncludeIgnored    bool
}

// Read is read_file.
type Read struct {
	Path          string
	Offset, Limit int
	Symbol        string
	Outline       bool
}

// Find is find_symbol.
type Find struct {
	Name, Path string
	References bool
}

// Rename is rename_symbol.
type Rename struct {
	Name, NewName, Path string
	DryRun              bool
}

// Checks is run_checks.
type Checks struct {
	Paths []string
	All   bool
}

// Undo is `squiggle undo`.
type Undo struct {
	List bool
	Step int // 0 for the last
}
