package undo

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"squiggle/internal/workspace/atomicwrite"
)

// A Request says what to undo or redo. The zero value undoes the latest step.
type Request struct {
	// Step is undone with all later ones. It is redone alone.
	Step int
	// Prompt asks for all the steps of the last prompt, and once they are undone for those of the prompt before.
	Prompt bool
	// Paths, from the root with slashes, limit it to those files and folders.
	Paths []string
	// Redo puts back what the last undo took.
	Redo bool
	// Force also replaces what someone else has changed, which becomes a step of its own.
	Force  bool
	DryRun bool
}

func (r Request) covers(c *change) bool {
	return len(r.Paths) == 0 || slices.ContainsFunc(r.Paths, func(path string) bool {
		return path == "." || string(c.Path) == path || strings.HasPrefix(string(c.Path), path+"/")
	})
}

// Undo carries out a request for each file that it can, and returns a text for the user.
// That text is an error if any file is left that should have changed.
func (j *Journal) Undo(w *atomicwrite.Writer, r Request) (text string, err error) {
	err = j.locked(func() error {
		h, err := j.current()
		if err != nil {
			return err
		}
		disk, err := os.OpenRoot(j.root)
		if err != nil {
			return err
		}
		defer disk.Close()
		text, err = (&planner{j, disk, r.Force, map[name]found{}}).run(w, h, r)
		return err
	})
	return text, err
}

func (p *planner) run(w *atomicwrite.Writer, h *history, r Request) (string, error) {
	chosen, err := p.choose(h, r)
	if err != nil {
		return "", err
	}
	o := outcome{Request: r, history: h, selection: chosen, actions: p.plan(chosen.transitions(r.Redo))}
	p.checkSources(o.actions)
	if r.DryRun {
		return o.word(p.diff(o.actions))
	}
	now := h.after(p.now())
	if o.outside = h.addOutside(o.actions, now, r.Redo); o.outside != nil {
		if err := p.rewrite(h); err != nil {
			return "", fmt.Errorf("nothing was changed, since the journal cannot be written: %w", err)
		}
	}
	p.apply(w, o.actions)
	var notes []string
	for _, link := range p.changedLinks(chosen, r.Redo) {
		notes = append(notes, fmt.Sprintf("note: the change to the symbolic link %s was not taken back", link))
	}
	h.mark(o, now)
	if err := p.rewrite(h); err != nil {
		notes = append(notes, "note: the journal could not record this: "+err.Error())
	}
	return o.word(list(notes))
}

// choose finds the changes that a request means.
func (p *planner) choose(h *history, r Request) (selection, error) {
	due := func(c *change) bool { return r.covers(c) && c.undone() == r.Redo }
	where := func(picks func(*change) bool, takes func(*step) bool) (s selection) {
		for _, step := range h.steps {
			if takes(step) && slices.ContainsFunc(step.Changes, picks) {
				s.steps = append(s.steps, step)
			}
		}
		s.picks = picks
		return s
	}
	var candidates []selection // the first to try comes first
	switch {
	case r.Step != 0 && h.numbered(r.Step) == nil:
		return selection{}, fmt.Errorf("there is no step %d\nhelp: `squiggle undo --list` shows the steps", r.Step)
	case r.Step != 0 && r.Redo:
		candidates = []selection{where(r.covers, func(s *step) bool { return s.number == r.Step })}
	case r.Step != 0 && len(r.Paths) == 0 && !slices.ContainsFunc(h.numbered(r.Step).Changes, due):
		return selection{}, fmt.Errorf("step %d is already undone", r.Step)
	case r.Step != 0:
		candidates = []selection{where(due, func(s *step) bool { return s.number >= r.Step })}
	case r.Redo:
		for _, at := range h.undoTimes() {
			candidates = append(candidates, where(func(c *change) bool { return due(c) && c.UndoneAt.Equal(at) }, func(*step) bool { return true }))
		}
	case r.Prompt:
		prompts, err := h.promptTimes()
		if err != nil {
			return selection{}, err
		}
		for _, at := range prompts {
			candidates = append(candidates, where(due, func(s *step) bool { return s.Prompt.Time.Equal(at) }))
		}
	default:
		for _, s := range slices.Backward(h.steps) {
			candidates = append(candidates, selection{[]*step{s}, due})
		}
	}
	candidates = slices.DeleteFunc(candidates, func(s selection) bool { return len(s.changes()) == 0 })
	if len(candidates) == 0 {
		return selection{}, h.nothing(r)
	}
	// What was refused once does not hold up what lies behind it.
	i := slices.IndexFunc(candidates, func(s selection) bool {
		return slices.ContainsFunc(s.changes(), func(c *change) bool { return !c.Refused }) || p.possible(s, r.Redo)
	})
	return candidates[max(i, 0)], nil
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
		return nil, errors.New(join("no step is recorded since the last prompt", h.unrecorded(last),
			"help: `squiggle undo --list` shows the earlier steps, and `squiggle undo STEP` takes back one and all after it"))
	}
	return times, nil
}

func latestFirst(times []time.Time) []time.Time {
	slices.SortFunc(times, func(a, b time.Time) int { return b.Compare(a) })
	return slices.CompactFunc(times, time.Time.Equal)
}

// after gives now, or a later time if an undo has that already, so that each undo has its own even under a coarse clock.
func (h *history) after(now time.Time) time.Time {
	if times := h.undoTimes(); len(times) > 0 && !now.After(times[0]) {
		return times[0].Add(time.Microsecond)
	}
	return now.Round(0)
}

// outsideTool stands for the tool of a step that someone else made.
const outsideTool = "(outside)"

// addOutside makes a step of what a forced request is about to replace, if there is any. An undo then takes it back with the rest.
func (h *history) addOutside(actions []*action, now time.Time, redo bool) *step {
	s := &step{record: record{Time: now, Call: Call{Tool: outsideTool}}, number: h.next()}
	for _, a := range actions {
		if !a.overrides() {
			continue
		}
		c := &change{Path: a.path, Before: a.from, After: a.found.sum, Mode: a.toMode}
		if a.fromMode != nil {
			c.Mode = *a.fromMode
		}
		if a.found.info != nil {
			c.AfterMode = new(a.found.info.Mode())
		}
		if s.Changes = append(s.Changes, c); redo {
			c.UndoneAt, c.Refused = now, true
		} else {
			a.parts = append(a.parts, c)
		}
	}
	if len(s.Changes) == 0 {
		return nil
	}
	h.steps = append(h.steps, s)
	return s
}

// mark records an outcome. An obstacle to one change of a file is one to its other changes too.
func (h *history) mark(o outcome, now time.Time) {
	if o.Redo {
		now = time.Time{}
	}
	blocked := map[name]bool{}
	done := slices.DeleteFunc(o.changes(), func(c *change) bool { return !c.Link })
	for _, a := range o.actions {
		if a.obstacle == nil {
			done = append(done, a.parts...)
		} else {
			blocked[a.path] = true
		}
	}
	for _, c := range done {
		c.UndoneAt, c.Refused = now, false
	}
	for _, s := range h.steps {
		for _, c := range s.Changes {
			c.Refused = c.Refused || blocked[c.Path] && c.undone() == o.Redo
		}
	}
}
