package words

import (
	"cmp"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Distance is the edit distance of two words: the letters to add, drop, replace or swap with a neighbour.
func Distance(from, to string) int {
	a, b := []rune(from), []rune(to)
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(old[j+1], row[j], old[j]) + 1
			if a[i] == b[j] {
				row[j+1] = min(row[j+1], old[j])
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}

// SimilarPaths gives those of some paths whose name is much like that of missing, whatever its case or extension.
// The likeliest comes first: by its name, and then by its folders.
func SimilarPaths(missing string, paths iter.Seq[string]) []string {
	name := func(path string) string { return strings.ToLower(filepath.Base(path)) }
	stem := func(path string) string {
		return cmp.Or(strings.TrimSuffix(name(path), filepath.Ext(name(path))), name(path))
	}
	wanted := stem(missing)
	most, distances := min(2, len(wanted)/2), map[string]int{}
	for path := range paths {
		if other := stem(path); max(len(other)-len(wanted), len(wanted)-len(other)) <= most && Distance(wanted, other) <= most {
			distances[path] = 10_000*Distance(name(missing), name(path)) + Distance(missing, path)
		}
	}
	return slices.SortedFunc(maps.Keys(distances), func(a, b string) int { return cmp.Or(distances[a]-distances[b], cmp.Compare(a, b)) })
}

// Offsets finds a phrase in a text wherever it neither starts nor ends inside a name or number.
func Offsets(text, phrase string) (offsets []int) {
	for at := 0; phrase != ""; at += len(phrase) {
		i := strings.Index(text[at:], phrase)
		if i < 0 {
			break
		}
		at += i
		if !Splits(text, at) && !Splits(text, at+len(phrase)) {
			offsets = append(offsets, at)
		}
	}
	return offsets
}

// Splits reports whether offset lies between two characters of one name or number.
func Splits(s string, offset int) bool {
	before, _ := utf8.DecodeLastRuneInString(s[:offset])
	after, _ := utf8.DecodeRuneInString(s[offset:])
	return InName(before) && InName(after)
}

// InName reports whether a character can be part of a name or number.
func InName(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}
