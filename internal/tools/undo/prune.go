package undo

import (
	"io/fs"
	"slices"
	"time"
)

type limits struct {
	steps int
	age   time.Duration
	bytes int64 // of all texts before compression, and of the records
	kept  int64 // of the files that Keep stored
}

var defaults = limits{steps: 1000, age: 14 * 24 * time.Hour, bytes: 512 << 20, kept: 4 << 30}

// Pruning reads the whole log, so it is done only now and then. These bound what can pile up between.
const (
	pruneEveryLogBytes = 32 << 10
	pruneAfterTextSize = 512 << 10
	recordOverhead     = 200 // bytes of log for one change, beside its path
)

// isPruneDue decides from r and the log's state before it, so that short-lived processes prune too.
func isPruneDue(head header, log fs.FileInfo, r record) bool {
	texts, kept := r.size()
	return head.version < logVersion || log.Size()-head.pruned >= pruneEveryLogBytes || texts+kept >= pruneAfterTextSize ||
		r.Time.Format(time.DateOnly) != log.ModTime().Format(time.DateOnly)
}

func (r record) size() (texts, kept int64) {
	for _, c := range r.Changes {
		texts, kept = texts+c.Size+int64(len(c.Path))+recordOverhead, kept+c.Kept
	}
	return texts, kept
}

// lastUsed is when a step was made, undone or redone.
func (s *step) lastUsed() time.Time {
	last := s.Time
	if s.Redone.After(last) {
		last = s.Redone
	}
	for _, c := range s.Changes {
		if c.UndoneAt.After(last) {
			last = c.UndoneAt
		}
	}
	return last
}

// current returns the steps that are within the limits, whether or not the others are pruned yet.
// A step that was undone or redone lately stays whatever came after it, since the journal may have the only copy of what went.
func (j *Journal) current() (*history, error) {
	h, err := j.read()
	if err != nil {
		return nil, err
	}
	oldest := j.now().Add(-j.limits.age)
	from, steps, size := len(h.steps), 0, int64(0)
	for i, s := range slices.Backward(h.steps) {
		texts, _ := s.size()
		size += texts
		steps += min(s.number, 1)
		within := steps <= 1 || steps <= j.limits.steps && size <= j.limits.bytes
		if s.lastUsed().After(oldest) && (within || s.lastUsed() != s.Time) {
			from = i
		}
	}
	h.first = (&history{first: h.first, steps: h.steps[:from]}).next()
	h.steps = h.steps[from:]
	// Commands that changed nothing are no steps, and have the same limit apart.
	idle := len(h.steps) - (h.next() - h.first)
	h.steps = slices.DeleteFunc(h.steps, func(s *step) bool {
		idle -= 1 - min(s.number, 1)
		return s.number == 0 && idle >= j.limits.steps
	})
	return h, nil
}

// prune deletes the steps that are past the limits, and the contents that only they needed.
// Kept files have a limit of their own, so that they cost no step its place.
func (j *Journal) prune() error {
	h, err := j.current()
	if err != nil {
		return err
	}
	if err := j.rewrite(h, false); err != nil {
		return err
	}
	live, kept := map[string]bool{}, int64(0)
	for _, s := range slices.Backward(h.steps) {
		for _, c := range s.Changes {
			kept += c.Kept
			live[c.Before] = live[c.Before] || c.Kept == 0 || kept <= j.limits.kept || !s.Redone.IsZero()
			live[c.After] = true
		}
	}
	return j.store.keep(live)
}
