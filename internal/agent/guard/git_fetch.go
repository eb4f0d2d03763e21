package guard

import (
	"cmp"
	"strings"
)

// fetch looks up the local branches that a forced refspec sets to the remote's.
func (g gitCall) fetch() {
	g.record(func(w *worktree) { w.fetched = true })
	o := g.parse("-j -o --jobs --depth --deepen --shallow-since --shallow-exclude --filter --refmap --upload-pack")
	for _, spec := range o.From(1) {
		spec, plus := strings.CutPrefix(spec, "+")
		from, to, _ := strings.Cut(spec, ":")
		from, to = strings.TrimPrefix(from, "refs/heads/"), strings.TrimPrefix(to, "refs/heads/")
		if g.r == nil || to == "" || strings.HasPrefix(to, "refs/") || !plus && !o.Has("-f --force") || o.Has("--dry-run") {
			continue
		}
		if o.Operand(0) != "." {
			from = "refs/remotes/" + o.Operand(0) + "/" + cmp.Or(from, "HEAD")
		}
		g.look(func() {
			prefix, _, glob := strings.Cut(to, "*")
			for _, name := range g.r.Branches("") {
				rest, under := strings.CutPrefix(name, prefix)
				if name != g.head() || o.Has("-u --update-head-ok") { // or else git refuses
					if name == to {
						g.fetchOver(name, from)
					} else if rev := strings.Replace(from, "*", rest, 1); glob && under && (g.r.Resolve(rev) != "" || o.Has("-p --prune")) {
						g.fetchOver(name, rev)
					}
				}
			}
		})
	}
}

// fetchOver looks up the work on a branch that is replaced. Commits that were only fetched, as of a pull request, are none.
func (g gitCall) fetchOver(name, rev string) {
	ref := "refs/heads/" + name
	if only := g.r.MadeOn(ref, g.unreachable(ref, []string{ref}, rev)); len(only) > 0 {
		g.askMoved(name, only)
	}
}
