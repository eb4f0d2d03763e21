package repo

import (
	"slices"
	"strings"
)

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
