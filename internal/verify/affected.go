package verify

import (
	"context"
	"slices"

	"squiggle/internal/verify/outcome"
	"squiggle/lint"
)

// Affected gives the commands that run the tests which changes can affect.
// The changed files are relative to the workspace, and need not exist.
func Affected(ctx context.Context, site lint.Site, changed []string) (commands []Command) {
	ctx, cancel := context.WithTimeout(ctx, DefaultTimeout)
	defer cancel()
	project := outcome.Project{Site: site, Tree: site.Present()}
	changed = slices.Compact(slices.Sorted(slices.Values(changed)))
	for _, runner := range outcome.Runners {
		if runner.Affected == nil {
			continue
		}
		for _, s := range runner.Affected(ctx, project, changed) {
			c := Command{Name: runner.Name, Argv: s.Argv}
			if s.Dir != "." {
				c.Name, c.Dir = c.Name+" in "+s.Dir, s.Dir
			}
			commands = append(commands, c)
		}
	}
	return commands
}
