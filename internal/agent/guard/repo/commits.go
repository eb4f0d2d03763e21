package repo

import (
	"os"
	"slices"
	"strings"
)

// Resolve returns the id of a commit, or "".
func (r *Repo) Resolve(rev string) string {
	if strings.HasPrefix(rev, "-") || strings.ContainsRune(rev, 0) || strings.Contains(rev, "..") || r.err != nil {
		return ""
	}
	id := r.line("rev-parse", "-q", "--verify", rev+"^{commit}")
	if r.ctx.Err() == nil && strings.Contains(rev, "@{") {
		r.err = nil // git dies on a missing upstream or reflog entry
	}
	return id
}

// Branch returns the name of the branch that is checked out, or "".
func (r *Repo) Branch() string {
	return strings.TrimPrefix(r.line("symbolic-ref", "-q", "HEAD"), "refs/heads/")
}

// Branches lists the local branches, or only those merged into a commit.
func (r *Repo) Branches(mergedInto string) []string {
	args := []string{"for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"}
	if mergedInto != "" {
		args = append(args, "--merged="+mergedInto)
	}
	return r.lines(args...)
}

// DefaultBranch returns the branch that a remote's HEAD names, or "".
func (r *Repo) DefaultBranch(remote string) string {
	prefix := "refs/remotes/" + remote + "/"
	return strings.TrimPrefix(r.line("for-each-ref", "--format=%(symref)", prefix+"HEAD"), prefix)
}

// A Commit is one that would be left behind.
type Commit struct{ ID, Subject, Author string }

// Only lists the commits that tip has and others lack. Both are as git rev-list takes them.
func (r *Repo) Only(tip string, others ...string) (commits []Commit) {
	for _, line := range r.lines(slices.Concat([]string{"rev-list", "--format=%H%x00%ae%x00%s", tip, "--not"}, others, []string{"--"})...) {
		if parts := strings.SplitN(line, "\x00", 3); len(parts) == 3 {
			commits = append(commits, Commit{ID: parts[0], Subject: parts[2], Author: parts[1]})
		}
	}
	return commits
}

// RefsBut names, for Only, all branches, tags and remote branches except some, which are given in full.
func RefsBut(refs ...string) (args []string) {
	for _, kind := range []string{"heads", "remotes", "tags"} {
		for _, ref := range refs {
			if strings.HasPrefix(ref, "refs/"+kind+"/") {
				args = append(args, "--exclude="+ref)
			}
		}
		args = append(args, "--glob=refs/"+kind+"/*")
	}
	return args
}

// A change is a file's new content in a commit.
type change struct{ path, blob string }

// changes reads git's raw diff format, and leaves out deletions.
func changes(out string) (list []change) {
	for rest := records(out); len(rest) > 1; rest = rest[1:] {
		if fields := strings.Fields(rest[0]); len(fields) == 5 && strings.HasPrefix(fields[0], ":") {
			rest = rest[1:]
			if fields[4] != "D" {
				list = append(list, change{rest[0], fields[3]})
			}
		}
	}
	return list
}

func (r *Repo) diff(revs ...string) []change {
	return changes(r.git(nil, append([]string{"diff-tree", "-r", "-z", "--root", "--no-commit-id", "--no-renames"}, revs...)...))
}

// Absorbed reports whether all that tip changed has been in the history of another
// commit since they parted, as after a squash or a rebase.
func (r *Repo) Absorbed(tip, into string) bool {
	base := r.line("merge-base", tip, into)
	if base == "" {
		return false
	}
	seen := map[change]bool{}
	for _, c := range changes(r.git(nil, "log", "--format=", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-show-signature",
		"--max-count=300", base+".."+into, "--")) {
		seen[c] = true
	}
	own := r.diff(base, tip)
	unseen := slices.DeleteFunc(slices.Clone(own), func(c change) bool { return seen[c] })
	return len(own) > 0 && len(unseen) <= maxCarried &&
		!slices.ContainsFunc(unseen, func(c change) bool { return !r.carried(base, tip, c.path, r.text(into, c.path)) })
}

// Stashes lists the stashes' ids, the newest first.
func (r *Repo) Stashes() []string {
	if r.Resolve("refs/stash") == "" {
		return nil
	}
	return r.lines("rev-list", "--walk-reflogs", "refs/stash", "--")
}

// maxHashed bounds the files of a stash that are compared with the worktree.
const maxHashed = 200

// Unapplied lists the files of a stash whose changes are not in the worktree.
func (r *Repo) Unapplied(stash string) (paths []string) {
	stashed := r.diff(stash+"^1", stash)
	if untracked := r.Resolve(stash + "^3"); untracked != "" {
		stashed = append(stashed, r.diff(untracked)...)
	}
	var present []change
	args := []string{"hash-object", "--"}
	for _, c := range stashed {
		if info, err := os.Lstat(r.abs(c.path)); err == nil && info.Mode().IsRegular() && len(present) < maxHashed {
			present, args = append(present, c), append(args, c.path)
		} else {
			paths = append(paths, r.abs(c.path))
		}
	}
	compared := 0
	for i, blob := range strings.Fields(r.git(r.noFilters(), args...)) {
		if i >= len(present) || blob == present[i].blob {
			continue
		}
		path := present[i].path
		compared++
		if compared > maxCarried || !r.carried(stash+"^1", stash, path, smallText(r.abs(path))) {
			paths = append(paths, r.abs(path))
		}
	}
	return paths
}

// maxCarried bounds the files of a branch or stash that are compared line by line.
const maxCarried = 20

// carried reports whether a text has the change that was made to a file between two commits, beside any others.
// That is what a merge leaves where both sides changed the file.
func (r *Repo) carried(from, to, path, text string) bool {
	return text != "" && carries(text, r.git(nil, "diff-tree", "-p", "-U1", from, to, "--", path), r.text(to, path))
}

// carries reports whether a text has each hunk of a diff, whose result is given.
func carries(text, diff, result string) bool {
	hunks := strings.Split(diff, "\n@@ ")[1:]
	if len(hunks) == 0 {
		return false
	}
	if !strings.Contains(result, "\r\n") { // then the text's are those of a checkout
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	count := func(text, lines string) int { return strings.Count("\n"+text+"\n", "\n"+lines) }
	return !slices.ContainsFunc(hunks, func(hunk string) bool {
		var was, is strings.Builder
		for _, line := range strings.Split(hunk, "\n")[1:] {
			if strings.HasPrefix(line, " ") || strings.HasPrefix(line, "-") {
				was.WriteString(line[1:] + "\n")
			}
			if strings.HasPrefix(line, " ") || strings.HasPrefix(line, "+") {
				is.WriteString(line[1:] + "\n")
			}
		}
		return count(text, is.String()) < count(result, is.String()) ||
			was.Len() > 0 && count(text, was.String()) > count(result, was.String())
	})
}

// text returns a file of a commit, or "".
func (r *Repo) text(commit, path string) string {
	if id := r.line("rev-parse", "-q", "--verify", commit+":"+path); id != "" {
		out, _ := r.run("", nil, []string{"cat-file", "blob", id}) // a folder has no text
		return out
	}
	return ""
}
