package lsp

import (
	"path"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/internal/lang"
)

var pythonNaming = naming{
	syntax: &lang.PythonSyntax,
	declares: func(before, after string) bool {
		return pythonDeclarer().MatchString(before) || pythonTarget().MatchString(before) && pythonBinder().MatchString(after)
	},
	topLevel: lazy.Regexp(`(?m)^[ \t]*(?:async )?(def|class) (\w+)`),
	home:     func(file, _ string) string { return strings.TrimSuffix(file, "i") },
	reserved: "False None True and as assert async await break class continue def del elif else except finally for from global if " +
		"import in is lambda nonlocal not or pass raise return try while with yield",
	strict: true, plain: true,
	soft:       "case match type",
	base:       lazy.Regexp(`[(,]\s*(?:\w+\.)*(_*[A-Z]\w*)`),
	foreign:    ".ipynb .pyx",
	lookup:     lazy.Regexp(`\b((get|set|has|del)attr|patch|patch\.object|attrgetter|methodcaller)\([^()]*$|__slots__\s*=[^=)\]]*$`),
	fixed:      fixedInPython,
	overriding: pythonOverrides,
}

var (
	pythonDeclarer = lazy.Regexp(`\b(def|class|type)\s+$`)
	pythonTarget   = lazy.Regexp(`(^|[:;=])[\w\s,.(]*$`)
	pythonBinder   = lazy.Regexp(`^\s*:|^[\w\s,.)]*=[^=]`)
	pytestFixture  = lazy.Regexp(`(?m)^\s*@[\w.]*fixture\b`)
)

func fixedInPython(d declaration, header, newName string) string {
	special := func(name string) bool { return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") }
	isTest := func(name string) bool { return strings.HasPrefix(strings.ToLower(name), "test") }
	switch {
	case special(d.name) || special(newName):
		return "Python looks for names like __this__ by itself"
	case strings.HasPrefix(newName, "__") && !strings.HasPrefix(d.name, "__"):
		return "within a class, Python rewrites a name that starts with two underscores"
	case pytestFixture().MatchString(header):
		return "pytest passes a fixture to the parameters that have its name"
	case strings.Contains(path.Base(d.file), "test") && isTest(d.name) && !isTest(newName) && d.kind != "variable":
		return "it would no longer be run as a test"
	}
	return ""
}

// An override is a member, and one of the same name that its class inherits.
type override struct{ member, base spot }

// pythonOverrides gives each class that declares a member a method that looks the name up
// in its bases, and asks where that leads. Python's servers have no request for this.
func pythonOverrides(n *navigation, name string) (list []override, err error) {
	probes, members, asked, seen := patch{}, map[spot][]spot{}, map[spot][]int{}, fileSet{}
	for _, m := range n.mentions(name, n.lang.isSource) {
		if m.zone != inCode || seen[m.file] || !n.lang.naming.declares(m.before, m.after) {
			continue
		}
		seen[m.file] = true
		text := n.text(m.file).text
		for _, c := range classesWith(text, name) {
			at, probe := spot{m.file, c.body}, "def _probe(self): "
			for _, base := range c.bases {
				probe += base + "."
				asked[at] = append(asked[at], len(probe))
				probe += name + "; "
			}
			probes[at] = replacement{text: probe + "\n" + string(lineBefore(text, c.body))}
			for _, offset := range c.members {
				members[at] = append(members[at], spot{m.file, offset})
			}
		}
	}
	probed := n.apply(probes)
	var questions []mention
	classOf := map[spot]spot{}
	for at, offsets := range asked {
		for _, offset := range offsets {
			question := spot{at.file, probed.forward(at).at + offset}
			questions, classOf[question] = append(questions, mention{spot: question}), at
		}
	}
	probed.visitMentions(questions, func(s *server, m mention) error {
		bases, err := probed.definitions(s, m.spot, name)
		for _, base := range filter(bases, func(at spot) bool { return probed.spells(at, name) }) {
			for _, member := range members[classOf[m.spot]] {
				list = append(list, override{member, probed.back(base)})
			}
		}
		return err
	})
	if err := probed.firstGap(); err != nil {
		return nil, err
	}
	slices.SortFunc(list, func(a, b override) int { return compareSpots(a.member, b.member) })
	return list, nil
}

// A class has the offsets of a class's body and of its declarations of one name, and expressions for its bases.
type class struct {
	body    int
	members []int
	bases   []string
}

// classesWith lists the classes that have bases and declare a name.
func classesWith(text []byte, name string) (classes []class) {
	list, _ := lang.PythonSyntax.Tree(string(text)) // A broken file is refused for its syntax.
	lines := outline.PythonLines(list)
	for i, head := range lines {
		if head[0].Text != "class" || !head.Has("(") {
			continue
		}
		c := class{bases: basesOf(head)}
		for _, line := range lines[i+1:] {
			if line[0].Indent <= head[0].Indent {
				break
			}
			first := lines[i+1][0]
			for j, t := range line {
				direct := line[0].Indent == first.Indent && (line.At(j-1).In("def class") || j == 0 && line.At(1).In(": ="))
				if t.Text == name && (direct || j == 2 && line[0].Text == "self" && line.At(3).In(": =")) {
					c.body, c.members = first.Offset, append(c.members, t.Offset)
				}
			}
		}
		if len(c.members) > 0 {
			classes = append(classes, c)
		}
	}
	return classes
}

// basesOf gives each base of a class as an instance, which has all kinds of attributes, and as a class, which may be abstract.
func basesOf(head lang.Tree) (bases []string) {
	open := head.Index("(")
	for i := open + 1; i < open+head[open].Span; i = head.After(i) {
		end := i
		for head[end].IsWord() || head[end].Text == "." {
			end++
		}
		if head[i-1].In("( ,") && end > i && head[end].In(", ) [") {
			bases = append(bases, dotted(head[i:end]), dotted(head[i:end])+"()")
		}
	}
	return bases
}

var exportList = lazy.Regexp(`(?m)^__all__\b[^=(\n]*(?:=\s*[\[(]|\()[^\])]*\z`)

// isExport reports whether a mention is an entry of __all__, which not every server renames.
func (n *navigation) isExport(m mention) bool {
	return m.quoted() && exportList().Match(n.text(m.file).text[:m.at])
}

func dotted(list lang.Tree) string { return strings.ReplaceAll(list.String(), " ", "") }
