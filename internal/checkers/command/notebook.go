package command

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

type notebook struct {
	Cells []struct {
		ID string
		// Source is a string, or a list of them.
		Source json.RawMessage
	}
	Metadata struct {
		Kernelspec   struct{ Language string }
		LanguageInfo struct{ Name string } `json:"language_info"`
	}
}

var (
	// definingMagic matches the commands of IPython that bring in names which ruff cannot see.
	definingMagic = lazy.Regexp(`(?:"|\\n)\s*%(?:run|store|pylab|load|%capture|%sql|%R)\b`)
	// jsonCharacter matches one character of a JSON string.
	jsonCharacter = lazy.Regexp(`^(?:\\u[dD][89abAB]..\\u....|\\u....|\\.|[^"])`)
)

// checkNotebook runs ruff on a notebook alone, since only then does ruff say that it has left it out.
func checkNotebook(ctx context.Context, j *job, name string, args []string) (report, error) {
	skipped := func(reason string) (r report, _ error) {
		r.addSkip(name, lint.Skip{Reason: reason})
		return r, nil
	}
	text, _ := j.tree.Read(name)
	var book notebook
	_ = json.Unmarshal(text, &book) // ruff says what is wrong with it
	language := cmp.Or(book.Metadata.LanguageInfo.Name, book.Metadata.Kernelspec.Language, "python")
	if !strings.EqualFold(language, "python") {
		return skipped("only notebooks in Python are checked")
	}
	if bytes.HasPrefix(text, []byte("\uFEFF")) {
		return skipped("it starts with a byte order mark, which ruff cannot read")
	}
	out, err := j.exec(ctx, append(slices.Clip(args), j.argument(name)))
	if err != nil {
		return report{}, err
	}
	messages, err := ruffMessages(out)
	if err != nil {
		return report{}, j.failure(out)
	}
	if bytes.Contains(out.stderr, []byte("No Python files found")) {
		return skipped("it is excluded from what ruff checks")
	}
	var r report
	for _, m := range messages {
		d := book.place(text, m)
		if m.isSyntax() {
			d.Kind = lint.Syntax
			r = report{findings: []finding{{Diagnostic: d}}}
			r.addSkip(m.Filename, lint.Skip{Reason: "a syntax error in it hides the rest", Behind: name})
			break
		}
		if !d.Undefined || configuresRuff(j) || !definingMagic().Match(text) {
			r.add(inBytes, d)
		}
	}
	return j.normalize(r), nil
}

// place gives a message's diagnostic, with its cell and its position in the notebook's text.
func (book notebook) place(text []byte, m ruffMessage) lint.Diagnostic {
	d := m.diagnostic()
	if m.Cell < 1 || m.Cell > len(book.Cells) {
		return d
	}
	cell := book.Cells[m.Cell-1]
	d.Cell = fmt.Sprintf("cell %d, line %d", m.Cell, d.Line)
	if cell.ID != "" {
		d.Cell = fmt.Sprintf("cell %d (id %s), line %d", m.Cell, oneLine(cell.ID), d.Line)
	}
	end := 0
	for _, c := range book.Cells[:m.Cell] {
		end += max(bytes.Index(text[end:], []byte(`"source"`)), 0)
		end += max(bytes.Index(text[end:], c.Source), 0) + len(c.Source)
	}
	before := text[:min(end-len(cell.Source)+sourceOffset(cell.Source, d.Line, d.Col), len(text))]
	d.Line, d.Col = bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n')
	return d
}

// sourceOffset finds a line and column, both from 1, in the JSON of a cell's source. Past its end it gives that of the last character.
func sourceOffset(source []byte, line, col int) (found int) {
	for at, quoted := 0, false; at < len(source); {
		if source[at] == '"' || !quoted {
			at, quoted = at+1, source[at] == '"' && !quoted
			continue
		}
		character := jsonCharacter().Find(source[at:])
		found, at = at, at+len(character)
		switch {
		case line <= 1 && col <= 1:
			return found
		case line <= 1:
			col--
		case string(character) == `\n`:
			line--
		}
	}
	return found
}
