package symbol

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/generated"
	"squiggle/internal/message"
	"squiggle/internal/textfile"
	"squiggle/internal/words"
	"squiggle/lint"
)

// A Renaming is a rename that is ready to be written.
type Renaming struct {
	// Files maps workspace-relative paths to their whole new texts.
	Files map[string][]byte
	// Moves has the new paths of those that are renamed too.
	Moves map[string]string
	// Summary holds whether or not the texts are then written.
	Summary string
}

// Rename works out the texts in which the symbol that a name means is called newName.
func Rename(ctx context.Context, s Scope, name, file, newName string) (*Renaming, error) {
	sym, unchecked, err := s.choose(ctx, name, file)
	if err != nil {
		return nil, err
	}
	newName = unqualified(strings.TrimSpace(newName), sym)
	if rivals := otherLanguages(unchecked, sym); len(rivals) > 0 {
		return nil, s.refused(sym, newName, &lint.Refusal{
			Reason: "the name may also mean something in another language", Evidence: rivals,
			Help: fmt.Sprintf("if you mean the %s at %s, send its file as file_path", sym.Kind, s.place(sym.At)),
		})
	}
	rewrite, err := s.Source.Rename(ctx, s.Tree, sym, newName)
	if refusal, ok := errors.AsType[*lint.Refusal](err); ok {
		return nil, s.refused(sym, newName, refusal)
	} else if err != nil {
		return nil, err
	}
	for path := range rewrite.Files {
		if s.hidden(path) {
			return nil, s.refused(sym, newName, &lint.Refusal{Reason: "it is used in " + hiddenFile, Help: askUser})
		}
	}
	stale := s.leaveGenerated(&rewrite, sym)
	if len(rewrite.Files) == 0 {
		return nil, s.refused(sym, newName, &lint.Refusal{Reason: "only generated code has it", Help: strings.Join(stale, "; ")})
	}
	return &Renaming{Files: rewrite.Files, Moves: rewrite.Moves, Summary: s.summary(ctx, sym, newName, rewrite, stale, unchecked)}, nil
}

// leaveGenerated takes the generated files out of a rewrite, and says what to do about each.
func (s Scope) leaveGenerated(r *lint.Rewrite, sym lint.Symbol) (stale []string) {
	for _, path := range slices.Sorted(maps.Keys(r.Files)) {
		f, ok := generated.Of(s.Tree, path)
		if !ok {
			continue
		}
		remedy := f.Regenerate(s.Tree)
		if path == sym.At.Path {
			remedy = "rename it in the generator's input, and " + remedy
		}
		stale = append(stale, f.Describe(s.show(path))+": "+remedy)
		delete(r.Files, path)
		delete(r.Moves, path)
		inFile := func(p lint.Place) bool { return p.Path == path }
		r.Edits, r.Left = slices.DeleteFunc(r.Edits, inFile), slices.DeleteFunc(r.Left, inFile)
	}
	return stale
}

// otherLanguages picks the remarks about files of another kind than a symbol's.
func otherLanguages(unchecked []lint.Remark, sym lint.Symbol) []lint.Remark {
	return slices.DeleteFunc(slices.Clone(unchecked), func(r lint.Remark) bool {
		ext := filepath.Ext(r.At.Path)
		return r.At.Line > 0 || ext == "" || ext == ".mod" || ext == ".work" || ext == filepath.Ext(sym.At.Path)
	})
}

const askUser = "ask the user to rename it, or keep the name"

// unqualified drops from a new name the qualifiers that the symbol has already.
func unqualified(newName string, sym lint.Symbol) string {
	i := strings.LastIndexByte(newName, '.') + 1
	if i > 1 && strings.HasSuffix("."+sym.Name[:strings.LastIndexByte(sym.Name, '.')+1], "."+newName[:i]) {
		return newName[i:]
	}
	return newName
}

func (s Scope) refused(sym lint.Symbol, newName string, r *lint.Refusal) error {
	m := message.New("%s cannot be renamed to %q: %s; nothing was changed", sym.Name, clip(newName), r.Reason)
	m.Notes, m.Help = s.remarks(r.Evidence), r.Help
	if n := len(m.Notes); n > 1 {
		m.Notes = section(fmt.Sprintf("%d places stand in the way:", n), m.Notes, 2*sideBudget, "they are listed once these are dealt with")
	}
	if slices.ContainsFunc(r.Evidence, func(e lint.Remark) bool { return s.hidden(e.At.Path) || s.hidden(e.See.Path) }) {
		m.Help = askUser
	}
	return m
}

func (s Scope) summary(ctx context.Context, sym lint.Symbol, newName string, r lint.Rewrite, stale []string, unchecked []lint.Remark) string {
	var left []string
	for _, p := range r.Left {
		if !s.hidden(p.Path) {
			left = append(left, s.place(p))
		}
	}
	head := fmt.Sprintf("%s %s -> %s: %s in %s", sym.Kind, sym.Name, newName,
		words.Count(len(r.Edits), "place"), words.Count(len(r.Files), "file"))
	head += list(tally(r.Edits, s.show), 2*sideBudget, "find_symbol lists the references")
	for _, from := range slices.Sorted(maps.Keys(r.Moves)) {
		head += fmt.Sprintf("\n%s becomes %s", s.show(from), s.show(r.Moves[from]))
	}
	lines := slices.Concat(
		[]string{head},
		section("warning: generated files keep the old name:", stale, 2*sideBudget, "they are named when they fail to compile"),
		section("warning: where it is serialised the name changes too, and stored data and other programs do not follow:",
			s.remarks(r.Serialized), sideBudget, "find_symbol lists the declarations"),
		section("warning: the old name stays in files that its compiler does not see; change those that mean it:",
			s.mentions(ctx, sym, r.Examined), 3*sideBudget, "search_code finds them"),
	)
	notes := slices.Concat(
		section("these change with it:", s.listed(r.Coupled), sideBudget, "find_symbol lists the implementations"),
		section("the old name stays in comments or strings, where it may mean something else:",
			left, sideBudget/2, "search_code finds them"),
		s.notChecked(slices.Concat(r.Notes, unchecked)),
	)
	return message.Message{Text: strings.Join(lines, "\n"), Notes: notes}.Error()
}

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
