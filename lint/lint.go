// Package lint defines diagnostics and checkers, and tells the diagnostics that
// a change introduced from those that were there before.
//
// Nothing here knows of agents, hosts, budgets or wording.
package lint

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"
)

// A Checker finds diagnostics in any version of a workspace.
// It is safe for concurrent use. One that holds processes is also an io.Closer.
type Checker interface {
	// Name is unique among a workspace's checkers, and the same in every process.
	Name() string
	// Concerns reports, by name alone, whether a change to a file can alter the diagnostics.
	Concerns(path string) bool
	// Check examines the request's targets, its changed files and all that the
	// changes can affect. Each of those files is covered unless the result
	// says it was skipped; a file in another language has no diagnostics.
	// Broken source is not an error.
	Check(context.Context, Request) (Result, error)
}

// A Warmer is a Checker that gains from a head start.
type Warmer interface {
	// Warm prepares for checks of a file, or with no path, of the project.
	// It is cheap when there is nothing left to do.
	Warm(ctx context.Context, tree Tree, path string)
}

// A Follower is a Checker that follows a change in generated code, in an ignored folder, to the files that use it.
type Follower interface {
	// FollowsGenerated is false if this checker does not after all.
	FollowsGenerated() bool
}

// A Request says what to check.
type Request struct {
	Tree Tree
	// Changed lists the files in which Tree differs from Base. They are also linted.
	Changed []string
	Base    Tree
	// Generated has those of them that need no check of their own.
	Generated map[string]bool
	// Origin, if set, is that of a Change. It may be asked about later, so what is known of it is worth keeping.
	Origin  Tree
	Targets []Target
	// Earlier is set if the result only serves to tell new diagnostics from old, so that a doubtful one does no harm.
	Earlier bool
	// Due, if set, is when an answer is wanted. After it, a checker that has found errors may defer the remaining dependents.
	Due time.Time
}

// A Target is a file to check whether or not a change affects it.
type Target struct {
	Path string
	// Build is a Diagnostic's Build, or empty for the file's usual one.
	Build string
	// Line, if not zero, is the only line of interest. A checker may cover more.
	Line int
	// Lint asks for diagnostics of kind Lint too.
	Lint bool
	// Code, if set, is that of an earlier finding in the file. A checker that seeks
	// such a fault only after the change that causes it must seek it again.
	Code string
}

// A Result is what a checker found, and what it could not look at.
type Result struct {
	Diagnostics []Diagnostic
	Skipped     []Skip
	// Notes are facts about the checker itself that are worth saying once.
	Notes []string
	Setup Setup
}

// A Setup has digests of what a check rests on beside the project's files, if its checker knows them.
type Setup struct {
	Installed string `json:"installed,omitempty"`
	Generated string `json:"generated,omitempty"`
}

// Kind is the stage at which a diagnostic arises.
type Kind string

// The kinds of diagnostic. Each hides the later ones around it.
const (
	Syntax Kind = "syntax"
	Type   Kind = "type"
	Lint   Kind = "lint"
)

// A Diagnostic is one finding. Line and Col start at 1, and Col counts bytes.
type Diagnostic struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Col     int    `json:"col"`
	Kind    Kind   `json:"kind"`
	Checker string `json:"checker"`
	// Code names the class of fault, within the checker.
	Code string `json:"code"`
	// Message is one line.
	Message string `json:"message"`
	// Help says how to fix it, if the checker knows.
	Help string `json:"help,omitempty"`
	// Fix is the edit that Help or the message describes, if it is sure.
	Fix Edit `json:"fix,omitzero"`
	// Build names the configuration it was found in, if that is not the default.
	Build string `json:"build,omitempty"`
	// Unused marks a declaration that only lacks a use.
	Unused bool `json:"unused,omitempty"`
	// Undefined marks lint about a name that does not exist, which is also a type checker's to report.
	Undefined bool `json:"-"`
	// Above counts the lines of its statement that come before Line, if that is known.
	Above int `json:"-"`
	// Cell is its place in a notebook. Line and Col are still those in the file.
	Cell string `json:"cell,omitempty"`
	// Cause is the changed declaration that led to it, if that is known.
	Cause Cause `json:"cause,omitzero"`
}

// Echoes reports whether d adds nothing to another checker's diagnostic: that is a syntax error in
// the same file, or both are type errors in one statement, or both find the same thing unused.
func (d Diagnostic) Echoes(other Diagnostic) bool {
	typed := func(d Diagnostic) bool { return d.Kind == Type || d.Undefined }
	together := d.Line-d.Above <= other.Line && other.Line-other.Above <= d.Line
	samePlace := d.Line == other.Line && d.Col == other.Col
	return d.Path == other.Path && (other.Kind == Syntax || typed(d) && typed(other) && together || d.Unused && other.Unused && samePlace)
}

// A Cause is a declaration that changed. Line is zero if it was removed.
type Cause struct {
	Name string `json:"name"`
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
	Col  int    `json:"col,omitempty"`
}

// A Skip is a file that was asked about or affected, but not fully checked.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Behind is the file whose syntax error stands in the way, if one does.
	Behind string `json:"behind,omitempty"`
	// Retry is set when the file can be checked once something else is fixed.
	Retry bool `json:"retry,omitempty"`
	// Deferred is set, with Retry, when the request was due. The skip stands for all the dependents that were left.
	Deferred bool `json:"-"`
	// General is set when the reason holds for all such files, as a missing program does. It is said once.
	General bool `json:"general,omitempty"`
	// LintOnly is set when types were checked, and their errors hid some lint.
	LintOnly bool `json:"lintOnly,omitempty"`
	// Partial is set when the file was checked, but not all of it, or not in every way that it is built.
	Partial bool `json:"partial,omitempty"`
}

// Sort orders diagnostics by position.
func Sort(list []Diagnostic) {
	slices.SortStableFunc(list, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Col, b.Col))
	})
}

// An Adviser is a Checker that can say more of one of its diagnostics, at a cost that only new ones are worth.
type Adviser interface {
	// Advise is given the name that the diagnostic says is missing, or "".
	Advise(ctx context.Context, tree Tree, d Diagnostic, missing string) Advice
}

// Advice is what a checker knows that may lead to a fix. None of it need be sure: fixes are tried before they are offered.
type Advice struct {
	Fixes []Fix
	// Names are those that could stand where a name is missing.
	Names []string
	// Help is for when no fix is sure.
	Help string
	// Lacking is the file that declares the type or package which lacks something.
	Lacking string
}

// A Fix is an edit, and the words that tell a reader to make it.
type Fix struct {
	Help string
	Edit
}

// An Edit replaces a text at a place in a diagnostic's file. With no Old it inserts.
type Edit struct {
	Line int    `json:"line"`
	Col  int    `json:"col"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// Apply gives the edited text, and reports whether Old is where the edit says.
func (e Edit) Apply(text []byte) ([]byte, bool) {
	rest := text
	for range e.Line - 1 {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	rest = rest[min(max(e.Col-1, 0), len(rest)):]
	after, found := bytes.CutPrefix(rest, []byte(e.Old))
	return bytes.Join([][]byte{text[:len(text)-len(rest)], after}, []byte(e.New)), found
}
