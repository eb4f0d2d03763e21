package command

import (
	"slices"

	"squiggle/lint"
)

// maxRuns bounds a checker's cache. Each run keeps its tree alive.
const maxRuns = 16

// A run is a finished job.
type run struct {
	tree  lint.Tree
	dir   string
	setup string
	files []string
	report
}

// A runCache holds a checker's latest runs, the most recently used first.
type runCache []*run

func (m *runCache) add(j *job, found report) *run {
	r := &run{j.tree, j.dir, j.setup, j.files, found}
	*m = slices.Insert((*m)[:min(len(*m), maxRuns-1)], 0, r)
	return r
}

// lookup divides files, in order, among the runs that still hold for them in a job's tree, and returns the rest.
func (m *runCache) lookup(j *job, files []string) (runs map[*run][]string, missing []string) {
	runs, missing = map[*run][]string{}, files
	for i, r := range *m {
		covered := slices.DeleteFunc(slices.Clone(missing), func(name string) bool { return !r.covers(j, name) })
		// A project's findings all come from one run.
		answers := len(covered) > 0 && (len(covered) == len(missing) || j.tool.scope != projectScope)
		if r.dir != j.dir || r.setup != j.setup || !answers || j.affectedBy(lint.Diff(r.tree, j.tree)) {
			continue
		}
		runs[r], missing = covered, without(missing, covered)
		copy((*m)[1:], (*m)[:i])
		(*m)[0] = r
	}
	return runs, missing
}

// affectedBy reports whether a change to some files can alter a job's findings in others.
func (j *job) affectedBy(changed []string) bool {
	changed = slices.DeleteFunc(changed, func(name string) bool { return !j.tool.dependsOn(name) })
	return len(changed) > 0 && (j.tool.selfContained == nil || slices.ContainsFunc(changed, j.holds) || !j.tool.selfContained(j))
}

// covers reports whether a run checked the version of a file that a job is about.
func (r *run) covers(j *job, name string) bool {
	_, given := slices.BinarySearch(r.files, name)
	then, _ := lint.Lookup(r.tree, name)
	now, _ := lint.Lookup(j.tree, name)
	return then == now && (given || j.tool.scope == projectScope)
}

// skip says why a run's findings in a file may be incomplete, if they may.
func (m runCache) skip(r *run, name string, want interest) (lint.Skip, bool) {
	skip, ok := r.skip(name)
	switch {
	case !ok && want.changed && r.unused[name]:
		return lint.Skip{Reason: "it is not part of the build"}, true
	case skip.Behind != "" && skip.Behind != name && m.missed(r, name, finding.isSyntax):
		skip.Behind = "" // which would wrongly clear the file's own syntax
	case skip.LintOnly && r.count(name, finding.isEarlyError) > 0 && m.missed(r, name, finding.isLate):
		return lint.Skip{Reason: "its type errors hide errors of later phases", Retry: true}, true
	}
	return skip, ok
}

// missed reports whether a run has fewer findings of some kind in a file than
// other runs had, back to the last that checked all of the file.
func (m runCache) missed(r *run, name string, matches func(finding) bool) bool {
	own := r.count(name, matches)
	for _, other := range m {
		if other.dir != r.dir {
			continue
		}
		if other.count(name, matches) > own {
			return true
		}
		if _, skipped := other.skip(name); !skipped {
			break
		}
	}
	return false
}
