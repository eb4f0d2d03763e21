package lsp

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"squiggle/internal/checkers/lsp/outline"

	"golang.org/x/tools/txtar"

	"squiggle/internal/priority"
	"squiggle/internal/testenv"
)

// TestWebTools runs the archives in testdata/web, as TestScenarios does, with the frameworks' real checkers and ESLint.
func TestWebTools(t *testing.T) {
	t.Parallel()
	for name, packages := range map[string]string{
		"vue":            "vue vue-tsc",
		"svelte":         "svelte svelte-check",
		"svelte-twice":   "svelte svelte-check",
		"svelte-moves":   "svelte svelte-check",
		"svelte-events":  "svelte svelte-check",
		"sveltekit":      "svelte svelte-check",
		"sveltekit-sync": "svelte svelte-check",
		"astro":          "@astrojs/check",
		"eslint":         "eslint typescript-eslint",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := row{language: "typescript", tools: []string{"node"}, packages: strings.Fields("typescript " + packages)}
			if name == "eslint" {
				r.language = name
			}
			runScenario(t, r, filepath.Join("testdata", "web", name+".txtar"))
		})
	}
}

// A configuration can take its plugins from outside the project.
func TestESLintWithoutNodeModules(t *testing.T) {
	t.Parallel()
	plugin := filepath.Join(testenv.Installed(t, "web/node_modules/typescript-eslint"), "dist", "index.js")
	s := newSession(t, testenv.Project(t, map[string]string{
		"package.json": `{"dependencies": {"zod": "3"}}`, "tsconfig.json": `{"compilerOptions": {"strict": true}}`,
		"eslint.config.cjs": "module.exports = [...require(" + strconv.Quote(plugin) + ").configs.recommendedTypeChecked,\n" +
			`{rules: {"no-debugger": "error"}, languageOptions: {parserOptions: {projectService: true}}}];`,
	}), onlyTools(t, "node", "eslint")).speak("eslint")
	s.write("a.ts", "import { z } from 'zod';\nz.string().refine((s) => s.length > 2);\ndebugger;\n")
	s.want("a callback that has no type", "a.ts:3\npartly checked\n")
}

func TestNativeCompilerBesideTheLibrary(t *testing.T) {
	t.Parallel()
	s := row{language: "typescript", tools: []string{"node"}, compiler: "typescript5/node_modules/typescript"}.open(t, nil)
	native := testenv.Installed(t, "npm/node_modules/typescript")
	for _, name := range []string{"@typescript/native", "vue-tsc"} {
		target, want := native, filepath.Join(native, "bin", "tsc")
		if name == "vue-tsc" { // which needs the library
			target, want = testenv.Installed(t, "web/node_modules/vue-tsc"), testenv.Installed(t, "typescript5/node_modules/typescript")
		}
		s.link("node_modules/"+name, target)
		if got, _, err := s.checker.(*checker).Locate(s.present.Load(), "a.ts"); got != want {
			t.Errorf("with %s, got %q, %v; want %q", name, got, err, want)
		}
	}
}

// Only an edit of a component's props, events or slots can break its users.
func TestWhatAComponentExposes(t *testing.T) {
	t.Parallel()
	const vue = "<script setup lang=\"ts\">\ntype Size = 1;\nconst own = 2;\ndefineProps<{ size: Size }>();\n</script>\n<template><p>3</p></template>"
	const svelte = "<script lang=\"ts\">\n  export let size: 1;\n  let own = 2;\n</script>\n<p on:click class={own}>3 {$$slots.nav}</p>"
	const astro = "---\ninterface Props { size: 1 }\nconst own = 2;\n---\n<p>3</p>"
	for file, text := range map[string]string{"a.vue": vue, "a.svelte": svelte, "a.astro": astro} {
		for _, c := range []struct {
			old, now string
			exposed  bool
		}{{"1", "9", true}, {"2", "9", false}, {"3", "9", false}, {"3", "<slot />", true}} {
			before, after := outline.Script(file, []byte(text)), outline.Script(file, []byte(strings.Replace(text, c.old, c.now, 1)))
			s := newIndex(typescript).newImpact()
			s.edited[file] = after
			s.mark(file, outline.ChangedNames(before, after))
			if got := s.visible(file)["default"]; got != c.exposed {
				t.Errorf("%s, %s to %s: exposed is %t", file, c.old, c.now, got)
			}
		}
	}
}

func TestWhatMarkupExposes(t *testing.T) {
	t.Parallel()
	for markup, exposed := range map[string]bool{
		`<p v-for="x in OLD"><slot v-if="a > 0" :x="x" /></p>`: true,
		`<p v-for="x in OLD"><slot v-bind="x" /></p>`:          true,
		`<slot v-if="a > 0" name="OLD" />`:                     true,
		`<template lang="pug">slot(:x="OLD")</template>`:       true,
		`<svelte:options OLD />`:                               true,
		`<svelte:component this={OLD} on:change />`:            true,
		`<p class="OLD" on:click><slot name="a" /></p>`:        false,
	} {
		const script = `<script lang="ts"></script>`
		before, after := outline.Script("a.vue", []byte(script+markup)), outline.Script("a.vue", []byte(script+strings.Replace(markup, "OLD", "NEW", 1)))
		if got := len(outline.ChangedNames(before, after)) > 0; got != exposed {
			t.Errorf("%s: exposed is %t", markup, got)
		}
	}
}

// After a survey, the callers of a deleted module need no second server for their earlier version.
func TestSurvey(t *testing.T) {
	t.Parallel()
	s := newSession(t, testenv.Project(t, map[string]string{
		"tsconfig.json": `{"compilerOptions": {"lib": ["es5"]}}`, "a.ts": "export const a = 1;\n", "b.ts": "export { a } from './a';\n",
	}), onlyTools(t, "node", "tsc")).speak("typescript")
	s.checker.(*checker).Survey(priority.Low(t.Context()), s.present.Load(), "a.ts")
	s.pool.site.Cache = absolute(s.root, "b.ts") // where no scratch copy can be made
	s.apply(txtar.File{Name: "remove a.ts"})
	s.want("a deletion", "b.ts:1\n")
}
