package service

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"squiggle/internal/ledger"
	"squiggle/internal/undo"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// A history feeds the undo journal, in order, without keeping an agent waiting.
type history struct {
	journal *undo.Journal
	secret  func(path string) bool

	mu   sync.Mutex
	last chan struct{} // closed when all that was queued is written
	err  error         // of the last write that failed
}

// record queues the changes that were made since the snapshot since.
func (h *history) record(since *workspace.Snapshot, changes []ledger.Owned) {
	if len(changes) == 0 {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	before, done := h.last, make(chan struct{})
	h.last = done
	go func() {
		defer close(done)
		if before != nil {
			<-before
		}
		if err := h.write(since, changes); err != nil {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.err = err
		}
	}()
}

// flush waits for what is queued, and gives the last failure since the flush before.
func (h *history) flush() (err error) {
	h.mu.Lock()
	last := h.last
	h.mu.Unlock()
	if last != nil {
		<-last
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	err, h.err = h.err, nil
	return err
}

// batchBytes bounds the earlier texts that are in memory at once.
const batchBytes = 32 << 20

func (h *history) write(since *workspace.Snapshot, changes []ledger.Owned) error {
	for len(changes) > 0 {
		claim := changes[0].Claim
		var files []undo.File
		var others []ledger.Owned
		size := 0
		for _, c := range changes {
			if c.Claim.Call != claim.Call || size > batchBytes {
				others = append(others, c)
			} else if file, ok := h.undoFile(since, c); ok {
				files, size = append(files, file), size+len(file.Before)
			}
		}
		if len(files) > 0 {
			if err := h.journal.Record(undo.Call{ID: claim.Call, Tool: claim.Tool, Command: len(claim.Paths) == 0}, files); err != nil {
				return err
			}
		}
		changes = others
	}
	return nil
}

// undoFile describes a change, unless it is to a command's ignored output.
func (h *history) undoFile(since *workspace.Snapshot, c ledger.Owned) (file undo.File, ok bool) {
	isIgnored := func(f *workspace.File) bool { return f != nil && f.Ignored }
	switch {
	case len(c.Claim.Paths) == 0 && (isIgnored(c.Before) || isIgnored(c.After)):
		return file, false
	case isLink(c.Before) || c.Before == nil && isLink(c.After):
		return undoLink(c.Change), true
	case isLink(c.After):
		c.After = nil // the file is gone, and undo will find the link in its way
	case c.Before != nil && c.After != nil && c.Before.Version == c.After.Version:
		sum, err := c.After.Sum()
		return undo.File{Path: c.Path, Chmod: true, Mode: c.Before.Mode, AfterMode: c.After.Mode, AfterSum: sum}, err == nil
	}
	file = undo.File{Path: c.Path, Existed: c.Before != nil, Folders: newFolders(since, c.Change)}
	var err error
	if c.Before != nil {
		if file.Mode, file.Lost = c.Before.Mode, h.secret(c.Path); !file.Lost {
			file.Before, err = c.Before.Text()
			file.Lost = err != nil
		}
	}
	if c.After != nil {
		file.AfterSum, err = c.After.Sum()
		file.AfterMode, file.Brought = c.After.Mode, c.Claim.Moves
		file.Lost, file.Secret = file.Lost || err != nil, file.Brought && h.secret(c.Path)
	}
	return file, true
}

func isLink(f *workspace.File) bool { return f != nil && f.Mode&fs.ModeSymlink != 0 }

// undoLink describes a change to a link. A snapshot sees through links, so it may be only the target that changed.
func undoLink(c workspace.Change) undo.File {
	file := undo.File{Path: c.Path, Link: true, Existed: c.Before != nil}
	if c.Before != nil {
		file.LinkSum, _ = c.Before.Sum() // without it, the link is taken to have changed
	}
	if c.After != nil {
		if sum, _ := c.After.Sum(); sum == file.LinkSum {
			file.LinkSum = "" // it leads to another file with the same text
		}
	}
	return file
}

// newFolders counts the folders above a created file that since lacks. A snapshot does not know ignored ones.
func newFolders(since *workspace.Snapshot, c workspace.Change) (n int) {
	if c.Before != nil || c.After.Ignored {
		return 0
	}
	for dir := path.Dir(c.Path); dir != "."; dir = path.Dir(dir) {
		if _, existed := slices.BinarySearch(since.Folders(), dir); existed {
			break
		}
		n++
	}
	return n
}

func (r *request) undo(in wire.Undo) (string, error) {
	r.writing.Lock()
	defer r.writing.Unlock()
	r.present()
	if err := r.history.flush(); err != nil {
		return "", fmt.Errorf("a recent change could not be recorded, so nothing was undone: %w\nhelp: see `squiggle undo --list`, and then run it again", err)
	}
	if in.List {
		return r.listSteps()
	}
	// With the ledger locked, no sync can take the restored files for a new step.
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.advance()
	return r.history.journal.Undo(r.writer, in.Step)
}

func (r *request) listSteps() (string, error) {
	steps, err := r.history.journal.List()
	if err != nil || len(steps) == 0 {
		return "no changes are recorded", err
	}
	var lines []string
	for _, step := range steps {
		const most = 4
		paths := fmt.Sprintf("%q", step.Paths[:min(len(step.Paths), most)])
		paths = strings.NewReplacer(`["`, "", `"]`, "", `" "`, ", ").Replace(paths)
		if len(step.Paths) > most {
			paths += fmt.Sprintf(" and %d more", len(step.Paths)-most)
		}
		if step.Undone {
			paths += " (undone)"
		}
		lines = append(lines, fmt.Sprintf("%4d  %s  %-13s %s", step.Number, step.Time.Local().Format(time.DateTime), step.Tool, paths))
	}
	return strings.Join(lines, "\n"), nil
}
