package edit

import (
	"sort"
	"strings"
	"unicode/utf8"

	"squiggle/internal/words"
)

// The closest text has the shape of old_string as far as it can, so that only true differences show and new_string fits in its place.

// extent returns the lines from first to last, less their outer blanks and what old clearly leaves out of them.
func (d *document) extent(first, last int, old string) span {
	lines := nonBlankLines(old)
	from, _ := fragment(d.line(first), trim(lines[0]))
	_, to := fragment(d.line(last), trim(lines[len(lines)-1]))
	start := d.lineSpan(first).start + from
	if end := d.lineSpan(last).start + to; end > start {
		return span{start, end}
	}
	return d.lineRun(first, last)
}

// withMargins adds to m the blanks and line ends that old has around its words, where the file has some.
// A block that was sent at another depth gets its first indentation too.
func (d *document) withMargins(m span, old string) span {
	const space = blanks + "\n"
	unseen := func(r rune) bool { return foldRune(r) < 0 }
	core := strings.Trim(old, space)
	before, after := old[:len(old)-len(strings.TrimLeft(old, space))], old[len(strings.TrimRight(old, space)):]
	first, last := d.lines(m)
	lastSent := core[strings.LastIndex(core, "\n")+1:]
	otherDepth := first != last && lastSent != core && indentOf(lastSent) != indentOf(d.line(last))
	if lead := d.flat[d.lineSpan(first).start:m.start]; before != "" || otherDepth && fold(lead) == "" {
		m.start -= len(lead) - len(strings.TrimRightFunc(lead, unseen))
	}
	if after != "" {
		rest := d.flat[m.end:max(m.end, d.lineSpan(last).end)] // m may end with a line end
		m.end += len(rest) - len(strings.TrimLeftFunc(rest, unseen))
	}
	for range strings.Count(before, "\n") {
		if rest := strings.TrimRight(d.flat[:m.start], blanks); strings.HasSuffix(rest, "\n") {
			m.start = len(rest) - 1
		}
	}
	for range strings.Count(after, "\n") {
		if rest := strings.TrimLeft(d.flat[m.end:], blanks); strings.HasPrefix(rest, "\n") {
			m.end = len(d.flat) - len(rest) + 1
		}
	}
	return m
}

// fragment returns the part of line that sent stands for: all but its blanks, unless
// sent is clearly a shorter piece.
func fragment(line, sent string) (from, to int) {
	from, to = len(indentOf(line)), len(strings.TrimRight(line, blanks))
	if to <= from {
		return from, from
	}
	whole := line[from:to]
	if len(fold(whole)) <= len(fold(sent)) {
		return from, to
	}
	// The longest start and end of sent that the line has mark the piece. If they disagree, the longer one decides.
	head := sort.Search(len(sent), func(n int) bool { return !strings.Contains(whole, sent[:n+1]) })
	tail := sort.Search(len(sent), func(n int) bool { return !strings.Contains(whole, sent[len(sent)-n-1:]) })
	start, end := strings.Index(whole, sent[:head]), strings.LastIndex(whole, sent[len(sent)-tail:])+tail
	switch {
	case start < end && end-start <= len(sent)*3/2:
	case head >= tail:
		end = min(start+len(sent), len(whole))
	default:
		start = max(end-len(sent), 0)
	}
	start, end = wholeWords(whole, start, end)
	if excess := end - start - len(sent); 2*max(excess, -excess) >= len(whole)-len(sent) {
		return from, to
	}
	return from + start, from + end
}

// wholeWords moves start and end outward until they split no character and no word.
func wholeWords(s string, start, end int) (int, int) {
	const longestWord = 100 // bytes
	low, high := start-longestWord, end+longestWord
	splits := func(i int) bool {
		return i > 0 && i < len(s) && (!utf8.RuneStart(s[i]) || i > low && i < high && words.Splits(s, i))
	}
	for splits(start) {
		start--
	}
	for splits(end) {
		end++
	}
	return start, end
}
