package edit

import (
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A fingerprint lets two lines be compared in constant time.
type fingerprint struct {
	key   string    // the line, folded
	pairs [8]uint64 // a hashed set of the key's adjacent bytes
	size  int       // of that set
}

func fingerprintOf(line string) fingerprint {
	p := fingerprint{key: fold(line)}
	previous := uint32(0)
	for i := 0; p.key != "" && i <= len(p.key); i++ {
		next := uint32(0)
		if i < len(p.key) {
			next = uint32(p.key[i])
		}
		bit := (previous<<8 | next) * 2654435761 >> 23
		p.pairs[bit/64] |= 1 << (bit % 64)
		previous = next
	}
	for _, word := range p.pairs {
		p.size += bits.OnesCount64(word)
	}
	return p
}

// similarity is 1 for equal keys, and otherwise at most 0.9, so that an equal line always wins.
func (p *fingerprint) similarity(q *fingerprint) float64 {
	if p.key == q.key {
		return 1
	}
	if len(q.key) > 4*len(p.key) || len(p.key) > 4*len(q.key) {
		return 0
	}
	shared := 0
	for i, word := range p.pairs {
		shared += bits.OnesCount64(word & q.pairs[i])
	}
	return 0.9 * 2 * float64(shared) / float64(p.size+q.size)
}

// containment scores p as a part of the longer line q.
func (p *fingerprint) containment(q *fingerprint) float64 {
	const telling = 5 // bytes
	half := len(p.key) / 2
	switch {
	case len(q.key) <= len(p.key):
		return 0
	case strings.HasPrefix(q.key, p.key) || len(p.key) >= telling && strings.Contains(q.key, p.key):
		return 0.85
	case half >= telling && (strings.Contains(q.key, p.key[:half]) || strings.Contains(q.key, p.key[half:])):
		return 0.5
	}
	return 0
}

// fold drops blanks and invisible characters, and makes one of the characters that look alike.
func fold(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r > ' ' && r < utf8.RuneSelf:
			return r
		case invisible(r) || r == ' ':
			return -1
		case r == '‘' || r == '’':
			return '\''
		case r == '“' || r == '”':
			return '"'
		case r == '−' || unicode.Is(unicode.Pd, r):
			return '-'
		}
		return r
	}, s)
}

// invisible reports whether a reader could miss r or take it for a space.
func invisible(r rune) bool {
	return !unicode.IsPrint(r) || unicode.Is(unicode.Variation_Selector, r) ||
		unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
}

// fragment returns the part of line that sent stands for: all but its blanks, unless
// sent is clearly a shorter piece.
func fragment(line, sent string) (from, to int) {
	from, to = len(indentOf(line)), len(strings.TrimRight(line, blanks))
	if to <= from {
		return from, from
	}
	whole := line[from:to]
	if len(fold(whole)) <= len(fold(sent)) {
		return from, to
	}
	head, headAt := longest(len(sent), func(n int) int { return strings.Index(whole, sent[:n]) })
	tail, tailAt := longest(len(sent), func(n int) int { return strings.LastIndex(whole, sent[len(sent)-n:]) })
	// The longer piece anchors the fragment, and the other end is sought near where it should be.
	start, end := headAt, tailAt+tail
	if head >= tail {
		window := whole[start:min(len(whole), start+2*len(sent))]
		tail, tailAt = longest(len(sent), func(n int) int { return nearest(window, sent[len(sent)-n:], len(sent)-n) })
		if end = start + tailAt + tail; tail == 0 {
			end = len(whole)
		}
	} else {
		offset := max(0, end-2*len(sent))
		head, headAt = longest(len(sent), func(n int) int { return nearest(whole[offset:end], sent[:n], end-offset-len(sent)) })
		if start = offset + headAt; head == 0 {
			start = 0
		}
	}
	start, end = wholeWords(whole, start, end)
	if 2*distance(end-start, len(sent)) >= distance(len(whole), len(sent)) {
		return from, to
	}
	return from + start, from + end
}

// longest returns the greatest n up to limit for which find succeeds, and what it found.
// find must succeed for every smaller n too.
func longest(limit int, find func(n int) int) (n, at int) {
	for low, high := 1, limit; low <= high; {
		middle := (low + high) / 2
		if i := find(middle); i >= 0 {
			n, at, low = middle, i, middle+1
		} else {
			high = middle - 1
		}
	}
	return n, at
}

// nearest returns the offset of the occurrence of sub that is closest to want, or -1.
func nearest(s, sub string, want int) int {
	at := -1
	for _, m := range occurrences(s, sub, maxPlaces) {
		if at < 0 || distance(m.start, want) < distance(at, want) {
			at = m.start
		}
	}
	return at
}

func distance(a, b int) int { return max(a-b, b-a) }

// wholeWords moves start and end outward until they split no character and no word.
func wholeWords(s string, start, end int) (int, int) {
	splits := func(i int) bool { return i > 0 && i < len(s) && (!utf8.RuneStart(s[i]) || splitsWord(s, i)) }
	for splits(start) {
		start--
	}
	for splits(end) {
		end++
	}
	return start, end
}
