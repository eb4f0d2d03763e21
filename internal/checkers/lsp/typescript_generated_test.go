package lsp

import (
	"testing"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

func TestAwaitedGenerator(t *testing.T) {
	ws, err := workspace.Open(testenv.Project(t, map[string]string{
		"nuxt/package.json": `{"dependencies": {"nuxt": "4"}}`, "kit/package.json": `{"dependencies": {"@sveltejs/kit": "2"}}`,
	}), workspace.Options{Sweep: true})
	if err != nil {
		t.Fatal(err)
	}
	defer ws.Close()
	tree, _ := ws.Sync()
	for _, c := range []struct {
		folder, message string
		awaits          bool
	}{
		{"nuxt", `Type '"admin"' is not assignable to type 'MaybeRef<false | "default"> | undefined'.`, true},
		{"nuxt", "Type 'string' is not assignable to type 'NavigationGuard | NavigationGuard[] | undefined'.", true},
		{"nuxt", "Property 'map' does not exist on type '{}'.", true},
		{"nuxt", "Object is of type 'unknown'.", true},
		{"nuxt", "'__VLS_ctx.$bye' is of type 'unknown'.", true},
		{"nuxt", "Type 'unknown' is not assignable to type 'string'.", true},
		{"nuxt", "'error' is of type 'unknown'.", false},
		{"nuxt", "'e' is of type 'unknown'.", false},
		{"kit", "Property 'posts' does not exist on type '{}'.", true},
		{".", "Property 'posts' does not exist on type '{}'.", false},
	} {
		if got := awaitedGenerator(tree, lint.Diagnostic{Path: c.folder + "/a.ts", Message: c.message}); (got != nil) != c.awaits {
			t.Errorf("%s, %s: got %v", c.folder, c.message, got)
		}
	}
}
