package lint

import (
	"context"
	"slices"
)

// A Rechecker is a Checker whose diagnostics can depend on what it has checked before. Two of its results can then
// differ in more than a change caused.
type Rechecker interface {
	// Unsteady picks those of a tree's diagnostics that the order of checking alone could cause.
	Unsteady(Tree, []Diagnostic) []Diagnostic
	// Recheck checks the files of some diagnostics of the later tree in both, from the same state and in the same order.
	// The later result skips those that it passes over.
	Recheck(ctx context.Context, before, after Tree, found []Diagnostic) (old, now Result, err error)
}

// confirmed keeps an outcome's new findings that are also new in a recheck. That takes a sample of their files, and the rest if it refutes any.
func confirmed(ctx context.Context, checker Rechecker, finder finder, out Outcome) ([]Finding, error) {
	first, rest := sample(checker.Unsteady(finder.change.After, diagnosticsOf(out.New)))
	kept, err := recheck(ctx, checker, finder, out, first)
	if err != nil || len(kept) == len(out.New) {
		return kept, err
	}
	out.New = kept
	return recheck(ctx, checker, finder, out, rest)
}

// maxSample bounds the cost for a change that breaks many files.
const maxSample = 5

// sample parts the files of some diagnostics. The first have each message, the rarest first, since what a change causes tends to repeat.
func sample(list []Diagnostic) (first, rest map[string]bool) {
	byMessage := map[string][]string{}
	first, rest = map[string]bool{}, map[string]bool{}
	for _, d := range list {
		byMessage[d.Message], rest[d.Path] = append(byMessage[d.Message], d.Path), true
	}
	slices.SortStableFunc(list, func(a, b Diagnostic) int { return len(byMessage[a.Message]) - len(byMessage[b.Message]) })
	for _, d := range list {
		if len(first) < maxSample && !slices.ContainsFunc(byMessage[d.Message], func(path string) bool { return first[path] }) {
			first[d.Path] = true
			delete(rest, d.Path)
		}
	}
	return first, rest
}

// recheck drops the findings in some files that are not new when both versions are checked alike. It corrects out.Known in place.
func recheck(ctx context.Context, checker Rechecker, finder finder, out Outcome, files map[string]bool) (kept []Finding, _ error) {
	change, list := finder.change, out.New
	if len(files) == 0 {
		return list, nil
	}
	found := slices.DeleteFunc(diagnosticsOf(list), func(d Diagnostic) bool { return !files[d.Path] })
	old, now, err := checker.Recheck(ctx, change.Before, change.After, found)
	if err != nil {
		return nil, err
	}
	// An error that was reported must not be fixed by the order, nor become old by moving.
	known, _ := finder.follow(now)
	for i, k := range known {
		if out.Known[i].Fixed && !k.Fixed && !k.Hidden {
			out.Known[i] = k
		}
	}
	old.Diagnostics = slices.DeleteFunc(old.Diagnostics, func(d Diagnostic) bool {
		return slices.ContainsFunc(out.Known, func(k Finding) bool { return k.Fixed && k.Fate == Kept && k.Path == d.Path && k.Message == d.Message })
	})
	// The order can put an error in another place, where it is new all the same.
	p := pair(newDiffer(change.After, change.After), diagnosticsOf(list), newIn(change, old, now))
	p.round(sameFileAnyCode, func(_, _ Diagnostic) bool { return true })
	covered, unsteady := coverageOf(now), checker.Unsteady(change.After, found)
	for i, f := range list {
		if j := p.next[i]; j >= 0 {
			f.Diagnostic = p.now[j]
		} else if slices.Contains(unsteady, f.Diagnostic) && covered.has(f.Diagnostic) {
			continue
		}
		kept = append(kept, f)
	}
	return kept, nil
}

// newIn lists the diagnostics of a change's later version that none of the earlier one stands for.
func newIn(change Change, old, now Result) (list []Diagnostic) {
	p := pair(newDiffer(change.Before, change.After), old.Diagnostics, now.Diagnostics)
	p.reopen(change.OpenBefore)
	for j, d := range p.now {
		if !p.taken[j] {
			list = append(list, d)
		}
	}
	return list
}

func diagnosticsOf(findings []Finding) (list []Diagnostic) {
	for _, f := range findings {
		list = append(list, f.Diagnostic)
	}
	return list
}
