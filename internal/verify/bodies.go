package verify

import (
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/verify/outcome"
	"squiggle/internal/workspace"
)

// sameBody tells a test that was renamed from one that took another's place. The texts under the two
// names must differ only in the words of the names, and in words that were either all added or all removed.
func (t *trial) sameBody(old, f outcome.Failure) bool {
	was, is := lastName(old), lastName(f)
	if unnumbered(was) == unnumbered(is) {
		return true
	}
	r, unnamed := t.rewritten(), wordsApartFromNames(old, f)
	earlier := t.blocks(t.before, r.removed, was)
	return slices.ContainsFunc(t.blocks(t.present, r.added, is), func(now string) bool {
		return slices.ContainsFunc(earlier, func(then string) bool {
			a, b := unnamed(then), unnamed(now)
			return subsequence(a, b) || subsequence(b, a)
		})
	})
}

func lastName(f outcome.Failure) string {
	if cases := f.Cases(); len(cases) > 0 {
		return cases[len(cases)-1]
	}
	return f.SourceName()
}

var comment = regexp.MustCompile(`^(?://|#)`)

// blocks gives each of some sorted, spaceless lines that has a name, with the lines indented under it in a tree.
func (t *trial) blocks(tree *workspace.Snapshot, among []string, name string) (blocks []string) {
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	name = spaceless(name)
	for _, lines := range t.changedLines(tree) {
		for i, head := range lines {
			spelt := spaceless(head)
			if _, found := slices.BinarySearch(among, spelt); !found || !strings.Contains(spelt, name) || comment.MatchString(spelt) {
				continue
			}
			end := i + 1
			for end < len(lines) && (strings.TrimSpace(lines[end]) == "" || depth(lines[end]) > depth(head)) {
				end++
			}
			blocks = append(blocks, strings.Join(lines[i:end], ""))
		}
	}
	return blocks
}

// subsequence reports whether all of some words come, in their order, among others.
func subsequence(words, others []string) bool {
	for _, w := range others {
		if len(words) > 0 && words[0] == w {
			words = words[1:]
		}
	}
	return len(words) == 0
}
