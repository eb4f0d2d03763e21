// Package tracker keeps the ledger in step with the files and with the agents' calls, and keeps it across restarts.
package tracker

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/statefile"
	"squiggle/internal/workspace"
	"squiggle/internal/workspace/atomicwrite"
	"squiggle/lint"
)

// Checkers say whom a change concerns.
type Checkers interface {
	Concerned(path string, generated bool) []string
	NoteDeleted(ctx context.Context, tree lint.Tree, paths []string)
}

// An Update is what one sync has found.
type Update struct {
	Before, Now *workspace.Snapshot
	// Changes are those of contents, and Chmods those of modes alone.
	Changes, Chmods []ledger.Attributed
	// Restored is set if undo made them.
	Restored bool
}

// Options are what a Tracker works with.
type Options struct {
	Workspace *workspace.Workspace
	Checkers  Checkers
	StateDir  string
	// Resident is set in a daemon.
	Resident bool
}

// A Tracker is safe for concurrent use.
type Tracker struct {
	Options
	Ledger *ledger.Ledger

	file     *statefile.File
	problems []string
	// noBaseline is set while no snapshot is older than this process.
	noBaseline atomic.Bool

	// syncing makes syncs take turns, so that changes are attributed in order. It guards no state that anything else needs.
	syncing sync.Mutex
	notify  func(Update)
}

// LedgerFile is the file in a workspace's state folder that has its ledger.
func LedgerFile(stateDir string) string { return filepath.Join(stateDir, "ledger.json") }

// Open loads the ledger, and accounts for what happened while no process ran.
// notify hears of every sync that finds something, this first one included, in order.
func Open(options Options, notify func(Update)) *Tracker {
	t := &Tracker{Options: options, Ledger: ledger.New(time.Now), notify: notify}
	t.noBaseline.Store(!t.Workspace.Resumed())
	t.file = statefile.New(LedgerFile(t.StateDir), nil, t.Ledger.Encode)
	var lost ledger.Lost
	if data, err := os.ReadFile(LedgerFile(t.StateDir)); err == nil {
		if lost, err = t.Ledger.Decode(data, t.Workspace.Kept); err != nil {
			t.problems = []string{"the record of earlier squiggles was not loaded: " + err.Error()}
		}
		if errors.Is(err, ledger.ErrNewerFormat) {
			_ = t.file.Close(nil) // which writes nothing
		}
	}
	t.Ledger.Resume(t.Workspace.Last(), t.Workspace.Resumed())
	now, changes := t.Workspace.Sync()
	for _, a := range t.Ledger.Agents() {
		t.recover(a, lost)
	}
	t.attribute(now, changes, false)
	return t
}

// recover lets the last commit stand in for the earlier texts that a killed daemon took with it.
func (t *Tracker) recover(a ledger.Agent, lost ledger.Lost) {
	if paths := lost.Unverified[a.Session]; a.ID == "" && len(paths) > 0 {
		_, changes, _ := t.Workspace.At("HEAD") // outside git, nothing can
		a.ReplaceLost(slices.DeleteFunc(changes, func(c workspace.Change) bool { return !slices.Contains(paths, c.Path) }))
	}
	t.queueSinceCommit(a, lost.Queued[a.Key], time.Time{})
	for _, claim := range a.Claims() {
		// A command that ran while the daemon was down shared that time with anybody.
		claim.StartMissed = claim.StartMissed || claim.Command() && (t.Resident || t.noBaseline.Load())
		a.Claim(claim)
		if t.noBaseline.Load() && !claim.Ended {
			t.queueUnseenCall(a, claim)
		}
	}
}

// Sync brings the workspace up to date, gives out its changes, and returns the present.
func (t *Tracker) Sync() *workspace.Snapshot {
	t.syncing.Lock()
	defer t.syncing.Unlock()
	now, changes := t.Workspace.Sync()
	t.attribute(now, changes, false)
	return now
}

// Restore runs an undo while no sync can take the restored files for a new step.
func (t *Tracker) Restore(undo func()) {
	t.syncing.Lock()
	defer t.syncing.Unlock()
	undo()
	now, changes := t.Workspace.Sync()
	t.attribute(now, changes, true)
}

func (t *Tracker) attribute(now *workspace.Snapshot, changes []workspace.Change, restored bool) {
	before := t.Ledger.Now()
	if now == before {
		return
	}
	changes = slices.DeleteFunc(changes, func(c workspace.Change) bool { return atomicwrite.IsTemp(c.Path) })
	t.noteDeleted(now, changes)
	update := Update{Before: before, Now: now, Restored: restored}
	update.Changes, update.Chmods = t.Ledger.Attribute(now, changes, t.Workspace.Chmods(), t.Checkers.Concerned)
	t.notify(update)
}

// noteDeleted comes before the checkers are asked which changes concern them.
func (t *Tracker) noteDeleted(now *workspace.Snapshot, changes []workspace.Change) {
	var paths []string
	for _, c := range changes {
		if c.After == nil {
			paths = append(paths, c.Path)
		}
	}
	t.Checkers.NoteDeleted(context.Background(), now, paths)
}

// queueUnseenCall accounts for a call that ran, at least in part, before any baseline was taken.
func (t *Tracker) queueUnseenCall(a ledger.Agent, claim ledger.Claim) {
	if claim.Command() {
		t.queueSinceCommit(a, nil, claim.Since.Add(-time.Second))
	} else {
		t.queueSinceCommit(a, claim.Paths, time.Time{})
	}
}

// queueSinceCommit compares files whose earlier texts were not kept with the last commit:
// those named, and those written after since, unless that is zero.
func (t *Tracker) queueSinceCommit(a ledger.Agent, paths []string, since time.Time) {
	if len(paths) == 0 && since.IsZero() {
		return
	}
	picked := func(path string, f *workspace.File) bool {
		return slices.Contains(paths, path) || !since.IsZero() && (f == nil || f.ModTime.After(since))
	}
	now := t.Workspace.Last()
	if _, changes, err := t.Workspace.At("HEAD"); err == nil {
		changes = slices.DeleteFunc(changes, func(c workspace.Change) bool { return !picked(c.Path, c.After) })
		t.noteDeleted(now, changes)
		a.QueueUncertain(changes, t.Checkers.Concerned)
	} else if slices.ContainsFunc(now.Files(), func(f *workspace.File) bool { return picked(f.Path, f) }) {
		a.Skip(lint.Skip{Path: ".", Reason: "squiggle was not running when a change began; `squiggle check --all` checks everything"})
	}
}

// Problems says what has gone wrong with the stored ledger.
func (t *Tracker) Problems() []string {
	if t.file.Failed() {
		return append(slices.Clip(t.problems), "open squiggles will not survive a restart, since "+t.StateDir+" cannot be written")
	}
	return t.problems
}

// Save has the ledger written. If something has been told, that happens before the reply leaves.
func (t *Tracker) Save(told bool) {
	switch {
	case !t.Resident: // Close is about to
	case told:
		t.file.Save()
	default:
		t.file.SaveSoon()
	}
}

// Close saves the ledger with the earlier texts that it needs, and closes the workspace. Nothing else may be using either.
func (t *Tracker) Close() error {
	var texts []*workspace.File
	err := t.file.Close(func() (data []byte, err error) {
		data, texts, err = t.Ledger.EncodeWhole()
		return data, err
	})
	return errors.Join(err, t.Workspace.Close(texts...))
}
