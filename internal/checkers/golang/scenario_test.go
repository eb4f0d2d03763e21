package golang

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"squiggle/internal/testenv"
	"squiggle/lint"
)

// TestScenarios runs the archives in testdata. An archive is a project, and then steps:
//
//	-- step --       starts a step; the files after it are written, or deleted if empty
//	-- edit PATH --  replaces a text in a file, given as lines "old => new"
//	-- want --       all that the step must give, a line each
//
// A project with no go.mod gets one for module m. A comment line "needs TOOL" names an outside program.
func TestScenarios(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	if len(names) == 0 {
		t.Fatal("no scenarios")
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			runScenario(t, name, func(*Engine) {})
		})
	}
}

func TestNewerToolchainIsDelegated(t *testing.T) {
	t.Parallel()
	runScenario(t, "testdata/delegated/newer.txtar", func(e *Engine) { e.newest = 1 })
}

func runScenario(t *testing.T, name string, adjust func(*Engine)) {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(archive.Comment)) {
		if tool, ok := strings.CutPrefix(strings.TrimSpace(line), "needs "); ok {
			testenv.Tool(t, tool)
		}
	}
	first := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == "step" })
	project := map[string]string{}
	for _, f := range archive.Files[:first] {
		project[filepath.Join("project", f.Name)] = string(f.Data)
	}
	if !slices.ContainsFunc(archive.Files[:first], func(f txtar.File) bool { return strings.HasSuffix(f.Name, "go.mod") }) {
		project["project/go.mod"] = "module m\n\ngo 1.24\n"
	}
	s := newSession(t, filepath.Join(testenv.Project(t, project), "project"))
	adjust(s.engine)

	var about string
	for _, f := range archive.Files[first:] {
		switch path, isEdit := strings.CutPrefix(f.Name, "edit "); {
		case f.Name == "step":
			about = strings.TrimSpace(string(f.Data))
		case f.Name == "want":
			if diff := cmp.Diff(string(f.Data), describe(s.step())); diff != "" {
				t.Fatalf("%s (-want +got):\n%s", about, diff)
			}
		case isEdit:
			text, _ := os.ReadFile(filepath.Join(s.root, path))
			for line := range strings.Lines(string(f.Data)) {
				old, now, _ := strings.Cut(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), `\n`, "\n"), " => ")
				if !strings.Contains(string(text), old) {
					t.Fatalf("%s: %q is not in %s", about, old, path)
				}
				text = []byte(strings.Replace(string(text), old, now, 1))
			}
			s.write(map[string]string{path: string(text)})
		default:
			s.write(map[string]string{f.Name: string(f.Data)})
		}
	}
}

func describe(out lint.Outcome) string {
	var b strings.Builder
	for _, f := range out.New {
		fmt.Fprintf(&b, "%s:%d %s", f.Path, f.Line, f.Code)
		for _, mark := range []struct {
			text string
			on   bool
		}{{"[" + f.Build + "]", f.Build != ""}, {"from " + f.Cause.Name, f.Cause.Name != ""}, {"doubtful", f.Doubtful}, {"premature", f.Premature}} {
			if mark.on {
				b.WriteString(" " + mark.text)
			}
		}
		b.WriteString("\n")
	}
	for _, f := range out.Known {
		if f.Fixed {
			fmt.Fprintf(&b, "fixed %s\n", f.Path)
		} else if f.Hidden {
			fmt.Fprintf(&b, "hidden %s\n", f.Path)
		}
	}
	for _, s := range out.Skipped {
		if !s.LintOnly {
			fmt.Fprintf(&b, "skipped %s\n", s.Path)
		}
	}
	return b.String()
}
