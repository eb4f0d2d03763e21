package verify

import (
	"path"
	"slices"

	"squiggle/internal/buildtool"
	"squiggle/internal/verify/runners"
)

// Packages that are installed in place are the same in the copy of the earlier tree, so what an upgrade breaks fails there too.

// doubtUpgraded takes back the verdict that a failure is old, if the changes have replaced a package that its test may use.
func (t *verification) doubtUpgraded(v *verdict) {
	replaced := map[*runners.Runner]string{}
	v.old = slices.DeleteFunc(v.old, func(f runners.Failure) bool {
		if _, known := replaced[f.Runner]; !known {
			replaced[f.Runner] = t.replacedFor(f.Runner)
		}
		if replaced[f.Runner] != "" {
			v.markUnknown("the tree before the changes cannot be tried with its own version of "+replaced[f.Runner], f)
		}
		return replaced[f.Runner] != ""
	})
}

// replacedFor names a package or lock file that the changes have replaced for a runner's tests, or gives "". With no runner, any counts.
func (t *verification) replacedFor(runner *runners.Runner) string {
	for _, e := range []struct {
		ecosystem *buildtool.Ecosystem
		lock      string
		users     []*runners.Runner
	}{
		{ecosystem: buildtool.Node, users: []*runners.Runner{runners.Vitest, runners.Jest, runners.Node}},
		{ecosystem: buildtool.Python, users: []*runners.Runner{runners.Pytest, runners.Unittest}},
		{lock: "composer.lock", users: []*runners.Runner{runners.PHPUnit}},
		{lock: "mix.lock", users: []*runners.Runner{runners.ExUnit}},
	} {
		switch {
		case runner != nil && !slices.Contains(e.users, runner):
		case e.ecosystem != nil:
			for _, u := range e.ecosystem.Upgrades(t.site, t.before, t.present) {
				if !u.Pending && u.Overlaps(t.command.Dir) {
					return u.Package
				}
			}
		case slices.Contains(t.changed, path.Join(t.command.Dir, e.lock)):
			return e.lock
		}
	}
	return ""
}
