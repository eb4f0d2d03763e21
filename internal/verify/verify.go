// Package verify runs a project's tests, and tells the failures that a change
// introduced from those that were there before and those that come and go.
//
// When in doubt it gives no verdict: a failure that is wrongly called new costs
// more than one that is missed. Nothing here knows of agents or hosts.
package verify

import (
	"time"

	"squiggle/internal/verify/runners"
)

// Limits on the time of one Run, with its rerun and its run of the earlier tree.
const (
	// DefaultTimeout is for each run of a Command that has no Timeout.
	DefaultTimeout = 3 * time.Minute
	// MaxTime is for all runs together. Hosts give up on a hook after ten minutes.
	MaxTime = 9 * time.Minute
)

// A Command is a program that passes by exiting with status 0.
type Command struct {
	Name string
	// Argv starts with a path, or with a name that lint.Site.Find knows.
	Argv []string
	// Dir is the folder of the workspace to run in; "" is the root.
	Dir string
	// Timeout bounds each run; 0 means DefaultTimeout.
	Timeout time.Duration
	// Network lets the program reach the network.
	Network bool
	// Report is a glob, from Dir, of the JUnit XML files that the program writes, if it does.
	Report string
	// Confined refuses to run without a sandbox, even in a trusted workspace.
	Confined bool
	// Approved says that the user wrote or approved the command, which may then read secrets.
	Approved bool
	// Env is added to the program's variables.
	Env []string

	// Finder names the runner with which Affected found the command. Targets and Related are those of its runners.Selection.
	Finder  string
	Targets []string
	Related bool
	// Unasked runs it only in a scratch copy, at low priority, and not at all if it has lately overrun or needed a service.
	Unasked bool
}

// Shell gives the command for a line of shell that nobody has approved.
// Models write for Bash, so sh runs it only where there is none.
func Shell(name, line string) Command {
	const either = `if command -v bash >/dev/null; then exec bash -c "$1"; fi; exec sh -c "$1"`
	return Command{Name: name, Argv: []string{"sh", "-c", either, "sh", line}, Confined: true}
}

// A Failure is a test that failed.
type Failure struct {
	// Test is empty if no test could be named.
	Test string `json:"test,omitempty"`
	// Path is relative to the workspace. It is empty, and Line is 0, if not known.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
	// Message is one short line.
	Message string `json:"message,omitempty"`
}

// A Result is the verdict on a command.
type Result struct {
	// New are the failures that the change introduced.
	New []Failure `json:"new,omitempty"`
	// Old names the tests that failed before too, and Flaky those that passed when run again.
	Old   []string `json:"old,omitempty"`
	Flaky []string `json:"flaky,omitempty"`
	// Unknown names the tests that fail now, of which it could not be told whether they are new.
	// If New is empty, Unchecked then says why.
	Unknown []string `json:"unknown,omitempty"`
	// Hindered says how an old failure keeps tests from running, as when the sandbox may be its cause.
	Hindered string `json:"hindered,omitempty"`
	// Halted names an old or flaky failure at which the runner gave up, if there is one.
	Halted string `json:"halted,omitempty"`
	// Passed is set if the command exited with status 0, at once or when run again.
	// With only old failures it is not set, and New is empty.
	Passed bool `json:"passed,omitempty"`
	// Unchecked says why there is no verdict. New is then empty.
	Unchecked string `json:"unchecked,omitempty"`
	// Unaffected is set if the runner found that no test imports the changes.
	Unaffected bool `json:"unaffected,omitempty"`

	// Ran counts the tests that ran, if the output says. Tested is set if it shows that any did.
	Ran    int  `json:"ran,omitempty"`
	Tested bool `json:"tested,omitempty"`
	// Tests are those of New that have a name, for Outcome to follow.
	Tests []Test `json:"-"`
	first *runners.Report
}
