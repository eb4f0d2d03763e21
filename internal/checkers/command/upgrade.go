package command

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"squiggle/internal/buildtool"
	"squiggle/lint"
)

// lists reports whether a file names the versions of packages that matter to the tool.
func (t *tool) lists(name string) bool { return t.ecosystem != nil && t.ecosystem.Lists(name) }

// installs has what was installed for each setup that a checker has seen.
type installs struct {
	versions map[string]buildtool.Versions
	// last has each project's setup, and count says how often one has changed.
	last  map[string]string
	count int
}

func (all *installs) note(j *job) lint.Setup {
	if all.last == nil {
		all.last, all.versions = map[string]string{}, map[string]buildtool.Versions{}
	}
	if last, seen := all.last[j.dir]; last != j.setup {
		if seen {
			all.count++
		}
		all.last[j.dir], all.versions[j.setup] = j.setup, j.tool.ecosystem.Installed(j.site, j.tree)
	}
	return lint.Setup{Installed: strconv.Itoa(all.count)}
}

// upgrades lists those that concern a job's project.
func (j *job) upgrades(before, after lint.Tree) []buildtool.Upgrade {
	return slices.DeleteFunc(j.tool.ecosystem.Upgrades(j.site, before, after), func(u buildtool.Upgrade) bool { return !u.Overlaps(j.dir) })
}

// answerUpgraded names the upgrades that await an install. It reports whether it has answered for an earlier version whose packages
// have been replaced, of which only a run from before the install can tell the errors.
func (j *job) answerUpgraded(request lint.Request, q question, result *lint.Result) bool {
	result.Setup = j.installs.note(j)
	if len(request.Changed) > 0 && request.Base != nil {
		for _, u := range j.upgrades(request.Base, j.tree) {
			if u.Pending && !slices.ContainsFunc(result.Skipped, func(s lint.Skip) bool { return s.Path == u.File }) {
				result.Skipped = append(result.Skipped, u.Skip())
			}
		}
	}
	if !request.Earlier {
		return false
	}
	done := slices.DeleteFunc(j.upgrades(j.tree, j.site.Present()), func(u buildtool.Upgrade) bool { return u.Pending })
	if len(done) == 0 {
		return false
	}
	files := slices.Sorted(maps.Keys(q))
	var same, other *run
	for _, r := range j.runs {
		if r.dir != j.dir || j.affectedBy(slices.DeleteFunc(lint.Diff(r.tree, j.tree), j.tool.lists)) {
			continue
		} else if other == nil && j.installs.versions[r.setup].Precede(done) {
			other = r
		} else if len(j.upgrades(r.tree, j.tree)) == 0 {
			same = r // The manifest has only caught up with what was installed.
		}
	}
	if r := cmp.Or(other, same); r != nil {
		j.addFindings(r, files, q, result)
	} else {
		skipAll(result, files, lint.Skip{Reason: "the packages that it had are no longer installed"})
	}
	return true
}
