package lsp

import (
	"bytes"
	"sort"
	"unicode/utf16"
	"unicode/utf8"
)

var byteOrderMark = []byte("\uFEFF")

// A mapper converts among the three ways to name a place in one text: byte
// offsets, the protocol's positions, and lint's lines and columns.
// What is out of range moves to the nearest place that exists.
type mapper struct {
	text []byte
	// starts has the offsets of the protocol's lines. A lone CR ends one, and a
	// byte order mark, which servers never see, comes before the first.
	starts []int
}

func newMapper(text []byte) *mapper {
	m := &mapper{text, []int{len(text) - len(bytes.TrimPrefix(text, byteOrderMark))}}
	for i, b := range text {
		if b == '\n' || b == '\r' && !bytes.HasPrefix(text[i+1:], []byte{'\n'}) {
			m.starts = append(m.starts, i+1)
		}
	}
	return m
}

// offset gives the byte offset of a position.
func (m *mapper) offset(p position) int {
	if p.Line >= len(m.starts) {
		return len(m.text)
	}
	at := m.starts[max(p.Line, 0)]
	for units := 0; units < p.Character && at < len(m.text) && m.text[at] != '\n' && m.text[at] != '\r'; {
		r, size := utf8.DecodeRune(m.text[at:])
		at, units = at+size, units+utf16.RuneLen(r)
	}
	return at
}

// position gives the position of a byte offset.
func (m *mapper) position(offset int) position {
	offset = min(max(offset, m.starts[0]), len(m.text))
	p := position{Line: sort.SearchInts(m.starts, offset+1) - 1}
	for _, r := range string(m.text[m.starts[p.Line]:offset]) {
		p.Character += utf16.RuneLen(r)
	}
	return p
}

// lineColAt gives the line and byte column of a byte offset, both from 1.
func (m *mapper) lineColAt(offset int) (line, col int) {
	before := m.text[:min(max(offset, 0), len(m.text))]
	return bytes.Count(before, []byte{'\n'}) + 1, len(before) - bytes.LastIndexByte(before, '\n')
}

// offsetAt gives the byte offset of a line and byte column, both from 1.
func offsetAt(text []byte, line, col int) int {
	rest := text
	for ; line > 1; line-- {
		_, rest, _ = bytes.Cut(rest, []byte{'\n'})
	}
	this, _, _ := bytes.Cut(rest, []byte{'\n'})
	return len(text) - len(rest) + min(max(col-1, 0), len(this))
}
