package match

import (
	"bytes"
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
	// maxWideNeedles is the same for literals beyond ASCII, in whose kind of text the DFA is slower.
	maxWideNeedles = 8
	// maxHitRate is the share of positions above which stopping at needles costs more than it saves.
	maxHitRate = 0.02

	ones = 0x0101010101010101
	tops = 0x80 * ones
)

// A needle finds places where a literal may start, by three of its rarest bytes, of which it tests two at
// sixteen positions at once. It may stop where the literal is not, but never passes over it.
type needle struct {
	offsets [3]int
	bytes   [3]uint64 // each repeated eight times
	fold    [3]uint64 // likewise, the bits in which a byte's cases differ, if case is ignored
	leaps   bool      // the first of the bytes has one case, and is likely to be rare
	hitRate float64   // a guess at the share of positions where it stops
}

// chooseNeedles returns needles for the choice that promises the least work, or nil if none is worth it.
func chooseNeedles(required []choice) (best []needle) {
	least := maxHitRate
	for _, c := range required {
		most := maxWideNeedles
		if slices.ContainsFunc(c, func(lit literal) bool { return utf8.RuneCountInString(lit.text) == len(lit.text) }) {
			most = maxNeedles
		}
		if len(c) > most {
			continue
		}
		var needles []needle
		cost := 0.0
		for _, lit := range c {
			if n := newNeedle(lit); !slices.Contains(needles, n) {
				needles, cost = append(needles, n), cost+maxHitRate/float64(most+1)+n.hitRate
			}
		}
		if cost < least {
			best, least = needles, cost
		}
	}
	return best
}

func newNeedle(lit literal) needle {
	text, n := lit.text, needle{hitRate: 1}
	fold := make([]byte, len(text))
	if lit.fold {
		text = strings.ToLower(fixedWidthPart(text))
		fold = caseBits(text)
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
		at := offsets[i%len(offsets)]
		n.offsets[i], n.bytes[i], n.fold[i] = at, uint64(text[at]|fold[at])*ones, uint64(fold[at])*ones
		if i < len(offsets) {
			n.hitRate *= 0.12 * math.Pow(0.92, float64(rarity(text[at])))
		}
	}
	n.leaps = n.fold[0] == 0 && rarity(text[offsets[0]]) >= rarity(utf8.RuneSelf)
	return n
}

// fixedWidthPart returns the longest part of text whose letters have as many bytes in every case.
// That leaves out a few, such as k and s, which fold to U+212A and U+017F.
func fixedWidthPart(text string) (longest string) {
	varies := func(r rune) bool {
		all := cases(r)
		return !slices.Contains(all, unicode.ToLower(r)) || utf8.RuneLen(slices.Min(all)) != utf8.RuneLen(slices.Max(all))
	}
	for part := range strings.FieldsFuncSeq(text, varies) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

// caseBits returns, for each byte of a text of fixed width, the bits that differ in some other case.
func caseBits(text string) []byte {
	differ := make([]byte, len(text))
	for at, r := range text {
		for _, twin := range cases(r) {
			for i, b := range []byte(string(twin)) {
				differ[at+i] |= b ^ text[at+i]
			}
		}
	}
	return differ
}

// rarity ranks a byte by how seldom it is found in source code, from 0 up.
func rarity(b byte) int {
	const common = " e\tt0rnasio,l/cu.d)(pfm_x1g=\"h:2bv{}ySAT-ERIC"
	if i := strings.IndexByte(common, b); i >= 0 {
		return i
	}
	switch {
	case b >= 0xC0: // starts every letter of some script
		return 0
	case b >= utf8.RuneSelf:
		return len(common) / 2
	}
	return len(common)
}

// index returns the first place at or after from where the literal may start, or len(text).
func (n *needle) index(text []byte, from int) int {
	// The processor finds one byte several times faster than sweep does two, as long as that byte is rare.
	const toll, allowance = 128, 2 // what a false stop costs, in bytes swept, and how many are free
	end := len(text) - max(n.offsets[0], n.offsets[1], n.offsets[2])
	for paid := from - allowance*toll; n.leaps && paid < from && from < end; from, paid = from+1, paid+toll {
		i := bytes.IndexByte(text[from+n.offsets[0]:end+n.offsets[0]], byte(n.bytes[0]))
		if i < 0 {
			return len(text)
		}
		from += i
		if n.has(1, text, from) && n.has(2, text, from) {
			return from
		}
	}
	return n.sweep(text, from)
}

// has reports whether the needle's i-th byte is in place for a literal that starts at an offset.
func (n *needle) has(i int, text []byte, at int) bool {
	return text[at+n.offsets[i]]|byte(n.fold[i]) == byte(n.bytes[i])
}

// sweep is index at a steady pace.
func (n *needle) sweep(text []byte, from int) int {
	end := len(text) - max(n.offsets[0], n.offsets[1], n.offsets[2])
	for ; from < end; from++ {
		from += n.skip(text[from+n.offsets[0]:end+n.offsets[0]], text[from+n.offsets[1]:])
		if n.has(0, text, from) && n.has(1, text, from) && n.has(2, text, from) {
			return from
		}
	}
	return len(text)
}

// skip returns an offset in a before which the needle's first byte is never in a with its second in b.
// Neither may be empty, and b is no shorter.
func (n *needle) skip(a, b []byte) (i int) {
	// Slices of one length and capacity let the compiler check their bounds together.
	a, b = a[:len(a):len(a)], b[:len(a):len(a)]
	wantA, wantB, foldA, foldB := n.bytes[0], n.bytes[1], n.fold[0], n.fold[1]
	for ; i < len(a)-16; i += 16 {
		x, y := (*[16]byte)(a[i:i+16]), (*[16]byte)(b[i:i+16])
		low := zeros((word(x[:], 0) | foldA ^ wantA) | (word(y[:], 0) | foldB ^ wantB))
		high := zeros((word(x[:], 8) | foldA ^ wantA) | (word(y[:], 8) | foldB ^ wantB))
		if (low|high)&tops != 0 {
			if low&tops != 0 {
				return i + bits.TrailingZeros64(low&tops)/8
			}
			return i + 8 + bits.TrailingZeros64(high&tops)/8
		}
	}
	return i
}

func word(text []byte, at int) uint64 { return binary.LittleEndian.Uint64(text[at : at+8]) }

// zeros sets the top bit of a word's first zero byte, and that of none before it.
func zeros(w uint64) uint64 { return (w - ones) &^ w }

// A haystack remembers where each needle stops next, so that a common one does not make a rare one
// cover the same ground again.
type haystack struct {
	text    []byte
	needles []needle
	stops   [maxWideNeedles]int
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
