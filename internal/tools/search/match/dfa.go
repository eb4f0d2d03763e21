package match

import (
	"encoding/binary"
	"regexp/syntax"
)

// maxDFABytes bounds one DFA. At the bound it forgets its states and builds them again as needed.
const maxDFABytes = 8 << 20

// A row names a state by the offset of its transitions in the table. In a cell it is negated if a
// run has to stop there: a match has just ended, or no match is under way and none will begin.
type row = int

// unknown is a cell that has not been worked out.
const unknown row = 0

// A job is what a DFA finds out.
type job uint8

const (
	judgeLine job = iota // whether a line has any match
	findEnd              // where the leftmost match ends, preferring as Perl does
	findStart            // reading back from that end, where it starts
)

// A state is all that matters about the text that has been read.
type state struct {
	threads string // the instructions to go on from, four bytes each, the preferred first
	before  kind   // of the last rune
	closed  bool   // no new match may begin
	found   bool   // a match ended just before the last rune
}

// A dfa works out each transition when first needed, so a byte mostly costs one table look-up.
type dfa struct {
	*Pattern
	job  job
	prog *syntax.Prog

	table  []int32 // of rows
	width  int
	starts [other + 1]row // by the kind of the rune before
	states []state
	rows   map[state]row
	bytes  int

	visited []bool // scratch for advance
	stack   []uint32
}

func newDFA(p *Pattern, j job) *dfa {
	d := &dfa{Pattern: p, job: j, prog: p.forward, width: len(p.alphabet.sample)}
	if j == findStart {
		d.prog = p.backward
	}
	d.visited = make([]bool, len(d.prog.Inst))
	d.reset()
	return d
}

func (d *dfa) reset() {
	d.table, d.states, d.rows, d.bytes = make([]int32, d.width), []state{{}}, map[state]row{}, 0
	for k := range d.starts {
		s := state{before: kind(k)}
		if d.job == findStart {
			s.threads, s.closed = string(binary.LittleEndian.AppendUint32(nil, uint32(d.prog.Start))), true
		}
		d.starts[k] = d.rowOf(s)
	}
}

func (d *dfa) isFull() bool { return d.bytes > maxDFABytes }

// run follows known transitions until one is to stop at. It is the hot loop.
func (d *dfa) run(text []byte, at int, s row) (int, row) {
	table, a := d.table, d.alphabet
	for at < len(text) {
		c, size := a.ofByte[text[at]], 1
		// Runes of two and three bytes are decoded here, since a call would double their cost.
		if b := int(text[at]); b >= 0xC2 && at+2 < len(text) {
			switch second, third := int(text[at+1]^0x80), int(text[at+2]^0x80); {
			case b < 0xE0 && second < 0x40:
				c, size = class(a.ofShort[b&0x1F<<6|second]), 2
			case b < 0xF0 && second|third < 0x40 && b<<8|second >= 0xE020:
				c, size = class(a.ofShort[b&0xF<<12|second<<6|third]), 3
			}
		}
		next := row(table[s+c])
		if next <= unknown {
			break
		}
		// While the state stays, a look-up need not wait for the one before it.
		for at += size; next == s && at < len(text) && row(table[s+a.ofByte[text[at]]]) == s; {
			at++
		}
		s = next
	}
	return at, s
}

// step returns the cell that follows s on c. If d is full, it voids all other rows.
func (d *dfa) step(s row, c class) row {
	if next := row(d.table[s+c]); next != unknown {
		return next
	}
	return d.workOut(s, c)
}

func (d *dfa) workOut(s row, c class) row {
	from := d.states[s/d.width]
	if d.isFull() {
		d.reset()
		s = d.rowOf(from)
	}
	to := d.advance(from, c)
	next := d.rowOf(to)
	leaveToNeedles := d.job == findEnd && c == lineEnd && d.needles != nil
	if to.found || to.threads == "" && (to.closed || leaveToNeedles) {
		next = -next
	}
	d.table[s+c] = int32(next)
	return next
}

func (d *dfa) rowOf(s state) row {
	r, ok := d.rows[s]
	if !ok {
		const overhead = 96 // of a state in states and rows
		r = len(d.table)
		d.table = append(d.table, make([]int32, d.width)...)
		d.states, d.rows[s] = append(d.states, s), r
		d.bytes += 4*d.width + len(s.threads) + overhead
	}
	return r
}

// advance moves every thread of from, and then a new one, over a rune of class c.
// It finds a match that ends just before that rune, since only the rune settles `$` and `\b`.
func (d *dfa) advance(from state, c class) state {
	d.stack = d.stack[:0]
	if !from.closed {
		d.stack = append(d.stack, uint32(d.prog.Start))
	}
	for i := len(from.threads); i > 0; i -= 4 {
		d.stack = append(d.stack, binary.LittleEndian.Uint32([]byte(from.threads[i-4:i])))
	}
	clear(d.visited)
	to := state{before: d.alphabet.kinds[c], closed: from.closed}
	const standIns = "\na "
	holds := syntax.EmptyOpContext(rune(standIns[from.before]), rune(standIns[to.before]))
	passable := c != textEnd && (c != lineEnd || d.multiline)
	moved := make([]byte, 0, 256)
	for len(d.stack) > 0 {
		pc := d.stack[len(d.stack)-1]
		d.stack = d.stack[:len(d.stack)-1]
		if d.visited[pc] {
			continue
		}
		d.visited[pc] = true
		switch inst := &d.prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			to.found, to.closed = true, true
			if d.job != findStart {
				d.stack = d.stack[:0] // what is left is less preferred
			}
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			d.stack = append(d.stack, inst.Arg, inst.Out)
		case syntax.InstCapture, syntax.InstNop:
			d.stack = append(d.stack, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				d.stack = append(d.stack, inst.Out)
			}
		default:
			if passable && inst.MatchRune(d.alphabet.sample[c]) {
				moved = binary.LittleEndian.AppendUint32(moved, inst.Out)
			}
		}
	}
	to.threads = string(moved)
	return to
}
