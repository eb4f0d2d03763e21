package match

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxDFABytes bounds one DFA. At the bound it forgets its states and builds them again as needed.
const maxDFABytes = 8 << 20

// A row names a state by the offset of its transitions in the table.
type row = int

// Cells of the table that name no state.
const (
	unknown row = 0
	matched row = -1
)

// A state is all that matters about the text that has been read.
type state struct {
	threads string // the instructions to go on from, four bytes each, ascending
	before  rune   // stands for the last rune: '\n', 'a' or ' '
	found   bool   // a match has ended in this block
}

// A dfa decides whether lines match. It works out each transition when first needed, so a byte
// mostly costs one table look-up.
//
// For a pattern that crosses lines it decides on blocks: the shortest runs of lines that no match
// reaches out of.
type dfa struct {
	*Pattern

	table  []int32 // of rows
	start  row     // at the start of a block; also the width of a row, since row 0 is not used
	states []state
	rows   map[state]row
	bytes  int

	visited        []bool // scratch for advance
	pending, moved []uint32
}

func newDFA(p *Pattern) *dfa {
	d := &dfa{Pattern: p, start: len(p.alphabet.sample), visited: make([]bool, len(p.prog.Inst))}
	d.reset()
	return d
}

func (d *dfa) reset() {
	d.table, d.states, d.rows, d.bytes = make([]int32, d.start), []state{{}}, map[state]row{}, 0
	d.rowOf(state{before: '\n'})
}

func (d *dfa) isFull() bool { return d.bytes > maxDFABytes }

// find returns an offset within the first matching line of text, or -1. For a pattern that crosses
// lines, that is the last line of a block, and block is where the block starts.
// Text must begin at the start of a line.
func (d *dfa) find(text []byte) (block, at int) {
	s := d.start
	for {
		if at, s = d.run(text, at, s); at == len(text) {
			break
		}
		c, size := d.classAt(text[at:])
		if s = d.step(s, c); s == matched {
			return block, at
		}
		if at += size; s == d.start {
			block = at
		}
	}
	if s != d.start && d.matchesAtEnd(s) {
		return block, len(text) - 1
	}
	return 0, -1
}

func (d *dfa) matchesAtEnd(s row) bool {
	if d.multiline {
		return d.advance(d.states[s/d.start], -1).found
	}
	return d.step(s, lineEnd) == matched
}

// run follows known transitions for as long as there are any. It is the hot loop.
func (d *dfa) run(text []byte, at int, s row) (int, row) {
	table, classes := d.table, &d.alphabet.ofByte
	for ; at < len(text); at++ {
		next := row(table[s+classes[text[at]]])
		if next <= unknown {
			break
		}
		s = next
	}
	return at, s
}

// classAt returns the class and size of the rune or line ending that text begins with.
func (d *dfa) classAt(text []byte) (class, int) {
	switch {
	case d.alphabet.ofByte[text[0]] != undecided:
		return d.alphabet.ofByte[text[0]], 1
	case text[0] == '\n':
		return lineEnd, 1
	case text[0] == '\r' && len(text) > 1 && text[1] == '\n' && !d.keepCR:
		return lineEnd, 2
	}
	r, size := utf8.DecodeRune(text)
	return d.alphabet.ofRune(r), size
}

// step returns the row that follows s on c, or matched. If d is full, it voids all other rows.
func (d *dfa) step(s row, c class) row {
	if next := row(d.table[s+c]); next != unknown {
		return next
	}
	from := d.states[s/d.start]
	if d.isFull() {
		d.reset()
		s = d.rowOf(from)
	}
	to, next := d.advance(from, d.alphabet.sample[c]), matched
	if endsBlock := c == lineEnd && to.threads == ""; !to.found || d.multiline && !endsBlock {
		next = d.rowOf(to)
	}
	d.table[s+c] = int32(next)
	return next
}

func (d *dfa) rowOf(s state) row {
	r, ok := d.rows[s]
	if !ok {
		const overhead = 96 // of a state in states and rows
		r = len(d.table)
		d.table = append(d.table, make([]int32, d.start)...)
		d.states, d.rows[s] = append(d.states, s), r
		d.bytes += 4*d.start + len(s.threads) + overhead
	}
	return r
}

// advance moves every thread of from, and a new one, over r, which is -1 at the end of the text.
// It finds a match that ends just before r, since only r settles `$` and `\b`.
func (d *dfa) advance(from state, r rune) state {
	d.pending, d.moved = append(d.pending[:0], uint32(d.prog.Start)), d.moved[:0]
	for rest := from.threads; rest != ""; rest = rest[4:] {
		d.pending = append(d.pending, binary.LittleEndian.Uint32([]byte(rest[:4])))
	}
	clear(d.visited)
	found, holds, passable := from.found, syntax.EmptyOpContext(from.before, r), r != '\n' || d.multiline
	for i := 0; i < len(d.pending); i++ {
		pc := d.pending[i]
		if d.visited[pc] {
			continue
		}
		d.visited[pc] = true
		switch inst := &d.prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			found = true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			d.pending = append(d.pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			d.pending = append(d.pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				d.pending = append(d.pending, inst.Out)
			}
		default:
			if passable && inst.MatchRune(r) {
				d.moved = append(d.moved, inst.Out)
			}
		}
	}
	return state{pack(d.moved), kindOf(r), found}
}

func pack(threads []uint32) string {
	slices.Sort(threads)
	packed := make([]byte, 0, 4*len(threads))
	for _, pc := range slices.Compact(threads) {
		packed = binary.LittleEndian.AppendUint32(packed, pc)
	}
	return string(packed)
}

// kindOf returns a rune that `^` and `\b` treat as they treat r.
func kindOf(r rune) rune {
	switch {
	case r == '\n':
		return r
	case syntax.IsWordChar(r):
		return 'a'
	}
	return ' '
}
