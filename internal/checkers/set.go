package checkers

import (
	"context"
	"slices"

	"squiggle/internal/checkers/golang"
	"squiggle/internal/config"
	"squiggle/internal/verify"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// A Set is the checkers of one caller, under the settings of one moment. It is immutable.
type Set struct {
	pool     *Pool
	own      *toolset
	settings *config.Settings
	engine   *golang.Engine // it navigates even if its checks are disabled
	checkers []lint.Checker
	problems []string
}

// Concerned names the checkers whose results a change to a file can alter. A generated file is checked only for the sake of its users.
func (s *Set) Concerned(path string, generated bool) (names []string) {
	for _, c := range s.checkers {
		if f, ok := c.(lint.Follower); (!generated || ok && f.FollowsGenerated()) && c.Concerns(path) {
			names = append(names, c.Name())
		}
	}
	return names
}

// Named finds a checker, or nil.
func (s *Set) Named(name string) lint.Checker {
	if i := slices.IndexFunc(s.checkers, func(c lint.Checker) bool { return c.Name() == name }); i >= 0 {
		return s.checkers[i]
	}
	return nil
}

// Site gives what a program needs in order to run in the workspace.
func (s *Set) Site() lint.Site { return s.own.site }

// RunTests runs a test command in the caller's environment. See verify.Runner.Run.
func (s *Set) RunTests(ctx context.Context, c verify.Command, before *workspace.Snapshot, progress func(string)) verify.Result {
	return s.own.tests.Run(ctx, c, before, progress)
}

// Problems says what is wrong with the settings, and which programs wait for trust.
func (s *Set) Problems() []string { return slices.Concat(s.problems, s.Withheld()) }

// Withheld has a sentence for each program that was wanted so far and waits for trust.
func (s *Set) Withheld() []string {
	if s.settings.Trusted {
		return nil
	}
	return s.pool.clone.notes()
}
