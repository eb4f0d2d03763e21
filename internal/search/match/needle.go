package match

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxNeedles is about where one pass for each needle gets slower than the DFA alone.
	maxNeedles = 2
	// maxHitRate is the share of positions above which stopping at needles costs more than it saves.
	maxHitRate = 0.02

	ones = 0x0101010101010101
)

// A needle finds places where a literal may start, by testing three of its rarest bytes at eight
// positions at once. It may stop where the literal is not, but never passes over it.
type needle struct {
	offsets [3]int
	bytes   [3]uint64 // each repeated eight times
	fold    uint64    // the bit that tells ASCII cases apart, eight times, if case is ignored
	hitRate float64   // a guess at the share of positions where it stops
}

// chooseNeedles returns needles for the choice that promises the least work, or nil if none is worth it.
func chooseNeedles(required []choice) (best []needle) {
	const costOfPass = maxHitRate / (maxNeedles + 1)
	least := maxHitRate
	for _, c := range required {
		needles, cost := make([]needle, len(c)), 0.0
		for i, lit := range c {
			needles[i] = newNeedle(lit)
			cost += costOfPass + needles[i].hitRate
		}
		if cost < least && len(c) <= maxNeedles {
			best, least = needles, cost
		}
	}
	return best
}

func newNeedle(lit literal) needle {
	text, n := lit.text, needle{hitRate: 1}
	if lit.fold {
		text, n.fold = strings.ToLower(fixedWidthPart(text)), 0x20*ones
	}
	if text == "" {
		return n
	}
	offsets := make([]int, len(text))
	for i := range offsets {
		offsets[i] = i
	}
	slices.SortStableFunc(offsets, func(a, b int) int { return rarity(text[b]) - rarity(text[a]) })
	for i := range n.offsets {
		n.offsets[i] = offsets[i%len(offsets)]
		n.bytes[i] = uint64(text[n.offsets[i]])*ones | n.fold
		if i < len(offsets) {
			n.hitRate *= 0.12 * math.Pow(0.92, float64(rarity(text[offsets[i]])))
		}
	}
	return n
}

// fixedWidthPart returns the longest part of text whose bytes differ by one bit at most in another
// case. That leaves out most letters beyond ASCII, and k and s, which fold to U+212A and U+017F.
func fixedWidthPart(text string) (longest string) {
	varies := func(r rune) bool {
		return strings.ContainsRune("kKsS", r) || r >= utf8.RuneSelf && (unicode.SimpleFold(r) != r || unicode.ToLower(r) != r)
	}
	for part := range strings.FieldsFuncSeq(text, varies) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

// rarity ranks a byte by how seldom it is found in source code, from 0 up.
func rarity(b byte) int {
	const common = " e\tt0rnasio,l/cu.d)(pfm_x1g=\"h:2bv{}ySAT-ERIC"
	if i := strings.IndexByte(common, b); i >= 0 {
		return i
	}
	return len(common)
}

// index returns the first place at or after from where the literal may start, or len(text).
func (n *needle) index(text []byte, from int) int {
	size := len(text) - from - max(n.offsets[0], n.offsets[1], n.offsets[2])
	if size <= 0 {
		return len(text)
	}
	// Slices of one length and capacity let the compiler check their bounds together.
	a, b, c := text[from+n.offsets[0]:][:size:size], text[from+n.offsets[1]:][:size:size], text[from+n.offsets[2]:][:size:size]
	wantA, wantB, wantC, fold := n.bytes[0], n.bytes[1], n.bytes[2], n.fold
	i := 0
	for ; i < size-8; i += 8 {
		diff := (word(a, i) | fold ^ wantA) | (word(b, i) | fold ^ wantB) | (word(c, i) | fold ^ wantC)
		if zero := (diff - ones) &^ diff & (0x80 * ones); zero != 0 {
			return from + i + bits.TrailingZeros64(zero)/8
		}
	}
	for ; i < size; i++ {
		if a[i]|byte(fold) == byte(wantA) && b[i]|byte(fold) == byte(wantB) && c[i]|byte(fold) == byte(wantC) {
			return from + i
		}
	}
	return len(text)
}

func word(text []byte, at int) uint64 { return binary.LittleEndian.Uint64(text[at : at+8]) }

// A haystack remembers where each needle stops next, so that a common one does not make a rare one
// cover the same ground again.
type haystack struct {
	text    []byte
	needles []needle
	stops   [maxNeedles]int
}

func newHaystack(text []byte, needles []needle) haystack {
	h := haystack{text: text, needles: needles}
	for i := range needles {
		h.stops[i] = -1
	}
	return h
}

// next returns the first stop at or after from, or the length of the text. from must not decrease.
func (h *haystack) next(from int) int {
	first := len(h.text)
	for i := range h.needles {
		if h.stops[i] < from {
			h.stops[i] = h.needles[i].index(h.text, from)
		}
		first = min(first, h.stops[i])
	}
	return first
}
