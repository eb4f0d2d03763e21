package repomap

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/lang"
	"squiggle/internal/words"
)

// declarations are the registry's patterns, compiled.
var declarations = sync.OnceValue(func() map[*lang.Outline]*regexp.Regexp {
	compiled := map[*lang.Outline]*regexp.Regexp{}
	for _, l := range lang.All {
		if l.Outline != nil {
			compiled[l.Outline] = regexp.MustCompile(l.Outline.Declaration)
		}
	}
	return compiled
})

// scan reads a file's declarations by the look of its lines, and takes its names for uses.
func scan(name, text string) facts {
	l := lang.Of(name)
	f := facts{path: name, space: "\x00" + string(l.Family), mentions: map[reference]bool{}}
	code, _, _ := l.Syntax.Strip(text)
	code = "\n" + code
	f.starts = !l.IsHeader(name) && slices.ContainsFunc(l.Outline.Main, func(mark string) bool {
		return strings.Contains(code, mark) || strings.HasPrefix(text, mark)
	})
	declares := l.Headers == "" || l.IsHeader(name)
	number := 0
	for line := range strings.Lines(code[1:]) {
		number++
		content := strings.TrimLeft(line, " \t")
		indent := line[:len(line)-len(content)]
		content = strings.TrimSpace(content)
		if content == "" {
			continue
		}
		if declares && len(indent)+3*strings.Count(indent, "\t") <= l.Outline.Indent {
			if sym := symbolIn(declarations()[l.Outline], content); sym != nil {
				sym.file, sym.line = name, number
				f.declares = append(f.declares, sym)
			}
		}
		visitNames(l, content, func(word string) { f.mentions[reference{f.space, word}] = true })
	}
	for _, sym := range f.declares {
		delete(f.mentions, reference{f.space, sym.name})
	}
	return f
}

// visitNames visits the words of a line that are likely to be declared at the top of some file.
func visitNames(l *lang.Language, line string, visit func(string)) {
	const longestImport = 1000
	first, _, _ := strings.Cut(line, " ")
	imports := (first == "import" || first == "from" || first == "use") && len(line) <= longestImport
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return !isWordByte(r) && r != '.' }) {
		member := false
		for name := range strings.SplitSeq(word, ".") {
			plain := name != "" && (name[0] < 'A' || name[0] > 'Z')
			if isDistinct(name) && (!member || !plain) || imports && len(name) > 2 && !common[name] && isImported(l, line, name) {
				visit(name)
			}
			member = true
		}
	}
}

func isWordByte(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// isDistinct reports whether a name is unlikely to be that of something else: a variable, a method, or the language's own.
func isDistinct(name string) bool {
	return len(name) > 2 && !common[name] && strings.ContainsFunc(name, func(r rune) bool { return r == '_' || 'A' <= r && r <= 'Z' })
}

// isImported reports whether a word of an import is what it brings in, and not part of the path to that.
func isImported(l *lang.Language, line, word string) bool {
	if _, names, ok := strings.Cut(line, " import "); ok {
		line = names
	} else if l.Family == lang.Python {
		return false
	}
	_, after, found := strings.Cut(line, word)
	return found && (after == "" || strings.ContainsAny(after[:1], " ,;})"))
}

var common = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`import from use type self super crate Error Exception Result Option Optional String
		Object Array List Map Set Vec Box Iter Iterator Item Default None Some Any Type Path File Record Promise Function Date
		size_t ssize_t Debug Display Clone Copy From Into Read Write HashMap HashSet Range Duration Arc Mutex Sync Send Task
		Event Element Buffer`) {
		set[word] = true
	}
	return set
}()

func symbolIn(declaration *regexp.Regexp, line string) *symbol {
	groups := declaration.FindStringSubmatch(line)
	if groups == nil {
		return nil
	}
	sym := &symbol{}
	for i, group := range declaration.SubexpNames() {
		switch group {
		case "kind":
			sym.kind = cmp.Or(sym.kind, groups[i])
		case "name":
			sym.name = cmp.Or(sym.name, groups[i])
		}
	}
	if sym.kind == "" && line[0] == '}' {
		sym.kind = "typedef"
	} else if sym.kind == "" && strings.HasPrefix(line, "typedef") { // of a function, whose result this is
		return nil
	}
	sym.kind, sym.name = strings.Clone(cmp.Or(sym.kind, "function")), words.Line(sym.name, 80)
	return sym
}
