package match

// In one run of a DFA each look-up waits for the one before it. Runs over several parts of a text
// do not wait for each other, so a processor gets through them in little more time than one.
const laneCount = 4

// A lane is a run of the DFA over whole lines.
type lane struct {
	text []byte
	at   int
	row  row
}

// countInLanes counts matching lines until some lane ends, and returns the lines that it has not judged.
func (d *dfa) countInLanes(text []byte) (n int, rest [laneCount][]byte) {
	var lanes [laneCount]lane
	for i := range lanes {
		end := NextLine(text, len(text)/(laneCount-i))
		lanes[i], text = lane{text[:end], 0, d.starts[edge]}, text[end:]
	}
	for d.runLanes(&lanes) && !d.isFull() {
		for i := 0; i < laneCount && !d.isFull(); i++ {
			n += d.stepLane(&lanes[i])
		}
	}
	for i, l := range lanes {
		if l.row == d.starts[edge] {
			rest[i] = l.text[l.at:]
		} else {
			rest[i] = l.text[LineStart(l.text, l.at):]
		}
	}
	return n, rest
}

// runLanes is run for all lanes in step. It reports false if it stopped because one of them ended.
func (d *dfa) runLanes(lanes *[laneCount]lane) bool {
	t0, t1, t2, t3 := lanes[0].text[lanes[0].at:], lanes[1].text[lanes[1].at:], lanes[2].text[lanes[2].at:], lanes[3].text[lanes[3].at:]
	s0, s1, s2, s3 := lanes[0].row, lanes[1].row, lanes[2].row, lanes[3].row
	n := min(len(t0), len(t1), len(t2), len(t3))
	t0, t1, t2, t3 = t0[:n], t1[:n], t2[:n], t3[:n]
	table, classes := d.table, &d.alphabet.ofByte
	i := 0
	for ; i < n; i++ {
		n0, n1 := row(table[s0+classes[t0[i]]]), row(table[s1+classes[t1[i]]])
		n2, n3 := row(table[s2+classes[t2[i]]]), row(table[s3+classes[t3[i]]])
		if n0 <= unknown || n1 <= unknown || n2 <= unknown || n3 <= unknown {
			break
		}
		s0, s1, s2, s3 = n0, n1, n2, n3
	}
	for k, s := range [laneCount]row{s0, s1, s2, s3} {
		lanes[k].at, lanes[k].row = lanes[k].at+i, s
	}
	return i < n
}

// stepLane takes one step on the slow path, and returns 1 if that finds a matching line.
func (d *dfa) stepLane(l *lane) int {
	c, size := d.alphabet.first(l.text[l.at:])
	l.row = d.step(l.row, c)
	if l.row < 0 {
		l.at, l.row = NextLine(l.text, l.at), d.starts[edge]
		return 1
	}
	// A line with one long rune is likely to have more, and each would hold up all lanes.
	l.at += size
	if size > 1 && c != lineEnd {
		l.at, l.row = d.run(l.text[:NextLine(l.text, l.at)], l.at, l.row)
	}
	return 0
}
