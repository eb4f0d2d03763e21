package golang

import (
	"bytes"
	"fmt"
	"go/token"
	"go/types"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"squiggle/internal/testenv"
	tools "squiggle/internal/tools/symbol"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// TestSymbolsOfRealCode works on some packages of golang.org/x/tools.
func TestSymbolsOfRealCode(t *testing.T) {
	t.Parallel()
	root := testenv.CopyTools(t)
	out, err := testenv.Go(root, "list", "-deps", "-f", "{{.Dir}}", "./go/ast/inspector", "./go/types/typeutil", "./container/intsets", "./txtar", "./present")
	if err != nil {
		t.Fatal(err)
	}
	kept := strings.Split(out, "\n")
	err = filepath.WalkDir(root, func(name string, _ os.DirEntry, err error) error {
		dir := filepath.Dir(name)
		tested := slices.Contains([]string{"intsets", "txtar", "present"}, filepath.Base(dir))
		if err == nil && strings.HasSuffix(name, ".go") && (!slices.Contains(kept, dir) || strings.HasSuffix(name, "_test.go") && !tested) {
			return os.Remove(name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	trySymbols(t, root, 100, 16)
}

// TestSymbolsOfRealCodeAtLength works on all of it.
func TestSymbolsOfRealCodeAtLength(t *testing.T) {
	testenv.Long(t)
	trySymbols(t, testenv.CopyTools(t), 400, 100)
}

func trySymbols(t *testing.T, root string, lookups, renames int) {
	s, rng := newSession(t, root), rand.New(rand.NewPCG(1, 0))
	all, _, err := s.engine.Symbols(t.Context(), s.at, "", "")
	if err != nil {
		t.Fatal(err)
	}
	uses, built := coldUses(t, root)
	all = filter(all, func(sym lint.Symbol) bool { return built[sym.At.Path] })
	// Most symbols are used in one package only, so half of those tried are picked from the others.
	shared := filter(all, func(sym lint.Symbol) bool {
		return slices.ContainsFunc(uses[sym.At], func(p lint.Place) bool { return filepath.Dir(p.Path) != filepath.Dir(sym.At.Path) })
	})
	pick := func(i int) lint.Symbol {
		from := [][]lint.Symbol{all, shared}[i%2]
		return from[rng.IntN(len(from))]
	}
	for i := range lookups {
		s.compareReferences(pick(i), uses, built)
	}
	cold, accepted := newColdCheck(root), 0
	for i := range renames {
		if s.renameAndBack(pick(i), cold) {
			accepted++
		}
	}
	if t.Logf("%d of %d renames were accepted", accepted, renames); accepted < renames/2 {
		t.Error("that is too few")
	}
}

// coldUses maps each declaration to its uses, as go/packages sees them, and says which files that covers.
func coldUses(t *testing.T, root string) (map[lint.Place][]lint.Place, map[string]bool) {
	fset := token.NewFileSet()
	pkgs, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax, Dir: root, Tests: true, Fset: fset, Env: append(os.Environ(), "GOPROXY=off")}, "./...")
	if err != nil || packages.PrintErrors(pkgs) > 0 {
		t.Fatal("cold load failed: ", err)
	}
	place := func(pos token.Pos) lint.Place {
		at := fset.PositionFor(pos, false)
		path, _ := filepath.Rel(root, at.Filename)
		return lint.Place{Path: filepath.ToSlash(path), Line: at.Line, Col: at.Column}
	}
	uses, built := map[lint.Place][]lint.Place{}, map[string]bool{}
	for _, p := range filter(pkgs, func(p *packages.Package) bool { return !strings.HasSuffix(p.ID, ".test") }) {
		for _, file := range p.Syntax {
			built[place(file.Pos()).Path] = true
		}
		for id, obj := range p.TypesInfo.Uses {
			if _, imported := obj.(*types.PkgName); !imported && obj.Pos().IsValid() {
				uses[place(obj.Pos())] = append(uses[place(obj.Pos())], place(id.Pos()))
			}
		}
	}
	return uses, built
}

func (s *session) compareReferences(sym lint.Symbol, uses map[lint.Place][]lint.Place, built map[string]bool) {
	d, err := s.engine.Describe(s.t.Context(), s.at, sym, true)
	if err != nil {
		s.t.Fatal(err)
	}
	spell := func(places []lint.Place) (list []string) {
		for _, p := range filter(places, func(p lint.Place) bool { return built[p.Path] }) {
			list = append(list, fmt.Sprint(p))
		}
		slices.Sort(list)
		return slices.Compact(list)
	}
	if got, want := spell(d.References), spell(uses[sym.At]); !slices.Equal(got, want) {
		s.t.Errorf("references of %s:\n got %v\nwant %v", sym.Name, got, want)
	}
}

// renameAndBack reports whether a rename was accepted. If so, the result must pass the cold check, and the reverse must undo it.
func (s *session) renameAndBack(sym lint.Symbol, cold *coldCheck) bool {
	name := sym.Name[strings.LastIndexByte(sym.Name, '.')+1:]
	there, err := tools.Rename(s.t.Context(), s.symbolScope(), sym.Name, sym.At.Path, name+"Anew")
	if err != nil {
		s.t.Log(strings.SplitN(err.Error(), "\n", 2)[0])
		return false
	}
	if strings.Contains(there.Summary, "generated files keep the old name") { // it compiles only once they are regenerated
		return false
	}
	originals := map[string]string{}
	for path, text := range there.Files {
		old, _ := s.at.Read(path)
		originals[path] = string(old)
		s.write(map[string]string{path: string(text)})
	}
	defer s.write(originals)
	if found := cold.errors(s.t, s.goFiles()); len(found) > 0 {
		s.t.Fatalf("renaming %s gives %v", sym.Name, found)
	}
	back, err := tools.Rename(s.t.Context(), s.symbolScope(), sym.Name+"Anew", sym.At.Path, name)
	if err != nil {
		s.t.Errorf("renaming back: %v", err)
		return true
	}
	for path, old := range originals {
		// gofmt breaks up a one-line function that grows too long, and never joins it again.
		broken := bytes.Count(there.Files[path], []byte("\n")) != strings.Count(old, "\n")
		if !broken && string(back.Files[path]) != old {
			s.t.Errorf("renaming %s and back changes %s", sym.Name, path)
		}
	}
	return true
}

// BenchmarkSymbols asks about much-used symbols of golang.org/x/tools, with the engine warm.
func BenchmarkSymbols(b *testing.B) {
	ws, err := workspace.Open(testenv.CopyTools(b), workspace.Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer ws.Close()
	tree, _ := ws.Sync()
	scope := tools.Scope{Tree: tree, Source: New(os.Environ())}
	for _, c := range []struct{ name, newName string }{
		{"packages.Load", ""}, {"ssa.Value", ""}, {"ssa.Function.String", ""}, {"packages.Load", "LoadAll"}, {"analysis.Pass.Fset", "FileSet"},
	} {
		ask := func(b *testing.B) {
			if c.newName == "" {
				_, err = tools.Find(b.Context(), scope, c.name, "", true)
			} else {
				_, err = tools.Rename(b.Context(), scope, c.name, "", c.newName)
			}
			if err != nil {
				b.Fatal(err)
			}
		}
		b.Run(strings.TrimSpace(c.name+" "+c.newName), func(b *testing.B) {
			for ask(b); b.Loop(); {
				ask(b)
			}
		})
	}
}
