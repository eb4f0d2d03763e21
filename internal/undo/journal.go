// Package undo keeps the earlier text of what an agent changed, and puts it back on request.
// It never overwrites a change that is not in its journal.
package undo

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/gofrs/flock"

	"squiggle/internal/blob"
)

// A File is one file's part in a change.
type File struct {
	Path      string // relative to the workspace, with slashes
	Before    []byte
	Mode      fs.FileMode // before the change
	Existed   bool
	Lost      bool   // the earlier text is unknown, secret or too large, so it cannot be restored
	AfterSum  string // blob.Sum of the new text; "" if the file was deleted
	AfterMode fs.FileMode
	Folders   int  // how many of the folders above it were created with it
	Chmod     bool // only the mode changed, so no text is needed
	// Brought marks a new text that may have been moved here from out of sight, and so have no other copy.
	Brought bool
	// Secret marks such a text that must not be copied. Undo leaves it where it is.
	Secret bool
	// Link marks a change to a symbolic link, which is named and not taken back. It has no Before, and
	// LinkSum is the blob.Sum of the text that the link led to, if that tells whether it is as it was.
	Link    bool
	LinkSum string
}

// A Call is the tool call that made a change.
type Call struct {
	ID, Tool string
	Command  bool // it named no files, so it may have changed what is not recorded
}

// A Step is what one tool call changed.
type Step struct {
	Number int
	Time   time.Time
	Tool   string // such as "Edit" or "Bash"; never a command's text, which may hold secrets
	Paths  []string
	Undone bool
}

// A Journal is the history of one workspace. It is safe for concurrent use, also across processes.
type Journal struct {
	dir, root string
	texts     blob.Store
	limits    limits
	now       func() time.Time
	mu        sync.Mutex
}

// Open returns the journal of the workspace at root, which must have stateDir to itself.
// It touches no file.
func Open(stateDir, root string) *Journal {
	dir := filepath.Join(stateDir, "undo")
	return &Journal{dir: dir, root: root, texts: blob.Store{Dir: filepath.Join(dir, "texts")}, limits: defaults, now: time.Now}
}

// Record adds a change that has been made. Consecutive records with the same non-empty ID are one step.
func (j *Journal) Record(call Call, files []File) error {
	if len(files) == 0 {
		return nil
	}
	unlock, err := j.lock()
	if err != nil {
		return err
	}
	defer unlock()
	log, err := j.openLog()
	if err != nil {
		return err
	}
	r := record{Time: j.now(), Call: call.ID, Tool: call.Tool, Command: call.Command, Changes: j.store(files)}
	if err := log.append(r); err != nil || !log.pruneDue(r) {
		return err
	}
	return j.prune()
}

// store saves the earlier texts. One that cannot be saved is lost, but its change is still recorded:
// otherwise the next undo would take back an older step than the person means.
func (j *Journal) store(files []File) []change {
	changes := make([]change, len(files))
	room := j.limits.bytes
	for i, f := range files {
		c := change{Path: f.Path, Mode: f.Mode, After: f.AfterSum, Folders: f.Folders, Brought: f.Brought, Secret: f.Secret, Lost: f.Lost || !utf8.ValidString(f.Path)}
		if f.AfterSum != "" {
			c.AfterMode = &f.AfterMode
		}
		if f.Link {
			c = change{Path: f.Path, Link: true, Before: f.LinkSum, Lost: f.Existed && f.LinkSum == ""}
		} else if f.Chmod {
			c.Before = c.After
		} else if f.Existed && !c.Lost {
			c.Lost = true
			if size := len(f.Before); size <= min(room, j.limits.fileBytes) {
				if sum, err := j.texts.Put(f.Before); err == nil {
					c.Before, c.Size, c.Lost, room = sum, size, false, room-size
				}
			}
		}
		changes[i] = c
	}
	return changes
}

// List returns the steps, newest first. A step keeps its number for as long as it is listed.
func (j *Journal) List() ([]Step, error) {
	unlock, err := j.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	h, err := j.current()
	if err != nil {
		return nil, err
	}
	var list []Step
	for _, s := range slices.Backward(h.steps) {
		var paths []string
		for _, c := range s.Changes {
			paths = append(paths, c.Path)
		}
		slices.Sort(paths)
		list = append(list, Step{s.number, s.Time, s.Tool, slices.Compact(paths), s.undone})
	}
	return list, nil
}

func (j *Journal) lock() (unlock func(), err error) {
	if err := os.MkdirAll(j.dir, 0o700); err != nil {
		return nil, err
	}
	j.mu.Lock()
	lock := flock.New(filepath.Join(j.dir, "lock"))
	if err := lock.Lock(); err != nil {
		j.mu.Unlock()
		return nil, err
	}
	return func() {
		lock.Close()
		j.mu.Unlock()
	}, nil
}
