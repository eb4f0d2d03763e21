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
type row = int32

// Cells of the table that name no state.
const (
	unknown row = 0
	matched row = -1
)

// A state is all that matters about the part of a line that has been read.
type state struct {
	threads string // the instructions to go on from, four bytes each, ascending
	before  rune   // stands for the last rune: -1 at the start of a line, else 'a' or ' '
}

// A dfa decides whether lines match. It works out each transition when first needed, so a byte
// mostly costs one table look-up.
type dfa struct {
	prog     *syntax.Prog
	alphabet *alphabet
	keepCR   bool

	table  []row
	start  row // at the start of a line; also the width of a row, since row 0 is not used
	states []state
	rows   map[state]row
	bytes  int

	visited        []bool // scratch for advance
	pending, moved []uint32
}

func newDFA(prog *syntax.Prog, a *alphabet, keepCR bool) *dfa {
	d := &dfa{prog: prog, alphabet: a, keepCR: keepCR, start: row(len(a.sample)), visited: make([]bool, len(prog.Inst))}
	d.reset()
	return d
}

func (d *dfa) reset() {
	d.table, d.states, d.rows, d.bytes = make([]row, d.start), []state{{}}, map[state]row{}, 0
	d.rowOf(state{before: -1})
}

// find returns an offset within the first matching line of text, or -1.
// Text must begin at the start of a line.
func (d *dfa) find(text []byte) int {
	at, s := 0, d.start
	for {
		if at, s = d.run(text, at, s); at == len(text) {
			break
		}
		c, size := d.classAt(text[at:])
		if s = d.step(s, c); s == matched {
			return at
		}
		at += size
	}
	if s != d.start && d.step(s, lineEnd) == matched {
		return len(text) - 1
	}
	return -1
}

// run follows known transitions for as long as there are any. It is the hot loop.
func (d *dfa) run(text []byte, at int, s row) (int, row) {
	table, classes := d.table, &d.alphabet.ofByte
	for ; at < len(text); at++ {
		next := table[s+classes[text[at]]]
		if next <= unknown {
			break
		}
		s = next
	}
	return at, s
}

// classAt returns the class and size of the rune or line ending that text begins with.
func (d *dfa) classAt(text []byte) (class, int) {
	if c := d.alphabet.ofByte[text[0]]; c != undecided {
		return c, 1
	}
	if text[0] == '\r' && len(text) > 1 && text[1] == '\n' && !d.keepCR {
		return lineEnd, 2
	}
	r, size := utf8.DecodeRune(text)
	return d.alphabet.ofRune(r), size
}

// step returns the row that follows s on c, or matched. Rows from before the call may be void after it.
func (d *dfa) step(s row, c class) row {
	if next := d.table[s+c]; next != unknown {
		return next
	}
	from := d.states[s/d.start]
	if d.bytes > maxDFABytes {
		d.reset()
		s = d.rowOf(from)
	}
	next := matched
	if to, isMatch := d.advance(from, d.alphabet.sample[c]); !isMatch {
		next = d.rowOf(to)
	}
	d.table[s+c] = next
	return next
}

func (d *dfa) rowOf(s state) row {
	r, ok := d.rows[s]
	if !ok {
		const overhead = 96 // of a state in states and rows
		r = row(len(d.table))
		d.table = append(d.table, make([]row, d.start)...)
		d.states, d.rows[s] = append(d.states, s), r
		d.bytes += 4*int(d.start) + len(s.threads) + overhead
	}
	return r
}

// advance moves every thread of from, and a new one, over r, which is -1 at the end of the line.
// It reports a match that ends just before r, since only r settles `$` and `\b`.
func (d *dfa) advance(from state, r rune) (to state, isMatch bool) {
	d.pending, d.moved = append(d.pending[:0], uint32(d.prog.Start)), d.moved[:0]
	for rest := from.threads; rest != ""; rest = rest[4:] {
		d.pending = append(d.pending, binary.LittleEndian.Uint32([]byte(rest[:4])))
	}
	clear(d.visited)
	holds := syntax.EmptyOpContext(from.before, r)
	for i := 0; i < len(d.pending); i++ {
		pc := d.pending[i]
		if d.visited[pc] {
			continue
		}
		d.visited[pc] = true
		switch inst := &d.prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return state{}, true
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
			if inst.MatchRune(r) {
				d.moved = append(d.moved, inst.Out)
			}
		}
	}
	return newState(d.moved, r), false
}

func newState(threads []uint32, after rune) state {
	if after < 0 {
		return state{before: -1}
	}
	slices.Sort(threads)
	packed := make([]byte, 0, 4*len(threads))
	for _, pc := range slices.Compact(threads) {
		packed = binary.LittleEndian.AppendUint32(packed, pc)
	}
	if syntax.IsWordChar(after) {
		return state{string(packed), 'a'}
	}
	return state{string(packed), ' '}
}
