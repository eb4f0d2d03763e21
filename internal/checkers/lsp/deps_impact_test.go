package lsp

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
)

var shop = map[string]string{
	"tsconfig.json":    `{"compilerOptions": {"paths": {"~/*": ["./lib/*"]}}} // a comment`,
	"lib/package.json": `{"name": "@shop/lib"}`,
	"lib/a.ts": "const rate = 2\nconst base = 3\n" +
		"export function stated(n: number): { n: number } { return { n: n * rate + `${'}'}`.length } }\n" +
		"export function inferred() { return base }\n" +
		"export const arrow = async <T,>(t: T): Promise<T> => { /[{]/.test('a'); return t }\n" +
		"export const choice = base ? stated(1) : (y: 5) => { return 7 }\n" +
		"export interface Maker { make(): () => { size: 8 } }\n" +
		"@sealed\nexport default class Box { open(): void { hinge() } }\n" +
		"inferred.extra = 9\n",
	"lib/index.ts":   `export * from "./a"; export { default as Crate } from "./a.js";`,
	"stated.ts":      `import { stated } from "./lib"; export function f(): void { stated(1) }`,
	"beyond.ts":      `import { f } from "./stated";`,
	"inferred.ts":    `import { inferred as g } from "~/a"; export const x = g();`,
	"whole.ts":       `import * as all from "./inferred"; f({ ...all })`,
	"lazy.ts":        `export const load = () => import("./inferred");`,
	"old.cjs":        `const { x } = require("./inferred");`,
	"choice.ts":      `import { type Maker, choice } from "@shop/lib";`,
	"crate.tsx":      `import { Crate } from "./lib/index"; export const v = <p>it's {Crate} :)</p>;`,
	"py/__init__.py": "from .a import *\n",
	"py/a.py": "RATE = 2\ndef stated(n: int) -> int:\n    'doc'\n    return n * RATE\n" +
		"def inferred():\n    return 3\n" +
		"@final\nclass Box:\n    def fill(self) -> None:\n        self.size = 4\n    def show(self) -> None:\n        print(self.size, end='5')\n",
	"py/stated.py":   "from py import (\n    stated,  # a comment\n)\ndef f() -> None:\n    stated(1)\n",
	"py/inferred.py": "def g():\n    from . import inferred\n    return inferred()\n",
	"py/box.py":      "if TYPE_CHECKING:\n    from .a import Box as B\ndef h() -> 'B': ...\n",
	"py/far.py":      "from py.box import h\n",
}

// The spread must reach all that an edit can affect, and should reach little else.
func TestAffected(t *testing.T) {
	const viaInferred = "crate.tsx inferred.ts lazy.ts lib/index.ts old.cjs whole.ts"
	wantReach(t, shop, []reach{
		{"lib/a.ts", "n * rate", "n", ""},
		{"lib/a.ts", "rate = 2", "rate = '2'", ""},
		{"lib/a.ts", "return t", "return  /* same */ t!", ""},
		{"lib/a.ts", "hinge()", "", ""},
		{"lib/a.ts", "(n: number)", "()", "choice.ts crate.tsx lib/index.ts stated.ts"},
		{"lib/a.ts", "return base", "return ''", viaInferred},
		{"lib/a.ts", "extra = 9", "extra = ''", viaInferred},
		{"lib/a.ts", "return 7", "return ''", "choice.ts crate.tsx lib/index.ts"},
		{"lib/a.ts", "size: 8", "size: 0", "choice.ts crate.tsx lib/index.ts"},
		{"lib/a.ts", "open(", "shut(", "crate.tsx lib/index.ts"},
		{"lib/index.ts", "export { default", "export type { default", "crate.tsx"},
		{"inferred.ts", "export const", "const", "lazy.ts old.cjs whole.ts"},
		{"stated.ts", "import {", "import { arrow,", ""},
		{"beyond.ts", "import", "declare global { var v: 1 }\nimport", "all"},
		{"beyond.ts", "import", "import 'polyfill'\nimport", "all"},
		{"py/a.py", "n * RATE", "n", ""},
		{"py/a.py", "'doc'", "'other'", ""},
		{"py/a.py", "end='5'", "", ""},
		{"py/a.py", "n: int", "", "py/__init__.py py/stated.py"},
		{"py/a.py", "return 3", "return ''", "py/__init__.py py/inferred.py"},
		{"py/a.py", "size = 4", "size = ''", "py/__init__.py py/box.py py/far.py"},
		{"py/a.py", "RATE = 2", "__all__ = []", "py/__init__.py py/box.py py/far.py py/inferred.py py/stated.py"},
	})
}

func TestAModuleWithAStandardName(t *testing.T) {
	wantReach(t, map[string]string{
		"app/__init__.py": "", "app/logging.py": "LEVEL = 1\n", "app/own.py": "from app import logging\n", "app/near.py": "from .logging import LEVEL\n",
		"app/standard.py": "import logging\n", "scripts/queue.py": "SIZE = 1\n", "scripts/run.py": "import queue\n",
	}, []reach{
		{"app/logging.py", "1", "''", "app/near.py app/own.py"},
		{"scripts/queue.py", "1", "''", "scripts/run.py"},
	})
}

// Only the files that a package leads to reach those that import it.
func TestAffectedThroughPackages(t *testing.T) {
	wantReach(t, map[string]string{
		"kit/package.json": `{"name": "kit", "version": "1", "imports": {"#p/*": "./src/*.ts"},
			"exports": {".": "./out/main.js", "./*": "./out/*.js", "./package.json": "./package.json"}}`,
		"kit/src/main.ts":    `export const m = 1`,
		"kit/src/part.ts":    `export const p = 1`,
		"kit/src/inner.ts":   `import * as p from "#p/part"; p.p`,
		"kit/test/a.test.ts": `export const t = 1`,
		"whole.ts":           `import * as all from "kit"; all.m`,
		"piece.ts":           `import { p } from "kit/part"`,
		"version.ts":         `import { version } from "kit/package.json"`,
	}, []reach{
		{"kit/test/a.test.ts", "1", "''", ""},
		{"kit/package.json", `"1"`, `"2"`, "version.ts"},
		{"kit/src/main.ts", "1", "''", "kit/src/inner.ts whole.ts"},
		{"kit/src/part.ts", "1", "''", "kit/src/inner.ts piece.ts"},
		{"kit/package.json", "main.js", "gone.js", "all"},
	})
	wantReach(t, map[string]string{
		"kit/package.json": `{"name": "kit", "exports": {"./icon-*": "./*.ts"}}`,
		"kit/star.ts":      `export const s = 1`,
		"user.ts":          `import { s } from "kit/icon-star"`,
	}, []reach{{"kit/star.ts", "1", "''", "user.ts"}})
}

// A module that is imported whole matters only by the members that are taken from it.
func TestAffectedThroughNamespaces(t *testing.T) {
	const whole = `import * as lib from "./lib"` + "\n"
	wantReach(t, map[string]string{
		"lib.ts":      "export const one = 1\nexport const two = 2\nexport const été = 3",
		"one.ts":      whole + "lib.one",
		"template.ts": whole + "`${lib.two}`",
		"markup.tsx":  whole + "<p>it's {lib.two}, isn't it</p>",
		"quotient.ts": whole + "1 /lib.two + lib.été",
		"computed.ts": whole + "lib[name]",
		"split.ts":    whole + "lib\n\t.one",
		"later.ts":    whole + "lib.three",
	}, []reach{
		{"lib.ts", "= 1", "= ''", "computed.ts one.ts split.ts"},
		{"lib.ts", "= 2", "= ''", "computed.ts markup.tsx quotient.ts split.ts template.ts"},
		{"lib.ts", "= 3", "= ''", "computed.ts quotient.ts split.ts"},
		{"lib.ts", "= 1", "= 1\nexport const three = 3", "computed.ts later.ts split.ts"},
	})
}

// Globals that a project has already are no news to it.
func TestAffectedByGlobals(t *testing.T) {
	const node, setup = "/// <reference types=\"node\" />\n", "import './setup'\n"
	wantReach(t, map[string]string{
		"tsconfig.json": "{}", "a.ts": node + setup + "import 'matchers'\nexport {}", "b.ts": "export {}", "sub/c.ts": "export {}",
		"other/tsconfig.json": "{}", "other/d.ts": "export {}", "globals.d.ts": "interface User {}", "empty.ts": "",
	}, []reach{
		{"globals.d.ts", "interface", "import type { A } from './b'\ninterface", "all"},
		{"empty.ts", "", "export {}", ""},
		{"b.ts", "export", node + setup + "export", ""},
		{"sub/c.ts", "export", "import 'matchers'\nexport", ""},
		{"sub/c.ts", "export", setup + "export", "all"},
		{"other/d.ts", "export", node + "export", "all"},
		{"a.ts", node, "", "all"},
	})
}

// Routers and generators link files that name no path to each other.
func TestAffectedThroughGeneratedTypes(t *testing.T) {
	wantReach(t, map[string]string{
		"src/params/id.ts":           "export const match = 1",
		"src/routes/+layout.ts":      "export const load = 1",
		"src/routes/[a=id]/+page.ts": "export const load = 1\nexport const ssr = 2",
		"src/routes/[a=id]/props.ts": `import type { PageData } from "./$types"; export type Props = PageData`,
		"src/lib/far.ts":             `import type { Props } from "../routes/[a=id]/props"`,
		"app/routes/home.tsx":        "export const loader = 1",
		"app/part.tsx":               `import type { Route } from "./routes/+types/home"`,
		"src/actions/index.ts":       "export const server = 1",
		"types/unix.ts":              `export type A = typeof import("/home/me/site/src/actions")`,
		"types/windows.ts":           `export type A = typeof import("C:/site/src/actions/index.ts")`,
	}, []reach{
		{"src/routes/[a=id]/+page.ts", "1", "''", "src/lib/far.ts src/routes/[a=id]/props.ts"},
		{"src/routes/[a=id]/+page.ts", "2", "''", ""},
		{"src/routes/+layout.ts", "1", "''", "src/lib/far.ts src/routes/[a=id]/+page.ts src/routes/[a=id]/props.ts"},
		{"src/params/id.ts", "1", "''", "src/lib/far.ts src/routes/[a=id]/+page.ts src/routes/[a=id]/props.ts"},
		{"app/routes/home.tsx", "1", "''", "app/part.tsx"},
		{"src/actions/index.ts", "1", "''", "types/unix.ts types/windows.ts"},
	})
}

func TestAffectedThroughComponents(t *testing.T) {
	component := func(code, markup string) string { return `<script lang="ts">` + code + "</script>" + markup }
	wantReach(t, map[string]string{
		"user.ts":      "export const user = 1",
		"Gate.svelte":  component(`import { user } from "./user"`, "<slot who={$user} />"),
		"Doc.svelte":   `<script>/** @type {import("./user").user} */ export let a; /** @type {2} */ export const b = 0</script>`,
		"ItemList.vue": component("defineProps<1>()", ""),
		"Slot.vue":     component(`import ItemList from "./ItemList.vue"`, `<item-list v-slot="a"><slot :a /></item-list>`),
		"Root.vue":     component(`import ItemList from "./ItemList.vue"`, "<template>\n<ItemList /></template>"),
		"Heir.vue":     component(`import ItemList from "./ItemList.vue"`, `<p><ItemList v-bind="$attrs" /></p>`),
		"Ref.vue":      component(`const a = useTemplateRef("a"); defineExpose({ a })`, `<p><input ref="a" /></p>`),
		"Own.vue":      component(`const a = useTemplateRef("a")`, `<input ref="a" />`),
		"gate.ts":      `import C from "./Gate.svelte"`, "doc.ts": `import { b } from "./Doc.svelte"`,
		"slot.ts": `import C from "./Slot.vue"`, "root.ts": `import C from "./Root.vue"`, "heir.ts": `import C from "./Heir.vue"`,
		"refs.ts": `import A from "./Ref.vue"; import B from "./Own.vue"`,
	}, []reach{
		{"user.ts", "1", "''", "Doc.svelte Gate.svelte doc.ts gate.ts"},
		{"Doc.svelte", "2", "3", "doc.ts"},
		{"ItemList.vue", "1", "2", "Heir.vue Root.vue Slot.vue heir.ts root.ts slot.ts"},
		{"Ref.vue", "<input", "<div", "refs.ts"},
		{"Ref.vue", "<p>", "<p hidden>", ""},
		{"Own.vue", "<input", "<div", ""},
	})
}

// A plugin adds to other modules' types for as long as any file imports it.
func TestAffectedByPlugins(t *testing.T) {
	const plugin = `declare module "day" {}`
	wantReach(t, map[string]string{
		".gitignore": "node_modules", "node_modules/plain/index.d.ts": "", "node_modules/day/utc.d.ts": plugin,
		"node_modules/cookie/types/main.d.ts": plugin, "node_modules/@types/session/index.d.ts": plugin, "node_modules/twice/index.d.ts": plugin,
		"a.ts": `import a from "day/utc"; import b from "cookie"; import c from "twice"`, "b.ts": `import c from "twice"`,
	}, []reach{
		{"a.ts", `import a from "day/utc";`, "", "all"},
		{"a.ts", `import b from "cookie";`, "", "all"},
		{"a.ts", `import c from "twice"`, `import c from "session"`, "all"},
		{"a.ts", `import c from "twice"`, `import c from "plain"`, ""},
	})
}

// A reach is an edit, and the other files that it affects.
type reach struct{ file, old, now, want string }

func wantReach(t *testing.T, files map[string]string, cases []reach) {
	ws, err := workspace.Open(testenv.Project(t, files), workspace.Options{Sweep: true})
	if err != nil {
		t.Fatal(err)
	}
	defer ws.Close()
	base, _ := ws.Sync()
	for _, c := range cases {
		x := newIndex(languages[slices.IndexFunc(languages, func(l *language) bool { return l.concerns(c.file) })])
		x.move(base.With(map[string]*workspace.File{c.file: workspace.NewFile(c.file, []byte(strings.Replace(files[c.file], c.old, c.now, 1)))}))
		affected := x.affected(base, []string{c.file})
		if c.want == "all" {
			c.want = strings.Join(slices.DeleteFunc(slices.Sorted(maps.Keys(x.outlines)), func(f string) bool { return f == c.file }), " ")
		}
		delete(affected, c.file)
		if got := strings.Join(affected.sorted(), " "); got != c.want {
			t.Errorf("%s with %q for %q affects %q, want %q", c.file, c.now, c.old, got, c.want)
		}
	}
}
