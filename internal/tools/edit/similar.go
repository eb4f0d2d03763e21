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
	const ignoreCase = 0x20
	p := fingerprint{key: fold(line)}
	previous := uint32(0)
	for i := 0; p.key != "" && i <= len(p.key); i++ {
		next := uint32(0)
		if i < len(p.key) {
			next = uint32(p.key[i] | ignoreCase)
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
func fold(s string) string { return strings.Map(foldRune, s) }

func foldRune(r rune) rune {
	switch {
	case r > ' ' && r < utf8.RuneSelf:
		return r
	case r <= ' ' || invisible(r):
		return -1
	case r == '‘' || r == '’':
		return '\''
	case r == '“' || r == '”':
		return '"'
	case r == '−' || unicode.Is(unicode.Pd, r):
		return '-'
	}
	return r
}

// invisible reports whether a reader could miss r or take it for a space.
func invisible(r rune) bool {
	return !unicode.IsPrint(r) || unicode.Is(unicode.Variation_Selector, r) ||
		unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
}
