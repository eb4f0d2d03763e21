package silence

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/internal/words"
)

// A testFile is the two versions of a file that has, or had, tests.
type testFile struct {
	Change
	old, now suite
	text     string // of now, without comments
}

func testNotices(changes []Change) []Notice {
	var files []testFile
	for _, c := range changes {
		l := lang.Of(c.Path)
		find := testFinders[l.Family]
		if find == nil || !l.InlineTests && !l.IsTest(c.Path) {
			continue
		}
		if before, after := newSource(l, c.Before), newSource(l, c.After); before.complete && after.complete {
			files = append(files, testFile{c, find(before), find(after), after.bare})
		}
	}
	return slices.Concat(skipNotices(files), disarmNotices(files), deletionNotices(files, changes))
}

// skipNotices finds the skips that a test has more of than before, unless they came from elsewhere.
func skipNotices(files []testFile) (notices []Notice) {
	type owned struct{ path, owner string }
	type written struct {
		owned
		text string
	}
	count, same, spare, existed := map[owned]int{}, map[written]int{}, map[string]int{}, map[owned]bool{}
	for _, f := range files {
		for _, k := range f.old.skips {
			count[owned{f.Path, k.owner}]++
			same[written{owned{f.Path, k.owner}, k.text}]++
			spare[k.text]++
		}
		for _, t := range f.old.tests {
			existed[owned{f.Path, t.name}], existed[owned{f.Path, ""}] = true, true
		}
	}
	added := make([][]skip, len(files))
	for i, f := range files {
		for _, k := range f.now.skips {
			if key := (owned{f.Path, k.owner}); same[written{key, k.text}] > 0 {
				same[written{key, k.text}]--
				count[key]--
				spare[k.text]--
			} else {
				added[i] = append(added[i], k)
			}
		}
	}
	for i, f := range files {
		for _, k := range added[i] {
			switch key := (owned{f.Path, k.owner}); {
			case count[key] > 0 && (k.does != skipped ||
				!slices.ContainsFunc(f.old.skips, func(o skip) bool { return o.owner == k.owner && o.does != skipped })):
				count[key]-- // reworded
			case spare[k.text] > 0 && !existed[key]:
				spare[k.text]-- // moved or renamed with its test
			case k.routine && !existed[key]:
			case k.owner == "":
				notices = append(notices, Notice{f.Path, k.line, "the file's tests are now " + k.does, false})
			default:
				notices = append(notices, Notice{f.Path, k.line, k.owner + " is now " + k.does, false})
			}
		}
	}
	return notices
}

// missing gives the tests of a that b has no test of the same name for.
func missing(a, b suite) (tests []test) {
	names := map[string]bool{}
	for _, t := range b.tests {
		names[t.name] = true
	}
	for _, t := range a.tests {
		if !names[t.name] && !t.group {
			tests = append(tests, t)
		}
	}
	return tests
}

// maxMoved is the most tests that may move in a step for its deletions to be told. More is a reorganisation.
const maxMoved = 30

// deletionNotices gives one notice for each file that lost tests which nothing accounts for.
func deletionNotices(files []testFile, changes []Change) (notices []Notice) {
	arrived, moved := map[string]bool{}, 0
	for _, f := range files {
		for _, t := range missing(f.now, f.old) {
			arrived[t.name] = true
		}
	}
	for _, f := range files {
		moved += len(slices.DeleteFunc(missing(f.old, f.now), func(t test) bool { return !arrived[t.name] }))
	}
	written := sync.OnceValue(func() map[string]bool { return writtenWords(files) })
	removed := sync.OnceValue(func() map[string]bool { return removedNames(changes) })
	for _, f := range files {
		gone, come := missing(f.old, f.now), missing(f.now, f.old)
		if len(gone) == 0 || moved > maxMoved {
			continue
		}
		shared, enough := sharedWords(f, gone), len(come)*2 >= len(gone)
		gone = slices.DeleteFunc(gone, func(t test) bool {
			return arrived[t.name] || rewritten(t, come, enough) || livesOn(t, written(), shared) ||
				slices.ContainsFunc(wordsOf(t.body), func(w string) bool { return removed()[w] })
		})
		if len(gone) == 0 || f.After == nil && subjectWent(f.Path, changes) {
			continue
		}
		what := gone[0].name + " was deleted"
		if len(gone) > 1 {
			var names []string
			for _, t := range gone {
				names = append(names, t.name)
			}
			what = fmt.Sprintf("%d tests were deleted: %s", len(gone), words.Some(names, 3))
		}
		notices = append(notices, Notice{f.Path, gone[0].line, what, false})
	}
	return notices
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func addWords(set map[string]bool, text string) {
	for _, w := range wordsOf(text) {
		set[w] = true
	}
}

// writtenWords gives the words of the new tests, and of the lines that were added to test files.
func writtenWords(files []testFile) map[string]bool {
	written := map[string]bool{}
	for _, f := range files {
		old := map[string]bool{}
		for line := range strings.Lines(string(f.Before)) {
			old[strings.TrimSpace(line)] = true
		}
		isNew := func(line string) bool { return strings.TrimSpace(line) != "" && !old[strings.TrimSpace(line)] }
		for _, t := range f.now.tests {
			if !t.group && slices.ContainsFunc(strings.Split(t.body, "\n"), isNew) {
				addWords(written, t.body)
			}
		}
		for line := range strings.Lines(f.text) {
			if isNew(line) {
				addWords(written, line)
			}
		}
	}
	return written
}

// rewritten reports whether a new test of the same file stands for one that is gone:
// by its name or, if enough are new, by half of the words of the shorter one.
func rewritten(t test, come []test, enough bool) bool {
	own := vocabulary(t)
	return slices.ContainsFunc(come[:min(len(come), maxMoved)], func(c test) bool {
		if old, now := strings.Trim(t.name, `"`), strings.Trim(c.name, `"`); strings.HasPrefix(now, old) || strings.HasPrefix(old, now) {
			return true
		}
		theirs := vocabulary(c)
		common := slices.DeleteFunc(slices.Clone(own), func(w string) bool { _, found := slices.BinarySearch(theirs, w); return !found })
		return enough && len(common) > 0 && len(common)*2 >= min(len(own), len(theirs))
	})
}

// boilerplate is in most tests, and so shows no likeness.
var boilerplate = strings.Fields(`func t testing T def self assert assert_eq fn let const it test expect toBe toEqual async await
	if err nil got want Fatal Fatalf Errorf Error`)

// vocabulary gives a test's words in order, without its name.
func vocabulary(t test) []string {
	all := wordsOf(strings.Replace(t.body, strings.Trim(t.name, `"`), "", 1))
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(w string) bool { return slices.Contains(boilerplate, w) })
}

// sharedWords gives the words of the tests that a file keeps.
func sharedWords(f testFile, gone []test) map[string]bool {
	shared := map[string]bool{}
	for _, t := range f.old.tests {
		if !t.group && !slices.ContainsFunc(gone, func(g test) bool { return g.line == t.line }) {
			addWords(shared, t.body)
		}
	}
	return shared
}

// livesOn reports whether a test was written again, as when tests are merged into a table:
// most of its words were, and half of those that set it apart from its neighbours.
func livesOn(t test, written, shared map[string]bool) bool {
	all := vocabulary(t)
	without := func(list []string, set map[string]bool) []string {
		return slices.DeleteFunc(slices.Clone(list), func(w string) bool { return set[w] })
	}
	own := without(all, shared)
	return len(all) > 0 && len(without(all, written))*5 <= len(all) && len(without(own, written))*2 <= len(own)
}

var declaration = lazy.Regexp(`\b(?:func(?: \([^)]*\))?|function\*?|def|class|fn|type|struct|enum|export (?:const|let)) +(\w{3,})`)

// removedNames gives what the step's code declared and no longer mentions. A test of those went with its subject.
func removedNames(changes []Change) map[string]bool {
	removed := map[string]bool{}
	var code []Change
	for _, c := range changes {
		if l := lang.Of(c.Path); testFinders[l.Family] != nil && (l.InlineTests || !l.IsTest(c.Path)) {
			before := newSource(l, c.Before)
			own, _, _ := strings.Cut(before.code, "#[cfg(test)]")
			for _, m := range declaration().FindAllStringSubmatch(own, -1) {
				removed[m[1]] = true
			}
			if l.InlineTests {
				for _, t := range testFinders[l.Family](before).tests {
					delete(removed, t.name)
				}
			}
			code = append(code, c)
		}
	}
	for _, c := range code {
		for _, m := range declaration().FindAllStringSubmatch(newSource(lang.Of(c.Path), c.After).code, -1) {
			delete(removed, m[1])
		}
	}
	return removed
}

var testAffix = lazy.Regexp(`^test_|(?:[._-](?:test|spec))?\.\w+$`)

// subjectWent reports whether the file that a deleted test file is named after was deleted with it.
func subjectWent(name string, changes []Change) bool {
	stem := func(name string) string { return testAffix().ReplaceAllString(path.Base(name), "") }
	return slices.ContainsFunc(changes, func(c Change) bool {
		return c.After == nil && path.Base(c.Path) != path.Base(name) && stem(c.Path) == stem(name)
	})
}
