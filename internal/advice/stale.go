package advice

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/generated"
	"squiggle/internal/lang"
	"squiggle/internal/linemap"
	"squiggle/internal/words"
	"squiggle/lint"
)

// regenerate says what to do about a file, if that is generated.
func (a adviser) regenerate(name string) string {
	if name == "" {
		return ""
	}
	f, ok := generated.Of(a.tree, name)
	if !ok {
		return ""
	}
	return f.Describe(name) + " and may be stale; " + f.Regenerate(a.tree)
}

// generatedImport gives the generated file that a diagnostic's own imports, if the message names it or one of its declarations.
func (a adviser) generatedImport(d lint.Diagnostic) string {
	l := lang.Of(d.Path)
	if l.Family != lang.Script && l.Family != lang.Python {
		return ""
	}
	text, _ := a.tree.Read(d.Path) // one that cannot be read imports nothing
	imported := map[string]bool{}
	for _, i := range l.Imports(string(text)) {
		for _, part := range strings.FieldsFunc(i.Path+"."+i.Name, func(r rune) bool { return r == '.' || r == '/' }) {
			imported[part] = true
		}
	}
	named := func(name string) bool { return len(words.Offsets(d.Message, name)) > 0 }
	for _, name := range lint.Matching(a.tree, a.tree.Folders(), func(name string) bool { return imported[stem(name)] && l.Family.Has(name) }) {
		if _, ok := generated.Of(a.tree, name); !ok {
			continue
		}
		text, _ := a.tree.Read(name)
		declaresNamed := func(line string) bool {
			declared := firstGroup(declaresType(), line)
			return declared != "" && named(declared)
		}
		if named(stem(name)) || slices.ContainsFunc(linemap.Split(text), declaresNamed) {
			return name
		}
	}
	return ""
}

var declaresType = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:export +)?(?:declare +)?(?:class|interface|type|enum) +(\w+)`)
})

// stem is the name by which a module's file is imported.
func stem(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	if name == "index" || name == "__init__" {
		return path.Base(path.Dir(file))
	}
	return name
}
