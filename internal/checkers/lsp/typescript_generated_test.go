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
		if got := awaitedGenerator(tree, lint.Diagnostic{Path: c.folder + "/a.ts", Message: c.message}); (got != "") != c.awaits {
			t.Errorf("%s, %s: got %q", c.folder, c.message, got)
		}
	}
}

func TestLostSource(t *testing.T) {
	ws, err := workspace.Open(testenv.Project(t, map[string]string{
		".gitignore": ".svelte-kit\n.nuxt\n", "kit/src/routes/[id]/+page.svelte": "", "plugins/kept.ts": "",
		"kit/.svelte-kit/types/src/routes/[id]/$types.d.ts": "typeof import('./proxy+page.server.js').load",
		"kit/.svelte-kit/types/src/routes/gone/$types.d.ts": "typeof import('./proxy+page.js').load",
		".nuxt/types/layouts.d.ts":                          `export type LayoutKey = "admin" | "default"`,
		".nuxt/types/plugins.d.ts":                          `typeof import("../../plugins/scroll.client"), typeof import("../../plugins/kept")`,
	}), workspace.Options{Sweep: true})
	if err != nil {
		t.Fatal(err)
	}
	defer ws.Close()
	tree, _ := ws.Sync()
	for file, want := range map[string]string{
		"kit/src/routes/[id]/+page.server.ts": "npx svelte-kit sync", "kit/src/routes/[id]/+page.ts": "", "kit/src/routes/gone/+page.ts": "",
		"plugins/scroll.client.ts": "npx nuxt prepare", "plugins/kept.ts": "", "plugins/other.ts": "", "app/layouts/admin.vue": "npx nuxt prepare",
	} {
		if declaration, stale := lostSource(tree, file); stale != (want != "") || stale && generatorOf(declaration) != want {
			t.Errorf("%s: got %q and %t", file, declaration, stale)
		}
	}
}
