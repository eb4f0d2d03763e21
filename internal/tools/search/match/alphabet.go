package match

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A class is a set of runes that a program cannot tell apart, and a column of the DFA's table.
type class = int

const (
	// undecided is the class of a byte that means nothing alone: "\r", or what may start a longer rune.
	// Its column is never filled, which sends the DFA to its slow path.
	undecided class = iota
	lineEnd
	textEnd
)

// A kind is what `^`, `$` and `\b` see of a rune.
type kind uint8

const (
	edge kind = iota // of a line or the text
	letter
	other
)

// An alphabet sorts runes into classes.
type alphabet struct {
	ofByte  [256]class
	ofShort [1 << 16]uint16 // the runes of up to three bytes
	starts  []rune          // ascending; each begins a range of runes that share a class
	ofRange []class         // parallel to starts
	sample  []rune          // one member of each class
	kinds   []kind          // of each class
	keepCR  bool            // "\r\n" is two runes, and not one line end
}

// newAlphabet tells letters from other runes only if words is set, since that doubles the states.
func newAlphabet(prog *syntax.Prog, words, keepCR bool) *alphabet {
	tests := runeTests(prog)
	if words {
		tests = append(tests, wordBounds())
	}
	a := &alphabet{starts: rangeStarts(tests), keepCR: keepCR,
		sample: []rune{undecided: 0, lineEnd: '\n', textEnd: -1}, kinds: make([]kind, textEnd+1)}
	classes := map[string]class{}
	for _, r := range a.starts {
		key := signature(tests, r)
		if _, ok := classes[key]; !ok {
			k := other
			if words && within(wordBounds(), r) {
				k = letter
			}
			classes[key], a.sample, a.kinds = len(a.sample), append(a.sample, r), append(a.kinds, k)
		}
		a.ofRange = append(a.ofRange, classes[key])
	}
	for r, i := 0, 0; r < len(a.ofShort); r++ {
		if i+1 < len(a.starts) && a.starts[i+1] == rune(r) {
			i++
		}
		a.ofShort[r] = uint16(a.ofRange[i])
	}
	clear(a.ofShort[0xD800:0xE000]) // surrogates, which are not UTF-8
	for b := range a.ofByte {
		if alone := []byte{byte(b)}; utf8.FullRune(alone) { // ASCII, or not UTF-8, as in much of a binary file
			r, _ := utf8.DecodeRune(alone)
			a.ofByte[b] = a.ofRune(r)
		}
	}
	a.ofByte['\r'], a.ofByte['\n'] = undecided, lineEnd
	return a
}

func (a *alphabet) ofRune(r rune) class {
	if int(r) < len(a.ofShort) {
		return class(a.ofShort[r])
	}
	i, found := slices.BinarySearch(a.starts, r)
	if !found {
		i--
	}
	return a.ofRange[i]
}

// first returns the class and size of the rune or line ending that text begins with.
func (a *alphabet) first(text []byte) (class, int) {
	switch {
	case len(text) == 0:
		return textEnd, 0
	case a.ofByte[text[0]] != undecided:
		return a.ofByte[text[0]], 1
	case text[0] == '\r' && len(text) > 1 && text[1] == '\n' && !a.keepCR:
		return lineEnd, 2
	}
	r, size := utf8.DecodeRune(text)
	return a.ofRune(r), size
}

// last is first for the end of text.
func (a *alphabet) last(text []byte) (class, int) {
	n := len(text)
	switch {
	case n == 0:
		return textEnd, 0
	case text[n-1] == '\n' && n > 1 && text[n-2] == '\r' && !a.keepCR:
		return lineEnd, 2
	case text[n-1] < utf8.RuneSelf && a.ofByte[text[n-1]] != undecided:
		return a.ofByte[text[n-1]], 1
	}
	r, size := utf8.DecodeLastRune(text)
	return a.ofRune(r), size
}

// runeTests returns each distinct set of runes that prog tests for, as pairs of bounds.
// "\n" is always among them, so that it is the sample of no other rune.
func runeTests(prog *syntax.Prog) [][]rune {
	tests := [][]rune{[]rune("\n\n")}
	for _, inst := range prog.Inst {
		bounds := inst.Rune
		if len(bounds) == 1 {
			bounds = []rune{bounds[0], bounds[0]}
			if syntax.Flags(inst.Arg)&syntax.FoldCase != 0 {
				bounds = slices.Repeat(cases(bounds[0]), 2)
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
		if within(bounds, r) {
			passed[i] = 1
		}
	}
	return string(passed)
}

// within reports whether r lies in one of the ascending pairs of bounds.
func within(bounds []rune, r rune) bool {
	at, found := slices.BinarySearch(bounds, r)
	return found || at%2 == 1
}
