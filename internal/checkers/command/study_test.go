package command

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"squiggle/internal/testenv"
	"squiggle/lint"
)

// TestValidFiles shows a real project's files to checkers, as if an agent had just written them, and fails on any error.
// SQUIGGLE_VALID is the project's folder, a colon, and the checkers' names with commas between.
func TestValidFiles(t *testing.T) {
	testenv.Long(t)
	dir, names, ok := strings.Cut(os.Getenv("SQUIGGLE_VALID"), ":")
	if !ok {
		t.Skip("set SQUIGGLE_VALID to FOLDER:CHECKER")
	}
	p := newProject(t, files{"squiggle-study": ""})
	if err := os.CopyFS(p.root, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	p.accept()
	for name := range strings.SplitSeq(names, ",") {
		p.use(name)
		p.checker.(*checker).deadline = time.Hour
		tool := p.checker.(*checker).tool
		sources := slices.DeleteFunc(lint.Matching(p.at, p.at.Folders(), tool.source), func(file string) bool {
			_, applies := tool.project(p.at, file)
			return !applies
		})
		result, err := p.checker.Check(t.Context(), lint.Request{Tree: p.at, Changed: sources})
		if err != nil || len(sources) == 0 {
			t.Fatalf("%s: %d files, %v", name, len(sources), err)
		}
		errors := slices.DeleteFunc(slices.Clone(result.Diagnostics), func(d lint.Diagnostic) bool { return d.Kind == lint.Lint })
		t.Logf("%s: %d files, %d errors, %d lint findings, %d not checked",
			name, len(sources), len(errors), len(result.Diagnostics)-len(errors), len(result.Skipped))
		for _, d := range result.Diagnostics[:min(len(result.Diagnostics), 40)] {
			t.Logf("%s %s:%d: %s %s", d.Kind, d.Path, d.Line, d.Code, d.Message)
		}
		if len(errors) > 0 || len(result.Skipped) > len(sources)/2 {
			t.Errorf("%s: %+v\n%+v", name, errors[:min(len(errors), 10)], result.Skipped[:min(len(result.Skipped), 10)])
		}
	}
}
