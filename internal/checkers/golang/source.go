package golang

import (
	"cmp"
	"errors"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"weak"

	"squiggle/lint"
)

// A source is one version of one file, and what has been learnt from its text alone.
type source struct {
	name   string // absolute
	path   string // within the workspace; empty for a file outside it
	serial uint64

	// The output of cgo holds its text, and names the file that it replaces, if any.
	generated []byte
	replaces  *source

	header  once[*header]
	outline once[*outline]
	sum     once[uint64]
	base    once[int]

	mu     sync.Mutex
	parsed weak.Pointer[syntax]
}

func (s *source) isTest() bool { return strings.HasSuffix(s.name, "_test.go") }

// shown is the file's name in a message.
func (s *source) shown() string { return cmp.Or(s.path, s.name) }

func (r *run) read(s *source) ([]byte, error) {
	switch {
	case s.generated != nil:
		return s.generated, nil
	case s.path != "":
		return r.tree.Read(s.path)
	}
	return os.ReadFile(s.name)
}

// sum is a digest of the file's text, for keys that should survive an edit and its reversal.
func (r *run) sum(s *source) uint64 {
	return s.sum.get(func() uint64 {
		text, _ := r.read(s)
		var d digest
		d.text(s.name, string(text))
		return uint64(d)
	})
}

// A header is what a Go file says before its first declaration.
type header struct {
	pkg        string
	constraint constraint.Expr // nil if there is none
	imports    []importSpec
	cgo        bool
	preamble   string // the C code above import "C"
}

type importSpec struct {
	name, path string // name is empty unless the file gives one
}

func (r *run) header(s *source) *header {
	return s.header.get(func() *header {
		text, _ := r.read(s) // the full parse reports the error
		file, _ := parser.ParseFile(token.NewFileSet(), s.name, text, parser.ImportsOnly|parser.ParseComments|parser.SkipObjectResolution)
		if s.path != "" && importsEmbed(file) {
			r.engine.embedders.note(s.path, text)
		}
		return headerOf(file)
	})
}

func headerOf(file *ast.File) *header {
	h := &header{pkg: file.Name.Name, constraint: constraintOf(file)}
	for _, decl := range file.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok || group.Tok != token.IMPORT {
			continue
		}
		for _, spec := range group.Specs {
			spec := spec.(*ast.ImportSpec)
			imp := importOf(spec)
			if imp.path == "C" {
				h.cgo, h.preamble = true, h.preamble+group.Doc.Text()+spec.Doc.Text()
			} else if imp.path != "" {
				h.imports = append(h.imports, imp)
			}
		}
	}
	return h
}

func importOf(spec *ast.ImportSpec) importSpec {
	var imp importSpec
	imp.path, _ = strconv.Unquote(spec.Path.Value)
	if spec.Name != nil {
		imp.name = spec.Name.Name
	}
	return imp
}

func constraintOf(file *ast.File) constraint.Expr {
	var legacy constraint.Expr
	for _, group := range file.Comments {
		if group.Pos() > file.Package {
			break
		}
		for _, comment := range group.List {
			expr, err := constraint.Parse(comment.Text)
			switch {
			case err != nil:
			case constraint.IsGoBuild(comment.Text):
				return expr
			case group == file.Doc: // a +build line needs a blank line after it
			case legacy == nil:
				legacy = expr
			default:
				legacy = &constraint.AndExpr{X: legacy, Y: expr}
			}
		}
	}
	return legacy
}

// A syntax is a file's whole parse tree.
type syntax struct {
	file   *ast.File
	tokens *token.File
	text   []byte
	stop   *obstacle // set if the file cannot be read or parsed
}

// positions hands out the ranges of token.Pos. Every parse of a source gets the
// same range, so trees from different parses can be mixed in one file, and no
// shared FileSet has to grow.
var positions atomic.Int64

func (r *run) parse(s *source, mode parser.Mode) *syntax {
	text, err := r.read(s)
	if err != nil {
		reason := s.shown() + " cannot be read: " + err.Error()
		return &syntax{stop: &obstacle{reason: reason, unreadable: s.shown(), err: err, final: errors.Is(err, lint.ErrTooLarge)}}
	}
	base := s.base.get(func() int { return int(positions.Add(int64(len(text))+2)) - len(text) })
	fset := token.NewFileSet()
	fset.AddFile("", base-1, 0)
	file, err := parser.ParseFile(fset, s.name, text, mode|parser.SkipObjectResolution)
	parsed := &syntax{file: file, tokens: fset.File(token.Pos(base)), text: text}
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		// The parser's later errors mostly follow from its first.
		first := slices.MinFunc(list, func(a, b *scanner.Error) int { return a.Pos.Offset - b.Pos.Offset })
		at := parsed.tokens.PositionFor(parsed.tokens.Pos(first.Pos.Offset), false)
		parsed.stop = blockedBy(s, lint.Diagnostic{Line: max(at.Line, 1), Col: max(at.Column, 1), Code: "syntax", Message: first.Msg})
	}
	return parsed
}

// syntax gives a file's whole parse tree. That takes about ten times its text, so it is kept only until the next collection.
func (r *run) syntax(s *source) *syntax {
	s.mu.Lock()
	defer s.mu.Unlock()
	parsed := s.parsed.Value()
	if parsed == nil {
		parsed = r.parse(s, parser.ParseComments)
		s.parsed = weak.Make(parsed)
	}
	return parsed
}

func (r *run) imports(s *source, path string) bool {
	return slices.ContainsFunc(r.header(s).imports, func(imp importSpec) bool { return imp.path == path })
}

func sortedSources[V any](set map[*source]V) []*source {
	return slices.SortedFunc(maps.Keys(set), func(a, b *source) int { return strings.Compare(a.name, b.name) })
}
