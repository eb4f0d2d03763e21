package e2e

import (
	"io/fs"
	"strings"
	"testing"

	"squiggle/internal/eval/scratch"
	"squiggle/internal/eval/suite"
	"squiggle/internal/testenv"
)

func TestShippedTasksFailAsGivenAndPassWithTheirSolutions(t *testing.T) {
	for language, c := range map[string]struct {
		tasks int
		tools []string
	}{"go": {8, nil}, "ts": {6, []string{"tsc", "node"}}, "py": {6, []string{"python3"}}} {
		t.Run(language, func(t *testing.T) {
			for _, tool := range c.tools {
				testenv.Tool(t, tool)
			}
			said := newPlainWorld(t, nil).squiggle(0, "eval", "check", suite.Builtin, "--task", language+"-*").text
			if strings.Count(said, "fails as given, and passes with its solution") != c.tasks {
				t.Error(said)
			}
		})
	}
}

// Feedback can matter in a task only if a change to the files that its prompt names breaks others, in a way that squiggle sees.
func TestShippedTasksReachBeyondTheirPrompts(t *testing.T) {
	testenv.Long(t)
	testenv.Tool(t, "tsc")
	testenv.Tool(t, "pyright-langserver")
	shipped, err := suite.Load(suite.Builtin)
	if err != nil {
		t.Fatal(err)
	}
	for _, task := range shipped.Tasks {
		t.Run(task.Name, func(t *testing.T) {
			w := newPlainWorld(t, nil)
			lay := func(folder fs.FS, wanted func(path string) bool) {
				w.must(scratch.Walk(folder, func(f scratch.File) error {
					if wanted(f.Path) {
						testenv.Write(t, w.root, map[string]string{f.Path: string(f.Data)})
					}
					return nil
				}))
			}
			all, named := func(string) bool { return true }, func(path string) bool { return strings.Contains(task.Prompt, path) }
			lay(task.Start, all)
			testenv.Commit(t, w.root)
			w.squiggle(0, "check", "--all")
			lay(task.Solution, named)
			for line := range strings.Lines(w.squiggle(1, "check").says(": error: ").text) {
				if path, _, _ := strings.Cut(line, ":"); strings.Contains(line, ": error: ") && named(path) {
					t.Errorf("the error is in a file that the prompt names: %s", line)
				}
			}
			lay(task.Solution, all)
			w.squiggle(0, "check")
		})
	}
}
