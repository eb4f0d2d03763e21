package silence

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/lang"
	"squiggle/internal/linemap"
)

// patterns are those of all suppressions, compiled.
var patterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	compiled := map[string]*regexp.Regexp{}
	for _, l := range lang.All {
		for _, d := range l.Suppressions {
			compiled[d.Pattern] = regexp.MustCompile(d.Pattern)
		}
	}
	return compiled
})

// A cover is one use of a directive.
type cover struct {
	name, text     string
	line, from, to int
}

func (c cover) has(line int) bool { return c.from <= line && line <= c.to }

// directiveNotices finds the directives that now cover a squiggle's line, and did not.
func directiveNotices(c Change) (notices []Notice) {
	l := lang.Of(c.Path)
	if l.Suppressions == nil || len(c.Squiggles) == 0 || c.After == nil {
		return nil
	}
	after := newSource(l, c.After)
	now := after.covers(l)
	if len(now) == 0 {
		return nil
	}
	before := newSource(l, c.Before)
	old, uses := before.covers(l), map[string]int{}
	for _, cover := range old {
		uses[cover.text]--
	}
	for _, cover := range now {
		uses[cover.text]++
	}
	now = slices.DeleteFunc(now, func(c cover) bool { return uses[c.text] <= 0 })
	if len(now) == 0 {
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

func (s *source) covers(l *lang.Language) (covers []cover) {
	for n := 1; n <= len(s.starts); n++ {
		text, start := s.line(s.text, n), s.starts[n-1]
		commented := text != s.line(s.bare, n)
		for _, d := range l.Suppressions {
			if !commented && !d.Attribute {
				continue
			}
			// Neither an attribute nor a comment counts within a string.
			at := patterns()[d.Pattern].FindStringIndex(text)
			if at != nil && (d.Attribute && s.code[start+at[0]] != ' ' || !d.Attribute && s.bare[start+at[0]] == ' ') {
				c := cover{name: d.Name, text: strings.TrimSpace(text[at[0]:at[1]]), line: n}
				c.from, c.to = s.extent(d, n)
				covers = append(covers, c)
			}
		}
	}
	return covers
}

// extent gives the lines that a directive on line n covers. They start at 0 if that is the whole file.
func (s *source) extent(d lang.Suppression, n int) (from, to int) {
	code := strings.TrimSpace(s.line(s.code, n))
	alone := code == "" || strings.HasPrefix(code, "#[") && strings.HasSuffix(code, "]")
	next := s.nextCode(n)
	if strings.HasPrefix(code, "@") && d.Attribute { // Java's covers a declaration, wherever that starts
		next = n
		for next < len(s.starts) && annotations().FindString(s.line(s.code, next)) == s.line(s.code, next) {
			next++
		}
		return n, s.blockEnd(next)
	}
	top := strings.TrimSpace(s.code[:s.starts[n-1]]) == ""
	switch {
	case d.Scope == lang.File, d.Scope == lang.BlockOrFile && alone && top:
		return 0, len(s.starts)
	case d.Scope == lang.NextLine:
		return n + 1, next
	case (d.Scope == lang.Block || d.Scope == lang.BlockOrFile) && alone:
		return n, s.blockEnd(next)
	case d.Scope == lang.Region:
		if i := strings.Index(s.text[s.starts[n-1]:], d.Until); i > 0 {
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
	m := linemap.New(before.codeLines(), after.codeLines())
	return func(line int) (from, to int) {
		text := linemap.At(m.Old, line)
		place, kept := m.Forward(line)
		if kept {
			return place.From, place.From
		}
		for n, now := range m.New {
			if now != text || text == "" {
				continue
			}
			if _, moved := m.Written(n + 1); moved {
				return n + 1, n + 1
			}
		}
		var code []int
		for n := place.From; n < place.To && len(code) <= maxRewrite; n++ {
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
