package verify

import (
	"context"

	"squiggle/internal/workspace"
	"squiggle/lint"
)

// A Runner runs the commands of one workspace.
type Runner struct{ site lint.Site }

// NewRunner returns a Runner.
func NewRunner(site lint.Site) *Runner { return &Runner{site} }

// Run runs a command.
func (r *Runner) Run(ctx context.Context, c Command, before *workspace.Snapshot, progress func(string)) Result {
	return Result{Unchecked: "tests cannot be run"}
}

// Affected gives the commands that run the tests which changes can affect.
func Affected(ctx context.Context, site lint.Site, changed []string) []Command { return nil }
