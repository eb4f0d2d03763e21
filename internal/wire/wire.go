// Package wire has the requests that the fronts send to a workspace's daemon, the
// replies, and the client. It links almost nothing, since the hook links it.
//
// A connection carries one request. The daemon sends a byte to show that it is
// alive, reads the request and writes the reply, each as a line of JSON. Lines of progress
// can come first, and each renews the wait. The client sends a byte back once the reply has reached its reader.
// Builds of different ages talk to each other, so within one Protocol fields are added and never changed.
package wire

import (
	"time"

	"squiggle/internal/host"
	"squiggle/internal/message"
)

// Protocol is the version of these types. A daemon refuses a request of an earlier one.
const Protocol = 2

// A Request has exactly one of its operations set.
type Request struct {
	Protocol int
	Build    Build
	Root     string // the workspace
	Caller   Caller
	// Env has the caller's toolchain variables.
	Env []string
	// Wait is the longest wait for checkers. At a stop it is StopWait, if that is longer.
	Wait, StopWait time.Duration

	// Progress, if set, hears of long work as it goes on.
	Progress func(text string) `json:"-"`
	// GuardOnly asks for no more than the guard's verdict on Event.
	GuardOnly bool `json:",omitempty"`

	Event  *Event  `json:",omitempty"`
	Edit   *Edit   `json:",omitempty"`
	Search *Search `json:",omitempty"`
	Read   *Read   `json:",omitempty"`
	Find   *Find   `json:",omitempty"`
	Rename *Rename `json:",omitempty"`
	Checks *Checks `json:",omitempty"`
	Undo   *Undo   `json:",omitempty"`
	Goal   *Goal   `json:",omitempty"`
	// Mend is a host's own edit that is about to run.
	Mend *Replacement `json:",omitempty"`
	// Agents asks what the workspace's agents are doing, and Status what its daemon holds.
	Agents bool `json:",omitempty"`
	Status bool `json:",omitempty"`
	Stop   bool `json:",omitempty"`
}

// A Caller is who asks, from where, and under which host's path rules.
type Caller struct {
	Host    string // the name of its adapter; empty if unknown
	Session string
	Agent   string // empty for the session's main agent
	Call    string // the host's id of the tool call
	// Hooked is set when a hook sent the request or announced the call. Hooks then do the reporting.
	Hooked bool
	// Approved is set when our hook spared the call the host's prompt.
	Approved bool

	Cwd  string // where the agent stands, with links resolved
	Mode string // the host's permission mode
	// ReadOnly is set when the host lets its agent write nothing. Then no tool writes, and no test runs.
	ReadOnly bool

	Project, Home, ConfigDir string   // where the host's settings are
	Added                    []string // more folders that the host has opened to the agent

}

// Abilities are those that the caller's host declares.
func (c Caller) Abilities() host.Abilities { return host.Named(c.Host).Abilities }

// A Reply answers any request.
type Reply struct {
	// Text is the output of a tool or a command, and Error why it was refused.
	Text  string           `json:",omitempty"`
	Error *message.Message `json:",omitempty"`
	// Model is what to tell the model, and User what to tell the user behind a host.
	Model, User message.List `json:",omitempty"`
	Hold        bool         `json:",omitempty"` // the agent may not stop yet
	Allow       bool         `json:",omitempty"` // the tool call needs no prompt
	// Decision holds a tool call, for the Reason given.
	Decision Decision     `json:",omitempty"`
	Reason   message.List `json:",omitempty"`
	// Nested are the workspaces under this one that must hear of the same BeforeCall.
	Nested []string `json:",omitempty"`
	// Daemon answers Request.Status.
	Daemon *DaemonStatus `json:",omitempty"`
	// Mended answers Request.Mend with an edit that will apply, if the one sent would miss only on whitespace.
	Mended *Replacement `json:",omitempty"`
	// Duplicate says that the event has been answered already, through another wiring of the hook.
	Duplicate bool `json:",omitempty"`
	// Progress is set in a line that comes before the reply.
	Progress string `json:",omitempty"`
	// Retired says that the daemon has left to make way for the caller's newer build.
	Retired bool `json:",omitempty"`
}

// Output gives, as text, all of a reply that is for the caller of a tool or a command.
func (r Reply) Output() string {
	text := r.Text
	if r.Error != nil {
		text = r.Error.Error()
	}
	if text != "" && len(r.Model) > 0 {
		text += "\n"
	}
	return text + r.Model.Render()
}

// A DaemonStatus is what a daemon is and holds.
type DaemonStatus struct {
	Version, StateDir             string
	Pid, Files, Agents, Squiggles int
	Up                            time.Duration
}

// A Decision holds a tool call. With none, the host's own permissions apply.
type Decision string

const (
	AskUser Decision = "ask"
	Deny    Decision = "deny"
)

// EventKind is a moment in an agent's work, whatever a host calls it.
type EventKind string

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
	// Prompt is what the user wrote, clipped to MaxText.
	Prompt string `json:",omitempty"`
	// Start says how a session starts.
	Start Start `json:",omitempty"`
	// Alone, at a TurnStop, is set if the host says that nothing runs in the background.
	Alone bool `json:",omitempty"`
	// Digest identifies the payload, and Wiring the setting or plugin that ran the hook.
	Digest, Wiring string `json:",omitempty"`
}

// MaxText is the most bytes of a prompt, or of a call's input or output, that an event carries.
const MaxText = 16 << 10

// A Start is the way in which a session starts.
type Start string

const (
	Fresh     Start = ""
	Resumed   Start = "resume"
	Compacted Start = "compact"
)

// Reach says which files a tool call may change.
type Reach string

const (
	NoFiles    Reach = ""
	NamedFiles Reach = "named"
	AnyFiles   Reach = "any"
)

// A Call is a tool call in an event.
type Call struct {
	ID, Tool   string
	Reach      Reach    `json:",omitempty"`
	Paths      []string `json:",omitempty"` // absolute; with NoFiles, those that it reads
	Background bool     `json:",omitempty"`
	// Command is the whole line that a shell tool runs, and Dir its folder if that is not the agent's.
	Command, Dir string `json:",omitempty"`
	// Shell is the name or path of the shell that runs Command. Empty means Bash.
	Shell string `json:",omitempty"`
	// Patch is the text of an apply_patch call that has not run yet.
	Patch string `json:",omitempty"`
	// Input is the arguments, as JSON, and Output the result of a call that has ended. Each is clipped to MaxText.
	Input, Output string `json:",omitempty"`
	// Failed is set if the host says that the call failed.
	Failed bool `json:",omitempty"`
	// Took is how long a call that has ended ran, if the host says.
	Took time.Duration `json:",omitempty"`
	// Own is set for one of squiggle's tools, which can be approved.
	Own bool `json:",omitempty"`
	// Grep is set for a host's own search or reading of many files. It starts at Dir, which may be a file.
	Grep *Grep `json:",omitempty"`
	// Shows is, for one of squiggle's tools that quotes many files, a search that finds those files.
	Shows *Search `json:",omitempty"`
	// Missed is the host's own edit, if the host did not find its text just once.
	Missed *Replacement `json:",omitempty"`
}

// A Grep is a host's search in ripgrep's terms. It takes hidden files too.
type Grep struct {
	Pattern                        string // "" matches every line
	Literal, IgnoreCase, Multiline bool
	NamesOnly                      bool // it prints no line
	Globs                          []string
	Type                           string
	// Ignored says that it takes ignored files, and Ripgrep that a glob or an .ignore file can bring them in.
	Ignored, Ripgrep bool
	// AnyCase says that globs ignore case.
	AnyCase bool
	// Without says how to leave files out. "{}" stands for their names, as a glob.
	Without string
}

// A Replacement is one edit of one file. Like the types below, it decodes from the arguments of an MCP tool.
type Replacement struct {
	Path    string `json:"file_path"`
	Old     string `json:"old_string"`
	New     string `json:"new_string"`
	All     bool   `json:"replace_all"`
	AllName string `json:",omitempty"` // what the host's tool calls All, if not replace_all
}

// Edit is edit_file.
type Edit struct {
	Edits  []Replacement
	DryRun bool `json:"dry_run"`
}

// Search is search_code.
type Search struct {
	Pattern        string
	Regex          bool
	IgnoreCase     bool `json:"ignore_case"`
	Path, Glob     string
	Context        int
	Output         string
	Limit, Offset  int
	IncludeIgnored bool `json:"include_ignored"`
}

// Read is read_file.
type Read struct {
	Path          string `json:"file_path"`
	Offset, Limit int
	Symbol        string
	Outline       bool
}

// Find is find_symbol.
type Find struct {
	Name       string
	Path       string `json:"file_path"`
	References bool
}

// Rename is rename_symbol.
type Rename struct {
	Name    string
	NewName string `json:"new_name"`
	Path    string `json:"file_path"`
	DryRun  bool   `json:"dry_run"`
}

// Checks is run_checks.
type Checks struct {
	Paths      []string
	All, Tests bool
}

// Goal is set_goal.
type Goal struct {
	Goal     string
	Criteria []Criterion
}

// A Criterion is part of a goal. If it has a Command, that passes when it is met.
type Criterion struct{ Text, Command string }

// Undo is `squiggle undo`.
type Undo struct {
	List bool
	Step int // 0 for the last
	// Paths are absolute. They are bytes, since a file's name need not be UTF-8.
	Paths                       [][]byte
	Prompt, Redo, Force, DryRun bool
}
