package undo

import (
	"fmt"
	"io"
	"io/fs"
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

// run takes the first candidate that is new, or that can now be done. What was refused once does not hold up what lies behind it.
func (p *planner) run(w *atomicwrite.Writer, h *history, r Request) (string, error) {
	candidates, err := h.candidates(r)
	if err != nil {
		return "", err
	}
	var o outcome
	for i, chosen := range candidates {
		retry := !slices.ContainsFunc(chosen.changes(), func(c *change) bool { return !c.Refused })
		next, err := p.attempt(w, h, r, chosen)
		if err != nil {
			return "", err
		}
		if !retry || !next.failed() || next.changed() {
			o, o.canGoOn = next, i < len(candidates)-1
			break
		}
		if i == 0 {
			o = next
		}
	}
	if r.DryRun {
		return o.report(p.diff(o.actions))
	}
	if err := p.rewrite(h, true); err != nil {
		o.notes = append(o.notes, "the journal could not record this: "+err.Error())
	}
	return o.report("")
}

// attempt takes one selection across, and marks the result in h. A dry run only plans.
func (p *planner) attempt(w *atomicwrite.Writer, h *history, r Request, chosen selection) (outcome, error) {
	transitions := chosen.transitions(r.Redo)
	for _, t := range transitions {
		// One step is redone from any text that the journal has, since no other step need lead up to it.
		if r.Redo && r.Step != 0 && t.from != t.to && h.hasVersion(t.path, p.find(t.path).sum) {
			t.from = p.find(t.path).sum
		}
	}
	o := outcome{Request: r, history: h, selection: chosen, actions: p.plan(transitions)}
	if r.DryRun {
		return o, nil
	}
	now := h.after(p.now())
	o.outside = h.addOutside(o.actions, now, r.Redo)
	if o.outside != nil {
		if err := p.rewrite(h, true); err != nil {
			return o, fmt.Errorf("nothing was changed, since the journal cannot be written: %w", err)
		}
	}
	p.apply(w, o.actions)
	for _, link := range p.changedLinks(chosen, r.Redo) {
		o.notes = append(o.notes, fmt.Sprintf("the change to the symbolic link %s was not taken back", link))
	}
	h.mark(&o, now)
	return o, nil
}

func (h *history) hasVersion(path name, sum string) bool {
	return slices.ContainsFunc(h.steps, func(s *step) bool {
		return slices.ContainsFunc(s.Changes, func(c *change) bool {
			return c.Path == path && !c.Link && (c.After == sum || c.Before == sum && !c.Lost)
		})
	})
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
		s.Changes = append(s.Changes, c)
		if redo {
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
func (h *history) mark(o *outcome, now time.Time) {
	if o.Redo {
		for _, s := range o.steps {
			s.Redone = now
		}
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
	if o.outside != nil { // the last step, which keeps only what was really replaced
		o.outside.Changes = slices.DeleteFunc(o.outside.Changes, func(c *change) bool { return blocked[c.Path] })
		if len(o.outside.Changes) == 0 {
			h.steps, o.outside = h.steps[:len(h.steps)-1], nil
		}
	}
	for _, s := range h.steps {
		for _, c := range s.Changes {
			c.Refused = c.Refused || blocked[c.Path] && c.undone() == o.Redo
		}
	}
}

// changedLinks returns the links that an undo leaves changed, once its files are restored.
func (j *Journal) changedLinks(s selection, redo bool) (paths []name) {
	seen := map[name]bool{}
	for _, c := range s.changes() {
		if c.Link && !redo && !seen[c.Path] && !j.isLinkAsBefore(c) {
			paths = append(paths, c.Path)
		}
		seen[c.Path] = true
	}
	return paths
}

func (j *Journal) isLinkAsBefore(c *change) bool {
	path := j.abs(c.Path)
	link, err := os.Lstat(path)
	if err != nil {
		return c.Before == "" && !c.Lost // there was none
	}
	target, err := os.Stat(path)
	if err != nil || link.Mode()&fs.ModeSymlink == 0 || !target.Mode().IsRegular() || target.Size() > maxText {
		return false
	}
	sum, err := copySum(io.Discard, path)
	return err == nil && sum == c.Before
}
