package match

// Locate returns the byte range of the first match within one line, or 0, 0.
func (m *Matcher) Locate(line []byte) (start, end int) {
	end, _ = m.ends.end(line, 0)
	if end < 0 {
		return 0, 0
	}
	return m.starts.start(line, 0, end), end
}

// spannedLines is Lines for a pattern that crosses lines. It finds the matches that regexp's FindAll would.
func (m *Matcher) spannedLines(text []byte, yield func(int) bool) {
	hay := newHaystack(text, m.pattern.needles)
	reported, lastEnd := 0, -1 // the lines before reported have been yielded
	for from := 0; from <= len(text) && reported < len(text); {
		if m.pattern.needles != nil {
			at := hay.next(from)
			if at == len(text) {
				return
			}
			from += LineStart(text[from:], at-from)
		}
		end, stop := m.ends.end(text, from)
		if end < 0 && stop == len(text) {
			return
		} else if end < 0 {
			from = stop
			continue
		}
		start := m.starts.start(text, from, end)
		first, last := start, end-1 // the bytes whose lines are touched
		from = end
		if start == end {
			_, size := m.pattern.alphabet.first(text[end:])
			from += max(size, 1)
			if end == lastEnd || end == len(text) && text[end-1] == '\n' {
				continue
			}
			first = min(end, len(text)-1)
			last = first
		}
		for at := max(first, reported); at <= last; at = reported {
			reported = NextLine(text, at)
			if !yield(at) {
				return
			}
		}
		lastEnd = end
	}
}

// end returns where the first match from at on ends. If there is none before stop, it returns -1.
func (d *dfa) end(text []byte, at int) (end, stop int) {
	before, _ := d.alphabet.last(text[:at])
	end = -1
	for s := d.starts[d.alphabet.kinds[before]]; ; {
		at, s = d.run(text, at, s)
		c, size := d.alphabet.first(text[at:])
		s = d.step(s, c)
		if s < 0 {
			to := &d.states[-s/d.width]
			s = -s
			if to.found {
				end = at
			}
			if to.threads == "" {
				return end, at + size
			}
		}
		at += size
		if size == 0 {
			return end, at
		}
	}
}

// start returns the earliest place, from floor on, where a match that ends at end starts.
func (d *dfa) start(text []byte, floor, end int) (start int) {
	after, _ := d.alphabet.first(text[end:])
	for at, s := end, d.starts[d.alphabet.kinds[after]]; ; {
		c, size := d.alphabet.last(text[:at])
		s = d.step(s, c)
		if s < 0 {
			to := &d.states[-s/d.width]
			s = -s
			if to.found {
				start = at
			}
			if to.threads == "" {
				return start
			}
		}
		at -= size
		if at < floor {
			return start
		}
	}
}
