package service

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"squiggle/internal/agent/report"
	"squiggle/internal/tools/edit"
	"squiggle/internal/tools/patch"
	"squiggle/internal/wire"
	"squiggle/internal/words"
)

// A forecast is a problem with a hunk of a patch that has not run yet.
type forecast struct {
	patch.Problem
	update     patch.Update
	real, text string
}

// foresee looks at the host's own edits before they run.
//
// A patch that will miss is explained and not denied: Codex refuses it anyway, and if we are wrong nothing is lost.
// One that fits in several places is denied, since Codex would take the first unasked, but only until it is sent again.
func (r *request) foresee(calls []wire.Call) (reply wire.Reply) {
	for _, call := range calls {
		forecasts := r.forecasts(call)
		misses := slices.DeleteFunc(slices.Clone(forecasts), func(f forecast) bool { return !f.Kind.Refused() })
		doubts := slices.DeleteFunc(slices.Clone(forecasts), func(f forecast) bool { return f.Kind != patch.Ambiguous })
		switch {
		case len(misses) > 0:
			reply.Text = r.explainPatch(r.countPatchMiss(misses[0]), misses)
		case len(doubts) > 0 && r.firstTime("patch", doubts[0].real, strings.TrimSpace(call.Patch)):
			reply.Decision, reply.Reason = wire.Deny, r.explainPatch(r.countPatchMiss(doubts[0]), doubts)
		default:
			reply.Text = r.explainPatch("", slices.DeleteFunc(forecasts, func(f forecast) bool { return f.Kind == patch.Ambiguous }))
		}
	}
	return reply
}

func (r *request) firstTime(key ...string) (first bool) {
	agent := r.agent()
	r.locked(func() { first = agent.FirstTime(key...) })
	return first
}

func (r *request) countPatchMiss(f forecast) string {
	miss := edit.Edit{Path: f.real}
	if f.Kind != patch.NoFile {
		hunk := f.update.Hunks[f.Hunk]
		miss.Old = report.Join(hunk.Anchor, strings.Join(hunk.Old, "\n"))
	}
	return r.countMiss(r.agent(), miss)
}

// forecasts leaves to Codex the files that are another workspace's, that may not be read, or that are not UTF-8.
func (r *request) forecasts(call wire.Call) (list []forecast) {
	for _, update := range patch.Updates(call.Patch) {
		path := update.Path
		if !filepath.IsAbs(path) {
			path = filepath.Join(cmp.Or(call.Dir, r.Caller.Cwd), path)
		}
		if len(r.inWorkspace([]string{path})) == 0 {
			continue
		}
		real, raw, err := r.files(false).Open(path)
		switch {
		case err == nil && utf8.Valid(raw):
			for _, problem := range patch.Foresee(string(raw), update) {
				list = append(list, forecast{problem, update, real, string(raw)})
			}
		case errors.Is(err, fs.ErrNotExist):
			list = append(list, forecast{Problem: patch.Problem{Kind: patch.NoFile}, update: update, real: real})
		}
	}
	return list
}

// explainPatch adds the first few forecasts to a text.
func (r *request) explainPatch(text string, forecasts []forecast) string {
	const most, reserved = 2, 120
	budget := report.HookBudget - len(text) - reserved
	shown := forecasts[:min(len(forecasts), most)]
	for _, f := range shown {
		text = report.Join(text, "squiggle: "+r.explainForecast(f, budget/len(shown)))
	}
	if more := len(forecasts) - len(shown); more > 0 {
		text = report.Join(text, "squiggle: not shown: "+words.Count(more, "more problem")+" with this patch")
	}
	return text
}

func (r *request) explainForecast(f forecast, budget int) string {
	files := r.files(false)
	if f.Kind == patch.NoFile {
		return "the patch cannot apply: " + edit.Missing(files, f.real)
	}
	hunk, fact := f.update.Hunks[f.Hunk], f.Explain(f.text, f.update, r.showReal(f.real))
	switch f.Kind {
	case patch.NoLines:
		e := edit.Edit{Path: f.real, Old: strings.Join(hunk.Old, "\n"), New: strings.Join(hunk.New, "\n")}
		return cmp.Or(edit.ExplainHunk(files, e, fact, budget), fact)
	case patch.Ambiguous:
		const help = "add lines of context, or an @@ line, from the place that you mean; if that is the first, the same patch will now go through"
		return cmp.Or(edit.ExplainPlaces(files, f.real, f.Places, len(hunk.Old), fact, help, budget), fact)
	}
	return fact
}

// mend gives the edit that a host's own should be. For a file that our own tool may not write, it gives and says nothing.
func (r *request) mend(in wire.Replacement) wire.Reply {
	if r.settings.NoMend || r.Caller.ReadOnly {
		return wire.Reply{}
	}
	mended, told, ok := edit.Mend(r.files(true), edit.Edit(in))
	if !ok {
		return wire.Reply{}
	}
	return wire.Reply{Mended: new(wire.Replacement(mended)), Text: "squiggle: " + told}
}
