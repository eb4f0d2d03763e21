package repo

import (
	"slices"
	"strings"

	"squiggle/internal/lazy"
)

// Stopped reports whether a merge, rebase, cherry-pick, revert or am has stopped partway.
func (r *Repo) Stopped(command string) bool {
	switch command {
	case "merge":
		return r.has("MERGE_HEAD")
	case "rebase", "am":
		return r.has("rebase-merge") || r.has("rebase-apply")
	}
	return r.has("sequencer") || r.Resolve("CHERRY_PICK_HEAD") != "" || r.Resolve("REVERT_HEAD") != ""
}

// editedSinceMerge lists the files that differ from what git merged by itself, conflict markers included.
// known is false if no merge is under way, or if git kept no record of it, as with am and the older strategies.
func (r *Repo) editedSinceMerge() (paths []string, known bool) {
	if r.line("rev-parse", "-q", "--verify", "AUTO_MERGE") == "" ||
		!slices.ContainsFunc(underWay, func(head string) bool { return r.Resolve(head) != "" }) {
		return nil, false
	}
	// git diff would write the index. With --name-only, diff-index would list files that were only touched.
	for _, record := range records(r.git(r.noFilters(), "diff-index", "--numstat", "-z", "--ignore-submodules=all", "AUTO_MERGE", "--")) {
		if parts := strings.SplitN(record, "\t", 3); len(parts) == 3 && parts[0]+parts[1] != "00" {
			paths = append(paths, r.abs(parts[2]))
		}
	}
	return paths, true
}

// isResolved reports whether some or all of a file's conflicts have been resolved.
func (r *Repo) isResolved(path string) bool {
	if !strings.Contains("\n"+smallText(path), "\n<<<<<<< ") {
		return true
	}
	edited, _ := r.editedSinceMerge()
	return slices.Contains(edited, path)
}

// ByHand returns a test for the changes that git did not make by itself in a merge or the like.
func (r *Repo) ByHand() func(Entry) bool {
	if edited, known := r.editedSinceMerge(); known {
		return func(e Entry) bool { return slices.Contains(edited, e.Path) }
	}
	stages := map[string][]string{} // the blobs of base, ours and theirs
	for _, record := range records(r.git(nil, "ls-files", "-z", "--unmerged") + r.git(nil, "ls-files", "-z", "--resolve-undo")) {
		if about, rel, _ := strings.Cut(record, "\t"); len(strings.Fields(about)) == 3 {
			stages[r.abs(rel)] = append(stages[r.abs(rel)], strings.Fields(about)[1])
		}
	}
	return func(e Entry) bool {
		blobs := stages[e.Path]
		return len(stages) == 0 || e.Unstaged || len(blobs) > 0 && !r.mergedCleanly(smallText(e.Path), blobs)
	}
}

// mergedCleanly reports whether a text has the whole change of both sides, which one that had a conflict cannot.
func (r *Repo) mergedCleanly(text string, blobs []string) bool {
	return len(blobs) == 3 && !slices.ContainsFunc(blobs[1:], func(side string) bool {
		diff := r.git(nil, "diff", "--no-ext-diff", "--no-textconv", "--no-color", "-U1", blobs[0], side)
		return !carries(text, diff, r.git(nil, "cat-file", "blob", side))
	})
}

// resolving matches the reflog entries of commits that were made where git had stopped.
var resolving = lazy.Regexp(`^commit\b|^[^:]*\(continue\):`)

// Resolutions lists the commits that were made at earlier stops of the rebase, cherry-pick or revert that is under way.
func (r *Repo) Resolutions() []Commit {
	for _, name := range []string{"rebase-merge/orig-head", "sequencer/head"} {
		start := strings.TrimSpace(smallText(r.gitFile(name)))
		if start == "" || r.Resolve(start) == "" {
			continue
		}
		moves := r.reflog("HEAD")
		if i := slices.IndexFunc(moves, func(m move) bool { return m.to == start || strings.Contains(m.action, "(start):") }); i >= 0 {
			moves = moves[:i]
		}
		return madeBy(resolving(), moves, r.Only("HEAD", append(RefsBut("refs/heads/"+r.Branch()), start)...))
	}
	return nil
}
