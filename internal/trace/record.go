// Package trace keeps a record of each session, and reads it back.
//
// A trace is a file of JSON Lines that only grows. Each workspace in which the session
// works appends to it, so every record names its workspace. Within one workspace the
// records are in the order of events: a call, the changes it made, its result, and
// then what became of squiggles. Secrets are out of a record before it is written.
package trace

import (
	"strconv"
	"time"

	"squiggle/internal/wire"
)

// Version is that of the records that this build writes. Fields and kinds can be added within a version.
const Version = 1

// A Kind says what a record is of.
type Kind string

// The kinds of record for an event of the host's. They have wire's names.
const (
	SessionStart Kind = "session-start"
	Prompt       Kind = "prompt"
	TaskDone     Kind = "task-done"
	BeforeCall   Kind = "before-call"
	AfterCall    Kind = "after-call"
	AfterBatch   Kind = "after-batch"
	AgentStop    Kind = "agent-stop"
	TurnStop     Kind = "turn-stop"
	SessionEnd   Kind = "session-end"
)

// The kinds of record for other requests.
const (
	Tool Kind = "tool" // one of squiggle's own tools ran; Told is its result
	Mend Kind = "mend" // a host's edit was looked at before it ran; Name is its file
)

// The kinds of record for files.
const (
	// Began has a Base. It is a workspace's first record, and comes again wherever changes
	// may have been missed. The files are then those of the commit, with the Earlier changes that follow.
	Began   Kind = "base"
	Changed Kind = "change"
)

// The kinds of record that have a Squiggle.
const (
	Opened Kind = "opened"
	Told   Kind = "told"
	Fixed  Kind = "fixed"
)

// Covered has a Coverage, which replaces the workspace's last.
const Covered Kind = "coverage"

// The kinds of remark. Name is the file, command or guide that one concerns.
const (
	MissedEdit   Kind = "missed-edit"
	Loop         Kind = "loop"
	Silenced     Kind = "silenced"
	Guide        Kind = "guide"
	VerifyPassed Kind = "verify-passed"
	VerifyFailed Kind = "verify-failed"
	Unverified   Kind = "verify-unchecked"
)

// Full is the last record of a trace that has reached its limit.
const Full Kind = "full"

// A Record is one line of a trace.
type Record struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"` // for a request, when it was answered
	Kind    Kind      `json:"kind"`
	Root    string    `json:"root"`
	Agent   string    `json:"agent,omitempty"` // empty for the main agent
	// Away is set if the agent stood in another workspace, which has a record of the same event.
	Away bool `json:"away,omitempty"`

	Cwd   string `json:"cwd,omitempty"`   // where the agent stood, if not at Root
	Mode  string `json:"mode,omitempty"`  // the host's permission mode
	Start string `json:"start,omitempty"` // "resume" or "compact"
	Name  string `json:"name,omitempty"`
	Text  string `json:"text,omitempty"` // of a prompt or a remark
	Calls []Call `json:"calls,omitempty"`

	// Told is what squiggle told the model, and User what it told the user.
	Told string `json:"told,omitempty"`
	User string `json:"person,omitempty"`
	// Verdict is on a call or a stop. The model or the user was given its Reason.
	Verdict  Verdict  `json:"verdict,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	Messages Messages `json:"messages,omitzero"`
	// Mended is set if squiggle corrected an edit's whitespace.
	Mended bool `json:"mended,omitempty"`
	// Chars counts what went to the model, before anything was redacted or cut.
	Chars int `json:"chars,omitempty"`
	// Spent is how long squiggle took to answer.
	Spent time.Duration `json:"spent_ns,omitempty"`

	Base     *Base     `json:"base,omitempty"`
	Change   *Change   `json:"change,omitempty"`
	Squiggle *Squiggle `json:"squiggle,omitempty"`
	Coverage *Coverage `json:"coverage,omitempty"`
}

// A Verdict is squiggle's word on a call or a stop.
type Verdict string

const (
	Allow Verdict = "allow"
	Ask   Verdict = "ask"
	Deny  Verdict = "deny"
	Hold  Verdict = "hold"
)

// A Call is a tool call. In the file, a later record of a call leaves out the texts that an earlier one has. Read puts them back.
type Call struct {
	ID         string   `json:"id"`
	Tool       string   `json:"tool"`
	Reach      string   `json:"reach,omitempty"` // which files it may change: "named", "any" or none
	Paths      []string `json:"paths,omitempty"` // from Root if they lie under it, and else absolute
	Background bool     `json:"background,omitempty"`
	Command    string   `json:"command,omitempty"`
	Shell      string   `json:"shell,omitempty"` // that ran the command, if not Bash
	Dir        string   `json:"dir,omitempty"`   // where the command ran, if not where the agent stood
	Input      string   `json:"input,omitempty"` // JSON, unless it was cut
	Output     string   `json:"output,omitempty"`
	// Withheld is set if the call concerns a secret file, so that its input and output are left out.
	Withheld bool          `json:"withheld,omitempty"`
	Failed   bool          `json:"failed,omitempty"`
	Missed   bool          `json:"missed,omitempty"` // the host did not find the edit's text just once
	Took     time.Duration `json:"took_ns,omitempty"`
}

const namedFiles = string(wire.NamedFiles)

// A Base is where a session starts from in a workspace.
type Base struct {
	Session  string `json:"session"`
	Host     string `json:"host,omitempty"`
	Squiggle string `json:"squiggle"`         // the version that recorded it
	Commit   string `json:"commit,omitempty"` // empty before the first one
	// Unknown says why the files cannot be put together again, if they cannot.
	Unknown string `json:"unknown,omitempty"`
}

// An Author is who made a change.
type Author string

const (
	ByAgent Author = "agent"   // the record's Agent, in the change's Call
	ByOther Author = "other"   // the user, another session, or a call that is not known for certain
	ByGit   Author = "git"     // a checkout, pull or rebase
	Earlier Author = "earlier" // it was not committed at the Base
)

// An Omission is why a change has no diff, and so cannot be replayed.
type Omission string

const (
	Secret   Omission = "secret"
	Binary   Omission = "binary"
	Link     Omission = "link"
	TooLarge Omission = "too large"
	Lost     Omission = "not kept"
)

// A Change is to one file.
type Change struct {
	Path       string `json:"path"` // from Root
	By         Author `json:"by"`
	Call       string `json:"call,omitempty"`
	Tool       string `json:"tool,omitempty"`
	Created    bool   `json:"created,omitempty"`
	Deleted    bool   `json:"deleted,omitempty"`
	Executable bool   `json:"executable,omitempty"`
	// Diff has the hunks of a unified diff.
	Diff    string   `json:"diff,omitempty"`
	Omitted Omission `json:"omitted,omitempty"`
	// Redacted is set if the change wrote a secret. Applying it writes the mark in its place.
	Redacted bool `json:"redacted,omitempty"`
}

// A Squiggle is a diagnostic that the agent's change introduced.
type Squiggle struct {
	// ID is the same in all records of one squiggle, and unique within the workspace.
	ID      int    `json:"id"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Col     int    `json:"col"`
	Kind    string `json:"kind,omitempty"`
	Checker string `json:"checker,omitempty"`
	Code    string `json:"code,omitempty"`
	Message string `json:"message,omitempty"`
	Help    string `json:"help,omitempty"`
}

// Place gives path:line:col.
func (s Squiggle) Place() string {
	return s.Path + ":" + strconv.Itoa(s.Line) + ":" + strconv.Itoa(s.Col)
}

// A Coverage lists what a session has changed, or may have broken, and nothing has checked.
type Coverage struct {
	NotChecked []Gap `json:"not_checked"`
}

// A Gap is a file that is not checked.
type Gap struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}
