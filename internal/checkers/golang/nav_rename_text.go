package golang

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/token"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"squiggle/internal/lazy"
	"squiggle/internal/words"
	"squiggle/lint"
)

// A splice replaces the bytes of old, which start at offset.
type splice struct {
	offset   int
	old, new string
}

type splices map[*source][]splice

// rewrite makes the new texts.
func (r *renamer) rewrite() *lint.Refusal {
	all := splices{}
	for _, o := range r.sites {
		all[o.file] = append(all[o.file], splice{o.offset, r.from, r.to})
	}
	for _, e := range r.group {
		r.spliceDoc(all, e, r.from, r.to)
	}
	known := r.knownAs()
	r.spliceLinks(all, known)
	r.spliceExamples(all, known)

	r.result.Files = map[string][]byte{}
	for _, s := range sortedSources(all) {
		text, err := r.read(s)
		if err != nil {
			return refuse("a file cannot be read", "", lint.Remark{At: lint.Place{Path: s.path}, Text: err.Error()})
		}
		slices.SortFunc(all[s], func(a, b splice) int { return a.offset - b.offset })
		var now []byte
		at := 0
		for _, sp := range slices.Compact(all[s]) {
			now, at = append(append(now, text[at:sp.offset]...), sp.new...), sp.offset+len(sp.old)
			r.result.Edits = append(r.result.Edits, r.placeAt(s, sp.offset))
		}
		r.result.Files[s.path] = keepFormatted(text, append(now, text[at:]...))
	}
	return nil
}

// keepFormatted realigns a new text if gofmt would leave the old one alone, line ends and byte order mark apart.
func keepFormatted(old, now []byte) []byte {
	if formatted, ok := formatLike(old, old); !ok || !bytes.Equal(formatted, old) {
		return now
	}
	if formatted, ok := formatLike(now, old); ok {
		return formatted
	}
	return now
}

// formatLike formats a text, and gives it the line ends and byte order mark of model.
func formatLike(text, model []byte) ([]byte, bool) {
	mark, crlf, lf := []byte("\uFEFF"), []byte("\r\n"), []byte("\n")
	out, err := format.Source(bytes.ReplaceAll(bytes.TrimPrefix(text, mark), crlf, lf))
	if bytes.Contains(model, crlf) {
		out = bytes.ReplaceAll(out, lf, crlf)
	}
	if bytes.HasPrefix(model, mark) {
		out = slices.Concat(mark, out)
	}
	return out, err == nil
}

// knownAs gives the names under which documentation can cite the group, those of promoted members included.
func (r *renamer) knownAs() []*entity {
	known := slices.Clone(r.group)
	for _, h := range r.affected() {
		promoted := *h.entity
		promoted.dotted += "." + r.from
		known = append(known, &promoted)
	}
	return known
}

// docOpening matches what may stand in a doc comment before the name that it describes.
var docOpening = lazy.Regexp(`^(?://|/\*)\s*((?:A|An|The) +)?$`)

// spliceDoc renames the word that opens a declaration's doc comment.
// That may follow an article only for a type, since "The size of" is prose.
func (r *renamer) spliceDoc(all splices, e *entity, from, to string) {
	group, parsed := r.formOf(e).doc, r.syntax(e.file)
	if group == nil {
		return
	}
	i := slices.IndexFunc(group.List, func(c *ast.Comment) bool { return !strings.HasPrefix(c.Text, "//go:") })
	start := parsed.tokens.Offset(group.List[max(i, 0)].Pos())
	text := parsed.text[start:parsed.tokens.Offset(group.End())]
	offsets := filter(words.Offsets(string(text), from), func(at int) bool {
		m := docOpening().FindSubmatch(text[:at])
		return m != nil && (m[1] == nil || e.kind == "type")
	})
	if len(offsets) > 0 { // the last, since a type may be called A
		all[e.file] = append(all[e.file], splice{start + offsets[len(offsets)-1], from, to})
	}
}

var docLink = lazy.Regexp(`\[\*?([\pL\pN_./~-]+)\]`)

// spliceLinks renames the group in doc links, such as [Store.Get] and [store.Lookup].
func (r *renamer) spliceLinks(all splices, known []*entity) {
	for _, s := range r.filesWith(r.ownFiles(), r.from) {
		text, _ := r.read(s)
		for _, m := range docLink().FindAllSubmatchIndex(text, -1) {
			link := string(text[m[2]:m[3]])
			for _, at := range words.Offsets(link, r.from) {
				cited, rest := link[:at+len(r.from)], link[at+len(r.from):]
				if (rest == "" || rest[0] == '.' && !strings.Contains(rest, "/")) && r.cites(s, cited, known) && r.isLink(s, m[0], m[1]) {
					all[s] = append(all[s], splice{m[2] + at, r.from, r.to})
				}
			}
		}
	}
}

// cites reports whether a name, written in a comment of a file, means one of the entities.
func (r *renamer) cites(s *source, name string, known []*entity) bool {
	return slices.ContainsFunc(known, func(e *entity) bool {
		if name == e.dotted {
			return r.homeOf(s) == e.home
		}
		qualifier, ok := strings.CutSuffix(name, "."+e.dotted)
		if !ok || qualifier == e.path {
			return ok
		}
		// The file's own imports decide, and then those of the rest of its package.
		for _, file := range append([]*source{s}, r.folder(r.homeOf(s).dir).gos...) {
			for _, imp := range r.header(file).imports {
				if imp.path == e.path && imp.name == "" && e.home.pkg == qualifier || imp.localName(nil) == qualifier {
					return imp.path == e.path
				}
			}
		}
		return qualifier == e.home.pkg && r.homeOf(s).dir == e.home.dir
	})
}

// isLink reports whether the brackets between two offsets are a link in the prose of a comment that may be edited.
func (r *renamer) isLink(s *source, from, to int) bool {
	parsed := r.syntax(s)
	if parsed.stop != nil || ast.IsGenerated(parsed.file) {
		return false
	}
	pos := parsed.tokens.Pos(from)
	i := slices.IndexFunc(parsed.file.Comments, func(g *ast.CommentGroup) bool { return g.Pos() <= pos && pos < g.End() })
	if i < 0 || !token.IsExported(r.from) && inBody(parsed.file, pos) { // there, [n] is more likely a local
		return false
	}
	group := parsed.file.Comments[i]
	before, after := string(parsed.text[parsed.tokens.Offset(group.Pos()):from]), string(parsed.text[to:])
	line := strings.TrimLeft(before[strings.LastIndexByte(before, '\n')+1:], " \t")
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	code := strings.HasPrefix(line, "//\t")
	defined := strings.Contains("\n"+group.Text(), "\n"+string(parsed.text[from:to])+": http")
	return !code && !defined && bordersLink(previous) && previous != ']' && previous != ')' && bordersLink(next)
}

func bordersLink(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) && r != '_' }

func inBody(file *ast.File, pos token.Pos) bool {
	return slices.ContainsFunc(file.Decls, func(decl ast.Decl) bool {
		f, ok := decl.(*ast.FuncDecl)
		return ok && f.Pos() <= pos && pos < f.End()
	})
}

// spliceExamples renames the examples that go doc shows with the group, such as ExampleStore_Get_missing.
func (r *renamer) spliceExamples(all splices, known []*entity) {
	for _, e := range known {
		old, now := exampleName(e.dotted), exampleName(e.renamed(r.to).dotted)
		if !token.IsExported(e.dotted) || !token.IsExported(r.from) {
			continue // such a name reads as a mere suffix
		}
		for _, example := range r.declaredIn(filter(r.folder(e.home.dir).gos, (*source).isTest), "") {
			rest, ok := strings.CutPrefix(example.dotted, old)
			if ok && example.kind == "func" && (rest == "" || rest[0] == '_') && !r.isGenerated(example.file) {
				offset := r.outline(example.file).tokens.Offset(example.ident.Pos())
				all[example.file] = append(all[example.file], splice{offset, example.dotted, now + rest})
				r.spliceDoc(all, example, example.dotted, now+rest)
			}
		}
	}
}

// exampleName keeps the example of an unexported name running, as one of the package.
func exampleName(dotted string) string {
	if !token.IsExported(dotted) {
		dotted = "." + dotted
	}
	return "Example" + strings.ReplaceAll(dotted, ".", "_")
}
