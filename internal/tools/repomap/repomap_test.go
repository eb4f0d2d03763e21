package repomap

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"squiggle/internal/lang"
	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
)

var update = flag.Bool("update", false, "write the maps in testdata")

func scopeAt(t testing.TB, root string) Scope {
	w, err := workspace.Open(root, workspace.Options{Sweep: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	now, _ := w.Sync()
	return Scope{now, func(rel string) bool { return strings.Contains(rel, "secret") }, func(rel string) string { return rel }, "go deeper", "it is ignored"}
}

func draw(t testing.TB, s Scope, folder string, budget int) string {
	text, err := Draw(t.Context(), s, folder, budget)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// Each project gives the same maps when it is saved as on Windows.
func TestMaps(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		plain, windows := map[string]string{}, map[string]string{}
		for _, f := range archive.Files {
			if !strings.HasPrefix(f.Name, "map of ") {
				plain[f.Name], windows[f.Name] = string(f.Data), "\ufeff"+strings.ReplaceAll(string(f.Data), "\n", "\r\n")
			}
		}
		for _, files := range []map[string]string{plain, windows} {
			s := scopeAt(t, testenv.Project(t, files))
			for i, f := range archive.Files {
				if folder, ok := strings.CutPrefix(f.Name, "map of "); ok {
					got := draw(t, s, folder, DefaultBudget) + "\n"
					if *update {
						archive.Files[i].Data = []byte(got)
					} else if diff := cmp.Diff(string(f.Data), got); diff != "" {
						t.Errorf("%s, %s:\n%s", name, f.Name, diff)
					}
				}
			}
		}
		if *update && os.WriteFile(name, txtar.Format(archive), 0o644) != nil {
			t.Fatal("cannot write", name)
		}
	}
}

func TestAnyTreeFitsAnyBudget(t *testing.T) {
	empty := scopeAt(t, testenv.Project(t, nil))
	paths := rapid.StringMatching(`((src|main|tests|\.x|secret|[a-f]{1,2}|é{30}|a\nb)/){0,5}(README\.md|[a-z]{1,9}\.(go|py|txt))`)
	rapid.Check(t, func(rt *rapid.T) {
		files, shown := map[string]*workspace.File{}, 0
		for i, name := range rapid.SliceOfNDistinct(paths, 1, 300, rapid.ID).Draw(rt, "paths") {
			files[name] = workspace.NewFile(name, fmt.Appendf(nil, "// Package p is one of %s.\npackage p\nvar Name%d = Name%d\n", strings.Repeat("many ", i), i%7, i%5))
			if !empty.Hidden(name) {
				shown++
			}
		}
		s, budget := empty, rapid.IntRange(LeastBudget, 6000).Draw(rt, "budget")
		s.Snapshot = empty.Snapshot.With(files)
		got := draw(t, s, ".", budget)
		switch {
		case len(got) > budget, !utf8.ValidString(got), strings.Contains(got, "secret/"), strings.Contains(got, "a\nb"), strings.HasSuffix(got, "…"):
			rt.Fatalf("in %d bytes:\n%s", budget, got)
		case shown > 0 && !strings.HasPrefix(got, fmt.Sprintf("./ holds %d file", shown)):
			rt.Fatalf("%d files, but:\n%s", shown, got)
		case got != draw(t, s, ".", budget):
			rt.Fatalf("a second map differs from:\n%s", got)
		}
	})
}

func TestALargeTreeIsSampled(t *testing.T) {
	s := scopeAt(t, testenv.Project(t, map[string]string{"go.mod": "module m\n"}))
	files := map[string]*workspace.File{}
	add := func(name, text string) { files[name] = workspace.NewFile(name, []byte(text)) }
	for i := range 2 * maxSourceFiles {
		add(fmt.Sprintf("p%d/f%d.go", i%500, i), fmt.Sprintf("package p\nimport \"m/core\"\nvar _ = core.Name%d\n", i%8))
	}
	for i := range 8 {
		add(fmt.Sprintf("core/%d.go", i), fmt.Sprintf("package core\nvar Name%d int\n", i))
	}
	s.Snapshot = s.Snapshot.With(files)
	got := draw(t, s, ".", DefaultBudget)
	if strings.Count(got, ": var Name") != 8 || !strings.Contains(got, "in a sample of 5000 of 10008") ||
		!strings.Contains(got, "\n  core/ (8)") || !strings.Contains(got, "more folders") || !strings.HasSuffix(got, "help: go deeper") {
		t.Errorf("got:\n%s", got)
	}
	if deeper := draw(t, s, ".", 100_000); strings.Contains(deeper, "more folders") || !strings.Contains(deeper, "\n  p499/ (20)") {
		t.Errorf("a larger budget still cuts:\n%s", deeper)
	}
}

func TestALinkToAHiddenFileIsNotRead(t *testing.T) {
	root := testenv.Project(t, map[string]string{"secret.md": "The password is swordfish."})
	testenv.Symlink(t, "secret.md", filepath.Join(root, "README.md"))
	if got := draw(t, scopeAt(t, root), ".", DefaultBudget); got != "./ holds 1 file\nfiles: README.md" {
		t.Errorf("got:\n%s", got)
	}
}

// Whatever the text, a declaration is on the line that it is said to be on.
func FuzzSources(f *testing.F) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		archive, _ := txtar.ParseFile(name)
		for _, file := range archive.Files {
			f.Add(string(file.Data))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		all := []facts{reader{top: ".", modules: modules{"m": "."}}.readGo("a.go", text)}
		for _, l := range lang.All {
			if l.Outline != nil {
				all = append(all, scan("a"+(l.Headers + " " + l.Extensions).Words()[0], text))
			}
		}
		lines := strings.Split(text, "\n")
		for _, found := range all {
			for _, sym := range found.declares {
				if sym.line < 1 || sym.line > len(lines) || !strings.Contains(lines[sym.line-1], sym.name[:1]) {
					t.Fatalf("%+v", sym)
				}
			}
		}
		if got := firstSentence(prose(text) + packageComment(text)); strings.Contains(got, "\n") {
			t.Fatalf("%q", got)
		}
	})
}

// BenchmarkStandardLibrary maps GOROOT/src, once its files have been listed.
func BenchmarkStandardLibrary(b *testing.B) {
	goroot, err := testenv.Go(".", "env", "GOROOT")
	if err != nil {
		b.Fatal(err)
	}
	root, _ := filepath.EvalSymlinks(filepath.Join(goroot, "src"))
	s := scopeAt(b, root)
	for b.Loop() {
		if got := draw(b, s, ".", DefaultBudget); !strings.Contains(got, "func Errorf") {
			b.Fatal(got)
		}
	}
	b.Log(len(s.Snapshot.Files()), "files of", runtime.Version())
}

// The default seed is fixed; -rapid.seed gives another.
func init() { _ = flag.Set("rapid.seed", "1") }
