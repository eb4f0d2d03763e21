package undo

import (
	"slices"
	"time"
)

type limits struct {
	steps     int
	age       time.Duration
	bytes     int // of all earlier texts before compression, and of the records
	fileBytes int
}

var defaults = limits{steps: 1000, age: 14 * 24 * time.Hour, bytes: 256 << 20, fileBytes: 32 << 20}

// Pruning reads the whole log, so Record does it only now and then. These bound what can pile up between.
const (
	pruneEveryLogBytes = 32 << 10
	pruneAfterTextSize = 256 << 10
	recordOverhead     = 200 // bytes of log for one change, beside its path
)

// pruneDue decides from r and the log's state before it, so that short-lived processes prune too.
func (l *log) pruneDue(r record) bool {
	return l.info.Size()-l.pruned >= pruneEveryLogBytes ||
		r.size() >= pruneAfterTextSize ||
		r.Time.Format(time.DateOnly) != l.info.ModTime().Format(time.DateOnly)
}

func (r record) size() (n int) {
	for _, c := range r.Changes {
		n += c.Size + len(c.Path) + recordOverhead
	}
	return n
}

// current returns the steps that are within the limits, whether or not the others are pruned yet.
func (j *Journal) current() (history, error) {
	h, err := j.read()
	oldest := j.now().Add(-j.limits.age)
	kept, size := 0, 0
	for _, s := range slices.Backward(h.steps) {
		size += s.size()
		if kept == j.limits.steps || s.Time.Before(oldest) || kept > 0 && size > j.limits.bytes {
			break
		}
		kept++
	}
	dropped := len(h.steps) - kept
	return history{first: h.first + dropped, steps: h.steps[dropped:]}, err
}

// prune deletes the steps that are past the limits, and the texts that only they needed.
func (j *Journal) prune() error {
	h, err := j.current()
	if err != nil {
		return err
	}
	if err := j.rewrite(h); err != nil {
		return err
	}
	live := map[string]bool{}
	for _, s := range h.steps {
		for _, c := range s.Changes {
			live[c.Before] = live[c.Before] || !s.undone
		}
	}
	return j.texts.Keep(live)
}
