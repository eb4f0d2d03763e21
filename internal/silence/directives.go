package silence

import (
	"regexp"
	"slices"
	"strings"
)

// A reach is which lines a directive speaks for.
type reach int

const (
	sameLine reach = iota
	nextLine
	// nextBlock is the statement or declaration below, or the one that starts on its line.
	nextBlock
	// onwards goes on until the directive's closer.
	onwards
	wholeFile
)

// A directive is a comment, or an attribute, that tells a checker to say nothing.
type directive struct {
	name     string
	language *language
	reach    reach
	pattern  *regexp.Regexp
	closer   string
}

func directiveOf(l *language, name string, r reach, pattern, closer string) directive {
	return directive{name, l, r, regexp.MustCompile(pattern), closer}
}

var directives = []directive{
	directiveOf(&golang, "//nolint", nextBlock, `// ?nolint(?::\S+| |$)`, ""),
	directiveOf(&golang, "//lint:ignore", nextBlock, `//lint:ignore \S+`, ""),
	directiveOf(&golang, "//lint:file-ignore", wholeFile, `//lint:file-ignore \S+`, ""),
	directiveOf(&golang, "#nosec", nextBlock, `// ?#nosec\b`, ""),
	directiveOf(&golang, "//go:build ignore", wholeFile, `^//go:build ignore\b`, ""),
	directiveOf(&script, "@ts-ignore", nextLine, `/[/*]+ *@ts-ignore\b`, ""),
	directiveOf(&script, "@ts-expect-error", nextLine, `/[/*]+ *@ts-expect-error\b`, ""),
	directiveOf(&script, "@ts-nocheck", wholeFile, `// *@ts-nocheck\b`, ""),
	directiveOf(&script, "eslint-disable-line", sameLine, `/[/*] *(?:es|ox)lint-disable-line\b.*`, ""),
	directiveOf(&script, "eslint-disable-next-line", nextLine, `/[/*] *(?:es|ox)lint-disable-next-line\b.*`, ""),
	directiveOf(&script, "eslint-disable", onwards, `/[/*] *(?:es|ox)lint-disable(?:[ *].*|$)`, "lint-enable"),
	directiveOf(&script, "biome-ignore", nextBlock, `/[/*] *biome-ignore \S+`, ""),
	directiveOf(&script, "biome-ignore", onwards, `/[/*] *biome-ignore-(?:all|start) \S+`, "biome-ignore-end"),
	directiveOf(&python, "type: ignore", sameLine, `# *type: *ignore\b(?:\[.*?\])?`, ""),
	directiveOf(&python, "type: ignore", wholeFile, `^# *type: *ignore$`, ""),
	directiveOf(&python, "pyright: ignore", sameLine, `# *pyright: *ignore\b(?:\[.*?\])?`, ""),
	directiveOf(&python, "ty: ignore", sameLine, `# *ty: *ignore\b(?:\[.*?\])?`, ""),
	directiveOf(&python, "noqa", sameLine, `(?i)# *noqa\b(?:: ?[A-Z]+\d+(?:[, ]+[A-Z]+\d+)*)?`, ""),
	directiveOf(&python, "noqa", wholeFile, `^# *(?:ruff|flake8): *noqa\b.*`, ""),
	directiveOf(&python, "pylint: disable", nextBlock, `# *pylint: *disable\S*`, ""),
	directiveOf(&python, "mypy setting", wholeFile, `^# *mypy: *(?:ignore-errors|disable-error-code.*)`, ""),
	directiveOf(&python, "pyright setting", wholeFile, `^# *pyright:.*report\w+ *= *(?:false|none).*`, ""),
	directiveOf(&rust, "#[allow]", nextBlock, `#\[(?:allow|expect)\(.*`, ""),
	directiveOf(&rust, "#![allow]", onwards, `#!\[(?:allow|expect)\(.*`, ""),
	directiveOf(&shell, "shellcheck disable", nextBlock, `# *shellcheck .*disable=\S+`, ""),
	directiveOf(&clang, "NOLINT", sameLine, `\bNOLINT\b(?:\(.*?\))?`, ""),
	directiveOf(&clang, "NOLINTNEXTLINE", nextLine, `\bNOLINTNEXTLINE\b(?:\(.*?\))?`, ""),
	directiveOf(&clang, "NOLINTBEGIN", onwards, `\bNOLINTBEGIN\b(?:\(.*?\))?`, "NOLINTEND"),
}

// A cover is one use of a directive.
type cover struct {
	name, text     string
	line, from, to int
}

func (c cover) has(line int) bool { return c.from <= line && line <= c.to }

// directiveNotices finds the directives that now cover a squiggle's line, and did not.
func directiveNotices(c Change) (notices []Notice) {
	l := languageOf(c.Path)
	if l == nil || len(c.Squiggles) == 0 || c.After == nil {
		return nil
	}
	after := l.read(c.After)
	now := after.covers(l)
	if len(now) == 0 {
		return nil
	}
	before := l.read(c.Before)
	old, uses := before.covers(l), map[string]int{}
	for _, cover := range old {
		uses[cover.text]--
	}
	for _, cover := range now {
		uses[cover.text]++
	}
	if now = slices.DeleteFunc(now, func(c cover) bool { return uses[c.text] <= 0 }); len(now) == 0 {
		return nil
	}
	follow := follower(before, after)
	for _, squiggle := range c.Squiggles {
		from, to := follow(squiggle)
		for _, n := range now {
			had := slices.ContainsFunc(old, func(o cover) bool { return o.text == n.text && o.has(squiggle) })
			if whole := n.from == 0; !had && (whole || n.from <= to && from <= n.to) {
				notices = append(notices, Notice{c.Path, n.line, "a new " + n.name + " hides an error instead of fixing it", true})
				break
			}
		}
	}
	return notices
}

func (s *source) covers(l *language) (covers []cover) {
	for n := 1; n <= len(s.starts); n++ {
		text, code := s.line(s.text, n), s.line(s.code, n)
		if l == &rust && !strings.Contains(code, "#") || l != &rust && text == s.line(s.bare, n) {
			continue
		}
		for _, d := range directives {
			if d.language != l {
				continue
			}
			// An attribute is code, and all others are comments. Neither counts within a string.
			if at := d.pattern.FindStringIndex(text); at != nil && (l == &rust && s.code[s.starts[n-1]+at[0]] == '#' || l != &rust && s.bare[s.starts[n-1]+at[0]] == ' ') {
				c := cover{name: d.name, text: strings.TrimSpace(text[at[0]:at[1]]), line: n}
				c.from, c.to = s.extent(d, n)
				covers = append(covers, c)
			}
		}
	}
	return covers
}

// extent gives the lines that a directive on line n covers. They start at 0 if that is the whole file.
func (s *source) extent(d directive, n int) (from, to int) {
	code := strings.TrimSpace(s.line(s.code, n))
	alone := code == "" || strings.HasPrefix(code, "#[") && strings.HasSuffix(code, "]")
	next := s.nextCode(n)
	top := strings.TrimSpace(s.code[:s.starts[n-1]]) == ""
	switch {
	case d.reach == wholeFile,
		d.reach == nextBlock && alone && top && (d.language == &golang || d.language == &shell || d.language == &python):
		return 0, len(s.starts)
	case d.reach == nextLine:
		return n + 1, next
	case d.reach == nextBlock && alone:
		return n, s.blockEnd(next)
	case d.reach == onwards:
		if i := strings.Index(s.text[s.starts[n-1]:], d.closer); i > 0 {
			return n, s.lineAt(s.starts[n-1] + i)
		}
		return n, len(s.starts)
	}
	return n, n
}

// maxRewrite is the most lines that may replace a squiggle's and still count as its place.
const maxRewrite = 3

// follower gives a function from a line of before to the lines of after that it became, which may be none.
func follower(before, after *source) func(line int) (from, to int) {
	index := func(s *source) (keys []string, where map[string][]int) {
		keys, where = []string{""}, map[string][]int{}
		for n := 1; n <= len(s.starts); n++ {
			key := strings.TrimSpace(s.line(s.bare, n))
			keys, where[key] = append(keys, key), append(where[key], n)
		}
		return keys, where
	}
	keys, old := index(before)
	_, now := index(after)
	// A line is followed by its code, if that is there as often as it was.
	kept := func(line int) (int, bool) {
		if key := keys[line]; key != "" && len(old[key]) == len(now[key]) {
			i, _ := slices.BinarySearch(old[key], line)
			return now[key][i], true
		}
		return 0, false
	}
	return func(line int) (from, to int) {
		if line < 1 || line >= len(keys) {
			return 0, -1
		}
		if n, ok := kept(line); ok {
			return n, n
		}
		from, to = 1, len(after.starts)
		for above := line - 1; above >= 1; above-- {
			if n, ok := kept(above); ok {
				from = n + 1
				break
			}
		}
		for below := line + 1; below < len(keys); below++ {
			if n, ok := kept(below); ok {
				to = n - 1
				break
			}
		}
		var code []int
		for n := from; n <= to && len(code) <= maxRewrite; n++ {
			if after.line(after.code, n) != "" {
				code = append(code, n)
			}
		}
		if len(code) == 0 || len(code) > maxRewrite {
			return 0, -1
		}
		return code[0], code[len(code)-1]
	}
}
