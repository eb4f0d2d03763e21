package lsp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"squiggle/lint"
)

// examine checks those of some files that have no result yet, a server at a time.
func (r *run) examine(files fileSet) {
	var open []string
	for _, file := range files.sorted() {
		_, skipped := r.skips[file]
		if _, done := r.verdicts[file]; skipped || done || !r.lang.isSource(file) || !lint.Has(r.tree, file) {
			continue
		}
		spec, err := r.locate(file)
		if err == nil && spec.lacks != nil {
			err = spec.lacks(file)
		}
		if errors.Is(err, errNotApplicable) {
			continue
		} else if err != nil {
			r.skips[file] = lint.Skip{Reason: err.Error(), General: true}
		} else if f, _ := lint.Lookup(r.tree, file); f.TooLarge {
			r.skips[file] = lint.Skip{Reason: lint.ErrTooLarge.Error()}
		} else if spec.excludes != nil && spec.excludes(file) {
			r.skips[file] = lint.Skip{Reason: "it is excluded from what " + spec.tool + " checks"}
		} else if v, ok := r.remembered(file); ok || spec.covers != nil && !spec.covers(file) {
			r.verdicts[file] = v
		} else {
			open = append(open, file)
		}
	}
	r.byServer(open, r.ask)
}

func (r *run) question(file string) question {
	spec, _ := r.locate(file)
	return question{file, spec.root, spec.key(), spec.stamp, spec.missingDeps}
}

// ask gets verdicts from one server.
func (r *run) ask(spec *spec, files []string) {
	work := func(s *server) error { return r.collect(s, files) }
	if r.needsCopy == nil {
		r.needsCopy = r.index.needsCopy(r.disk.tree)
	}
	shown := r.viewOf(r.tree)
	var err error
	switch {
	case r.lang.copyable && slices.ContainsFunc(files, r.needsCopy.has), r.again != nil && r.again.copied:
		if r.again != nil {
			r.again.copied = true
		}
		err = r.useCopy(r.ctx, spec, shown, work)
	default:
		for _, file := range files {
			if r.needsCopy[file] {
				r.skips[file] = lint.Skip{Reason: spec.tool + " cannot be shown this version of the project"}
			}
		}
		files = slices.DeleteFunc(files, r.needsCopy.has)
		if len(files) > 0 {
			err = r.use(r.ctx, spec, shown, work)
		}
	}
	for _, file := range files {
		if _, done := r.verdicts[file]; !done && err != nil {
			r.skips[file] = lint.Skip{Reason: oneLine(err.Error()), Retry: true}
		}
	}
}

func (r *run) viewOf(tree lint.Tree) view {
	shown := view{tree: tree, disk: r.disk}
	if r.lang.overlay != nil {
		shown.overlay = r.lang.overlay(r.index, r.disk)
	}
	return shown
}

// maxProbing bounds the time for dependents with a server that has to be probed, which can take seconds a file.
const maxProbing = 10 * time.Second

// collect checks files for as long as the server lives.
func (r *run) collect(s *server, files []string) error {
	if err := cmp.Or(s.expect(r.ctx, files), s.resendFailing(r.ctx, files)); err != nil {
		return err
	}
	if r.again != nil && s.spec.settle != nil {
		if err := s.spec.settle(r, s, files); err != nil {
			return err
		}
	}
	began := time.Now()
	for i, file := range files {
		if r.defers(file, len(files)-i) {
			continue
		}
		if s.probeLine > 0 && !s.versioned && !r.named[file] && time.Since(began) > maxProbing {
			r.skips[file] = lint.Skip{Reason: fmt.Sprintf("one step gives %s %v for dependents", s.tool, maxProbing), General: true}
			continue
		}
		if s.spec.independent != nil && !r.asked[file] {
			if independent, _ := s.spec.independent(r.ctx, s, file); independent { // An error shows again when the file is checked.
				continue
			}
		}
		v, err := r.diagnoseInProject(s, file)
		switch why, explained := errors.AsType[unchecked](err); {
		case err != nil && !s.alive():
			return err
		case explained && why.leftOut && !r.named[file]:
			r.verdicts[file] = v
		case explained:
			r.skips[file] = why.skip
		case err != nil:
			reason, _ := declined(err)
			r.skips[file] = lint.Skip{Reason: oneLine(s.tool + " could not check it: " + cmp.Or(reason, err.Error()))}
		default:
			if !r.past && r.again == nil && !v.loose && !v.broken() {
				r.sign(s, file, r.memo)
			}
			// Whether a file is loose can depend on which projects the server has loaded.
			r.verdicts[file], r.found = v, r.found || len(v.errors) > 0 && !r.asked[file]
			if !v.loose {
				r.memo.verdicts[r.question(file)] = v
			}
		}
	}
	return nil
}

// defers reports whether a dependent is left to a later run, so that the errors found so far are told in time.
func (r *run) defers(file string, remaining int) bool {
	const worthAnotherRun = 10 // files
	late := r.found && !r.request.Due.IsZero() && time.Now().After(r.request.Due) && remaining >= worthAnotherRun
	if r.asked[file] || !late && len(r.deferred) == 0 {
		return false
	}
	r.deferred = append(r.deferred, file)
	const reason = "it and %d more that depend on the change are still being checked; their errors will follow"
	r.skips[r.deferred[0]] = lint.Skip{Deferred: true, Retry: true, Reason: fmt.Sprintf(reason, len(r.deferred)-1)}
	return true
}

// diagnoseInProject checks a file. One that no configuration includes may still
// be imported into a project, which the server sees once it has loaded that.
func (r *run) diagnoseInProject(s *server, file string) (verdict, error) {
	spec, _ := r.locate(file)
	v, err := s.diagnose(r.ctx, spec, file)
	if !v.loose {
		return v, err
	}
	for _, other := range r.index.neighbours(file) {
		if err := s.open(r.ctx, other); err != nil {
			return v, err
		}
		v, err = s.diagnose(r.ctx, spec, file)
		if !v.loose {
			break
		}
	}
	return v, err
}
