package undo

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"squiggle/internal/words"
)

// maxListed is how many files a message names.
const maxListed = 20

// An outcome is what came of a request, or would.
type outcome struct {
	Request
	selection
	history *history
	actions []*action
	outside *step
}

// word gives the outcome with some more lines, as an error if a file is left.
func (o outcome) word(more string) (string, error) {
	var done, notes []string
	failed, forcible := false, false
	for _, a := range o.actions {
		switch {
		case a.obstacle != nil:
			_, isConflict := errors.AsType[conflict](a.obstacle)
			failed, forcible = true, forcible || isConflict
			notes = append(notes, fmt.Sprintf("note: %s: %v", a.path, a.obstacle))
		case a.stays:
			notes = append(notes, fmt.Sprintf("note: %s was left as it is: it is secret, so no copy of it can be kept", a.path))
		case a.writes || a.chmods:
			done = append(done, a.line())
		}
	}
	text := join(o.headline(len(done) > 0, failed, len(notes) > 0 || more != ""), list(done), list(notes), more, o.caveats())
	if forcible {
		text = join(text, fmt.Sprintf("help: `squiggle undo%s --force` replaces such changes too, and keeps them", o.again()))
	}
	if failed && o.Step == 0 && !o.DryRun {
		text = join(text, "help: the same command again goes on past what is left")
	}
	if failed {
		return "", errors.New(text)
	}
	return text, nil
}

func (o outcome) headline(changed, failed, notes bool) string {
	verb, past := "undo", "undid"
	if o.Redo {
		verb, past = "redo", "redid"
	}
	if o.DryRun {
		past = "dry run: would " + verb
	}
	what := fmt.Sprintf("steps %d to %d", o.steps[0].number, o.steps[len(o.steps)-1].number)
	if len(o.steps) == 1 {
		what = fmt.Sprintf("step %d (%s)", o.steps[0].number, o.steps[0].Tool)
	}
	switch {
	case failed && !changed:
		return fmt.Sprintf("cannot %s %s; nothing was changed", verb, what)
	case failed:
		return past + " only part of " + what
	case changed:
		return past + " " + what
	case notes:
		return "there is no file to restore in " + what
	}
	return past + " " + what + "; the files were already so"
}

// again gives the arguments that select the same steps.
func (o outcome) again() string {
	switch {
	case !o.Redo:
		return " " + strconv.Itoa(o.steps[0].number)
	case o.Step != 0:
		return " --redo " + strconv.Itoa(o.Step)
	}
	return " --redo"
}

func (a *action) line() string {
	switch {
	case a.to == "":
		return "  removed " + a.path.String()
	case a.chmods:
		return fmt.Sprintf("  restored %s, with mode %03o", a.path, a.toMode.Perm())
	}
	return "  restored " + a.path.String()
}

// caveats names what an undo has passed over, or could not know of.
func (o outcome) caveats() (text string) {
	if o.outside != nil {
		text = fmt.Sprintf("note: what someone else had written is kept as step %d", o.outside.number)
	}
	if o.Redo {
		return text
	}
	var passed []string
	for _, s := range o.history.steps {
		if s.number > o.steps[0].number && s != o.outside && !slices.Contains(o.steps, s) &&
			slices.ContainsFunc(s.Changes, func(c *change) bool { return o.covers(c) && !c.undone() }) {
			passed = append(passed, strconv.Itoa(s.number))
		}
	}
	if len(passed) > 0 {
		text = join(text, "note: later steps that are not undone: "+words.Some(passed, 10))
	}
	text = join(text, o.history.unrecorded(o.steps[0].Time))
	if slices.ContainsFunc(o.steps, func(s *step) bool { return s.Command }) {
		text = join(text, "note: not recorded, so not undone: build output, ignored files that a program changed, empty folders, "+
			"broken links and links to folders")
	}
	return text
}

// unrecorded names the commands from a time on whose work the journal may lack.
func (h *history) unrecorded(since time.Time) string {
	const most = 3
	var notes []string
	for _, s := range slices.Backward(h.steps) {
		switch what := s.title(); {
		case s.Time.Before(since):
		case s.Unsure != "":
			notes = append(notes, fmt.Sprintf("note: not undone: what git or someone else may have changed during %s, such as %s", what, s.Unsure))
		case s.number == 0:
			notes = append(notes, fmt.Sprintf("note: not undone: %s, of which no change is recorded", what))
		}
	}
	if len(notes) > most {
		notes = append(notes[:most], fmt.Sprintf("note: and %d more such commands; `squiggle undo --list` shows them", len(notes)-most))
	}
	return join(notes...)
}

func (s *step) title() string {
	if s.Line == "" {
		return "a call of " + s.Tool
	}
	return "`" + s.Line + "`"
}

func (h *history) nothing(r Request) error {
	text := "there is nothing to undo"
	if r.Redo {
		text = "there is nothing to redo"
	}
	if len(r.Paths) > 0 {
		text += " in " + words.Path(words.Some(r.Paths, 3)) + "\nhelp: `squiggle undo --list` shows each step's files"
	}
	if !r.Redo {
		text = join(text, h.unrecorded(time.Time{}))
	}
	return errors.New(text)
}

// maxDiffed is the size above which a dry run only names a file.
const maxDiffed = 1 << 20

// diff shows what some actions would do to texts.
func (p *planner) diff(actions []*action) string {
	var out []byte
	for _, a := range actions {
		if a.obstacle != nil || !a.writes || p.secret(string(a.path)) || a.found.info != nil && a.found.info.Size() > maxDiffed {
			continue
		}
		now, _ := os.ReadFile(p.abs(a.path)) // an absent file is empty
		then, err := p.text(a.to)
		if err == nil && len(then) <= maxDiffed && !bytes.Contains(now, []byte{0}) && !bytes.Contains(then, []byte{0}) {
			out = append(out, diff.Diff("a/"+a.path.String(), now, "b/"+a.path.String(), then)...)
		}
	}
	return strings.TrimSuffix(string(out), "\n")
}

// List gives the steps, newest first. A step keeps its number for as long as it is listed.
func (j *Journal) List() (text string, err error) {
	var h *history
	if err := j.locked(func() (err error) { h, err = j.current(); return err }); err != nil {
		return "", err
	}
	var lines []string
	for _, s := range slices.Backward(h.steps) {
		lines = append(lines, s.listed())
	}
	if len(lines) == 0 {
		return "no changes are recorded", nil
	}
	return join(lines...), nil
}

func (s *step) listed() string {
	var paths []name
	undone := 0
	for _, c := range s.Changes {
		if paths = append(paths, c.Path); c.undone() {
			undone++
		}
	}
	number, files := strconv.Itoa(s.number), some(paths, 4)
	switch {
	case s.number == 0:
		number, files = "-", "(no change is recorded)"
	case undone == len(s.Changes):
		files += " (undone)"
	case undone > 0:
		files += " (partly undone)"
	}
	line := fmt.Sprintf("%4s  %s  %-13s %s", number, s.Time.Local().Format(time.DateTime), s.Tool, files)
	if s.Line != "" {
		line += "  " + s.title()
	}
	if s.Prompt.Text != "" {
		line += "  prompt: " + s.Prompt.Text
	}
	return line
}

func some(paths []name, most int) string {
	var names []string
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		names = append(names, path.String())
	}
	return words.Some(names, most)
}

func list(lines []string) string {
	if more := len(lines) - maxListed; more > 0 {
		lines = append(lines[:maxListed], fmt.Sprintf("  and %d more", more))
	}
	return join(lines...)
}

func join(lines ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "" }), "\n")
}
