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
			} else if file, ok := h.undoFile(c); ok {
				file.Folders = newFolders(since, c.Change)
				files, size = append(files, file), size+len(file.Before)
			}
		}
		if len(files) > 0 {
			if err := h.journal.Record(claim.Call, claim.Tool, files); err != nil {
				return err
			}
		}
		changes = others
	}
	return nil
}

// undoFile describes a change, unless it is to a link or to a command's ignored output.
func (h *history) undoFile(c ledger.Owned) (file undo.File, ok bool) {
	file = undo.File{Path: c.Path, Existed: c.Before != nil}
	for _, version := range []*workspace.File{c.Before, c.After} {
		if version != nil && (version.Mode&fs.ModeSymlink != 0 || version.Ignored && len(c.Claim.Paths) == 0) {
			return file, false
		}
	}
	var err error
	if c.Before != nil {
		if file.Mode, file.Lost = c.Before.Mode, h.secret(c.Path); !file.Lost {
			file.Before, err = c.Before.Text()
			file.Lost = err != nil
		}
	}
	if c.After != nil {
		file.AfterSum, err = c.After.Sum()
		file.Lost = file.Lost || err != nil
	}
	return file, true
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
