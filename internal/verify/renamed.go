package verify

import (
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/internal/verify/runners"
	"squiggle/internal/workspace"
)

// became reports whether a failure of the earlier tree is f, after its test was moved, renamed or renumbered.
func (t *verification) became(old, f runners.Failure) bool {
	if (old.Test == "") != (f.Test == "") || !alike(old, f) {
		return false
	}
	same := func(was, is string) bool { return was == is || slices.Contains(t.formerNames(is), spaceless(was)) }
	return same(old.SourceName(), f.SourceName()) &&
		slices.EqualFunc(old.Cases(), f.Cases(), func(was, is string) bool { return unnumbered(was) == unnumbered(is) || same(was, is) }) &&
		t.sameBody(old, f)
}

// renamed reports whether the function or title of a test may have had another name.
func (t *verification) renamed(f runners.Failure) bool { return len(t.formerNames(f.SourceName())) > 0 }

// serial matches the number that go test and pytest give a case with no name of its own.
var serial = lazy.Regexp(`#\d+|([A-Za-z_])\d+(-|$)`)

func unnumbered(name string) string { return serial().ReplaceAllString(name, "$1$2") }

// word splits names too, whether in camel case or with underscores.
var word = lazy.Regexp(`[A-Z]?[a-z]+|[A-Z]|\d+`)

// position matches the line and column after a file's name.
var position = lazy.Regexp(`(\.[a-z]+)(?::\d+)+`)

// alike compares two failures' messages apart from positions and the words in which their tests' names differ.
func alike(a, b runners.Failure) bool {
	unnamed := wordsApartFromNames(a, b)
	rest := func(f runners.Failure) []string {
		return unnamed(volatile().ReplaceAllString(position().ReplaceAllString(f.Message, "$1"), ""))
	}
	return slices.Equal(rest(a), rest(b))
}

// wordsApartFromNames splits a text into words, and leaves out those in which two tests' names differ.
func wordsApartFromNames(a, b runners.Failure) func(text string) []string {
	wordsOf := func(text string) []string {
		list := word().FindAllString(text, -1)
		for i := range list {
			list[i] = strings.ToLower(list[i])
		}
		return list
	}
	inA, inB := wordsOf(a.Suite+" "+a.Test), wordsOf(b.Suite+" "+b.Test)
	return func(text string) []string {
		return slices.DeleteFunc(wordsOf(text), func(w string) bool { return slices.Contains(inA, w) != slices.Contains(inB, w) })
	}
}

// spaceless spells a text as go test does a name.
func spaceless(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), " ", "_") }

// A rewrite has the lines that the changes took out of the project, and those that they brought in. All are spaceless.
type rewrite struct {
	removed, added []string // sorted
	former         map[string][]string
}

func (t *verification) rewritten() *rewrite {
	if t.rewrite != nil {
		return t.rewrite
	}
	balance := map[string]int{}
	for tree, sign := range map[*workspace.Snapshot]int{t.before: -1, t.present: 1} {
		for _, lines := range t.changedLines(tree) {
			for _, line := range lines {
				balance[spaceless(line)] += sign
			}
		}
	}
	t.rewrite = &rewrite{former: map[string][]string{}}
	for line, n := range balance {
		if n < 0 {
			t.rewrite.removed = append(t.rewrite.removed, line)
		} else if n > 0 {
			t.rewrite.added = append(t.rewrite.added, line)
		}
	}
	slices.Sort(t.rewrite.removed)
	slices.Sort(t.rewrite.added)
	return t.rewrite
}

// changedLines gives the lines of each changed file that a tree has.
func (t *verification) changedLines(tree *workspace.Snapshot) (files [][]string) {
	for _, name := range t.changed {
		if file := tree.File(name); file != nil && file.Size <= maxSource {
			text, _ := t.text(file) // what cannot be read shows no rename
			files = append(files, slices.Collect(strings.Lines(string(text))))
		}
	}
	return files
}

// headEnd ends what follows a name in the line that declares it, as in `(t *testing.T) {` or `",`.
const headEnd = "{:,"

// formerNames gives what stood in the place of a name, in the removed lines that start as an added one with that name does.
// That needs no grammar of any language, and so may give more than there were tests.
func (t *verification) formerNames(name string) []string {
	r := t.rewritten()
	names, known := r.former[name]
	if known || name == "" {
		return names
	}
	spelled := spaceless(name)
	for _, line := range r.added {
		lead, tail, found := strings.Cut(line, spelled)
		if !found || lead == "" || tail == "" {
			continue
		}
		if end := strings.IndexAny(tail, headEnd); end >= 0 {
			tail = tail[:end+1]
		}
		for _, gone := range startingWith(r.removed, lead) {
			if was, _, found := strings.Cut(gone[len(lead):], tail); found && len(startingWith(r.added, lead+was+tail)) == 0 {
				names = append(names, was)
			}
		}
	}
	r.former[name] = names
	return names
}

func startingWith(sorted []string, prefix string) []string {
	from, _ := slices.BinarySearch(sorted, prefix)
	to, _ := slices.BinarySearch(sorted, prefix+"\xff")
	return sorted[from:to]
}

// sameBody tells a test that was renamed from one that took another's place. The texts under the two
// names must differ only in the words of the names, and in words that were either all added or all removed.
func (t *verification) sameBody(old, f runners.Failure) bool {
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

func lastName(f runners.Failure) string {
	if cases := f.Cases(); len(cases) > 0 {
		return cases[len(cases)-1]
	}
	return f.SourceName()
}

var comment = lazy.Regexp(`^(?://|#)`)

// blocks gives each of some sorted, spaceless lines that has a name, with the lines indented under it in a tree.
func (t *verification) blocks(tree *workspace.Snapshot, among []string, name string) (blocks []string) {
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	name = spaceless(name)
	for _, lines := range t.changedLines(tree) {
		for i, head := range lines {
			spelled := spaceless(head)
			if _, found := slices.BinarySearch(among, spelled); !found || !strings.Contains(spelled, name) || comment().MatchString(spelled) {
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
func subsequence(some, others []string) bool {
	for _, w := range others {
		if len(some) > 0 && some[0] == w {
			some = some[1:]
		}
	}
	return len(some) == 0
}
