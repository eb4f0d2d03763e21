package service

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/workspace"
	"squiggle/internal/workspace/atomicwrite"
	"squiggle/lint"
)

// sync brings the workspace up to date and gives out its changes. It needs mu.
func (s *Service) sync() {
	before := s.now
	changes := s.advance()
	s.journalChanges(before, slices.Concat(changes, s.ws.Chmods()))
}

// advance is sync without the undo journal.
func (s *Service) advance() []workspace.Change {
	before := s.now
	now, changes := s.ws.Sync()
	s.now = now
	changes = slices.DeleteFunc(changes, func(c workspace.Change) bool { return atomicwrite.IsTemp(c.Path) })
	if len(changes) == 0 {
		return nil
	}
	s.noteDeleted(changes)
	owned := s.ledger.Attribute(before, changes, time.Now(), func(path string) []string {
		names := s.checkers.Concerned(path)
		for _, name := range names {
			s.ticks[name]++
		}
		return names
	})
	s.noteChanges(changes, owned)
	return changes
}

// noteDeleted comes before the checkers are asked which changes concern them. It needs mu.
func (s *Service) noteDeleted(changes []workspace.Change) {
	var paths []string
	for _, c := range changes {
		if c.After == nil {
			paths = append(paths, c.Path)
		}
	}
	s.checkers.NoteDeleted(s.ctx, s.now, paths)
}

// noteChanges tells those who follow the files. It needs mu.
func (s *Service) noteChanges(changes []workspace.Change, owned []ledger.Owned) {
	s.tracer.changed(changes, owned)
	s.library.changed(changes, owned)
}

// onDisk gives checkers the present. It gives out no change, since a call may be half done.
func (s *Service) onDisk() lint.Tree {
	now, _ := s.ws.Peek()
	return now
}

// LedgerFile is the file in a workspace's state folder that has its ledger.
func LedgerFile(stateDir string) string { return filepath.Join(stateDir, "ledger.json") }

// resume loads the ledger, and accounts for what happened while no process ran.
func (s *Service) resume() {
	s.store = &store{name: LedgerFile(s.options.StateDir)}
	s.ledger, s.fresh = ledger.New(), !s.ws.Resumed()
	var lost map[*ledger.Agent][]string
	if data, err := os.ReadFile(s.store.name); err == nil {
		saved, unchecked, err := ledger.Decode(data, s.ws.Kept)
		if err != nil {
			s.troubles = append(s.troubles, "the record of earlier squiggles was not loaded: "+err.Error())
			s.store.readOnly = errors.Is(err, ledger.ErrNewerFormat)
		} else {
			s.ledger, lost = saved, unchecked
		}
	}
	s.ledger.Expire(time.Now())

	saved := s.ws.Last()
	now, changes := s.ws.Sync()
	s.now = now
	earlier := ledger.Versions{}
	for _, c := range changes {
		earlier[c.Path] = c.Before
	}
	before := now.With(earlier)
	for _, session := range s.ledger.Sessions {
		s.recoverUnverified(session)
	}
	for a := range s.ledger.Agents() {
		for _, lane := range a.Lanes {
			if !s.fresh && !lane.Adrift {
				lane.OpenAt = before
			}
		}
		s.suspect(a, lost[a], time.Time{})
		for _, claim := range a.Claims {
			// A command that ran while the daemon was down shared that time with anybody.
			claim.Blind = claim.Blind || len(claim.Paths) == 0 && (s.options.Resident || s.fresh)
			if s.fresh && !claim.Ended {
				s.suspectCall(a, *claim)
			}
		}
	}
	s.noteDeleted(changes)
	owned := s.ledger.Attribute(before, changes, time.Now(), s.checkers.Concerned)
	s.noteChanges(changes, owned)
	s.journalChanges(saved, changes)
}

// recoverUnverified lets the last commit stand in for the earlier texts that a killed daemon took with it.
func (s *Service) recoverUnverified(session *ledger.Session) {
	if len(session.Lost) == 0 {
		return
	}
	_, changes, _ := s.ws.At("HEAD") // outside git, nothing can
	for _, c := range changes {
		if slices.Contains(session.Lost, c.Path) {
			if session.Unverified.Keep(c.Path, c.Before); !session.Own[c.Path] {
				session.Share(c.Path, "lost")
			}
		}
	}
}

// suspectCall accounts for a call that ran, at least in part, before any baseline was taken.
func (s *Service) suspectCall(a *ledger.Agent, claim ledger.Claim) {
	if len(claim.Paths) > 0 {
		s.suspect(a, claim.Paths, time.Time{})
	} else {
		s.suspect(a, nil, claim.Since.Add(-time.Second))
	}
}

// suspect compares files whose earlier texts were not kept with the last commit:
// those named, and those written after since, unless that is zero.
func (s *Service) suspect(a *ledger.Agent, paths []string, since time.Time) {
	if len(paths) == 0 && since.IsZero() {
		return
	}
	picked := func(path string, f *workspace.File) bool {
		return slices.Contains(paths, path) || !since.IsZero() && (f == nil || f.ModTime.After(since))
	}
	if _, changes, err := s.ws.At("HEAD"); err == nil {
		changes = slices.DeleteFunc(changes, func(c workspace.Change) bool { return !picked(c.Path, c.After) })
		s.noteDeleted(changes)
		a.Suspect(changes, s.checkers.Concerned)
		return
	}
	if slices.ContainsFunc(s.now.Files(), func(f *workspace.File) bool { return picked(f.Path, f) }) {
		a.Notes = append(a.Notes, "a change was not checked, since squiggle was not running when it began; `squiggle check --all` checks everything")
	}
}

// A kill can lose saveWithin of a record that nobody has been told. It is longer for a ledger
// so large that encoding it, which holds up every hook, would take more than one part in saveShare.
const (
	saveWithin = 20 * time.Millisecond
	saveShare  = 50
)

// save writes the ledger, at once if durable is set, and otherwise once the reply is on its way. It needs mu.
func (s *Service) save(durable bool) {
	switch {
	case !s.options.Resident: // Close is about to
	case durable:
		s.writeLedger(true)
	case !s.unsaved:
		s.unsaved = true
		pause := max(saveWithin, saveShare*s.encodeTook)
		s.background.Go(func() {
			select {
			case <-time.After(pause):
				s.locked(func() { s.unsaved = false; s.writeLedger(false) })
			case <-s.ctx.Done():
			}
		})
	}
}

func (s *Service) writeLedger(durable bool) {
	start := time.Now()
	data, err := s.ledger.Encode()
	if s.encodeTook = time.Since(start); err == nil {
		err = s.store.put(data, durable)
	}
	if err != nil {
		if note := "open squiggles will not survive a restart, since " + s.options.StateDir + " cannot be written"; !slices.Contains(s.troubles, note) {
			s.troubles = append(s.troubles, note)
		}
	}
}

// A store keeps the latest contents of one file, replacing it atomically.
type store struct {
	name     string
	readOnly bool

	writing sync.Mutex // held during a write
	mu      sync.Mutex // guards what follows
	pending []byte
	err     error // of the last write
	behind  sync.WaitGroup
}

// put returns the error of this write if it waits for it, and else of the one before.
func (st *store) put(data []byte, wait bool) error {
	st.mu.Lock()
	queued := st.pending != nil
	st.pending = data
	st.mu.Unlock()
	if wait {
		st.write()
	} else if !queued {
		st.behind.Go(st.write)
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	return st.err
}

func (st *store) write() {
	st.writing.Lock()
	defer st.writing.Unlock()
	st.mu.Lock()
	data := st.pending
	st.pending = nil
	st.mu.Unlock()
	if data == nil || st.readOnly {
		return
	}
	err := os.WriteFile(st.name+".new", data, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(st.name), 0o700) == nil {
		err = os.WriteFile(st.name+".new", data, 0o600)
	}
	if err == nil {
		err = os.Rename(st.name+".new", st.name)
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	st.err = err
}

func (st *store) close(data []byte) error {
	defer st.behind.Wait()
	return st.put(data, true)
}
