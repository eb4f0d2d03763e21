package undo

import (
	"slices"
	"time"

	"squiggle/internal/message"
)

// candidates gives the changes that a request may mean, the first to try first. There is at least one.
func (h *history) candidates(r Request) (list []selection, err error) {
	due := func(c *change) bool { return r.covers(c) && c.undone() == r.Redo }
	add := func(steps []*step, picks func(*change) bool) {
		steps = slices.DeleteFunc(slices.Clone(steps), func(s *step) bool { return !slices.ContainsFunc(s.Changes, picks) })
		if len(steps) > 0 {
			list = append(list, selection{steps, picks})
		}
	}
	at := slices.Index(h.steps, h.numbered(r.Step))
	switch {
	case r.Step != 0 && at < 0:
		return nil, message.New("there is no step %d", r.Step).WithHelp("`squiggle undo --list` shows the steps")
	case r.Step != 0 && r.Redo:
		add(h.steps[at:at+1], r.covers)
	case r.Step != 0 && len(r.Paths) == 0 && !slices.ContainsFunc(h.steps[at].Changes, due):
		// It is being run again, for what it had to leave and not for later work.
		add(h.steps[at:], func(c *change) bool { return due(c) && c.Refused })
		if list == nil {
			return nil, message.New("step %d is already undone", r.Step)
		}
	case r.Step != 0:
		add(h.steps[at:], due)
	case r.Redo:
		for _, undone := range h.undoTimes() {
			add(h.steps, func(c *change) bool { return due(c) && c.UndoneAt.Equal(undone) })
		}
	case r.Prompt:
		prompts, err := h.promptTimes()
		if err != nil {
			return nil, err
		}
		for _, sent := range prompts {
			add(slices.DeleteFunc(slices.Clone(h.steps), func(s *step) bool { return !s.Prompt.Time.Equal(sent) }), due)
		}
	default:
		for _, s := range slices.Backward(h.steps) {
			add([]*step{s}, due)
		}
	}
	if list == nil {
		return nil, h.nothing(r)
	}
	return list, nil
}

// undoTimes gives those of the undos that are not redone, the latest first.
func (h *history) undoTimes() (times []time.Time) {
	for _, s := range h.steps {
		for _, c := range s.Changes {
			if c.undone() {
				times = append(times, c.UndoneAt)
			}
		}
	}
	return latestFirst(times)
}

// promptTimes gives those of the prompts that have steps, the latest first. It fails if the last of all has none.
func (h *history) promptTimes() (times []time.Time, err error) {
	var last time.Time
	for _, p := range h.prompts {
		if p.Time.After(last) {
			last = p.Time
		}
	}
	for _, s := range h.steps {
		if s.number != 0 && !s.Prompt.Time.IsZero() {
			times = append(times, s.Prompt.Time)
		}
	}
	times = latestFirst(times)
	if len(times) == 0 || last.After(times[0]) {
		return nil, message.Message{
			Text: "no step is recorded since the last prompt", Notes: h.unrecorded(last),
			Help: "`squiggle undo --list` shows the earlier steps, and `squiggle undo STEP` takes back one and all after it",
		}
	}
	return times, nil
}

func latestFirst(times []time.Time) []time.Time {
	slices.SortFunc(times, func(a, b time.Time) int { return b.Compare(a) })
	return slices.CompactFunc(times, time.Time.Equal)
}
