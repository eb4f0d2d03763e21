package repo

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxCompared bounds the files that are looked for in commits. Past maxSearched, no branch is searched.
	maxCompared, maxSearched = 5000, 200
	// latestRefs is how many branches are searched.
	latestRefs = 20
)

// Saved tells which of some files hold, on disk and in the index, only what git has under the same name elsewhere:
// in HEAD, in a merge or the like that is under way, at a recent branch's tip, or, if stash is set, in the last stash.
func (r *Repo) Saved(paths []string, stash bool) map[string]bool {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return strings.ContainsAny(path, "\r\n") })
	if len(paths) == 0 || len(paths) > maxCompared {
		return nil
	}
	revs := []string{"", "HEAD"} // the first is the index
	if stash {
		revs = append(revs, "refs/stash")
	}
	for i, found := range r.objects(underWay) {
		if found.id != "" {
			revs = append(revs, underWay[i], "AUTO_MERGE") // which is what git merged by itself, and may outlive the merge
		}
	}
	if len(paths) <= maxSearched {
		revs = append(revs, r.lines("for-each-ref", "--count="+strconv.Itoa(latestRefs), "--sort=-committerdate",
			"--format=%(objectname)", "refs/heads", "refs/remotes")...)
	}
	var names []string
	for _, path := range paths {
		for _, rev := range revs {
			names = append(names, rev+":./"+r.rel(path))
		}
	}
	// Only a file with the size of one of its versions is read.
	likely, versions := map[string][]string{}, map[string][]object{}
	for found := range slices.Chunk(r.objects(names), len(revs)) {
		path, staged := paths[len(versions)], found[0]
		versions[r.rel(path)] = found[1:]
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() || staged.id != "" && !slices.Contains(found[1:], staged) {
			continue
		}
		for _, o := range found[1:] {
			if how := o.hashing(path, info.Size()); how != "" {
				likely[how] = append(likely[how], r.rel(path))
			}
		}
	}
	saved := map[string]bool{}
	for how, names := range likely {
		names = slices.Compact(names)
		for i, id := range r.each(names, "hash-object", how, "--stdin-paths") {
			if slices.ContainsFunc(versions[names[i]], func(o object) bool { return o.id == id }) {
				saved[r.abs(names[i])] = true
			}
		}
	}
	return saved
}

var underWay = []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"}

// An object is zero if it is missing.
type object struct {
	id   string
	size int64
}

// hashing gives the option with which git hash-object may find that a file is the object, or "" if their sizes rule that out.
// A checkout may have added carriage returns.
func (o object) hashing(path string, size int64) string {
	switch {
	case o.id != "" && o.size == size:
		return "--no-filters"
	case o.size < size && size <= 2*o.size && size-o.size == int64(strings.Count(smallText(path), "\r\n")):
		return "--filters"
	}
	return ""
}

func (r *Repo) objects(names []string) (list []object) {
	for _, line := range r.each(names, "cat-file", "--batch-check=%(objectname) %(objectsize)") {
		id, rest, _ := strings.Cut(line, " ")
		if size, err := strconv.ParseInt(rest, 10, 64); err == nil {
			list = append(list, object{id, size})
		} else {
			list = append(list, object{})
		}
	}
	return list
}

// each gives a command's line for each line of its input, or nothing.
func (r *Repo) each(input []string, args ...string) []string {
	if len(input) == 0 {
		return nil
	}
	out, _ := r.run(strings.Join(input, "\n")+"\n", r.noFilters(), args) // what is not known to be saved counts as work
	if lines := strings.Split(out, "\n"); len(lines) == len(input)+1 {
		return lines[:len(input)]
	}
	return nil
}
