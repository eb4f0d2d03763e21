package edit

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"squiggle/internal/linemap"
	"squiggle/internal/words"
)

// A difference is one way in which the file's text departs from what was sent.
type difference struct {
	line   int
	words  string // a predicate, such as "has `a` where you sent `b`"
	blanks bool   // it is only in blanks at the ends of a line
}

// differences compares the text at m with old. Those of substance come first, and of the rest just one.
func (d *document) differences(m span, old string) []difference {
	have, sent := strings.Split(d.slice(m), "\n"), strings.Split(old, "\n")
	first := d.lineAt(m.start)
	var found []difference
	for _, b := range linemap.New(foldAll(have), foldAll(sent)).Blocks {
		for _, diff := range compareLines(b.Old.Of(have), b.New.Of(sent)) {
			diff.line += first + b.Old.From - 1
			found = append(found, diff)
		}
	}
	inBlanks := func(diff difference) bool { return diff.blanks }
	if i := slices.IndexFunc(found, inBlanks); i >= 0 {
		one := found[i]
		found = append(slices.DeleteFunc(found, inBlanks), one)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(found, func(diff difference) bool {
		repeated := seen[diff.words]
		seen[diff.words] = true
		return repeated
	})
}

func foldAll(lines []string) []string {
	folded := make([]string, len(lines))
	for i, line := range lines {
		folded[i] = fold(line)
	}
	return folded
}

func compareLines(have, sent []string) (found []difference) {
	if i := slices.IndexFunc(sent, isEllipsis); i >= 0 && !slices.ContainsFunc(have, isEllipsis) {
		words := fmt.Sprintf("lacks %s; an ellipsis does not stand for code, in the old text or in the new", quote(trim(sent[i])))
		return []difference{{words: words}}
	}
	if len(have) != len(sent) && len(have) > 0 && len(sent) > 0 && fold(strings.Join(have, "")) == fold(strings.Join(sent, "")) {
		return []difference{{words: fmt.Sprintf("has on %s what you sent on %d", words.Count(len(have), "line"), len(sent))}}
	}
	// Blank lines at the start are no version of the other side's code.
	if n := firstNonBlank(have); n > 0 && len(sent) > 0 && !isBlank(sent[0]) {
		found = compareLines(have[n:], sent)
		for i := range found {
			found[i].line += n
		}
		return append(found, compareLines(have[:n], nil)...)
	}
	if n := firstNonBlank(sent); n > 0 && len(have) > 0 && !isBlank(have[0]) {
		return append(compareLines(have, sent[n:]), compareLines(nil, sent[:n])...)
	}
	shared := min(len(have), len(sent))
	for i := range shared {
		if have[i] != sent[i] {
			found = append(found, difference{i, compareLine(have[i], sent[i]), trim(have[i]) == trim(sent[i])})
		}
	}
	switch {
	case len(have) > shared:
		found = append(found, difference{line: shared, words: "has " + lineWords(have[shared:]) + ", which you left out"})
	case len(sent) > shared:
		found = append(found, difference{line: shared, words: "lacks " + lineWords(sent[shared:]) + ", which you sent"})
	}
	return found
}

func firstNonBlank(lines []string) int {
	return slices.IndexFunc(lines, func(line string) bool { return !isBlank(line) })
}

func lineWords(lines []string) string {
	i := firstNonBlank(lines)
	switch {
	case i < 0:
		return words.Count(len(lines), "blank line")
	case len(lines) == 1:
		return "the line " + quote(trim(lines[i]))
	}
	return quote(trim(lines[i])) + " and " + words.Count(len(lines)-1, "more line")
}

// compareLine words the difference between two versions of a line.
func compareLine(have, sent string) string {
	switch {
	case trim(have) != trim(sent):
		return compareText(trim(have), trim(sent))
	case indentOf(have) != indentOf(sent):
		return fmt.Sprintf("has %s where you sent %s, as indentation", blankWords(indentOf(have)), blankWords(indentOf(sent)))
	}
	return fmt.Sprintf("has %s where you sent %s, at the end of a line", blankWords(trailingOf(have)), blankWords(trailingOf(sent)))
}

func compareText(have, sent string) string {
	head, tail := commonEnds(have, sent)
	a, b := have[head:len(have)-tail], sent[head:len(sent)-tail]
	if trim(a) == "" && trim(b) == "" {
		a, b = blanksAround(have, head), blanksAround(sent, head)
		return fmt.Sprintf("has %s where you sent %s, in %s", blankWords(a), blankWords(b), quote(phrase(have, head, tail)))
	}
	words := fmt.Sprintf("has %s%s where you sent %s%s",
		quote(phrase(have, head, tail)), oddCharacters(a, b), quote(phrase(sent, head, tail)), oddCharacters(b, a))
	if hasEllipsis(b) && !hasEllipsis(a) {
		words += "; an ellipsis does not stand for code"
	}
	return words
}

// blanksAround returns the whole run of blanks at offset.
func blanksAround(s string, offset int) string {
	return trailingOf(s[:offset]) + indentOf(s[offset:])
}

// phrase returns the middle of s, between head and tail bytes, widened to the blanks around it.
func phrase(s string, head, tail int) string {
	const reach = 24 // bytes on each side
	start, end := head, len(s)-tail
	if trim(s[start:end]) == "" {
		start, end = len(strings.TrimRight(s[:start], blanks)), end+len(indentOf(s[end:]))
	}
	start = max(start-reach, strings.LastIndexAny(s[:start], blanks)+1)
	end = min(end+reach, end+strings.IndexAny(s[end:]+" ", blanks))
	return strings.ToValidUTF8(s[start:end], "")
}

// oddCharacters names by code point the first few characters of s that other lacks and that are
// invisible or easily taken for another.
func oddCharacters(s, other string) string {
	const few, examined = 3, 1000
	var names []string
	s, other = strings.ToValidUTF8(s[:min(len(s), examined)], ""), other[:min(len(other), examined)]
	for _, r := range s {
		lookalike := r >= utf8.RuneSelf && (!unicode.IsLetter(r) || utf8.RuneCountInString(s) <= 2)
		if !invisible(r) && !lookalike || strings.ContainsRune(other, r) {
			continue
		}
		if name := fmt.Sprintf("%U", r); !slices.Contains(names, name) && len(names) < few {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " (with " + strings.Join(names, ", ") + ")"
}

// blankWords words a run of spaces and tabs.
func blankWords(s string) string {
	var parts []string
	for _, kind := range []struct{ char, noun string }{{"\t", "tab"}, {" ", "space"}} {
		if n := strings.Count(s, kind.char); n == 1 {
			parts = append(parts, "a "+kind.noun)
		} else if n > 1 {
			parts = append(parts, words.Count(n, kind.noun))
		}
	}
	if len(parts) == 0 {
		return "nothing"
	}
	if s[0] == ' ' {
		slices.Reverse(parts)
	}
	return strings.Join(parts, " and ")
}
