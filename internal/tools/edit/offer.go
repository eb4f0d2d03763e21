package edit

import (
	"slices"
	"strings"

	"squiggle/internal/words"
)

// A model sends an offered text back with the same new_string, so a line that the offer has and
// old_string had not is overwritten. That is why likeness is not enough for an offer.

// canOffer reports whether near is surely what old stands for. It is the one text that is old but for spacing and
// characters that look alike. Or it has one slip more, between lines that match, and nothing else is much like it.
func (d *document) canOffer(near candidate, old string) bool {
	text := d.slice(near.span)
	switch {
	case text == old:
		return len(occurrences(d.flat, old, 2)) == 1
	case len(occurrences(fold(d.flat), fold(text), 2)) != 1:
		return false
	case fold(text) == fold(old):
		return true
	}
	have, sent := nonBlankLines(text), nonBlankLines(old)
	if !near.unrivalled || len(have) != len(sent) {
		return false
	}
	var odd []int
	for i := range sent {
		if fold(have[i]) != fold(sent[i]) {
			odd = append(odd, i)
		}
	}
	return len(odd) == 1 && 0 < odd[0] && odd[0] < len(sent)-1 && isSlip(trim(have[odd[0]]), trim(sent[odd[0]]))
}

// isSlip reports whether two lines differ only within one word, and in at most a quarter of their length.
func isSlip(a, b string) bool {
	head, tail := commonEnds(a, b)
	oddA, oddB := a[head:len(a)-tail], b[head:len(b)-tail]
	inOneWord := !strings.ContainsFunc(oddA+oddB, func(r rune) bool { return !words.InName(r) })
	return inOneWord && 4*max(len(oddA), len(oddB)) <= max(len(a), len(b))
}

func nonBlankLines(text string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), isBlank)
}

// offer ends the refusal with the near text if that is surely the place, and otherwise with the lines to read.
// how says what to do with the text. It reports whether it offered that.
func (d *document) offer(r *refusal, near candidate, old, how string) bool {
	r.Help = "read " + d.lineRange(near.span) + ", and if that is the place, copy the text from there"
	if !d.canOffer(near, old) {
		return false
	}
	text := d.slice(near.span)
	if strings.HasSuffix(text, "\n") {
		how += ", with its final line break"
	}
	if fold(text) != fold(old) {
		r.note("correct that word in the new text too, unless you mean to change it")
	}
	r.Help, r.shortHelp = "if that is the place, "+how+":\n"+text, r.Help
	return true
}
