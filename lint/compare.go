package lint

import (
	"context"
	"slices"
	"sync"
	"time"
)

// A Change is a step from one version of a workspace to another.
type Change struct {
	Before, After Tree
	// Paths are the files in which Before and After differ.
	Paths []string
	// Generated has those that matter only for the files that use them.
	Generated map[string]bool

	// Origin, if set, is the version from before a series of changes that ends
	// with this one, and Touched are the files in which it differs from After.
	// It keeps an old fault that the series hid for a while from coming back as
	// new, and stands in where Before could not be checked.
	Origin  Tree
	Touched []string
	// Restored are those of Paths that were put back as they were in Origin,
	// as opposed to written anew.
	Restored []string

	// Known are earlier findings to follow into After. Their positions are those
	// in KnownAt; if that is nil they are matched by file and message.
	Known   []Finding
	KnownAt Tree
	// OpenBefore are the findings that were open in Before. One that was fixed since, and is back in After, is new.
	OpenBefore []Finding
	// Dormant are findings that are gone, and may come back. Unless Seek is set, no file is checked for their sake.
	Dormant []Mark
	Seek    bool

	// Due is that of the request for the later version.
	Due time.Time
}

// A Finding is a diagnostic that a change introduced.
type Finding struct {
	Diagnostic
	// Doubtful is set when the earlier version could not be checked, so that it may be old.
	Doubtful bool `json:"doubtful,omitempty"`
	// Premature marks an unused declaration that the change itself added.
	Premature bool `json:"premature,omitempty"`
	// Missing is the name that it says has no declaration, if it says that. Advice is a remedy that goes beyond the checker's Help.
	Missing string `json:"missing,omitempty"`
	Advice  string `json:"advice,omitempty"`
	// Hidden is set on a known finding whose file could not be checked. It may be fixed or not.
	Hidden bool `json:"hidden,omitempty"`
	// Fixed is set on a known finding that is gone, and so is Mark.
	Fixed bool `json:"-"`
	Mark  Mark `json:"-"`
	// Fate says what became of a fixed one's line.
	Fate Fate `json:"-"`
}

// A Fate is what a change did to a line.
type Fate int

// The fates.
const (
	Edited Fate = iota
	Kept
	Cut // with the lines around it, and nothing in their place
)

// An Outcome is the effect of a change.
type Outcome struct {
	New []Finding
	// Known and Dormant hold the present state of each of the change's, in the same order.
	Known, Dormant []Finding
	Skipped        []Skip
	Notes          []string
	// Setup is that of the result for the later version.
	Setup Setup
}

// Compare finds what a change introduced. The earlier version is checked only
// if the later one has diagnostics, and only around those.
func Compare(ctx context.Context, checker Checker, change Change) (Outcome, error) {
	request := Request{Tree: change.After, Base: change.Before, Origin: change.Origin, Changed: change.Paths, Generated: change.Generated, Due: change.Due}
	touched := sync.OnceValue(func() map[string]bool { return setOf(change.Touched) })
	for _, k := range change.Known {
		withLint := k.Kind == Lint || touched()[k.Path]
		request.Targets = append(request.Targets, Target{Path: k.Path, Build: k.Build, Lint: withLint, Code: k.Code})
	}
	finder := newFinder(checker, change)
	request.Targets = append(request.Targets, finder.targets()...)
	after, err := checker.Check(ctx, request)
	if err != nil {
		return Outcome{}, err
	}
	after.Diagnostics = slices.DeleteFunc(after.Diagnostics, func(d Diagnostic) bool { return change.Generated[d.Path] })
	out := Outcome{Skipped: after.Skipped, Notes: after.Notes, Setup: after.Setup}
	var known []bool
	out.Known, known = finder.follow(after)
	out.Dormant = finder.wake(after.Diagnostics, known)
	if len(change.Paths) > 0 && slices.Contains(known, false) {
		out.New, err = introduced(ctx, checker, change, after.Diagnostics, known)
	}
	if c, ok := checker.(Rechecker); ok && len(out.New) > 0 {
		out.New, err = confirmed(ctx, c, finder, out)
	}
	return out, err
}

// follow finds the known findings among the present diagnostics, and says which of those they are.
func (f finder) follow(after Result) ([]Finding, []bool) {
	change := f.change
	old := make([]Diagnostic, len(change.Known))
	for i, k := range change.Known {
		old[i] = k.Diagnostic
	}
	p := pair(f.diff, old, after.Diagnostics)
	if change.KnownAt == nil {
		p.round(sameFileAndMessage, func(_, _ Diagnostic) bool { return true })
	}

	covered := coverageOf(after)
	list := slices.Clone(change.Known)
	for i := range list {
		k := &list[i]
		k.Hidden = p.next[i] < 0 && !covered.has(k.Diagnostic)
		k.Fixed = p.next[i] < 0 && !k.Hidden
		if p.next[i] >= 0 {
			was := k.Diagnostic
			k.Diagnostic = after.Diagnostics[p.next[i]]
			if k.Message != was.Message {
				k.Missing, k.Advice = "", ""
			}
			// A change that leaves a finding as it was is not its cause, but may have moved that.
			if k.Cause == (Cause{}) || k.Message == was.Message && k.Cause.Name != was.Cause.Name {
				k.Cause = p.diff.carry(was.Cause)
			}
		} else if k.Hidden {
			k.Line, k.Cause = p.diff.file(k.Path).Likeliest(k.Line), p.diff.carry(k.Cause)
		} else {
			k.Mark, k.Fate = f.moved(f.mark(k.Diagnostic)), p.diff.fate(k.Diagnostic)
		}
	}
	return list, p.taken
}

// introduced picks the present diagnostics that are neither known nor old.
func introduced(ctx context.Context, checker Checker, change Change, now []Diagnostic, known []bool) ([]Finding, error) {
	before, err := lookBack(ctx, checker, change, change.Before, change.Paths, now)
	if err != nil {
		return nil, err
	}
	before.reopen(change.OpenBefore)
	origin := before
	var list []Finding
	for i, d := range now {
		if known[i] || before.taken[i] {
			continue
		}
		if origin == before && change.Origin != nil {
			origin, err = lookBack(ctx, checker, change, change.Origin, slices.Sorted(slices.Values(change.Touched)), now)
			if err != nil {
				return nil, err
			}
		}
		covered := before.covered.has(d)
		if origin.taken[i] && (!covered || !before.diff.wrote(d) || slices.Contains(change.Restored, d.Path)) {
			continue
		}
		doubtful := !covered && !origin.covered.has(d) && !origin.diff.wrote(d)
		if doubtful && d.Kind == Lint {
			continue
		}
		premature := d.Unused && before.diff.introduced(d.Path, d.Line, d.Col)
		list = append(list, Finding{Diagnostic: d, Doubtful: doubtful, Premature: premature})
	}
	return list, nil
}

// A past is the check of an earlier version, paired with the present diagnostics.
type past struct {
	*pairing
	covered coverage
}

// lookBack checks an earlier tree wherever one of the present diagnostics could have been.
func lookBack(ctx context.Context, checker Checker, change Change, earlier Tree, paths []string, now []Diagnostic) (*past, error) {
	diff, changed := newDiffer(earlier, change.After), setOf(paths)
	request := Request{Tree: earlier, Earlier: true}
	var mayHaveMoved, movedLint bool
	for _, d := range now {
		target := Target{Path: d.Path, Build: d.Build, Line: d.Line, Lint: d.Kind == Lint}
		if changed[d.Path] {
			target.Line = 0
			if diff.wrote(d) {
				mayHaveMoved, movedLint = true, movedLint || target.Lint
			}
		}
		request.Targets = append(request.Targets, target)
	}
	for _, path := range paths {
		if mayHaveMoved && !change.Generated[path] {
			request.Targets = append(request.Targets, Target{Path: path, Lint: movedLint})
		}
	}
	result, err := checker.Check(ctx, request)
	if err != nil {
		return nil, err
	}
	return &past{pair(diff, result.Diagnostics, now), coverageOf(result)}, nil
}

// A coverage holds a result's skips by path.
type coverage map[string][]Skip

func coverageOf(r Result) coverage {
	c := coverage{}
	for _, s := range r.Skipped {
		c[s.Path] = append(c[s.Path], s)
	}
	return c
}

// has reports whether the check would have found d, had it been there.
func (c coverage) has(d Diagnostic) bool {
	return !slices.ContainsFunc(c[d.Path], func(s Skip) bool {
		if s.LintOnly {
			return d.Kind == Lint
		}
		return !s.Partial && (d.Kind != Syntax || s.Behind == "")
	})
}

func setOf(list []string) map[string]bool {
	set := make(map[string]bool, len(list))
	for _, s := range list {
		set[s] = true
	}
	return set
}
