package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/blob"
	"squiggle/internal/commit"
)

// maxListed is how many files a message names.
const maxListed = 20

// Undo takes back the step with this number and all later ones, in one transaction, and returns a
// text for the person. Number 0 is the latest step not yet undone.
//
// It changes nothing if any file's earlier text is lost, or if the file has a change that is not
// in those steps. A file that is already as it was before them is left alone.
func (j *Journal) Undo(w *commit.Writer, number int) (string, error) {
	unlock, err := j.lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	h, err := j.current()
	if err != nil {
		return "", err
	}
	steps, err := h.since(number)
	if err != nil {
		return "", err
	}
	writes, err := j.plan(steps)
	if err != nil {
		return "", err
	}
	if err := w.Apply(writes); err != nil {
		return "", fmt.Errorf("cannot undo %s; nothing was changed\nnote: %w", name(steps), err)
	}
	j.removeFolders(steps)
	text := j.describe(steps, writes)
	if err := j.markUndone(steps); err != nil {
		text += "\nnote: the journal could not record this undo: " + err.Error()
	}
	return text, nil
}

// since returns the steps from number on that are not undone, oldest first.
func (h history) since(number int) ([]step, error) {
	if number != 0 && (number < h.first || number >= h.first+len(h.steps)) {
		return nil, fmt.Errorf("there is no step %d\nhelp: `squiggle undo --list` shows the steps", number)
	}
	steps := slices.DeleteFunc(h.steps, func(s step) bool { return s.undone || s.number < number })
	switch {
	case number != 0 && (len(steps) == 0 || steps[0].number != number):
		return nil, fmt.Errorf("step %d is already undone", number)
	case len(steps) == 0:
		return nil, errors.New("there is nothing to undo")
	case number == 0:
		return steps[len(steps)-1:], nil
	}
	return steps, nil
}

// A netChange is all that some steps did to one file.
type netChange struct {
	change
	interrupted bool // someone else changed the file between two of the steps
}

func combine(steps []step) []*netChange {
	var all []*netChange
	byPath := map[string]*netChange{}
	for _, s := range steps {
		for _, c := range s.Changes {
			n := byPath[c.Path]
			if n == nil {
				byPath[c.Path] = &netChange{change: c}
				all = append(all, byPath[c.Path])
				continue
			}
			// The same change told twice hides nobody's work.
			repeated := c.Before == n.Before && c.After == n.After
			n.interrupted = n.interrupted || c.Before != n.After && !repeated
			n.After, n.Lost = c.After, n.Lost || c.Lost
		}
	}
	return all
}

func (j *Journal) plan(steps []step) ([]commit.Write, error) {
	root, err := os.OpenRoot(j.root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var writes []commit.Write
	var obstacles []string
	for _, n := range combine(steps) {
		write, err := j.reverse(root, n)
		if err != nil {
			obstacles = append(obstacles, fmt.Sprintf("note: %s: %v", n.Path, err))
		} else if write != nil {
			writes = append(writes, *write)
		}
	}
	if len(obstacles) > 0 {
		return nil, fmt.Errorf("cannot undo %s; nothing was changed\n%s", name(steps), list(obstacles))
	}
	return writes, nil
}

// reverse returns the write that takes n back, or nil if none is needed.
func (j *Journal) reverse(root *os.Root, n *netChange) (*commit.Write, error) {
	if n.Lost {
		return nil, errors.New("its earlier text was not kept")
	}
	path := filepath.FromSlash(n.Path)
	now, sum, err := readFile(root, path)
	switch {
	case err != nil:
		return nil, err
	case sum == n.Before:
		return nil, nil
	case sum != n.After:
		return nil, errors.New("someone has changed it since")
	case n.interrupted:
		return nil, errors.New("someone else changed it between the agent's changes")
	}
	write := &commit.Write{
		Base: j.root, Path: filepath.Join(j.root, path), Before: now,
		Create: n.After == "", Delete: n.Before == "", Mode: n.Mode,
	}
	if !write.Delete {
		if write.After, err = j.texts.Get(n.Before); err != nil {
			return nil, fmt.Errorf("its earlier text cannot be read: %w", err)
		}
	}
	return write, nil
}

// readFile returns a file's text and sum. The sum is "" if there is no such file.
func readFile(root *os.Root, path string) (text []byte, sum string, err error) {
	info, err := root.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, "", nil
	case err != nil:
		return nil, "", err
	case !info.Mode().IsRegular():
		return nil, "", errors.New("it is not a regular file now")
	}
	text, err = root.ReadFile(path)
	return text, blob.Sum(text), err
}

// removeFolders removes the folders that steps created, unless something is in them.
func (j *Journal) removeFolders(steps []step) {
	root, err := os.OpenRoot(j.root)
	if err != nil {
		return
	}
	defer root.Close()
	for _, s := range slices.Backward(steps) {
		for _, c := range s.Changes {
			dir := filepath.FromSlash(c.Path)
			for range c.Folders {
				dir = filepath.Dir(dir)
				if info, err := root.Lstat(dir); err == nil && info.IsDir() {
					_ = root.Remove(dir) // a later file's turn removes one that is shared
				}
			}
		}
	}
}

func (j *Journal) markUndone(steps []step) error {
	var r record
	for _, s := range steps {
		r.Undone = append(r.Undone, s.number)
	}
	log, err := j.openLog()
	if err == nil {
		err = log.append(r)
	}
	return err
}

func (j *Journal) describe(steps []step, writes []commit.Write) string {
	if len(writes) == 0 {
		return fmt.Sprintf("undid %s; the files were already as before", name(steps))
	}
	lines := make([]string, len(writes))
	for i, w := range writes {
		verb := "restored"
		if w.Delete {
			verb = "removed"
		}
		path, _ := filepath.Rel(j.root, w.Path) // reverse joined it to the root
		lines[i] = fmt.Sprintf("  %s %s", verb, filepath.ToSlash(path))
	}
	return fmt.Sprintf("undid %s\n%s", name(steps), list(lines))
}

func name(steps []step) string {
	if len(steps) == 1 {
		return fmt.Sprintf("step %d (%s)", steps[0].number, steps[0].Tool)
	}
	return fmt.Sprintf("steps %d to %d", steps[0].number, steps[len(steps)-1].number)
}

func list(lines []string) string {
	if more := len(lines) - maxListed; more > 0 {
		lines = append(lines[:maxListed], fmt.Sprintf("  and %d more", more))
	}
	return strings.Join(lines, "\n")
}
