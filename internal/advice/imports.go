package advice

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/internal/linemap"
	"squiggle/lint"
)

// An importSearch is for the imports that would give a file a name.
type importSearch struct {
	tree       lint.Tree
	file, name string
	// extension is what the project's relative imports end with.
	extension string
}

// imports gives the ways in which the project imports a name already or, if there are none, the modules that provide it.
func imports(tree lint.Tree, d lint.Diagnostic, name string) (fixes []lint.Fix) {
	const mostFiles = 5000
	family := lang.Of(d.Path).Family
	style, known := importStyles[family]
	text, _ := tree.Read(d.Path) // one that cannot be read has no such line
	lines := linemap.Split(text)
	line := linemap.At(lines, d.Line)
	start := min(max(d.Col-1, 0), len(line))
	if !known || name == "" || !strings.HasPrefix(line[start:], name) || strings.HasSuffix(line[:start], ".") {
		return nil
	}
	compile := func(pattern string) *regexp.Regexp {
		return regexp.MustCompile(strings.ReplaceAll(pattern, "NAME", regexp.QuoteMeta(name)))
	}
	first := 0
	if style.after != "" {
		first = slices.IndexFunc(lines, compile(style.after).MatchString) + 1
	}
	at := slices.IndexFunc(lines[first:], compile(style.before).MatchString)
	files := lint.Matching(tree, tree.Folders(), func(f string) bool { return family.Has(f) && f != d.Path && !lang.IsForeign(f) })
	if at < 0 || len(files) > mostFiles {
		return nil
	}
	at += first
	s := &importSearch{tree: tree, file: d.Path, name: name}
	for _, statement := range s.find(files, style, compile(style.used), compile(style.declared)) {
		help := "add `" + statement + "` at line " + strconv.Itoa(at+1)
		fixes = append(fixes, lint.Fix{Help: help, Edit: lint.Edit{Line: at + 1, Col: 1, New: statement + "\n"}})
	}
	return fixes
}

var relativeImport = lazy.Regexp(`from ["']\.\.?/[^"']*?(\.[cm]?[jt]s)?["']`)

func (s *importSearch) find(files []string, style importStyle, used, declared *regexp.Regexp) []string {
	copied, provided := map[string]bool{}, map[string]bool{}
	var providers [][]string
	styleKnown := false
	for _, other := range append([]string{s.file}, files...) {
		text, _ := s.tree.Read(other) // one that cannot be read provides nothing
		if m := relativeImport().FindSubmatch(text[:min(len(text), 2<<10)]); m != nil && !styleKnown {
			s.extension, styleKnown = string(m[1]), true
		}
		if other == s.file || !bytes.Contains(text, []byte(s.name)) {
			continue
		}
		if m := used.FindStringSubmatch(string(text)); m != nil && style.used != "" {
			copied[style.copy(s, other, m)] = true
		} else if m := declared.FindStringSubmatch(string(text)); m != nil {
			providers = append(providers, append([]string{other}, m...))
		}
	}
	if len(copied) > 0 {
		return slices.Sorted(maps.Keys(copied))
	}
	for _, p := range providers {
		provided[style.provide(s, p[0], p[1:])] = true
	}
	for module, names := range style.library {
		if names.Has(s.name) {
			provided[style.format(module, s.name)] = true
		}
	}
	return slices.Sorted(maps.Keys(provided))
}
