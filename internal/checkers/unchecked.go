package checkers

import (
	"context"
	"slices"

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
	return l.Kind == lang.Code && !l.Checked && !l.Quiet && !slices.ContainsFunc(u.own, func(c lint.Checker) bool { return c.Concerns(name) })
}

func (unchecked) Check(_ context.Context, request lint.Request) (result lint.Result, err error) {
	for _, name := range request.Changed {
		result.Skipped = append(result.Skipped, lint.Skip{Path: name, General: true,
			Reason: "squiggle has no checker for " + lang.Of(name).Name + "; the person can add one in .squiggle.toml"})
	}
	return result, nil
}
