package symbol

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/textfile"
	"squiggle/internal/words"
	"squiggle/lint"
)

// mentions lists, a line for each file, where a symbol's name is a whole word in the files that were not examined:
// templates, Makefiles, markup, data and other languages. Prose comes last, since nothing breaks there.
func (s Scope) mentions(ctx context.Context, sym lint.Symbol, examined func(path string) bool) []string {
	const linesListed = 20
	if s.Containing == nil {
		return nil
	}
	name := sym.Name[strings.LastIndexByte(sym.Name, '.')+1:]
	var code, prose []string
	for _, file := range s.Containing(ctx, name) {
		if examined(file) || s.hidden(file) {
			continue
		}
		lines := s.linesWith(file, name)
		if len(lines) == 0 {
			continue
		}
		entry := s.show(file) + ":" + words.Some(lines, linesListed)
		if slices.Contains([]string{".md", ".rst", ".adoc"}, strings.ToLower(path.Ext(file))) {
			prose = append(prose, entry)
		} else {
			code = append(code, entry)
		}
	}
	return append(code, prose...)
}

// linesWith gives the numbers of the lines that have a word. A file that is gone or binary by now has none.
func (s Scope) linesWith(file, word string) (numbers []string) {
	raw, _ := s.Tree.Read(file)
	text, _, _ := textfile.Decode(raw)
	n := 0
	for line := range strings.Lines(string(text)) {
		n++
		if len(words.Offsets(line, word)) > 0 {
			numbers = append(numbers, strconv.Itoa(n))
		}
	}
	return numbers
}
