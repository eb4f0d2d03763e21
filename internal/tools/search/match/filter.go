package match

import (
	"math/bits"
	"slices"
	"sync/atomic"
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
	mask, window := uint32(len(f)-1), uint32(0)
	var scratch [4 << 10]byte
	for len(text) > 0 {
		var folded []byte
		folded, text = foldSome(scratch[:0], text)
		for _, b := range folded {
			window = push(window, b)
			three, four := hashes(window)
			f[three>>6&mask] |= 1 << (three & 63)
			f[four>>6&mask] |= 1 << (four & 63)
		}
	}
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

func (f Filter) hasAll(grams []uint32) bool {
	mask := uint32(len(f) - 1)
	for _, hash := range grams {
		if f[hash>>6&mask]&(1<<(hash&63)) == 0 {
			return false
		}
	}
	return true
}

// gramsOf returns the hash of each gram in a literal. Texts that differ only in case give the same.
func gramsOf(text []byte) (grams []uint32) {
	folded, _ := foldSome(make([]byte, 0, utf8.UTFMax*(len(text)+1)), text)
	var window uint32
	for i, b := range folded {
		window = push(window, b)
		three, four := hashes(window)
		if i > 2 {
			grams = append(grams, three, four)
		} else if i == 2 {
			grams = append(grams, three)
		}
	}
	return grams
}

// push moves a window of four bytes on. The bit that it sets makes an ASCII letter small.
func push(window uint32, b byte) uint32 { return window<<8 | uint32(b|0x20) }

func hashes(window uint32) (three, four uint32) {
	const spread, shift = 0x9E3779B1, 32 - hashBits
	return window & 0xFFFFFF * spread >> shift, window * spread >> shift
}

// foldSome fills buf from the start of text, with each letter beyond ASCII in its least case.
// A byte that is not UTF-8 is left out, since no literal holds one.
func foldSome(buf, text []byte) (folded, rest []byte) {
	for len(text) > 0 && len(buf)+utf8.UTFMax <= cap(buf) {
		n, most := 0, min(len(text), cap(buf)-len(buf))
		for n+8 <= most && word(text, n)&tops == 0 {
			n += 8
		}
		if n > 0 {
			buf, text = append(buf, text[:n]...), text[n:]
			continue
		}
		r, size := utf8.DecodeRune(text)
		text = text[size:]
		if r != utf8.RuneError {
			buf = utf8.AppendRune(buf, leastCase(r))
		}
	}
	return buf, text
}

// leastCases holds the answers of leastCase that have been worked out, for the runes that may have a case.
var leastCases [1 << 17]atomic.Int32

// leastCase returns the smallest rune that equals r when case is ignored. It leaves ASCII to push.
func leastCase(r rune) rune {
	if r < utf8.RuneSelf || int(r) >= len(leastCases) {
		return r
	}
	least := leastCases[r].Load()
	if least == 0 {
		least = slices.Min(cases(r))
		leastCases[r].Store(least)
	}
	return least
}

// cases returns r and the runes that equal it when case is ignored.
func cases(r rune) []rune {
	all := []rune{r}
	for next := unicode.SimpleFold(r); next != r; next = unicode.SimpleFold(next) {
		all = append(all, next)
	}
	return all
}

// A gramQuery has, for each required choice, the hashes of each literal.
type gramQuery [][][]uint32

func newGramQuery(required []choice) (q gramQuery) {
	for _, c := range required {
		either := make([][]uint32, len(c))
		for i, lit := range c {
			either[i] = gramsOf([]byte(lit.text))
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
