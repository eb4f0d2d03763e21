package golang

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/words"
	"squiggle/lint"
)

// verifyMeanings resolves the new name in the new texts. It has to mean the
// group exactly where the old name did, which rules out shadowing and capture.
func (r *renamer) verifyMeanings() *lint.Refusal {
	after := r.engine.navigate(r.ctx, lint.Rewritten(r.tree, r.result.Files))
	var files []*source
	for _, s := range r.possibleUsers(r.group, r.wide) {
		files = append(files, after.source(s.name))
	}
	renamed := map[lint.Place]bool{}
	for _, o := range r.sites {
		renamed[o.at] = true
	}
	var wrong []lint.Remark
	for _, o := range after.resolveName(files, r.to, r.buildsFor) {
		at := r.placeBefore(after, o.file, o.offset)
		others := filter(o.bindings, func(b binding) bool { return !r.follows(b, r.to) })
		switch {
		case renamed[at] && len(others) > 0:
			wrong = append(wrong, r.shadowed(after, at, others[0]))
		case renamed[at] && len(o.bindings) == 0:
			wrong = append(wrong, lint.Remark{At: at, Text: r.to + " would be ambiguous or undefined here"})
		case !renamed[at] && len(others) < len(o.bindings):
			wrong = append(wrong, lint.Remark{At: at, Text: "this " + r.to + " would come to mean the renamed " + r.target.kind})
		}
		delete(renamed, at)
	}
	for _, o := range filter(r.sites, func(o *occurrence) bool { return renamed[o.at] }) {
		wrong = append(wrong, lint.Remark{At: o.at, Text: "the new text could not be checked here"})
	}
	if len(wrong) > 0 {
		return refuse("one name would shadow or clash with another", anotherName, wrong...)
	}
	r.noteLeft(after)
	return r.unverified(after.gaps)
}

// unverified refuses if the new name, in a file that cannot be checked, is near enough to be captured.
func (r *renamer) unverified(gaps []lint.Remark) *lint.Refusal {
	r.result.Notes = append(r.result.Notes, gaps...)
	near := filter(gaps, func(gap lint.Remark) bool {
		return slices.ContainsFunc(r.group, func(e *entity) bool { return path.Dir(e.file.path) == path.Dir(gap.At.Path) })
	})
	return refuseIf("code that mentions "+r.to+" cannot be checked", "fix that first, or "+anotherName, near)
}

// placeBefore finds where an identifier of the new text was. Formatting moves identifiers, but keeps their order.
func (r *renamer) placeBefore(after *navigation, s *source, offset int) lint.Place {
	if r.result.Files[s.path] != nil {
		old := r.source(s.name)
		was, i := r.identOffsets(old, r.from, r.to), slices.Index(after.identOffsets(s, r.from, r.to), offset)
		if 0 <= i && i < len(was) {
			return r.placeAt(old, was[i])
		}
	}
	return after.placeAt(s, offset)
}

func (r *renamer) shadowed(after *navigation, at lint.Place, by binding) lint.Remark {
	remark := lint.Remark{At: at, Text: "this would mean another " + r.to}
	if part, _ := by.in.assembly.locate(by.obj.Pos()); part != nil && part.generated == nil {
		remark.Text = "this would mean the " + r.to + " declared"
		remark.See = r.placeBefore(after, part.source, part.outline.tokens.Offset(by.obj.Pos()))
	}
	return remark
}

// noteLeft finds the old name in the comments and strings of the new texts.
func (r *renamer) noteLeft(after *navigation) {
	for _, path := range slices.Sorted(maps.Keys(r.result.Files)) {
		s := after.source(r.abs(path))
		code := after.identOffsets(s, r.from)
		for _, offset := range words.Offsets(string(r.result.Files[path]), r.from) {
			if !slices.Contains(code, offset) {
				r.result.Left = append(r.result.Left, after.placeAt(s, offset))
			}
		}
	}
}

// verifyTypes refuses new texts that bring any type error.
func (r *renamer) verifyTypes() *lint.Refusal {
	change := lint.Change{Before: r.tree, After: lint.Rewritten(r.tree, r.result.Files), Paths: slices.Sorted(maps.Keys(r.result.Files))}
	out, err := lint.Compare(r.ctx, withoutVet{r.engine}, change)
	if err != nil {
		return refuse("the result could not be checked: "+err.Error(), "")
	}
	var faults []lint.Remark
	reason := "the result would not compile"
	for _, f := range out.New {
		message := f.Message
		if strings.Contains(message, ".go:") { // the details cite a file
			message, _, _ = strings.Cut(message, "; ")
		}
		if strings.Contains(message, "missing method") {
			reason = "that would break an interface"
		}
		faults = append(faults, lint.Remark{At: lint.Place{Path: f.Path, Line: f.Line, Col: f.Col}, Text: message})
	}
	for _, skip := range out.Skipped {
		r.note(lint.Place{Path: skip.Path}, "it may depend on the renamed code, and cannot be type-checked")
	}
	return refuseIf(reason, "change those places first, or keep the name", faults)
}

// withoutVet is the engine without vet, for a caller that has paused warming up already.
type withoutVet struct{ *Engine }

func (t withoutVet) Check(ctx context.Context, request lint.Request) (lint.Result, error) {
	return t.check(ctx, request, false)
}
