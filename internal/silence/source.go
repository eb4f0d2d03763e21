package silence

import (
	"path"
	"regexp"
	"sort"
	"strings"
)

// A language says how to tell code from comments and strings.
type language struct {
	hashComments bool
	// quotes open strings that end with their line, and long those that need not.
	quotes string
	long   []string
	// tests finds the tests and skips in a file. It is nil if they are not known.
	tests func(*source) suite
	// testFile matches the paths that can hold tests.
	testFile *regexp.Regexp
}

var golang, script, python, rust, shell, clang language

func init() { // the functions refer back to the languages
	golang = language{quotes: `"'`, long: []string{"`"}, tests: goTests, testFile: regexp.MustCompile(`_test\.go$`)}
	script = language{quotes: `"'`, long: []string{"`"}, tests: scriptTests, testFile: regexp.MustCompile(`[._-](?:test|spec|cy)\.\w+$|(?:^|/)(?:__tests__|tests?|spec)[/.]`)}
	python = language{hashComments: true, quotes: `"'`, long: []string{`"""`, `'''`}, tests: pythonTests, testFile: regexp.MustCompile(`(?:^|/)(?:test_[^/]*|[^/]*_test|tests?)\.py$`)}
	rust = language{long: []string{`"`}, tests: rustTests, testFile: regexp.MustCompile(``)}
	shell = language{hashComments: true, quotes: `"'`}
	clang = language{quotes: `"'`}
}

func languageOf(name string) *language {
	switch path.Ext(name) {
	case ".go":
		return &golang
	case ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte":
		return &script
	case ".py", ".pyi":
		return &python
	case ".rs":
		return &rust
	case ".sh", ".bash":
		return &shell
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp":
		return &clang
	}
	return nil
}

// A source is a file's text, and two views of the same length and lines.
type source struct {
	text string
	// code has spaces for comments and for what is between quotes; bare has them for comments only.
	code, bare string
	starts     []int // of lines
	// broken is set if a comment or a string does not end, so that code lacks the rest of the file.
	broken bool
}

func (l *language) read(text []byte) *source {
	s := &source{text: string(text), starts: []int{0}}
	code, bare := []byte(s.text), []byte(s.text)
	for i := 0; i < len(text); {
		end, quote := l.literal(s.text, i)
		if end < 0 {
			s.broken, end = true, len(text)
		}
		for j := i + quote; j < end-quote; j++ {
			if text[j] != '\n' {
				if code[j] = ' '; quote == 0 {
					bare[j] = ' '
				}
			}
		}
		i = max(end, i+1)
	}
	for i, b := range text {
		if b == '\n' {
			s.starts = append(s.starts, i+1)
		}
	}
	s.code, s.bare = string(code), string(bare)
	return s
}

var (
	rustRaw  = regexp.MustCompile(`^r(#*)"`)
	rustChar = regexp.MustCompile(`^'(?:\\.[^'\n]{0,8}|[^\\'\n])'`)
	// pattern is a JavaScript regular expression, which may hold quotes.
	pattern = regexp.MustCompile(`^/(?:\\.|\[(?:\\.|[^\]\n])*\]|[^/\n\\\[])+/`)
)

// literal gives the end of a comment or string that starts at i, and the width of its quotes.
// The end is i if none does, and -1 if it has no end.
func (l *language) literal(text string, i int) (end, quote int) {
	rest := text[i:]
	if b := rest[0]; b != '"' && b != '\'' && b != '`' && b != '/' && b != '#' && (b != 'r' || l != &rust) {
		return i, 0
	}
	after := func(from int, closer string) int {
		if n := strings.Index(rest[from:], closer); n >= 0 {
			return i + from + n + len(closer)
		}
		return -1
	}
	near := rest[:min(len(rest), 300)]
	switch {
	case l.hashComments && rest[0] == '#' && (l != &shell || i == 0 || text[i-1] <= ' '), !l.hashComments && strings.HasPrefix(rest, "//"):
		line, _, _ := strings.Cut(rest, "\n")
		return i + len(line), 0
	case !l.hashComments && strings.HasPrefix(rest, "/*"):
		return after(2, "*/"), 0
	case l == &golang && rest[0] == '`':
		return after(1, "`"), 1
	case l == &rust && rest[0] == '\'':
		return i + len(rustChar.FindString(near)), 1
	case l == &rust && rest[0] == 'r' && len(rest) > 1 && (rest[1] == '#' || rest[1] == '"'):
		if m := rustRaw.FindStringSubmatch(near); m != nil {
			return after(len(m[0]), `"`+m[1]), 1
		}
	case l == &script && rest[0] == '/':
		if before := strings.TrimRight(text[max(i-80, 0):i], " \t\r\n"); before == "" || strings.Contains("(,=:[!&|?;{", before[len(before)-1:]) {
			return i + len(pattern.FindString(near)), 1
		}
	}
	for _, q := range l.long {
		if strings.HasPrefix(rest, q) {
			return closing(text, i+len(q), q, true), len(q)
		}
	}
	if strings.Contains(l.quotes, rest[:1]) {
		return max(closing(text, i+1, rest[:1], false), i), 1 // one that does not end is an apostrophe
	}
	return i, 0
}

// maxString is the longest that a string on one line is taken to be.
const maxString = 4096

// closing gives the offset after the quote that ends a string, or -1.
func closing(text string, from int, quote string, long bool) int {
	depth := 0 // of ${ } in a template, in which there may be more templates
	for i := from; i < len(text) && (long || text[i] != '\n' && i-from < maxString); i++ {
		switch {
		case text[i] == '\\':
			i++
		case quote == "`" && (strings.HasPrefix(text[i:], "${") || depth > 0 && text[i] == '{'):
			if depth++; text[i] == '$' {
				i++
			}
		case depth > 0 && text[i] == '}':
			depth--
		case depth == 0 && strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		}
	}
	return -1
}

// lineAt gives the one-based line of an offset.
func (s *source) lineAt(offset int) int { return sort.SearchInts(s.starts, offset+1) }

// line gives a line of one of the views, without its end.
func (s *source) line(view string, n int) string {
	if n < 1 || n > len(s.starts) {
		return ""
	}
	line, _, _ := strings.Cut(view[s.starts[n-1]:], "\n")
	return strings.TrimRight(line, " \t\r")
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// blockEnd gives the last line of the statement or declaration that starts on a line, going by indentation.
func (s *source) blockEnd(first int) int {
	depth, last := indent(s.line(s.code, first)), first
	for n := first + 1; n <= len(s.starts); n++ {
		line := s.line(s.code, n)
		if line == "" {
			continue
		}
		if at := indent(line); at <= depth && !strings.Contains(")]}{\"'`", line[at:at+1]) && line[at:] != "where" || at < depth && !strings.Contains("\"'`", line[at:at+1]) {
			break
		}
		last = n
	}
	return last
}

// nextCode gives the first line after n that has code other than an attribute or a decorator.
func (s *source) nextCode(n int) int {
	for n++; n < len(s.starts); n++ {
		if line := strings.TrimSpace(s.line(s.code, n)); line != "" && !strings.HasPrefix(line, "#[") {
			break
		}
	}
	return n
}
