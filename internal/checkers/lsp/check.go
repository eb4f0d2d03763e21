package lsp

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"squiggle/internal/checkers/inactive"
	"squiggle/internal/linemap"
	"squiggle/lint"
)

// A run is the work on one request. Each file ends with a verdict or a skip.
type run struct {
	*task
	request lint.Request
	disk    disk
	memo    *memo
	python  pythonFacts
	// built has the files of each database of compile commands that has been read.
	built map[string]fileSet
	// past is set if the tree is an earlier version, asked about only to tell new from old.
	past bool
	// again is set in a recheck, which takes no verdict from memory.
	again *recheck

	// named are the files that the request is about, as opposed to their dependents.
	named fileSet
	// asked are those, and the other targets.
	asked    fileSet
	verdicts map[string]verdict
	skips    map[string]lint.Skip
	// found is set once a dependent has errors, and deferred has those that are left to a later run.
	found    bool
	deferred []string
	// needsCopy, once it is worked out, has the files that a server cannot check while the disk differs.
	needsCopy fileSet
}

// check examines the named files first, since their syntax errors make it pointless to ask about their dependents.
func (r *run) check(request lint.Request) lint.Result {
	r.request, r.verdicts, r.skips = request, map[string]verdict{}, map[string]lint.Skip{}
	written := slices.DeleteFunc(slices.Clone(request.Changed), func(file string) bool { return request.Generated[file] })
	r.named, r.asked = setOf(written), setOf(written)
	for _, t := range request.Targets {
		// A target of one line is of interest for another file's sake; its old errors hide nothing.
		r.asked[t.Path] = true
		if t.Line == 0 {
			r.named[t.Path] = true
		}
	}
	if len(request.Changed) > 0 {
		r.index.move(request.Base)
	}
	r.index.move(r.tree)
	r.index.include(r.disk)
	reach := r.index.impactOf(request.Base, request.Changed)
	upgraded := r.upgraded()
	reach.markAll(upgraded...)
	if request.Earlier {
		r.useFormerVerdicts()
	}
	wanted := r.wanted(reach.finish())
	for _, file := range r.named.sorted() {
		if _, err := r.lang.settingsIn(r.tree, file); err != nil {
			r.hide(wanted, lint.Skip{Reason: fmt.Sprintf("an error in %s is in the way", file), Behind: file, Retry: true})
		}
	}
	if len(request.Changed) == 0 {
		r.examine(wanted) // One pass needs at most one scratch copy.
	}
	r.examine(r.named)
	for _, file := range r.named.sorted() {
		if v := r.verdicts[file]; v.broken() {
			r.hide(wanted, behind(v.errors[0], true))
		}
	}
	if len(r.memo.signatures) > 0 && len(upgraded) == 0 && len(wanted) > len(r.asked) {
		r.examineReached(reach, wanted)
	}
	r.examine(wanted)
	if r.lang.conclude != nil {
		return r.lang.conclude(r)
	}
	return r.result()
}

// wanted narrows the files that the change can affect to those that are to be checked, and adds those that were asked about.
func (r *run) wanted(wanted fileSet) fileSet {
	if len(wanted) > 0 {
		spared := func(string) bool { return false }
		if r.lang.spared != nil {
			spared = r.lang.spared(r)
		}
		maps.DeleteFunc(wanted, func(file string, _ bool) bool {
			return !lint.HasFolder(r.tree, path.Dir(file)) || r.asked[file] || spared(file)
		})
		r.bound(wanted)
	}
	maps.Copy(wanted, r.asked)
	return wanted
}

// bound skips the dependents beyond the language's limit, keeping those beside a changed file.
func (r *run) bound(dependents fileSet) {
	if r.lang.limit == 0 {
		return
	}
	near := setOf(mapped(r.request.Changed, path.Dir))
	var first, rest []string
	for _, file := range dependents.sorted() {
		if near[path.Dir(file)] {
			first = append(first, file)
		} else {
			rest = append(rest, file)
		}
	}
	all := append(first, rest...)
	reason := fmt.Sprintf("one step checks at most %d dependents in %s", r.lang.limit, r.lang.name)
	for _, file := range all[min(len(all), r.lang.limit):] {
		r.skips[file] = lint.Skip{Reason: reason, General: true}
		delete(dependents, file)
	}
}

func behind(d lint.Diagnostic, retry bool) lint.Skip {
	return lint.Skip{Reason: fmt.Sprintf("an error at %s:%d:%d is in the way", d.Path, d.Line, d.Col), Behind: d.Path, Retry: retry}
}

// hide skips the wanted files that depend on a broken one. Their own syntax errors stand.
func (r *run) hide(wanted fileSet, skip lint.Skip) {
	for file := range r.index.dependents(skip.Behind) {
		if _, skipped := r.skips[file]; !wanted[file] || !r.lang.isSource(file) || skipped {
			continue
		}
		if v := r.verdicts[file]; !v.broken() {
			delete(r.verdicts, file)
			r.skips[file] = skip
		} else if file == skip.Behind {
			r.skips[file] = skip
		}
	}
}

func (r *run) result() (result lint.Result) {
	left := map[string][]linemap.Span{}
	for file, v := range r.verdicts {
		if len(v.inactive) > 0 {
			left[file] = v.inactive
		}
		spec, _ := r.locate(file)
		for _, d := range v.errors {
			switch {
			case spec.needsDeps != nil && spec.needsDeps(r.index, d):
				v.partial = spec.missingDeps.Error()
			case spec.suppresses == nil || !spec.suppresses(r, d):
				result.Diagnostics = append(result.Diagnostics, d)
			}
		}
		if v.partial != "" && r.named[file] {
			result.Skipped = append(result.Skipped, lint.Skip{Path: file, Reason: v.partial, General: true, Partial: true})
		}
		if v.skip != "" {
			r.skips[file] = lint.Skip{Reason: v.skip, General: true}
		}
		if _, skipped := r.skips[file]; v.broken() && !skipped {
			r.skips[file] = behind(v.errors[0], false)
		}
	}
	for file, skip := range r.skips {
		skip.Path = file
		result.Skipped = append(result.Skipped, skip)
	}
	var lost map[string]bool
	if len(left) > 0 && r.lang.lost != nil {
		lost = r.lang.lost(r.request)
	}
	inactive.Report(r.request, left, lost, &result)
	return result
}
