package ledger

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"squiggle/internal/agent/silence"
	"squiggle/internal/verify"
	"squiggle/internal/verify/runners"
	"squiggle/internal/workspace"
)

// Tests is what a session knows of single tests, and of the runs that its agents made themselves.
type Tests struct {
	Failing []FailingTest `json:"failing,omitempty"`
	// HeldSums has the sums of the changed files as they were when a test first held a stop.
	HeldSums map[string]string `json:"heldSums,omitempty"`
	// Passes are the agents' own runs that passed on the tree whose Stamp is PassedOn.
	Passes   []runners.Invocation `json:"passes,omitempty"`
	PassedOn string               `json:"passedOn,omitempty"`
	// Started is a digest of the last call that may run tests, and of the Stamp at its start.
	Started string `json:"started,omitempty"`
}

// A FailingTest was seen to fail, and has not been cleared.
type FailingTest struct {
	verify.Test
	// Shape is that of its source at the time. Spelled is set if its file had its name.
	Shape   silence.Shape `json:"shape,omitzero"`
	Spelled bool          `json:"spelled,omitempty"`
	// Told is set once a stop has named it as left behind.
	Told bool `json:"told,omitempty"`

	// Command names ours in which it failed. Held is set once it has stood in the way of a stop.
	Command string `json:"command,omitempty"`
	Held    bool   `json:"held,omitempty"`
	// Outcome is the last, which was on the tree that Tree identifies as Verification.Tree does.
	Outcome verify.Outcome `json:"outcome,omitempty"`
	Tree    string         `json:"tree,omitempty"`

	// With no Command, an agent saw it fail on the tree with this Stamp, in a run with these Needs. Excused says that it holds no stop.
	Stamp   string   `json:"stamp,omitempty"`
	Needs   []string `json:"needs,omitempty"`
	Excused bool     `json:"excused,omitempty"`
}

// NewFailingTest reads a test's source.
func NewFailingTest(tree *workspace.Snapshot, test verify.Test) FailingTest {
	text, _ := tree.Read(test.File) // it may not be known
	return FailingTest{Test: test, Shape: silence.ShapeOf(test.File, text, test.Source), Spelled: bytes.Contains(text, []byte(test.Source))}
}

// Open reports whether an agent saw the test fail, and answers for that.
func (f FailingTest) Open() bool { return f.Command == "" && !f.Excused }

// Add records a failure, unless it is known.
func (t *Tests) Add(f FailingTest) {
	const kept = 100
	if !slices.ContainsFunc(t.Failing, func(old FailingTest) bool { return old.Test.Test == f.Test.Test && old.File == f.File }) {
		t.Failing = append(t.Failing[max(0, len(t.Failing)-kept):], f)
	}
}

// Retain runs keep on each failure, and forgets those for which it is false.
func (t *Tests) Retain(keep func(*FailingTest) bool) {
	var kept []FailingTest
	for _, f := range t.Failing {
		if keep(&f) {
			kept = append(kept, f)
		}
	}
	t.Failing = kept
	if !slices.ContainsFunc(kept, func(f FailingTest) bool { return f.Held }) {
		t.HeldSums = nil
	}
}

// Tests gives a copy of the session's record.
func (a Agent) Tests() (t Tests) {
	a.UpdateTests(func(own *Tests) {
		t = *own
		t.Failing, t.HeldSums, t.Passes = slices.Clone(t.Failing), maps.Clone(t.HeldSums), slices.Clone(t.Passes)
	})
	return t
}

// UpdateTests changes the session's record under the lock, so change reads no file.
func (a Agent) UpdateTests(change func(*Tests)) {
	a.with(func(s *session, _ *agent) { change(&s.Tests) })
}

// Stamp identifies the files of a snapshot without reading any. It differs after any change, even one that was taken back.
func Stamp(s *workspace.Snapshot) string {
	h := sha256.New()
	for _, f := range s.Files() {
		fmt.Fprintln(h, f.Path, f.Mode, f.Size, f.ModTime.UnixNano())
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:16])
}
