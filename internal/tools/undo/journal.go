// Package undo keeps what an agent's steps changed, takes them back, and puts them back again.
//
// It removes or overwrites a text only once the journal has a copy of it, so no undo or redo loses anything.
// It keeps no copy of a secret file, and therefore leaves those alone.
package undo

import (
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"squiggle/internal/workspace/blob"
)

// A Call is the tool call that made a change.
type Call struct {
	ID      string `json:"call,omitempty"`
	Tool    string `json:"tool,omitempty"`
	Session string `json:"session,omitempty"`
	// Command is set if the call named no files, so that it may have changed what is not recorded.
	Command bool `json:"command,omitempty"`
}

// Secret reports whether a version of a file, named from the root with slashes, must not be stored.
type Secret func(path string, text func() ([]byte, error)) bool

// A Journal is the history of one workspace. It is safe for concurrent use, also across processes.
type Journal struct {
	dir, root string
	store     store
	isSecret  Secret
	limits    limits
	now       func() time.Time
	flush     func(path string) error

	mu sync.Mutex // held with the lock on the folder

	queueMu sync.Mutex
	last    chan struct{} // closed when all that was queued is written
	failure error         // of the last queued write that failed
}

// Open returns the journal of the workspace at root, which must have stateDir to itself. It touches no file.
func Open(stateDir, root string, secret Secret) *Journal {
	dir := filepath.Join(stateDir, "undo")
	return &Journal{
		dir: dir, root: root, isSecret: secret, limits: defaults, now: time.Now, flush: flush,
		store: store{texts: blob.Store{Dir: filepath.Join(dir, "texts")}, files: filepath.Join(dir, "files")},
	}
}

// enqueue runs a write under the lock, after those before it, and keeps no agent waiting.
func (j *Journal) enqueue(write func() error) {
	j.queueMu.Lock()
	defer j.queueMu.Unlock()
	before, done := j.last, make(chan struct{})
	j.last = done
	go func() {
		defer close(done)
		if before != nil {
			<-before
		}
		if err := j.locked(write); err != nil {
			j.queueMu.Lock()
			defer j.queueMu.Unlock()
			j.failure = err
		}
	}()
}

// Flush waits for what is queued, and gives the last failure since the Flush before.
func (j *Journal) Flush() (err error) {
	j.queueMu.Lock()
	last := j.last
	j.queueMu.Unlock()
	if last != nil {
		<-last
	}
	j.queueMu.Lock()
	defer j.queueMu.Unlock()
	err, j.failure = j.failure, nil
	return err
}

func (j *Journal) locked(f func() error) error {
	if err := os.MkdirAll(j.dir, 0o700); err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	lock := flock.New(filepath.Join(j.dir, "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return f()
}

func (j *Journal) abs(path name) string {
	return filepath.Join(j.root, filepath.FromSlash(string(path)))
}

// secret is isSecret for a file as it is on disk.
func (j *Journal) secret(path string) bool {
	return j.isSecret(path, func() ([]byte, error) { return os.ReadFile(j.abs(name(path))) })
}
