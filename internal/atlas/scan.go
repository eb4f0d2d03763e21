package atlas

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// scan reads a file's declarations by the look of its lines, and takes its names for uses.
func (l *language) scan(name, text string) facts {
	f := facts{path: name, space: "\x00" + l.family, mentions: map[reference]bool{}}
	code := "\n" + l.code(text)
	f.starts = slices.ContainsFunc(l.start, func(mark string) bool { return strings.Contains(code, mark) })
	number := 0
	for line := range strings.Lines(code[1:]) {
		number++
		content := strings.TrimLeft(line, " \t")
		indent := line[:len(line)-len(content)]
		if content = strings.TrimSpace(content); content == "" {
			continue
		}
		if l.declaration != nil && len(indent)+3*strings.Count(indent, "\t") <= l.indent {
			if sym := l.declared(content); sym != nil {
				sym.file, sym.line = name, number
				f.declares = append(f.declares, sym)
			}
		}
		l.names(content, func(word string) { f.mentions[reference{f.space, word}] = true })
	}
	for _, sym := range f.declares {
		delete(f.mentions, reference{f.space, sym.name})
	}
	return f
}

// names visits the words of a line that are likely to be declared at the top of some file.
func (l *language) names(line string, visit func(string)) {
	const longestImport = 1000
	first, _, _ := strings.Cut(line, " ")
	imports := (first == "import" || first == "from" || first == "use") && len(line) <= longestImport
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return !isWordByte(r) && r != '.' }) {
		member := false
		for name := range strings.SplitSeq(word, ".") {
			plain := name != "" && (name[0] < 'A' || name[0] > 'Z')
			if isDistinct(name) && (!member || !plain) || imports && len(name) > 2 && !common[name] && l.isImported(line, name) {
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
func (l *language) isImported(line, word string) bool {
	if _, names, ok := strings.Cut(line, " import "); ok {
		line = names
	} else if l.family == "python" {
		return false
	}
	_, after, found := strings.Cut(line, word)
	return found && (after == "" || strings.ContainsAny(after[:1], " ,;})"))
}

var common = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`import from use type self super crate Error Exception Result Option Optional String Object Array List Map Set
		Vec Box Iter Iterator Item Default None Some Any Type Path File Record Promise Function Date size_t ssize_t
		Debug Display Clone Copy From Into Read Write HashMap HashSet Range Duration Arc Mutex Sync Send Task Event Element Buffer`) {
		set[word] = true
	}
	return set
}()

func (l *language) declared(line string) *symbol {
	groups := l.declaration.FindStringSubmatch(line)
	if groups == nil {
		return nil
	}
	sym := &symbol{}
	for i, group := range l.declaration.SubexpNames() {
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
	sym.kind, sym.name = strings.Clone(cmp.Or(sym.kind, "function")), clip(sym.name, 80)
	return sym
}

// code gives a text without its comments and strings, and with all its lines.
func (l *language) code(text string) string {
	var b strings.Builder
	special := l.quotes + l.comment[:1]
	for {
		i := strings.IndexAny(text, special)
		if i < 0 {
			return b.String() + text
		}
		b.WriteString(text[:i])
		raw := strings.HasSuffix(text[:i+1], `r#"`)
		text = text[i:]
		n := l.skip(text)
		if raw && l.family == "rust" {
			n = len(text)
			if end := strings.Index(text[1:], `"#`); end >= 0 {
				n = end + 3
			}
		} else if n == 0 {
			n = 1
			b.WriteByte(text[0])
		}
		b.WriteString(strings.Repeat("\n", strings.Count(text[:n], "\n")))
		text = text[n:]
	}
}

var rustQuote = regexp.MustCompile(`^'\\?"'`)

// skip gives the length of the comment or string at the start of a text, or 0.
func (l *language) skip(text string) int {
	through := func(open int, end string) int {
		if i := strings.Index(text[open:], end); i >= 0 {
			return open + i + len(end)
		}
		return len(text)
	}
	switch quote := text[0]; {
	case strings.HasPrefix(text, l.comment):
		return through(1, "\n")
	case l.comment == "//" && strings.HasPrefix(text, "/*"):
		return through(2, "*/")
	case quote == l.comment[0]:
		return 0
	case l.family == "rust" && quote == '\'': // most start a lifetime
		return len(rustQuote.FindString(text[:min(len(text), 4)]))
	case strings.HasPrefix(text, `"""`) || strings.HasPrefix(text, "'''"):
		return through(3, text[:3])
	}
	// Most strings end with their line, so that a quote that starts none hides little.
	for i := 1; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if text[i] == text[0] || text[i] == '\n' && text[0] != '`' && l.family != "rust" {
			return i + 1
		}
	}
	return len(text)
}
