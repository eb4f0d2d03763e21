// Package textfile turns the bytes of a file into UTF-8 text and back, losing nothing.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// ErrBinary reports bytes that are not text in any encoding that Decode knows.
var ErrBinary = errors.New("binary file")

// Encoding is how a file stores its text. The zero value is plain UTF-8.
type Encoding struct {
	charset charset
	bom     string
}

type charset uint8

const (
	plainUTF8 charset = iota
	strayUTF8
	latin1
	utf16LE
	utf16BE
)

const (
	bomUTF8 = "\xef\xbb\xbf"
	bomLE   = "\xff\xfe"
	bomBE   = "\xfe\xff"
)

// strayBase plus a byte's value is the private-use character that stands for that byte where it is
// not part of a UTF-8 sequence. Unlike U+FFFD, it survives a trip through JSON and back to disk.
const strayBase = 0x10FE00

func isStray(r rune) bool { return r >= strayBase+0x80 && r <= strayBase+0xFF }

// Decode returns raw as valid UTF-8 without a byte order mark. Line ends are untouched, and
// enc.Encode(text) gives raw back. For UTF-8, text shares raw's memory.
//
// UTF-16 is known by its byte order mark, or by a start that is mostly ASCII.
// Anything else that holds a NUL is binary.
func Decode(raw []byte) (text []byte, enc Encoding, err error) {
	switch wide, isWide := sniffUTF16(raw); {
	case isWide:
		return decodeUTF16(raw, wide)
	case bytes.IndexByte(raw, 0) >= 0:
		return nil, Encoding{}, ErrBinary
	case bytes.HasPrefix(raw, []byte(bomUTF8)):
		raw, enc.bom = raw[len(bomUTF8):], bomUTF8
	}
	if utf8.Valid(raw) {
		return raw, enc, nil
	}
	if enc.charset, err = guess(raw, enc.bom != ""); err != nil {
		return nil, Encoding{}, err
	}
	return decodeBytes(raw, enc.charset), enc, nil
}

// StartsBinary reports whether Decode refuses every file that starts with head, which is either all
// of the file or at least 1 KiB of it.
func StartsBinary(head []byte) bool {
	_, isWide := sniffUTF16(head)
	return !isWide && bytes.IndexByte(head, 0) >= 0
}

// sniffUTF16 judges by the first KiB. With no mark, over two thirds of that must be ASCII and none a
// control character, and it must be a line or a few words: other data has NULs in every second byte too.
func sniffUTF16(raw []byte) (Encoding, bool) {
	for _, enc := range []Encoding{{utf16LE, bomLE}, {utf16BE, bomBE}} {
		if bytes.HasPrefix(raw, []byte(enc.bom)) {
			return enc, true
		}
	}
	head := raw[:min(len(raw), 1<<10)&^1]
	// Each ASCII character has a NUL, and three in a row hold a whole one in either order. That spares most files the decoders.
	if 3*bytes.Count(head, []byte{0}) <= len(head) || bytes.Contains(head, []byte{0, 0, 0}) {
		return Encoding{}, false
	}
	for _, enc := range []Encoding{{charset: utf16LE}, {charset: utf16BE}} {
		text, _ := enc.utf16().NewDecoder().Bytes(head)
		ascii, controls, hasLine := 0, bytes.ContainsFunc(text, isControl), bytes.ContainsRune(text, '\n')
		for _, b := range text {
			if b < utf8.RuneSelf {
				ascii++
			}
		}
		if !controls && 3*ascii > len(head) && (ascii >= 8 || hasLine && ascii > 1) {
			return enc, true
		}
	}
	return Encoding{}, false
}

// isControl reports a character that text does not have.
func isControl(r rune) bool { return r < '\b' || r > '\r' && r < ' ' && r != '\x1b' }

// guess tells Latin-1 from damaged UTF-8 and from binary data, given that raw is not valid UTF-8.
func guess(raw []byte, marked bool) (charset, error) {
	var sequences, strays, controls int
	clash := false
	for rest := raw; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		switch {
		case size > 1:
			sequences++
			clash = clash || isStray(r)
		case r == utf8.RuneError:
			strays++
		case isControl(r):
			controls++
		}
		rest = rest[size:]
	}
	switch {
	case controls > 1+len(raw)/100:
		return 0, ErrBinary
	case !clash && (marked || sequences >= strays):
		return strayUTF8, nil
	}
	return latin1, nil
}

func decodeBytes(raw []byte, set charset) []byte {
	text := make([]byte, 0, len(raw)+len(raw)/8)
	for len(raw) > 0 {
		r, size := rune(raw[0]), 1
		if set == strayUTF8 {
			r, size = utf8.DecodeRune(raw)
			if r == utf8.RuneError && size == 1 {
				r = strayBase + rune(raw[0])
			}
		}
		text, raw = utf8.AppendRune(text, r), raw[size:]
	}
	return text
}

// decodeUTF16 refuses what would not be written back as it was, such as half a surrogate pair.
func decodeUTF16(raw []byte, enc Encoding) ([]byte, Encoding, error) {
	text, _ := enc.utf16().NewDecoder().Bytes(raw[len(enc.bom):]) // it replaces what is malformed
	if back, _ := enc.Encode(text); !bytes.Equal(back, raw) || bytes.IndexByte(text, 0) >= 0 {
		return nil, Encoding{}, ErrBinary
	}
	return text, enc, nil
}

func (e Encoding) utf16() encoding.Encoding {
	if e.charset == utf16BE {
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
}

// Encode returns the bytes of a file that holds text. For plain UTF-8 that is text itself.
func (e Encoding) Encode(text []byte) ([]byte, error) {
	if !utf8.Valid(text) {
		return nil, errors.New("the text is not valid UTF-8")
	}
	if e == (Encoding{}) {
		return text, nil
	}
	raw := append(make([]byte, 0, len(e.bom)+len(text)), e.bom...)
	if e.charset == utf16LE || e.charset == utf16BE {
		wide, err := e.utf16().NewEncoder().Bytes(text)
		return append(raw, wide...), err
	}
	for _, r := range string(text) {
		if e.charset == latin1 && r > 0xFF {
			return nil, fmt.Errorf("Latin-1 cannot hold %#U", r)
		}
		raw = e.appendRune(raw, r)
	}
	return raw, nil
}

func (e Encoding) appendRune(raw []byte, r rune) []byte {
	switch {
	case e.charset == latin1:
		return append(raw, byte(r))
	case e.charset == strayUTF8 && isStray(r):
		return append(raw, byte(r-strayBase))
	}
	return utf8.AppendRune(raw, r)
}

// TrimEnding gives a line without its LF or CRLF.
func TrimEnding(line []byte) []byte {
	if line, ok := bytes.CutSuffix(line, []byte("\n")); ok {
		return bytes.TrimSuffix(line, []byte("\r"))
	}
	return line
}
