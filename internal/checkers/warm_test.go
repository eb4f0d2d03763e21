package checkers

import (
	"fmt"
	"slices"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
)

func TestMainFiles(t *testing.T) {
	files := map[string]string{"app/views.py": "\nimport a\nfrom b import c\n", "docs/conf.py": "\nimport a\nimport b\nimport c\n", "tools/a.go": ""}
	for i := range 4 {
		for _, name := range []string{"app/%d.py", "web/%d.ts", "testdata/%d.rs", "docs/%d.md"} {
			files[fmt.Sprintf(name, i)] = ""
		}
	}
	ws, err := workspace.Open(testenv.Project(t, files), workspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer ws.Close()
	tree, _ := ws.Sync()
	if got, want := mainFiles(tree), []string{"app/views.py", "web/0.ts"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
