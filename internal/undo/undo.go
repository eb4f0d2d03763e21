package undo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/commit"
)

// maxListed is how many files a message names.
const maxListed = 20

// Undo takes back the step with this number and all later ones, and returns a text for the person.
// Number 0 is the latest step not yet undone.
//
// It changes nothing if any file's earlier text is lost, or if the file has a change that is not
// in those steps. A file that is already as it was before them is left alone. So is every link,
// and a secret file that may be the only copy.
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
	root, err := os.OpenRoot(j.root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	p, err := j.plan(root, steps)
	if err != nil {
		return "", fmt.Errorf("cannot undo %s; nothing was changed\n%w", name(steps), err)
	}
	copies, err := p.setAside(filepath.Join(j.dir, "aside"))
	if err != nil {
		return "", fmt.Errorf("cannot undo %s; nothing was changed\nnote: what was moved here cannot be kept: %w", name(steps), err)
	} else if copies != "" {
		copies = "\nnote: a command may have moved files here from elsewhere, so the texts that went are kept in " + copies
	}
	if begun, err := p.apply(w); err != nil && begun {
		return "", fmt.Errorf("could undo only part of %s\nnote: %w%s\nhelp: mend that, and run this again for the rest", name(steps), err, copies)
	} else if err != nil {
		return "", fmt.Errorf("cannot undo %s; nothing was changed\nnote: %w", name(steps), err)
	}
	removeFolders(root, steps)
	for _, link := range j.changedLinks(steps) {
		p.left = append(p.left, fmt.Sprintf("note: the change to the symbolic link %s was not taken back", link))
	}
	text := describe(steps, p.done, p.left) + copies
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

// removeFolders removes the folders that steps created, unless something is in them.
func removeFolders(root *os.Root, steps []step) {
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

func describe(steps []step, done, left []string) string {
	text := "undid " + name(steps)
	switch {
	case len(done) > 0:
		text += "\n" + list(done)
	case len(left) == 0:
		text += "; the files were already as before"
	default:
		text = "there is no file to restore in " + name(steps)
	}
	if len(left) > 0 {
		text += "\n" + list(left)
	}
	if slices.ContainsFunc(steps, func(s step) bool { return s.Command }) {
		text += "\nnote: not recorded, so not undone: changes to ignored files, empty folders, broken links and links to folders"
	}
	return text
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
