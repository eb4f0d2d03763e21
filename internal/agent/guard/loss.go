package guard

import (
	"slices"

	"squiggle/internal/agent/guard/repo"
	"squiggle/internal/shell"
)

// A loss is the work that one statement would destroy.
type loss struct {
	c       *shell.Command
	verb    string
	entries []repo.Entry
	holders map[string]*repo.Repo // by path; nil outside a repository
}

func (j *judge) lose(c *shell.Command, verb string, r *repo.Repo, e repo.Entry) {
	i := slices.IndexFunc(j.losses, func(l *loss) bool { return l.c.Source == c.Source && l.verb == verb })
	if i < 0 {
		i, j.losses = len(j.losses), append(j.losses, &loss{c: c, verb: verb, holders: map[string]*repo.Repo{}})
	}
	l := j.losses[i]
	if _, seen := l.holders[e.Path]; !seen {
		l.entries, l.holders[e.Path] = append(l.entries, e), r
	}
}

// dropSaved takes from a loss the files whose content git has elsewhere, and reports whether any are left.
func (j *judge) dropSaved(l *loss) bool {
	paths := map[*repo.Repo][]string{}
	for _, e := range l.entries {
		if !e.Ignored && !e.Popped {
			paths[l.holders[e.Path]] = append(paths[l.holders[e.Path]], e.Path)
		}
	}
	for r, list := range paths {
		saved := r.Saved(list, !j.dropsStash)
		l.entries = slices.DeleteFunc(l.entries, func(e repo.Entry) bool { return saved[e.Path] })
	}
	return len(l.entries) > 0
}
