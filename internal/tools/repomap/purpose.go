package repomap

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
)

// purpose gives the sentence in which a folder's own files say what it is for, or "".
// At the root, a README comes before a package comment.
func purpose(s Scope, f *folder) string {
	ways := []func(Scope, *folder) string{goPurpose, manifestPurpose, modulePurpose, readmePurpose}
	if f.path == "." {
		ways = []func(Scope, *folder) string{manifestPurpose, readmePurpose, goPurpose, modulePurpose}
	}
	for _, way := range ways {
		if text := firstSentence(way(s, f)); text != "" && !isNotice().MatchString(text) {
			return preamble().ReplaceAllString(text, "")
		}
	}
	return ""
}

var preamble = lazy.Regexp(`^This (Maven )?(package|crate|module|folder|directory|library) (is )?`)

var isNotice = lazy.Regexp(`(?i)^(copyright|spdx-|licensed|\(c\)|code generated|add your description)`)

func goPurpose(s Scope, f *folder) string {
	var names []string
	for _, file := range f.files {
		if path.Ext(file.Path) == ".go" && !strings.HasSuffix(file.Path, "_test.go") {
			names = append(names, file.Path)
		}
	}
	likely := []string{"main.go", path.Base(f.path) + ".go", "doc.go"}
	slices.SortStableFunc(names, func(a, b string) int { return slices.Index(likely, path.Base(b)) - slices.Index(likely, path.Base(a)) })
	const most = 40
	for _, name := range names[:min(len(names), most)] {
		if comment := packageComment(s.text(name)); comment != "" && !isNotice().MatchString(comment) {
			return comment
		}
	}
	return ""
}

func manifestPurpose(s Scope, f *folder) string {
	m := readManifests(s, f.path)
	crate, _ := m.cargo.Package.Description.(string)
	return cmp.Or(m.node.Description, crate, m.python.Project.Description, m.python.Tool.Poetry.Description,
		m.composer.Description, m.pom.Description)
}

// moduleDocs are the files that document their folder, and what takes the text from each.
var moduleDocs = []struct {
	files string
	doc   lazy.Pattern
}{
	{"__init__.py", lazy.Regexp(`(?s)\A(?:#[^\n]*\n|\s)*r?(?:"""(.*?)"""|'''(.*?)''')`)},
	{"lib.rs mod.rs main.rs src/lib.rs src/main.rs", lazy.Regexp(`(?m)((?:^//!.*\n)+)|^/\*!((?s:.*?))\*/`)},
	{"package-info.java", lazy.Regexp(`(?s)/\*\*(.*?)\*/`)},
}

var commentMargin = lazy.Regexp(`(?m)^[ \t]*(?://!|\*)?[ \t]*`)

func modulePurpose(s Scope, f *folder) string {
	for _, m := range moduleDocs {
		for name := range strings.FieldsSeq(m.files) {
			if groups := m.doc().FindStringSubmatch(s.text(path.Join(f.path, name))); groups != nil {
				return prose(commentMargin().ReplaceAllString(strings.Join(groups[1:], ""), ""))
			}
		}
	}
	return ""
}

func isReadme(base string) bool {
	return lang.List("readme readme.md readme.markdown readme.rst readme.txt readme.adoc").Has(strings.ToLower(base))
}

func readmePurpose(s Scope, f *folder) string {
	for _, file := range f.files {
		if isReadme(path.Base(file.Path)) {
			return prose(s.text(file.Path))
		}
	}
	return ""
}

const linkTarget = `(?:\([^)]*\)|\[[^\]]*\])`

var (
	notProse  = lazy.Regexp("(?s)\\A---\n.*?\n---\n|```.*?```|<!--.*?-->|<h[12][ >].*?</h[12]>")
	heads     = lazy.Regexp(`(?m)^#.*$|^.+\n[=~^-]{3,}[ \t]*$|^[=~^-]{3,}[ \t]*$`)
	ornaments = lazy.Regexp(`(?s)\[?!\[[^\]]*\]` + linkTarget + `(?:\]` + linkTarget + `)?|</?[a-zA-Z][^>]*>|\*\*|&nbsp;`)
	links     = lazy.Regexp(`\[([^\]]*)\]` + linkTarget + `|\{@(?:link|code) (?:[\w.]+\.)?([^}]*)\}`)
	sentence  = lazy.Regexp("^[\\pL\\pN`\"'].*( .* |\\p{Han}{4})")
	gaps      = lazy.Regexp(`\n\s*\n`)
)

// prose gives the first paragraph of a document that is sentences, and not a title, badges, code, a list or links.
func prose(text string) string {
	text = heads().ReplaceAllString(notProse().ReplaceAllString(text[:min(len(text), 8<<10)], "\n"), "\n")
	for _, paragraph := range gaps().Split(ornaments().ReplaceAllString(text, ""), 8) {
		paragraph = strings.Join(strings.Fields(strings.TrimPrefix(strings.TrimSpace(paragraph), ">")), " ")
		plain := links().ReplaceAllString(paragraph, "$1$2")
		beyondLinks := strings.Trim(links().ReplaceAllString(paragraph, ""), " |·•-")
		if sentence().MatchString(plain) && (strings.Count(beyondLinks, " ") >= 2 || !strings.Contains(plain, " ")) {
			return plain
		}
	}
	return ""
}

var sentenceEnd = lazy.Regexp(`[^. ]{2}([.!?] )|(。)`) // and not that of "e.g." or an initial

func firstSentence(text string) string {
	text = strings.Join(strings.Fields(gaps().Split(strings.TrimSpace(text), 2)[0]), " ")
	if at := sentenceEnd().FindStringSubmatchIndex(text); at != nil {
		text = text[:max(at[2], at[4])]
	}
	return strings.TrimRight(text, ".:")
}
