package checkers

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/lint"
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

type warmer struct {
	lint.Checker
	warm func(file string)
}

func (warmer) Concerns(string) bool                               { return true }
func (w warmer) Warm(_ context.Context, _ lint.Tree, file string) { w.warm(file) }

func TestASlowCheckerDelaysNoOthersWarmUp(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	warmed := make(chan string)
	var got []string
	slow := warmer{warm: func(file string) {
		if file == "a.ts" {
			got = []string{<-warmed, <-warmed}
		}
	}}
	s := &Set{checkers: []lint.Checker{slow, warmer{warm: func(file string) { warmed <- file }}}}
	s.warm(t.Context(), nil, "a.ts", "b.svelte")
	if want := []string{"a.ts", "b.svelte"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
