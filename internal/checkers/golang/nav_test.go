package golang

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"go/format"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"squiggle/internal/testenv"
	tools "squiggle/internal/tools/symbol"
	"squiggle/lint"
)

var updateSymbols = flag.Bool("update-symbols", false, "rewrite the answers in testdata/symbols")

// TestSymbolScenarios runs the archives in testdata/symbols. An archive is a project, and then calls with their answers:
//
//	-- find NAME [FILE] --
//	-- refs NAME [FILE] --         find, with references
//	-- rename NAME NEW [FILE] --   is written to disk; its answer ends with the lines that changed
//	-- vet [VARIABLE...] --        go vet must pass
//
// Any other section is a file to write. Those under secret/ are hidden, and ⏎ stands for a carriage return.
// A comment line "needs TOOL" names an outside program.
func TestSymbolScenarios(t *testing.T) {
	t.Parallel()
	names, _ := filepath.Glob("testdata/symbols/*.txtar")
	if len(names) == 0 {
		t.Fatal("no scenarios")
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			runSymbolScenario(t, name)
		})
	}
}

func runSymbolScenario(t *testing.T, name string) {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(archive.Comment)) {
		if tool, ok := strings.CutPrefix(strings.TrimSpace(line), "needs "); ok {
			testenv.Tool(t, tool)
		}
	}
	s := newSession(t, testenv.Project(t, map[string]string{"go.mod": "module m\n\ngo 1.24\n"}))
	for i, f := range archive.Files {
		var got string
		switch args := append(strings.Fields(f.Name), "", ""); args[0] {
		case "find", "refs":
			text, err := tools.Find(t.Context(), s.symbolScope(), args[1], args[2], args[0] == "refs")
			got = answerOrRefusal(text, err)
		case "rename":
			got = answerOrRefusal(s.renameSymbol(args[1], args[3], args[2]))
		case "vet":
			s.goVet(strings.Fields(f.Name)[1:])
			continue
		default:
			s.write(map[string]string{f.Name: strings.ReplaceAll(string(f.Data), "⏎", "\r")})
			continue
		}
		if diff := gocmp.Diff(string(f.Data), got); diff != "" && !*updateSymbols {
			t.Errorf("%s (-want +got):\n%s", f.Name, diff)
		}
		archive.Files[i].Data = []byte(got)
	}
	if *updateSymbols {
		testenv.Write(t, ".", map[string]string{name: string(txtar.Format(archive))})
	}
}

func answerOrRefusal(text string, err error) string {
	if err != nil {
		text = "REFUSED " + err.Error()
	}
	return text + "\n"
}

func (s *session) symbolScope() tools.Scope {
	s.at, _ = s.ws.Sync()
	samples := func(context.Context, string) []string { return lint.Matching(s.at, s.at.Folders(), isTestdata) }
	return tools.Scope{
		Tree: s.at, Source: s.engine, Containing: samples,
		Hidden: func(path string) bool { return strings.HasPrefix(path, "secret/") },
	}
}

// renameSymbol writes a rename, and gives its summary and the lines that are new.
func (s *session) renameSymbol(name, file, newName string) (string, error) {
	renaming, err := tools.Rename(s.t.Context(), s.symbolScope(), name, file, newName)
	if err != nil {
		return "", err
	}
	answer := renaming.Summary
	for _, path := range slices.Sorted(maps.Keys(renaming.Files)) {
		old, _ := s.at.Read(path)
		now := renaming.Files[path]
		if isFormatted(old) && !isFormatted(now) {
			s.t.Errorf("renaming %s leaves %s unformatted", name, path)
		}
		oldLines := strings.Split(string(old), "\n")
		for i, line := range strings.Split(string(now), "\n") {
			if i >= len(oldLines) || line != oldLines[i] {
				answer += fmt.Sprintf("\n+ %s:%d %s", path, i+1, strings.ReplaceAll(line, "\r", "⏎"))
			}
		}
		s.write(map[string]string{path: string(now)})
	}
	return answer, nil
}

func isFormatted(text []byte) bool {
	formatted, err := format.Source(text)
	return err == nil && string(formatted) == string(text)
}

func (s *session) goVet(env []string) {
	cmd := exec.Command("go", "vet", "./...")
	cmd.Dir, cmd.Env = s.root, slices.Concat(os.Environ(), env)
	if out, err := cmd.CombinedOutput(); err != nil {
		s.t.Errorf("go vet %v: %s", env, cmp.Or(string(out), err.Error()))
	}
}

func TestDependencySymbols(t *testing.T) {
	t.Parallel()
	s := newSession(t, testenv.Project(t, map[string]string{
		"go.mod": "module m\n\ngo 1.24\n",
		"a/a.go": `package a

import (
	"io"
	text "strings"
)

type sink struct{ text.Builder }

var _ io.Writer = new(sink)

func Cut(s string) string {
	s, _, _ = text.Cut(s, "=")
	return new(sink).String() + s
}
`,
		"b/b.go": "package b\n\nimport \"strings\"\n\nvar B, _, _ = strings.Cut(\"a\", \"b\")\n",
	}))
	for _, c := range []struct {
		name, file string
		want       []string
	}{
		{"strings.Cut", "", []string{"func Cut(s, sep string)", "doc:", "2 references", "a/a.go:13:17", "b/b.go:5:23"}},
		{"text.Cut", "a/a.go", []string{"func strings.Cut", "2 references"}},
		{"Cut", "b/b.go", []string{"func strings.Cut", "2 references"}},
		{"Cut", "a/a.go", []string{"func a.Cut", "no references"}},
		{"sink.String", "", []string{"method strings.Builder.String", "a/a.go:14:19"}},
		{"(*strings.Builder).String", "", []string{"method strings.Builder.String", "a/a.go:14:19"}},
		{"io.Writer", "", []string{"implemented by:\n  a/a.go:8:6: type a.sink", "a/a.go:10:10"}},
		{"unicode/utf8.RuneLen", "", []string{"func RuneLen(r rune) int", "no references"}},
	} {
		got := answerOrRefusal(tools.Find(t.Context(), s.symbolScope(), c.name, c.file, true))
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s in %q: no %q in\n%s", c.name, c.file, want, got)
			}
		}
	}
	if got := answerOrRefusal(s.renameSymbol("strings.Cut", "", "Slice")); !strings.Contains(got, "belongs to a dependency") {
		t.Errorf("renaming strings.Cut gave %s", got)
	}
}
