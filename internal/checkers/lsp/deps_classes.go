package lsp

import (
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// classLanguage completes the adapter of Java or C#.
func classLanguage(syntax *lang.Syntax, l language) *language {
	l.outline = outline.Classes
	l.keys = func(lint.Tree, []string) func(string) []string { return func(string) []string { return nil } }
	l.byName, l.findsUnsaved, l.hidesEmpty, l.copyable, l.limit = true, true, true, true, 2000
	l.naming.syntax, l.naming.strict, l.naming.plain, l.naming.linked = syntax, true, true, true
	l.naming.overriding, l.naming.extending = inheritance(false), inheritance(true)
	l.naming.topLevel = lazy.Regexp(`(?m)^[ \t]*(?:[a-z]+ )*?` + outline.TypeDeclaration)
	l.naming.declares = func(before, _ string) bool { return !classUse().MatchString(before) }
	return &l
}

var classUse = lazy.Regexp(`([=!|+\-/(]|=>|\b(return|new))\s*$|^\s*(import|using) `)

// passNames carries changed names to the files that spell them.
func (s *impact) passNames(names map[string]bool) {
	for name := range names {
		if !grow(s.spread, []string{name}) || strings.HasPrefix(name, outline.PackageMark) && len(s.spelling(name)) > 0 {
			continue
		}
		for _, file := range s.spelling(strings.TrimPrefix(strings.TrimPrefix(name, outline.MemberMark), outline.PackageMark)) {
			s.mark(file, []string{name})
		}
	}
}

func (x *index) spelling(word string) (files []string) {
	for file, o := range x.outlines {
		if o.Spells(word) {
			files = append(files, file)
		}
	}
	return files
}
