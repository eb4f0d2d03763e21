package tools

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"squiggle/internal/agent/request"
	"squiggle/internal/message"
	"squiggle/internal/tools/edit"
	"squiggle/internal/tools/patch"
	"squiggle/internal/wire"
	"squiggle/internal/words"
)

// ExplainMisses says, within the room, why the host could not place the event's edits.
func (t *Tools) ExplainMisses(ctx context.Context, r *request.Request) (list message.List) {
	const least = 450 // below this, an explanation has no room for the text to send
	c := call{t, r, ctx}
	unexplained := func(n int) message.List {
		return message.List{{Code: message.MissedEdit, Text: "no room to explain " + words.Count(n, "more missed edit")}}
	}
	for i, missed := range r.Missed {
		left := r.Room() - list.Size()
		if left < least {
			return append(list, unexplained(len(r.Missed)-i)...)
		}
		share := min(left, max(least, left/(len(r.Missed)-i))) - unexplained(len(r.Missed)).Size()
		if why, ok := edit.Explain(c.files(false), edit.Edit(missed), share); ok {
			list = append(list, why)
		}
	}
	return list
}

// A hunkProblem is one with a patch that has not run yet.
type hunkProblem struct {
	patch.Problem
	update     patch.Update
	real, text string
}

// ValidatePatches looks at the event's patches before they run. explain words what it found, within the room that is left by then.
//
// A patch that will miss is explained and not denied: Codex refuses it anyway, and if we are wrong nothing is lost.
// One that fits in several places is denied, since Codex would take the first unasked, but only until it is sent again.
func (t *Tools) ValidatePatches(ctx context.Context, r *request.Request) (explain func()) {
	c := call{t, r, ctx}
	var told []hunkProblem
	for _, hostCall := range r.Calls {
		problems := c.hunkProblems(hostCall.Call)
		misses := slices.DeleteFunc(slices.Clone(problems), func(p hunkProblem) bool { return !p.Kind.Refused() })
		doubts := slices.DeleteFunc(slices.Clone(problems), func(p hunkProblem) bool { return p.Kind != patch.Ambiguous })
		switch {
		case len(misses) > 0:
			r.Missed, told = append(r.Missed, misses[0].asEdit()), misses
		case len(doubts) > 0 && r.Agent.FirstTime("patch", doubts[0].real, strings.TrimSpace(hostCall.Patch)):
			r.Missed = append(r.Missed, doubts[0].asEdit())
			r.Hold(wire.Deny, c.explainPatch(doubts)...)
		default:
			told = slices.DeleteFunc(problems, func(p hunkProblem) bool { return p.Kind == patch.Ambiguous })
		}
	}
	return func() { r.Report(c.explainPatch(told)...) }
}

func (p hunkProblem) asEdit() wire.Replacement {
	miss := wire.Replacement{Path: p.real}
	if p.Kind != patch.NoFile {
		hunk := p.update.Hunks[p.Hunk]
		miss.Old = strings.TrimPrefix(hunk.Anchor+"\n"+strings.Join(hunk.Old, "\n"), "\n")
	}
	return miss
}

// hunkProblems leaves to Codex the files that are another workspace's, that may not be read, or that are not UTF-8.
func (c call) hunkProblems(hostCall wire.Call) (list []hunkProblem) {
	for _, update := range patch.Updates(hostCall.Patch) {
		path := update.Path
		if !filepath.IsAbs(path) {
			path = filepath.Join(cmp.Or(hostCall.Dir, c.Caller.Cwd), path)
		}
		if len(c.InWorkspace(path)) == 0 {
			continue
		}
		real, raw, err := c.files(false).Open(path)
		switch {
		case err == nil && utf8.Valid(raw):
			for _, problem := range patch.Validate(string(raw), update) {
				list = append(list, hunkProblem{problem, update, real, string(raw)})
			}
		case errors.Is(err, fs.ErrNotExist):
			list = append(list, hunkProblem{Problem: patch.Problem{Kind: patch.NoFile}, update: update, real: real})
		}
	}
	return list
}

// explainPatch words the first few problems.
func (c call) explainPatch(problems []hunkProblem) (list message.List) {
	const most, reserved = 2, 120
	shown := problems[:min(len(problems), most)]
	for _, p := range shown {
		m := c.explainHunk(p, (c.Room()-reserved)/len(shown))
		m.Code = message.MissedEdit
		list = append(list, m)
	}
	if more := len(problems) - len(shown); more > 0 {
		list = append(list, message.New("not shown: %s with this patch", words.Count(more, "more problem")))
	}
	return list
}

func (c call) explainHunk(f hunkProblem, budget int) message.Message {
	files := c.files(false)
	if f.Kind == patch.NoFile {
		m := edit.Missing(files, f.real)
		m.Text = "the patch cannot apply: " + m.Text
		return m
	}
	hunk, fact := f.update.Hunks[f.Hunk], f.Explain(f.text, f.update, c.ShowReal(f.real))
	switch f.Kind {
	case patch.NoLines:
		e := edit.Edit{Path: f.real, Old: strings.Join(hunk.Old, "\n"), New: strings.Join(hunk.New, "\n")}
		return edit.ExplainHunk(files, e, fact, budget)
	case patch.Ambiguous:
		fact.Help = "add lines of context, or an @@ line, from the place that you mean; " +
			"if that is the first, the same patch will now go through"
		return edit.ExplainPlaces(files, f.real, f.Places, len(hunk.Old), fact, budget)
	}
	return fact
}

// fixWhitespace gives the edit that a host's own should be. For a file that our own tool may not write, it gives and says nothing.
func (c call) fixWhitespace(in wire.Replacement) {
	if c.Settings.NoMend || c.Caller.ReadOnly {
		return
	}
	if fixed, told, ok := edit.Fix(c.files(true), edit.Edit(in)); ok {
		c.Reply.Mended = new(wire.Replacement(fixed))
		c.Report(message.Message{Text: told})
	}
}
