package edit

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A damage spoils the lines of an edit in a way that models do.
type damage struct {
	name  string
	spoil func(r *rand.Rand, s *sample)
}

var damages = []damage{
	{"tabs and spaces", func(r *rand.Rand, s *sample) {
		spaces := strings.Repeat(" ", 2<<r.IntN(3))
		s.reindent(func(indent string) string {
			if strings.Contains(indent, "\t") {
				return strings.ReplaceAll(indent, "\t", spaces)
			}
			return strings.ReplaceAll(indent, s.unit(), "\t")
		})
	}},
	{"width of a level", func(_ *rand.Rand, s *sample) {
		other := map[string]string{"  ": "    ", "    ": "  "}[s.unit()]
		s.reindent(strings.NewReplacer(s.unit(), other, "\t", "   ").Replace)
	}},
	{"too shallow", func(_ *rand.Rand, s *sample) {
		least := indentOf(s.old[0])
		for _, line := range s.old {
			if !isBlank(line) && len(indentOf(line)) < len(least) {
				least = indentOf(line)
			}
		}
		s.reindent(func(indent string) string { return strings.TrimPrefix(indent, least) })
	}},
	{"too deep", func(_ *rand.Rand, s *sample) {
		unit := s.unit()
		if strings.Contains(s.file, "\n\t") {
			unit = "\t"
		}
		s.reindent(func(indent string) string { return unit + indent })
	}},
	{"one line's indentation", func(r *rand.Rand, s *sample) { s.change(r, func(line string) string { return " " + line }) }},
	{"trailing blanks", func(r *rand.Rand, s *sample) { s.change(r, func(line string) string { return line + "  " }) }},
	{"CRLF file", func(_ *rand.Rand, s *sample) { s.fileEnd = "\r\n" }},
	{"CRLF sent", func(_ *rand.Rand, s *sample) { s.sentEnd = "\r\n" }},
	{"changed token", changeToken},
	{"dropped line", dropLine},
	{"added line", func(r *rand.Rand, s *sample) {
		at := 1 + r.IntN(len(s.old))
		s.old = slices.Insert(s.old, at, indentOf(s.old[at-1])+"log(state, 'checkpoint')")
	}},
	{"swapped lines", func(r *rand.Rand, s *sample) {
		if len(s.old) > 3 {
			i := 1 + r.IntN(len(s.old)-3)
			s.old[i], s.old[i+1] = s.old[i+1], s.old[i]
		}
	}},
	{"joined lines", func(r *rand.Rand, s *sample) {
		if len(s.old) > 1 {
			i := r.IntN(len(s.old) - 1)
			s.old = slices.Replace(s.old, i, i+2, s.old[i]+" "+trim(s.old[i+1]))
		}
	}},
	{"inner blanks", func(r *rand.Rand, s *sample) { s.replaceInside(r, " ", "") }},
	{"smart quotes", func(r *rand.Rand, s *sample) { s.change(r, strings.NewReplacer(`"`, "”", "'", "’").Replace) }},
	{"no-break space", func(r *rand.Rand, s *sample) { s.replaceInside(r, " ", "\u00a0") }},
	{"line numbers", func(r *rand.Rand, s *sample) {
		format := []string{"%6d\t%s", "%d→%s", "%d: %s"}[r.IntN(3)]
		for i, line := range s.old {
			s.old[i] = fmt.Sprintf(format, s.first+i+1, line)
		}
	}},
	{"ellipsis", func(r *rand.Rand, s *sample) {
		if n := len(s.old); n > 4 {
			dots := []string{"...", "// ...", "# ... existing code ..."}[r.IntN(3)]
			from, to := 1+r.IntN(2), n-1-r.IntN(2)
			s.old = slices.Replace(s.old, from, to, indentOf(s.old[1])+dots)
			for i := from; i < to; i++ {
				delete(s.meant, s.first+i)
			}
		}
	}},
	{"token, line and blanks", func(r *rand.Rand, s *sample) {
		changeToken(r, s)
		dropLine(r, s)
		s.reindent(strings.NewReplacer("\t", "    ", "  ", " ").Replace)
	}},
}

// inventions send code that the file never had. It comes from a file beside it, so that it looks as if it might.
var inventions = []damage{
	{"text of another file", func(r *rand.Rand, s *sample) {
		lines := s.neighbour(r)
		first := r.IntN(len(lines))
		if old := lines[first:min(first+1+r.IntN(6), len(lines))]; !isBlank(old[0]) && !isBlank(old[len(old)-1]) {
			s.invent(old, nil)
		}
	}},
	{"invented line alone", func(r *rand.Rand, s *sample) {
		if line, ok := s.lookalike(r, s.old[0]); ok {
			s.invent([]string{line}, nil)
		}
	}},
	{"invented line among true", func(r *rand.Rand, s *sample) {
		i := r.IntN(len(s.old))
		if line, ok := s.lookalike(r, s.old[i]); ok {
			delete(s.meant, s.first+i)
			s.invent(slices.Replace(s.old, i, i+1, line), s.meant)
		}
	}},
}

func (s *sample) invent(old []string, meant map[int]bool) {
	s.old, s.new, s.meant, s.foreign = old, append(slices.Clone(old), marker), meant, true
}

// neighbour returns the lines of some file of the same kind and folder.
func (s *sample) neighbour(r *rand.Rand) []string {
	paths, _ := filepath.Glob(filepath.Join(filepath.Dir(s.path), "*"+filepath.Ext(s.path)))
	raw, _ := os.ReadFile(paths[r.IntN(len(paths))]) // one that cannot be read has no lines to give
	return strings.Split(strings.ToValidUTF8(flatten(string(raw)), ""), "\n")
}

// lookalike returns a line that the file lacks, with the indentation and first word of one that it has.
func (s *sample) lookalike(r *rand.Rand, line string) (string, bool) {
	word := token.FindString(line)
	alike := slices.DeleteFunc(s.neighbour(r), func(other string) bool {
		return word == "" || token.FindString(other) != word || strings.Contains(s.file, trim(other))
	})
	if len(alike) == 0 {
		return "", false
	}
	return indentOf(line) + trim(alike[r.IntN(len(alike))]), true
}

var token = regexp.MustCompile(`\w+`)

func changeToken(r *rand.Rand, s *sample) {
	s.change(r, func(line string) string {
		tokens := token.FindAllStringIndex(line, -1)
		if len(tokens) == 0 {
			return line
		}
		at := tokens[r.IntN(len(tokens))]
		word := line[at[0]:at[1]]
		return line[:at[0]] + []string{word + "s", "value", "42", strings.ToUpper(word)}[r.IntN(4)] + line[at[1]:]
	})
}

func dropLine(r *rand.Rand, s *sample) {
	if len(s.old) > 2 {
		i := 1 + r.IntN(len(s.old)-2)
		s.old = slices.Delete(s.old, i, i+1)
		delete(s.meant, s.first+i)
	}
}

// unit is the file's level in spaces, judged more crudely than, and apart from, the code under test.
func (s *sample) unit() string {
	if strings.Contains(s.file, "{\n  ") && !strings.Contains(s.file, "{\n    ") || strings.Contains(s.file, "\n  }\n") {
		return "  "
	}
	return "    "
}

// reindent changes old_string and new_string alike, as a model with a wrong picture of the file does.
func (s *sample) reindent(change func(indent string) string) {
	for _, lines := range [][]string{s.old, s.new} {
		for i, line := range lines {
			if !isBlank(line) {
				lines[i] = change(indentOf(line)) + line[len(indentOf(line)):]
			}
		}
	}
}

// change spoils one line of old_string, and the same line of new_string.
func (s *sample) change(r *rand.Rand, spoil func(line string) string) {
	i := r.IntN(len(s.old))
	spoiled := spoil(s.old[i])
	if i > s.mark {
		s.new[i+1] = spoiled
	} else {
		s.new[i] = spoiled
	}
	s.old[i] = spoiled
}

func (s *sample) replaceInside(r *rand.Rand, old, text string) {
	s.change(r, func(line string) string { return indentOf(line) + strings.Replace(trim(line), old, text, 1) })
}
