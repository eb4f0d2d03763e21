package match

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A class is a set of runes that a program cannot tell apart, and a column of the DFA's table.
type class = int

const (
	// undecided is the class of a byte that means nothing alone: "\r", or part of a longer rune.
	// Its column is never filled, which sends the DFA to its slow path.
	undecided class = iota
	lineEnd
)

// An alphabet sorts runes into classes.
type alphabet struct {
	ofByte  [256]class
	starts  []rune  // ascending; each begins a range of runes that share a class
	ofRange []class // parallel to starts
	sample  []rune  // one member of each class
}

func newAlphabet(prog *syntax.Prog, multiline bool) *alphabet {
	tests := runeTests(prog)
	a := &alphabet{starts: rangeStarts(tests), sample: []rune{undecided: 0, lineEnd: '\n'}}
	classes := map[string]class{}
	for _, r := range a.starts {
		key := signature(tests, r)
		if _, ok := classes[key]; !ok {
			classes[key] = len(a.sample)
			a.sample = append(a.sample, r)
		}
		a.ofRange = append(a.ofRange, classes[key])
	}
	for r := range rune(utf8.RuneSelf) {
		a.ofByte[r] = a.ofRune(r)
	}
	a.ofByte['\r'], a.ofByte['\n'] = undecided, lineEnd
	if multiline { // the slow path keeps track of blocks
		a.ofByte['\n'] = undecided
	}
	return a
}

func (a *alphabet) ofRune(r rune) class {
	i, found := slices.BinarySearch(a.starts, r)
	if !found {
		i--
	}
	return a.ofRange[i]
}

// runeTests returns each distinct set of runes that prog tests for, as pairs of bounds.
// The word characters and "\n" are always among them, since `\b` and `$` test for those.
func runeTests(prog *syntax.Prog) [][]rune {
	tests := [][]rune{[]rune("09AZ__az"), []rune("\n\n")}
	for _, inst := range prog.Inst {
		bounds := inst.Rune
		if len(bounds) == 1 {
			bounds = []rune{bounds[0], bounds[0]}
			if syntax.Flags(inst.Arg)&syntax.FoldCase != 0 {
				for r := unicode.SimpleFold(bounds[0]); r != bounds[0]; r = unicode.SimpleFold(r) {
					bounds = append(bounds, r, r)
				}
				slices.Sort(bounds)
			}
		}
		tests = append(tests, bounds)
	}
	slices.SortFunc(tests, slices.Compare)
	return slices.CompactFunc(tests, slices.Equal)
}

func rangeStarts(tests [][]rune) []rune {
	starts := []rune{0}
	for _, bounds := range tests {
		for pair := range slices.Chunk(bounds, 2) {
			starts = append(starts, pair[0], pair[1]+1)
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

// signature says which of tests r passes.
func signature(tests [][]rune, r rune) string {
	passed := make([]byte, len(tests))
	for i, bounds := range tests {
		if at, found := slices.BinarySearch(bounds, r); found || at%2 == 1 {
			passed[i] = 1
		}
	}
	return string(passed)
}
