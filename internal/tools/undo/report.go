package undo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"squiggle/internal/message"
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
	notes   []string
	canGoOn bool // the same request would next try an earlier selection
}

func (o outcome) failed() bool {
	return slices.ContainsFunc(o.actions, func(a *action) bool { return a.obstacle != nil })
}

func (o outcome) changed() bool { return slices.ContainsFunc(o.actions, (*action).done) }

func (a *action) done() bool { return a.obstacle == nil && (a.writes || a.chmods) }

// report gives the outcome, as an error if a file is left. A diff may follow the list of files.
func (o outcome) report(diff string) (string, error) {
	var done, left, helps []string
	for _, a := range o.actions {
		if a.done() {
			done = append(done, "  "+a.line())
		} else if a.obstacle != nil {
			left = append(left, fmt.Sprintf("%s: %v", a.path, a.obstacle))
		}
		if _, forcible := errors.AsType[conflict](a.obstacle); forcible {
			helps = []string{o.forced() + " replaces such changes too, and keeps them"}
		}
	}
	if o.failed() && o.canGoOn && !o.DryRun {
		helps = append(helps, "the same command again goes on past what is left")
	}
	lines := slices.Concat([]string{o.headline()}, limited(done), []string{diff})
	m := message.Message{
		Text:  strings.TrimSuffix(strings.Join(lines, "\n"), "\n"),
		Notes: slices.Concat(limited(left), limited(o.notes), o.caveats()),
		Help:  strings.Join(helps, "; "),
	}
	if o.failed() {
		return "", m
	}
	return m.Error(), nil
}

func (o outcome) headline() string {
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
	case o.failed() && !o.changed():
		return fmt.Sprintf("cannot %s %s; nothing was changed", verb, what)
	case o.failed():
		return past + " only part of " + what
	case o.changed():
		return past + " " + what
	case len(o.notes) > 0:
		return "there is no file to restore in " + what
	}
	return past + " " + what + "; the files were already so"
}

// forced gives the command that selects the same changes, with --force.
func (o outcome) forced() string {
	args := strconv.Itoa(cmp.Or(o.Step, o.steps[0].number))
	switch {
	case o.Redo && o.Step != 0:
		args = "--redo " + args
	case o.Redo:
		args = "--redo"
	case o.Prompt && o.Step == 0:
		args = "--prompt"
	}
	if len(o.Paths) > 0 {
		return "`squiggle undo " + args + " --force` with the same paths"
	}
	return "`squiggle undo " + args + " --force`"
}

func (a *action) line() string {
	switch {
	case a.to == "":
		return "removed " + a.path.String()
	case a.chmods:
		return fmt.Sprintf("restored %s, with mode %03o", a.path, a.toMode.Perm())
	}
	return "restored " + a.path.String()
}

// caveats names what an undo has passed over, or could not know of.
func (o outcome) caveats() (notes []string) {
	if o.outside != nil {
		const kept = "what someone else had written is kept as step %[1]d; `squiggle undo --redo %[1]d` brings it back"
		notes = append(notes, fmt.Sprintf(kept, o.outside.number))
	}
	if o.Redo {
		return notes
	}
	var passed []string
	for _, s := range o.history.steps {
		if s.number > o.steps[0].number && s != o.outside && !slices.Contains(o.steps, s) &&
			slices.ContainsFunc(s.Changes, func(c *change) bool { return o.covers(c) && !c.undone() }) {
			passed = append(passed, strconv.Itoa(s.number))
		}
	}
	if len(passed) > 0 {
		notes = append(notes, "later steps that are not undone: "+words.Some(passed, 10))
	}
	notes = append(notes, o.history.unrecorded(o.steps[0].Time)...)
	if slices.ContainsFunc(o.steps, func(s *step) bool { return s.Command }) {
		notes = append(notes, "not recorded, so not undone: build output, ignored files that a program changed, empty folders, "+
			"broken links and links to folders")
	}
	return notes
}

// unrecorded names the commands from a time on whose work the journal may lack.
func (h *history) unrecorded(since time.Time) (notes []string) {
	const most = 3
	for _, s := range slices.Backward(h.steps) {
		switch what := s.title(); {
		case s.Time.Before(since):
		case slices.ContainsFunc(s.Changes, func(c *change) bool { return c.Path == s.Unsure }): // it was kept after all
		case s.Unsure != "":
			const unsure = "not undone: what git or someone else may have changed during %s, such as %s"
			notes = append(notes, fmt.Sprintf(unsure, what, s.Unsure))
		case s.number == 0:
			notes = append(notes, fmt.Sprintf("not undone: %s, of which no change is recorded", what))
		}
	}
	if len(notes) > most {
		notes = append(notes[:most], fmt.Sprintf("and %d more such commands; `squiggle undo --list` shows them", len(notes)-most))
	}
	return notes
}

func (s *step) title() string {
	if s.Line == "" {
		return "a call of " + s.Tool
	}
	return "`" + s.Line + "`"
}

func (h *history) nothing(r Request) error {
	m := message.Message{Text: "there is nothing to redo"}
	if !r.Redo {
		m = message.Message{Text: "there is nothing to undo", Notes: h.unrecorded(time.Time{})}
	}
	if len(r.Paths) > 0 {
		m.Text += " in " + words.Path(words.Some(r.Paths, 3))
		m.Help = "`squiggle undo --list` shows each step's files"
	}
	return m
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
	return strings.Join(lines, "\n"), nil
}

func (s *step) listed() string {
	var paths []string
	undone := 0
	for _, c := range s.Changes {
		paths = append(paths, c.Path.String())
		if c.undone() {
			undone++
		}
	}
	number, files := strconv.Itoa(s.number), words.Some(slices.Compact(slices.Sorted(slices.Values(paths))), 4)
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

// limited cuts a list to maxListed lines, and counts the rest.
func limited(lines []string) []string {
	if len(lines) <= maxListed {
		return lines
	}
	return append(lines[:maxListed], fmt.Sprintf("  and %d more", len(lines)-maxListed))
}
