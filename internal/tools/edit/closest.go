package edit

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"squiggle/internal/words"
)

// The scores of an alignment. A line that matches in full earns its weight, which grows with its length.
const (
	minSimilarity = 0.4  // below this, two lines are not versions of each other
	minShare      = 0.25 // of the full score, for a text to count as close
	rivalShare    = 0.97 // of the best score, for a text to count as just as close
	likeShare     = 0.75 // of the best score, for a text to be much like it
	lineLacking   = 5.0  // cost of a sent line that the file lacks
	lineLeftOut   = 3.0  // cost of a file's line that was not sent
	blankLeftOut  = 0.25
	lineElided    = 0.02 // cost of a file's line where an ellipsis was sent
	sameIndent    = 0.75 // bonus that decides between otherwise equal lines
)

// maxCells bounds the work of an alignment: lines sent times lines in the file.
const maxCells = 10_000_000

// A candidate is the text most like an old_string.
type candidate struct {
	span
	rivals     []int // first lines of other texts that are about as close
	unrivalled bool  // no other text is much like it
}

// A row is a line of old_string that is not blank.
type row struct {
	fingerprint
	indent string
	weight float64
	elides bool // it stands for one or more lines of any kind
}

// An alignment pairs rows with lines of the file, of which first and last are the outermost.
type alignment struct {
	score       float64
	first, last int
}

// closest finds the text that old most likely stands for.
func (d *document) closest(old string) (candidate, bool) {
	if found := occurrences(d.flat, old, 2); len(found) == 1 {
		return candidate{span: found[0]}, true
	}
	if m, ok := d.foldedMatch(old); ok {
		return candidate{span: d.withMargins(m, old)}, true
	}
	limit := min(100, maxCells/d.lineCount()/2)
	rows := rowsOf(old, limit)
	if limit == 0 || len(rows) == 0 {
		return candidate{}, false
	}
	full := 0.0
	for _, r := range rows {
		full += r.weight
	}
	best := d.bestAlignments(rows, minShare*full)
	if len(best) == 0 {
		return candidate{}, false
	}
	c := candidate{span: d.withMargins(d.extent(best[0].first, best[0].last, old), old)}
	c.unrivalled = len(best) == 1 || best[1].score < likeShare*best[0].score
	for _, a := range best[1:] {
		if a.score >= rivalShare*best[0].score {
			c.rivals = append(c.rivals, a.first)
		}
	}
	return c, true
}

// foldedMatch finds the one text that is old but for spacing, wrapping and characters that look alike.
func (d *document) foldedMatch(old string) (m span, ok bool) {
	key := fold(old)
	found := occurrences(fold(d.flat), key, 2)
	if key == "" || len(found) != 1 {
		return span{}, false
	}
	folded := 0
	for i, r := range d.flat {
		as := foldRune(r)
		if as < 0 {
			continue
		}
		if folded == found[0].start {
			m.start = i
		}
		folded += utf8.RuneLen(as)
		if folded == found[0].end {
			m.end = i + utf8.RuneLen(r)
			break
		}
	}
	return m, !words.Splits(d.flat, m.start) && !words.Splits(d.flat, m.end)
}

// rowsOf keeps at most limit rows from each end of old, which are enough to find its extent.
func rowsOf(old string, limit int) []row {
	var rows []row
	lines := nonBlankLines(old)
	for i, line := range lines {
		if i > limit && i < len(lines)-limit {
			continue
		}
		r := row{fingerprint: fingerprintOf(line), indent: indentOf(line)}
		r.weight = float64(4 + min(len(r.key), 40))
		if len(lines) > 1 && isEllipsis(line) || i == limit && i < len(lines)-limit {
			r.elides, r.weight = true, 1
		}
		if r.key != "" {
			rows = append(rows, r)
		}
	}
	return rows
}

// bestAlignments aligns all rows with any run of the file's lines, and returns the best few results
// that do not overlap and reach floor, the best first.
func (d *document) bestAlignments(rows []row, floor float64) (best []alignment) {
	// column[i] aligns the first i rows with lines up to the present one.
	column := make([]alignment, len(rows)+1)
	for i := range column {
		column[i] = alignment{score: -lineLacking * float64(i), first: -1}
	}
	for n := range d.lineCount() {
		line := d.line(n)
		p, indent := fingerprintOf(line), indentOf(line)
		diagonal := column[0]
		for i := range rows {
			r, next := &rows[i], column[i+1]
			next.score -= r.skipCost(p.key == "")
			if above := column[i]; above.score-lineLacking > next.score {
				next = above
				next.score -= lineLacking
			}
			if gain := r.gain(&p, indent, i == 0 || i == len(rows)-1); gain > 0 && diagonal.score+gain > next.score {
				next = alignment{diagonal.score + gain, diagonal.first, n}
				if next.first < 0 {
					next.first = n
				}
			}
			diagonal, column[i+1] = column[i+1], next
		}
		if a := column[len(rows)]; a.last == n && a.first >= 0 && a.score >= floor {
			best = rank(best, a)
		}
	}
	return best
}

func (r *row) skipCost(blank bool) float64 {
	switch {
	case r.elides:
		return lineElided
	case blank:
		return blankLeftOut
	}
	return lineLeftOut
}

// gain scores a row against a line. A row at an edge of old_string may be just a part of its line.
func (r *row) gain(line *fingerprint, indent string, edge bool) float64 {
	s := r.similarity(line)
	if edge && s < 1 {
		s = max(s, r.containment(line))
	}
	switch {
	case r.elides:
		return r.weight + s
	case s < minSimilarity:
		return 0
	case indent == r.indent:
		return s*r.weight + sameIndent
	}
	return s * r.weight
}

// rank adds a to the best few, unless it overlaps one that is as good.
func rank(best []alignment, a alignment) []alignment {
	const few = 4
	overlaps := func(b alignment) bool { return a.first <= b.last && b.first <= a.last }
	if slices.ContainsFunc(best, func(b alignment) bool { return overlaps(b) && b.score >= a.score }) {
		return best
	}
	best = append(slices.DeleteFunc(best, overlaps), a)
	slices.SortStableFunc(best, func(a, b alignment) int { return cmp.Compare(b.score, a.score) })
	return best[:min(len(best), few)]
}
