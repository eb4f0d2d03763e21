package checkers

import (
	"context"
	"fmt"
	"slices"
	"time"

	"squiggle/internal/advice"
	"squiggle/lint"
)

// Compare has every concerned checker compare two versions. One that takes longer than wait is named as skipped.
func (s *Set) Compare(ctx context.Context, wait time.Duration, change lint.Change) lint.Outcome {
	deleted := slices.DeleteFunc(slices.Clone(change.Paths), func(path string) bool { return lint.Has(change.After, path) })
	s.pool.NoteDeleted(ctx, change.After, deleted)
	return s.each(ctx, wait, change.Paths, func(ctx context.Context, c lint.Checker, paths []string) (lint.Outcome, error) {
		own := change
		own.Paths = paths
		return advice.Compare(ctx, c, own)
	})
}

// Check has every concerned checker look at its share of a request's targets.
func (s *Set) Check(ctx context.Context, wait time.Duration, request lint.Request) lint.Result {
	var paths []string
	for _, target := range request.Targets {
		paths = append(paths, target.Path)
	}
	out := s.each(ctx, wait, paths, func(ctx context.Context, c lint.Checker, _ []string) (out lint.Outcome, err error) {
		own := request
		own.Targets = slices.DeleteFunc(slices.Clone(request.Targets), func(t lint.Target) bool { return !c.Concerns(t.Path) })
		result, err := c.Check(ctx, own)
		for _, d := range result.Diagnostics {
			out.New = append(out.New, lint.Finding{Diagnostic: d})
		}
		out.Skipped, out.Notes = result.Skipped, result.Notes
		return out, err
	})
	result := lint.Result{Skipped: out.Skipped, Notes: out.Notes}
	for _, f := range out.New {
		result.Diagnostics = append(result.Diagnostics, f.Diagnostic)
	}
	return result
}

type task func(ctx context.Context, c lint.Checker, paths []string) (lint.Outcome, error)

func (s *Set) each(ctx context.Context, wait time.Duration, paths []string, do task) (all lint.Outcome) {
	type run struct {
		name  string
		paths []string
		done  chan struct{}
		out   lint.Outcome
		err   error
	}
	var runs []*run
	for _, c := range s.checkers {
		r := &run{name: c.Name(), done: make(chan struct{})}
		r.paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !c.Concerns(path) })
		if len(r.paths) == 0 {
			continue
		}
		runs = append(runs, r)
		go func() {
			defer close(r.done)
			defer recoverInto(&r.err)
			r.out, r.err = do(ctx, c, r.paths) // one that overruns goes on, and so is warm for the next time
		}()
	}
	limit, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for _, r := range runs {
		select {
		case <-r.done:
		case <-limit.Done():
		}
		reason := fmt.Sprintf("%s gave no answer in %v", r.name, wait)
		select {
		case <-r.done:
			if r.err == nil {
				all.New = append(all.New, withoutEchoes(all.New, r.out.New)...)
				all.Skipped, all.Notes = append(all.Skipped, r.out.Skipped...), append(all.Notes, r.out.Notes...)
				continue
			}
			reason = r.name + " failed: " + r.err.Error()
		default:
		}
		for _, path := range r.paths {
			all.Skipped = append(all.Skipped, lint.Skip{Path: path, Reason: reason, Retry: true})
		}
	}
	return all
}

// recoverInto, when deferred, turns a checker's panic into an error.
func recoverInto(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("squiggle has a bug: %.200v", fault)
	}
}

// withoutEchoes drops the findings that only repeat those of other checkers.
func withoutEchoes(others, list []lint.Finding) []lint.Finding {
	byPath := map[string][]lint.Diagnostic{}
	for _, f := range others {
		byPath[f.Path] = append(byPath[f.Path], f.Diagnostic)
	}
	return slices.DeleteFunc(list, func(f lint.Finding) bool { return slices.ContainsFunc(byPath[f.Path], f.Echoes) })
}
