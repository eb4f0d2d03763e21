package access

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/git-pkgs/gitignore"
)

// A rule is one entry of a permissions list, or of Protect or Secret, applied from one folder.
type rule struct {
	text       string // as written, such as "Read(./.env)"
	source     string // the settings file
	needsTrust bool   // as in grant
	glob       bool   // it is written for doublestar, and not as a line of a .gitignore

	base    string                            // folded; "" is the top of the file system
	pattern func(rel string, isDir bool) bool // nil matches base and all under it
	needle  string                            // is in every path that pattern matches, and is far quicker to look for
}

type rules []rule

// match returns a rule that covers the target under any of its names, or nil.
func (rs rules) match(t target) *rule {
	for _, name := range t.names {
		if r := rs.matchName(fold(name), t.isDir); r != nil {
			return r
		}
	}
	return nil
}

func (rs rules) matchName(folded string, isDir bool) *rule {
	for i := range rs {
		if rs[i].covers(folded, isDir) {
			return &rs[i]
		}
	}
	return nil
}

func (r *rule) covers(folded string, isDir bool) bool {
	rest, ok := strings.CutPrefix(folded, r.base)
	ok = ok && (r.base == "" || rest == "" || rest[0] == '/')
	if !ok || r.pattern == nil {
		return ok
	}
	return rest != "" && strings.Contains(rest, r.needle) && r.pattern(strings.TrimPrefix(rest, "/"), isDir)
}

// touching returns the rules that can cover something under a folder.
func (rs rules) touching(dir string) rules {
	dir = fold(dir)
	return slices.DeleteFunc(slices.Clone(rs), func(r rule) bool { return !holds(dir, r.base) && !holds(r.base, dir) })
}

// reach says how far down a relative pattern applies.
type reach int

const (
	// asAllow is plain gitignore: a pattern with a slash inside holds only at the top.
	asAllow reach = iota
	// asDeny also has "name/**" hold at any depth.
	asDeny
	// anyDepth has every pattern hold at any depth. The host also applies a
	// deny or ask rule from the shell's current folder, which is not known here.
	anyDepth
)

// anchors are the folders that the patterns of one settings file start from.
type anchors struct {
	source     string
	needsTrust bool
	home       string   // for "~/x"
	slash      []string // for "/x"
	relative   []string // for "x" and "./x"
}

// compile returns the rules of one list that name a tool.
func (a anchors) compile(list []string, reach reach, tool string) rules {
	var compiled rules
	for i, text := range list {
		pattern, ok := parseRule(text, tool)
		if !ok || strings.HasPrefix(pattern, "!") {
			continue
		}
		r := rule{text: text, source: a.source, needsTrust: a.needsTrust}
		switch {
		case pattern == "*":
			compiled = append(compiled, r)
		case strings.HasPrefix(pattern, "//"):
			compiled = append(compiled, r.anchored(topOf(pattern[1:]))...)
		case strings.HasPrefix(pattern, "~/"):
			compiled = append(compiled, r.anchored(a.home, pattern[1:])...)
		case strings.HasPrefix(pattern, "/"):
			for _, dir := range a.slash {
				compiled = append(compiled, r.anchored(dir, pattern)...)
			}
		default:
			r.setPattern(relativePattern(pattern, reach), exceptions(list[i+1:], tool))
			for _, dir := range a.relative {
				r.base = fold(dir)
				compiled = append(compiled, r)
			}
		}
	}
	return compiled
}

// parseRule returns the pattern of "Tool(pattern)", or "*" for a bare "Tool", if it names the tool.
func parseRule(text string, tool string) (pattern string, ok bool) {
	name, pattern, hasPattern := strings.Cut(strings.TrimSpace(text), "(")
	if !hasPattern {
		matched, _ := path.Match(name, tool)
		return "*", matched
	}
	pattern, closed := strings.CutSuffix(pattern, ")")
	return pattern, closed && pattern != "" && name == tool
}

// exceptions returns the "!" patterns of a list. They take back only from relative patterns before them in it.
func exceptions(list []string, tool string) (lines []string) {
	for _, text := range list {
		if pattern, ok := parseRule(text, tool); ok && strings.HasPrefix(pattern, "!") {
			lines = append(lines, pattern)
		}
	}
	return lines
}

func relativePattern(pattern string, reach reach) string {
	pattern = strings.TrimPrefix(pattern, "./")
	if strings.HasPrefix(pattern, "#") {
		pattern = `\` + pattern
	}
	if reach != asAllow {
		pattern = strings.TrimSuffix(pattern, "/**")
	}
	if reach == anyDepth {
		pattern = "**/" + pattern
	}
	return pattern
}

func (r *rule) setPattern(pattern string, exceptions []string) {
	pattern = foldText(pattern)
	r.needle = needleOf(pattern)
	if r.glob {
		tree := strings.TrimPrefix(pattern, "/") + "/**"
		r.pattern = func(rel string, _ bool) bool { return doublestar.MatchUnvalidated(tree, rel) }
	} else {
		r.pattern = matcherOf(append([]string{pattern}, exceptions...)).MatchPath
	}
}

// needleOf returns a run of plain text that is in every match of a pattern.
func needleOf(pattern string) (needle string) {
	if i := strings.IndexAny(pattern, "[{"); i >= 0 {
		pattern = pattern[:i]
	}
	for run := range strings.FieldsFuncSeq(pattern, func(c rune) bool { return strings.ContainsRune("*?/\\ \r\n", c) }) {
		if len(run) > len(needle) {
			needle = run
		}
	}
	return needle
}

func matcherOf(lines []string) *gitignore.Matcher {
	m := gitignore.New("")
	m.AddPatterns([]byte(foldText(strings.Join(lines, "\n"))), "")
	return m
}

// anchored applies r to a pattern that starts with a slash, from dir. The
// pattern's literal start may pass through links, so it also holds where they lead.
func (r rule) anchored(dir, pattern string) rules {
	if dir == "" {
		return nil
	}
	literal, special := strings.TrimSuffix(pattern, "/**"), `*?[\`
	if r.glob {
		special += "{"
	}
	if i := strings.IndexAny(literal, special); i >= 0 {
		i = strings.LastIndexByte(literal[:i], '/')
		r.setPattern(literal[i:], nil)
		literal = literal[:i]
	}
	var compiled rules
	for _, base := range bothForms(dir + literal) {
		r.base = fold(base)
		compiled = append(compiled, r)
	}
	return compiled
}
