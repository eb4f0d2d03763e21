package edit

import "squiggle/internal/message"

// ExplainHunk adds to a fact, in at most budget bytes, what a file has in place of the lines of a patch's hunk.
// e has those lines before and after the change.
func ExplainHunk(files Files, e Edit, fact message.Message, budget int) message.Message {
	d, ok := readable(files, e.Path)
	if !ok {
		return fact
	}
	r := &refusal{Message: fact}
	old, near, ok := d.findNear(r, files, e)
	if ok {
		first, last := d.lines(near.span)
		near.span = span{d.lineSpan(first).start, d.lineSpan(last).end}
		d.describe(r, near, old)
		d.offer(r, near, old, "the hunk's context and `-` lines must be these whole lines")
	}
	return r.fit(budget)
}

// ExplainPlaces adds to a fact, in at most budget bytes, what tells apart the places at which a hunk fits.
// Each has the same number of lines, and is given by its first, counted from 0.
func ExplainPlaces(files Files, path string, firsts []int, lines int, fact message.Message, budget int) message.Message {
	d, ok := readable(files, path)
	if !ok {
		return fact
	}
	var found []span
	for _, first := range firsts {
		if first < d.lineCount() {
			last := first + max(lines, 1) - 1
			found = append(found, span{d.lineSpan(first).start, d.lineSpan(min(last, d.lineCount()-1)).end})
		}
	}
	r := &refusal{Message: fact}
	r.Notes = d.tellApart(found, false)
	return r.fit(budget)
}

func readable(files Files, path string) (*document, bool) {
	real, raw, err := files.Open(path)
	if err != nil {
		return nil, false
	}
	d, _, r := decode(files.Show(real), raw)
	return d, r == nil
}
