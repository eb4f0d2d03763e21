package golang

import (
	"fmt"
	"go/ast"
	"go/types"
	"os"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/lostcancel"
	"golang.org/x/tools/go/analysis/suite/vet"

	"squiggle/lint"
)

// analyzers are those of go vet, less the ones for assembly and the ones that
// the go command of our oldest supported release does not run.
var analyzers = slices.DeleteFunc(slices.Clone(vet.Suite), func(a *analysis.Analyzer) bool {
	return a == lostcancel.Analyzer || slices.Contains([]string{"asmdecl", "framepointer", "scannererr", "sqlrowserr"}, a.Name)
})

func (p *part) linted() bool { return p.want != nil && p.want.lint }

func (a *assembly) lints() bool {
	return slices.ContainsFunc(a.parts, (*part).linted)
}

func (a *assembly) lintsExamples() bool {
	isExample := func(d declaration) bool {
		return len(d.items) == 1 && strings.HasPrefix(d.items[0].names[0], "Example")
	}
	return slices.ContainsFunc(a.parts, func(p *part) bool {
		return p.linted() && p.isTest() && slices.ContainsFunc(p.outline.decls, isExample)
	})
}

// factTraits says which bodies of the package's other files vet needs.
func (a *assembly) factTraits() traits {
	for _, part := range a.parts {
		mentioned := func(name string) bool { return part.outline.mentions(selectorRef("", name)) }
		if part.linted() && slices.ContainsFunc(cancellable, mentioned) {
			return mayWrapPrint | mayNotReturn
		}
	}
	return mayWrapPrint
}

// cancellable are the functions of package context whose results lostcancel follows.
var cancellable = []string{"WithCancel", "WithCancelCause", "WithTimeout", "WithTimeoutCause", "WithDeadline", "WithDeadlineCause"}

func (a *assembly) needTraits(t traits) {
	for _, part := range a.parts {
		for i := range part.outline.decls {
			if d := &part.outline.decls[i]; d.traits&t != 0 {
				part.need(d)
			}
		}
	}
}

// vet runs the analyzers on the files that are wanted for lint. It leaves out
// the declarations that have type errors, and records that in result.
func (a *assembly) vet(c *checked, result *lint.Result) []finding {
	all, linted, hidden := a.soundFiles(c)
	for _, path := range hidden {
		result.Skipped = append(result.Skipped, lint.Skip{Path: path, Reason: "vet waits for its type errors", LintOnly: true})
	}
	wide, narrow := a.newDriver(c, all), a.newDriver(c, linted)
	drivers := []*driver{wide, narrow}
	parallel(drivers, func(_ int, d *driver) {
		for _, analyzer := range analyzers {
			if (len(analyzer.FactTypes) > 0) == (d == wide) {
				d.run(analyzer)
			}
		}
	})
	if a.factTraits()&mayNotReturn != 0 {
		// Knowing which calls never return is costly, and can only take reports away.
		guess := a.newDriver(c, linted)
		guess.alone = true
		guess.run(lostcancel.Analyzer)
		if len(guess.reports) > 0 {
			wide.run(lostcancel.Analyzer)
		}
	}

	var list []finding
	for _, d := range drivers {
		for _, r := range d.reports {
			if part, _ := a.locate(r.Pos); part != nil && part.linted() {
				list = a.report(list, r.Pos, lint.Diagnostic{Kind: lint.Lint, Checker: vetChecker, Code: r.Category, Message: r.Message})
			}
		}
		if d.failure != "" && len(hidden) == 0 {
			result.Notes = append(result.Notes, "vet is incomplete for package "+a.path+": "+d.failure)
		}
	}
	return list
}

// soundFiles gives the files with only their wanted, well-typed declarations, since analyzers rely on complete types.
// On a type that contains itself they overflow the stack, which no recover survives.
func (a *assembly) soundFiles(c *checked) (all, linted []*ast.File, hidden []string) {
	broken := map[*declaration]bool{}
	for _, e := range c.errors {
		if part, _ := a.locate(e.Pos); part != nil && !e.Soft {
			broken[part.outline.declAt(e.Pos)] = true
		}
	}
	for _, part := range a.parts {
		if part.want == nil {
			continue
		}
		file, dropped := *part.file, false
		file.Decls = slices.DeleteFunc(slices.Clone(file.Decls), func(decl ast.Decl) bool {
			d := part.outline.declAt(decl.End() - 1)
			if d == nil { // an import
				return false
			}
			unsound := part.want.has(d) && (c.endless || broken[d] || !wellTyped(decl, c.info))
			dropped = dropped || unsound
			return unsound || !part.want.has(d)
		})
		if version, ok := c.info.FileVersions[part.file]; ok {
			c.info.FileVersions[&file], c.info.Scopes[&file] = version, c.info.Scopes[part.file]
		}
		all = append(all, &file)
		if part.want.lint {
			linted = append(linted, &file)
			if dropped {
				hidden = append(hidden, part.original().path)
			}
		}
	}
	return all, linted, hidden
}

// wellTyped is false for a declaration that uses something broken, which go/types passes over in silence.
func wellTyped(decl ast.Decl, info *types.Info) bool {
	ok := true
	ast.Inspect(decl, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			ok = ok && info.Uses[n.Sel] != nil
		case *ast.Ident:
			if obj, isValue := info.Uses[n].(*types.Var); isValue && obj.Type().Underlying() == types.Typ[types.Invalid] {
				ok = false
			}
		}
		return ok
	})
	return ok
}

// A driver runs analyzers on some of the files of one checked package.
type driver struct {
	*assembly
	checked *checked
	files   []*ast.File
	alone   bool // import no facts

	results map[*analysis.Analyzer]any
	facts   map[types.Object]analysis.Fact
	reports []analysis.Diagnostic // each with its analyzer as the category
	failure string
}

func (a *assembly) newDriver(c *checked, files []*ast.File) *driver {
	return &driver{assembly: a, checked: c, files: files, results: map[*analysis.Analyzer]any{}}
}

// run runs an analyzer after those it requires.
func (d *driver) run(analyzer *analysis.Analyzer) {
	if _, done := d.results[analyzer]; done {
		return
	}
	for _, required := range analyzer.Requires {
		d.run(required)
	}
	defer func() {
		if r := recover(); r != nil {
			d.failure = fmt.Sprintf("the %s analyzer failed: %v", analyzer.Name, r)
		}
	}()
	d.facts = map[types.Object]analysis.Fact{}
	result, err := analyzer.Run(&analysis.Pass{
		Analyzer: analyzer, Fset: d.checked.fset, Files: d.files, Pkg: d.checked.types, TypesInfo: d.checked.info,
		TypesSizes: d.checked.sizes, ResultOf: d.results, ReadFile: d.readFile,
		Module: &analysis.Module{GoVersion: d.pkg.goVersion},
		Report: func(r analysis.Diagnostic) {
			r.Category = analyzer.Name
			d.reports = append(d.reports, r)
		},
		ExportObjectFact: func(obj types.Object, fact analysis.Fact) { d.facts[obj] = fact },
		ImportObjectFact: func(obj types.Object, into analysis.Fact) bool {
			fact := d.facts[obj]
			if obj.Pkg() != d.checked.types && !d.alone {
				fact = d.view.importFact(analyzer, obj)
			}
			if fact != nil {
				reflect.ValueOf(into).Elem().Set(reflect.ValueOf(fact).Elem())
			}
			return fact != nil
		},
	})
	d.results[analyzer] = result
	if err != nil {
		d.failure = fmt.Sprintf("the %s analyzer failed: %v", analyzer.Name, err)
	}
}

func (d *driver) readFile(name string) ([]byte, error) {
	if s := d.view.source(name); s != nil {
		return d.view.read(s)
	}
	return nil, os.ErrNotExist
}
