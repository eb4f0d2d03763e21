package match

import (
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"
)

// hashBits is the width of a gram's hash, which makes the largest Filter 128 KiB.
const hashBits = 20

// A Filter sums up a text as a Bloom filter of its grams: the case-folded runs of three and of four
// bytes. Trigrams alone let too many large files pass, which have nearly every common one somewhere.
// Its length is a power of two. The nil Filter rules nothing out.
type Filter []uint64

// NewFilter returns the Filter of text, which need not be UTF-8.
func NewFilter(text []byte) Filter {
	f := make(Filter, 1<<min(bits.Len(uint(len(text)/8)), hashBits-6))
	mask := uint32(len(f) - 1)
	eachGram(text, func(hash uint32) { f[hash>>6&mask] |= 1 << (hash & 63) })
	return f.shrink()
}

// shrink halves f until about a quarter of its bits are set, so its size follows the number of
// distinct grams and not the length of the text.
func (f Filter) shrink() Filter {
	set := 0
	for _, word := range f {
		set += bits.OnesCount64(word)
	}
	small := make(Filter, min(len(f), 1<<bits.Len(uint(3*set/64))))
	for i, word := range f {
		small[i&(len(small)-1)] |= word
	}
	return small
}

func (f Filter) hasAll(hashes []uint32) bool {
	mask := uint32(len(f) - 1)
	for _, hash := range hashes {
		if f[hash>>6&mask]&(1<<(hash&63)) == 0 {
			return false
		}
	}
	return true
}

// eachGram visits the hash of each gram in text. Texts that differ only in case
// give the same hashes.
func eachGram(text []byte, visit func(hash uint32)) {
	var window uint32
	push := func(b byte) {
		// Setting this bit makes a letter small, and no byte zero, so the window shows how full it is.
		if window = window<<8 | uint32(b|0x20); window > 0xFFFF {
			visit(hash(window & 0xFFFFFF))
			visit(hash(window))
		}
	}
	var folded [utf8.UTFMax]byte
	for at := 0; at < len(text); {
		if text[at] < utf8.RuneSelf {
			push(text[at])
			at++
			continue
		}
		r, size := utf8.DecodeRune(text[at:])
		for _, b := range utf8.AppendRune(folded[:0], leastCase(r)) {
			push(b)
		}
		at += size
	}
}

func hash(gram uint32) uint32 { return gram * 0x9E3779B1 >> (32 - hashBits) }

// leastCase returns the smallest rune that equals r when case is ignored.
func leastCase(r rune) rune {
	if r == utf8.RuneError { // common in binary files, and caseless
		return r
	}
	least := r
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		least = min(least, other)
	}
	return least
}

// A gramQuery has, for each required choice, the hashes of each literal.
type gramQuery [][][]uint32

func newGramQuery(required []choice) (q gramQuery) {
	for _, c := range required {
		either := make([][]uint32, len(c))
		for i, lit := range c {
			eachGram([]byte(lit.text), func(hash uint32) { either[i] = append(either[i], hash) })
		}
		q = append(q, either)
	}
	return q
}

// MayMatch reports false only if p matches nothing in the text that f was made from.
func (p *Pattern) MayMatch(f Filter) bool {
	if f == nil {
		return true
	}
	for _, either := range p.grams {
		if !slices.ContainsFunc(either, f.hasAll) {
			return false
		}
	}
	return true
}
