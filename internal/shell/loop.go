package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// maxRounds bounds the rounds of a loop that are followed one by one. The rest are one round with an unknown value.
const maxRounds = 2000

func (s *shell) rounds(values []string, round func(value string)) {
	if len(values) > maxRounds {
		values = append(values[:maxRounds:maxRounds], Unknown)
	}
	for _, value := range values {
		s.perhaps(func() { round(value) })
	}
}

func (s *shell) forLoop(clause *syntax.ForClause) {
	iter, ok := clause.Loop.(*syntax.WordIter)
	if !ok {
		s.substitutions(clause.Loop)
		s.perhaps(func() { s.block(clause.Do) })
		return
	}
	values := s.params
	if iter.InPos.IsValid() {
		values = s.fields(iter.Items...)
	}
	s.rounds(values, func(value string) {
		s.set(iter.Name.Value, value)
		s.block(clause.Do)
	})
}

// whileLoop follows a loop once, or for each line if it reads its input.
func (s *shell) whileLoop(clause *syntax.WhileClause) {
	stdin, lines := s.stdin, []string{s.stdin.Text}
	if len(clause.Cond) > 0 && slices.Contains(strings.Fields(sourceOf(s.text, clause.Cond[0])), "read") {
		lines = Lines(stdin.Text)
	}
	s.rounds(lines, func(line string) {
		s.stdin.Text = line
		s.condition(func() status { return s.block(clause.Cond) })
		s.stdin = Opaque
		s.block(clause.Do)
	})
	s.stdin = stdin
}

// Lines splits a text at line ends and NULs, and drops what is empty.
func Lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == 0 })
}

func (s *shell) read(args []string) {
	names := Parse(args, "-d -n -N -p -t -u").Operands
	line, _, _ := strings.Cut(s.stdin.Text, "\n")
	values := expand.ReadFields(&expand.Config{Env: &expansion{shell: s}}, line, max(len(names), 1), true)
	for i, name := range names {
		s.set(name, Unknown)
		if i < len(values) {
			s.set(name, values[i])
		}
	}
}
