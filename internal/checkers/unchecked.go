package checkers

import (
	"context"
	"slices"

	"squiggle/internal/config"
	"squiggle/internal/lang"
	"squiggle/lint"
)

// unchecked names the languages that have no checker, since silence would pass for a clean result.
type unchecked struct {
	own []lint.Checker // from settings; these may cover such a language
}

func (unchecked) Name() string { return "none" }

func (u unchecked) Concerns(name string) bool {
	l := lang.Of(name)
	return l.Kind == lang.Code && !l.Quiet && !claimed(name) &&
		!slices.ContainsFunc(u.own, func(c lint.Checker) bool { return c.Concerns(name) })
}

// claimed reports whether a built-in checker answers for a file in any project, be it only to say that its tool is missing.
func claimed(name string) bool {
	for _, d := range builtinTools() {
		if !d.Optional && len(d.Requires) == 0 && d.Checks(name) {
			return true
		}
	}
	return false
}

func (unchecked) Check(_ context.Context, request lint.Request) (result lint.Result, err error) {
	for _, name := range request.Changed {
		result.Skipped = append(result.Skipped, lint.Skip{Path: name, General: true,
			Reason: "squiggle has no checker for " + lang.Of(name).Name + "; the user can add one in .squiggle.toml"})
	}
	return result, nil
}

// untrusted stands in for a checker whose command the user has not approved.
type untrusted struct{ waiting lint.Checker }

func (u untrusted) Name() string              { return u.waiting.Name() + " (untrusted)" }
func (u untrusted) Concerns(path string) bool { return u.waiting.Concerns(path) }

func (u untrusted) Check(_ context.Context, request lint.Request) (result lint.Result, err error) {
	paths := slices.Clone(request.Changed)
	for _, target := range request.Targets {
		paths = append(paths, target.Path)
	}
	for _, path := range paths {
		result.Skipped = append(result.Skipped, lint.Skip{Path: path, General: true,
			Reason: "the checker " + u.waiting.Name() + " in " + config.FileName + " waits for the user to run `squiggle trust`"})
	}
	return result, nil
}
