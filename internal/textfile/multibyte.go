package textfile

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Decode takes Shift JIS, GBK, Big5, EUC and their like for Latin-1 or for damaged UTF-8. That loses
// nothing, but one of their characters then looks like several, of which the second may be ASCII.

// A Doubt is what is not known of a text that may be in such an encoding. The zero value doubts nothing.
type Doubt struct {
	text   string
	inside []bool // by offset in text
	latin1 bool
}

// Doubt examines a text that Decode gave with e.
func (e Encoding) Doubt(text string) Doubt {
	switch {
	case e.charset == plainUTF8 && strings.Contains(text, "\x1b$"):
		d := Doubt{text: text, inside: make([]bool, len(text)+1)}
		for _, run := range shifted().FindAllStringIndex(text, -1) {
			d.mark(run[0], run[1])
		}
		return d
	case e.charset == latin1 && !looksWestern(text), e.charset == strayUTF8 && e.bom == "":
		d := Doubt{text: text, inside: make([]bool, len(text)+1), latin1: e.charset == latin1}
		start := 0
		for line := range strings.Lines(text) {
			if d.latin1 || strings.ContainsFunc(line, isStray) {
				d.markLine(e, line, start)
			}
			start += len(line)
		}
		return d
	}
	return Doubt{}
}

// shifted matches a run of ISO-2022-JP's two-byte characters, all of whose bytes are ASCII.
var shifted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\$[@B][!-~]+\x1b\([BJ]`) })

// Splits reports whether an offset in the text may lie inside a character.
func (d Doubt) Splits(offset int) bool { return d.inside != nil && d.inside[offset] }

// Garbles reports whether adding a text may write bytes that mean something else in the file's true
// encoding. ASCII does not, nor does what was copied from the file.
func (d Doubt) Garbles(added string) bool {
	if !d.latin1 {
		return false
	}
	for run := range strings.FieldsFuncSeq(added, func(r rune) bool { return r < utf8.RuneSelf }) {
		if !strings.Contains(d.text, run) {
			return true
		}
	}
	return false
}

func (d Doubt) mark(start, end int) {
	for i := start + 1; i < end; i++ {
		d.inside[i] = true
	}
}

// markLine reads a line's bytes both ways: with half-width katakana as in Shift JIS, and without.
func (d Doubt) markLine(e Encoding, line string, start int) {
	var raw []byte
	var offsets []int // in the text, for each byte of raw and for its end
	for i, r := range line {
		for raw = e.appendRune(raw, r); len(offsets) < len(raw); {
			offsets = append(offsets, start+i)
		}
	}
	offsets = append(offsets, start+len(line))
	for _, katakana := range []bool{false, true} {
		for i, size := 0, 0; i < len(raw); i += size {
			size = characterSize(raw[i:], katakana)
			for _, offset := range offsets[i+1 : i+size] {
				d.inside[offset] = true
			}
		}
	}
}

// characterSize gives the most bytes that any of these encodings takes for the first character of raw.
func characterSize(raw []byte, katakana bool) int {
	digit := func(i int) bool { return '0' <= raw[i] && raw[i] <= '9' }
	switch {
	case raw[0] <= 0x80 || len(raw) == 1 || katakana && 0xA1 <= raw[0] && raw[0] <= 0xDF:
		return 1
	case len(raw) >= 4 && digit(1) && raw[2] > 0x80 && digit(3): // GB18030
		return 4
	case canTrail(rune(raw[1])):
		return 2
	}
	return 1
}

func canTrail(r rune) bool { return r >= '@' && r != 0x7F }

// looksWestern reports whether most runs of non-ASCII characters are what Western text has and East Asian text
// has not: one or two letters in an ASCII word, or one character that nothing follows which could be its second byte.
func looksWestern(text string) bool {
	runes := []rune("\n" + text + "\n\n")
	letter := func(i int) bool { return runes[i] < utf8.RuneSelf && unicode.IsLetter(runes[i]) }
	accented := func(i int) bool { return runes[i] >= 'À' && unicode.IsLetter(runes[i]) }
	balance := 0
	for start, end := 0, 0; start < len(runes); start = end + 1 {
		for end = start; runes[end] >= utf8.RuneSelf; {
			end++
		}
		switch size := end - start; {
		case size == 0:
		case size == 1 && !canTrail(runes[end]) && runes[end+1] < utf8.RuneSelf,
			size <= 2 && accented(start) && accented(end-1) && (letter(start-1) || size == 1 && letter(end) && letter(end+1)):
			balance++
		default:
			balance--
		}
	}
	return balance > 0
}
