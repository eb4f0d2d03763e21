package lsp

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/lint"

	"golang.org/x/tools/txtar"
)

func TestAChangeIsFollowedOnlyAsFarAsSignaturesCarryIt(t *testing.T) {
	t.Parallel()
	files := txtar.Parse([]byte(`
-- tsconfig.json --
{"compilerOptions": {"strict": true, "noEmit": true, "lib": ["es5"], "types": []}}
-- price.ts --
export function price(n: number) { return n; }
export class Till { private sum() { return 1; } }
-- cart.ts --
import { price, Till } from "./price";
export function total() { return price(1) > 0; }
export const till = new Till();
`)).Files
	var pages, errors []string
	for _, letter := range "abcdefghij" {
		pages = append(pages, fmt.Sprintf("page_%c.ts", letter))
		errors = append(errors, pages[len(pages)-1]+":1\n")
		files = append(files, txtar.File{Name: pages[len(pages)-1], Data: []byte(`import { total, till } from "./cart"; total() === true;`)})
	}
	s := rows[slices.IndexFunc(rows, func(r row) bool { return r.name == "typescript5" })].open(t, files)
	s.editPrice("return n => return n * 2", "") // Nothing is known yet of the earlier version.
	s.wantChecked("price.ts")
	s.editPrice("sum() { return 1 => sum() { return '1'", "")
	s.wantChecked("price.ts")
	s.editPrice("(n: number) => (n: number, tax: number)", "cart.ts:2\n")
	s.editPrice("tax: number => tax?: number", "fixed cart.ts\n")
	s.wantChecked("cart.ts", "price.ts")
	s.edit("cart.ts", "price(1) > 0", "price(1)")
	s.want("an inferred type changes", strings.Join(errors, ""))
}

// openLinted opens a project whose ESLint can use types.
func openLinted(t *testing.T, archive string) *session {
	r := row{language: "eslint", tools: []string{"node"}, packages: []string{"typescript", "eslint", "typescript-eslint"}}
	return r.open(t, txtar.Parse([]byte(`
-- tsconfig.json --
{"compilerOptions": {"strict": true, "types": [], "lib": ["es2022"]}}`+archive)).Files)
}

func TestAnUnchangedInferredTypeSparesItsUsersFromLint(t *testing.T) {
	t.Parallel()
	s := openLinted(t, `
-- eslint.config.mjs --
import ts from "typescript-eslint";
export default [{ ...ts.configs.base, files: ["*.ts"], rules: { "@typescript-eslint/no-floating-promises": "error" },
  languageOptions: { parser: ts.parser, parserOptions: { projectService: true } } }];
-- price.ts --
export function price() { return 1; }
-- cart.ts --
import { price } from "./price";
price();
`)
	s.editPrice("1 => 2", "")
	s.editPrice("2 => 3", "")
	s.wantChecked("price.ts")
	s.editPrice("3 => Promise.resolve(3)", "cart.ts:2\n")
}

// In SvelteKit's usual settings, only components are linted with types.
func TestAFileThatIsLintedWithoutTypesSparesItsTypedUsers(t *testing.T) {
	t.Parallel()
	s := openLinted(t, `
-- eslint.config.mjs --
import ts from "typescript-eslint";
export default [{ ...ts.configs.base, files: ["*.ts"] },
  { files: ["page*.ts"], rules: { "@typescript-eslint/no-floating-promises": "error" }, languageOptions: { parserOptions: { projectService: true } } }];
-- price.ts --
export function price() { return 1; }
-- page1.ts --
import { price } from "./price";
price();
-- page2.ts --
import { price } from "./price";
void price();
-- page3.ts --
export const title = "";
`)
	s.edit("page3.ts", `""`, `"a"`)
	s.want("the types are loaded", "")
	s.editPrice("1 => 2", "")
	s.wantChecked("price.ts")
	s.editPrice("2 => Promise.resolve(2)", "page1.ts:2\n")
	s.editPrice("Promise.resolve(2) => 3", "fixed page1.ts\n")
}

func (s *session) editPrice(change, want string) {
	s.t.Helper()
	s.apply(txtar.File{Name: "edit price.ts", Data: []byte(change + "\n")})
	s.want(change, want)
}

func (s *session) wantChecked(want ...string) {
	s.t.Helper()
	var files []string
	for q := range s.checker.(*checker).memos[0].verdicts {
		files = append(files, q.file)
	}
	if slices.Sort(files); !slices.Equal(files, want) {
		s.t.Errorf("the step checked %q", files)
	}
}

func TestSignaturesSpareAllButTheImportersInAnotherDialect(t *testing.T) {
	t.Parallel()
	s := rows[slices.IndexFunc(rows, func(r row) bool { return r.name == "typescript5" })].open(t, txtar.Parse([]byte(`
-- tsconfig.json --
{"compilerOptions": {"strict": true, "noEmit": true, "lib": ["es5"], "types": []}, "files": ["price.ts"]}
-- price.ts --
export const price = () => 1;
-- shop/tsconfig.json --
{"extends": "../tsconfig.json", "files": ["cart.ts"]}
-- shop/cart.ts --
import { price } from "../price";
price();
-- web/tsconfig.json --
{"extends": "../tsconfig.json", "compilerOptions": {"jsx": "preserve"}, "files": ["label.ts", "page.ts"]}
-- web/label.ts --
import { price } from "../price";
export const label = () => String(price());
-- web/page.ts --
import { label } from "./label";
label();
`)).Files)
	s.editPrice("1 => 2", "")
	s.editPrice("2 => 3", "")
	s.wantChecked("price.ts", "web/label.ts")
}

// If a release of TypeScript lacks the text that is patched, all results stay right and only the speed is lost.
func TestTheTypeCheckerIsKept(t *testing.T) {
	t.Parallel()
	const script = `
		const ts = require("./servers/node/incremental.cjs").load(process.argv[1]);
		const options = { strict: true, lib: ["lib.es5.d.ts"], types: [] }, host = ts.createCompilerHost(options), { getSourceFile } = host, parsed = {};
		let last;
		for (const text of [
			"export const a = 1", "export const a = 2", "const a = 3", "export const a = 4", "export const a = 5",
			"export const a = 4", // A file comes back.
			"export let a = v9999;" + Array.from({ length: 9999 }, (_, i) => "var v" + (i + 1) + " = v" + i).join(";"), // The stack overflows.
			"export const a = 6",
			"export const a = 7; const b = [];" + "b[0] = 0;".repeat(2500), // Control flow is given up.
			"export const a = 8",
			"export {}" + " ".repeat(5e6), // Too much would be held.
			"export const a = 9",
			"export = Object; export type T = 1", // An export is merged into another file's value.
		]) {
			host.getSourceFile = (name, target) => name === "a.ts" ? parsed[text] ??= ts.createSourceFile(name, text, target) : parsed[name] ??= getSourceFile(name, target);
			const program = ts.createProgram(["a.ts"], options, host), checker = program.getTypeChecker();
			console.log(checker === last ? "kept" : "new");
			last = checker;
			try { program.getSemanticDiagnostics(program.getSourceFile("a.ts")); } catch { console.log("threw"); }
		}`
	for _, release := range []string{"typescript5", "typescript6"} {
		out, err := exec.Command(testenv.Tool(t, "node"), "-e", script, testenv.Installed(t, release+"/node_modules/typescript")).CombinedOutput()
		if want := strings.Fields("new kept new new kept new kept threw new kept new kept new new"); err != nil || !slices.Equal(strings.Fields(string(out)), want) {
			t.Errorf("%s: got %s (%v), want %s", release, out, err, want)
		}
	}
}

func TestWhatIsKnownOfTheOriginOutlastsLaterSteps(t *testing.T) {
	t.Parallel()
	s := newFakeSession(t, "pull", map[string]string{"a.x": ""})
	c, origin := s.checker.(*checker), s.present.Load()
	_, _ = c.Check(t.Context(), lint.Request{Tree: origin, Targets: []lint.Target{{Path: "a.x"}}})
	for i := range 2 * maxMemos {
		s.write("a.x", fmt.Sprintln("good", i))
		before := s.present.Load()
		s.step()
		_, _ = c.Check(t.Context(), lint.Request{Tree: s.present.Load(), Base: before, Origin: origin, Changed: []string{"a.x"}})
	}
	if c.memoOf(origin) < 0 {
		t.Error("its verdicts are gone")
	}
}

func TestAnAdditionToAFrameworksGlobalsChecksNothing(t *testing.T) {
	t.Parallel()
	s := rows[0].open(t, txtar.Parse([]byte(`
-- tsconfig.json --
{"compilerOptions": {"lib": ["es5"], "types": []}, "include": [".nuxt/types", "*"]}
-- .nuxt/types/layouts.d.ts --
type Layout = "plain";
-- page.ts --
export const layout: Layout = "plain";
`)).Files)
	s.edit("page.ts", "layout", "style")
	s.want("the first edit", "")
	s.edit(".nuxt/types/layouts.d.ts", ";", ` | "wide";`)
	s.want("the generator's run", "")
	s.wantChecked()
}

func TestAWriteThatAToolMetEarlyIsTakenBack(t *testing.T) {
	t.Parallel()
	const script = `
		const fs = require("node:fs"), files = require("./servers/node/files.cjs"), file = files.slashed(process.argv[1]);
		for (const met of [false, true]) {
			fs.writeFileSync(file, "old");
			files.show(file, undefined);
			files.takeChanges();
			fs.writeFileSync(file, "new");
			if (met) files.read(file);
			files.changedOnDisk(file, files.CHANGED);
			files.show(file, "old");
			console.log(files.takeChanges().size);
		}`
	out, err := exec.Command(testenv.Tool(t, "node"), "-e", script, filepath.Join(t.TempDir(), "a.ts")).CombinedOutput()
	if err != nil || string(out) != "0\n1\n" {
		t.Errorf("got %s (%v)", out, err)
	}
}

func TestAnIdleServerReadiesACheckerForTheNextEdit(t *testing.T) {
	t.Parallel()
	const script = `
		const { load, warm } = require("./servers/node/incremental.cjs"), order = require("./servers/node/order.cjs"), ts = load(process.argv[1]);
		const options = { strict: true, lib: ["lib.es5.d.ts"], types: [] }, host = ts.createCompilerHost(options), { getSourceFile } = host, parsed = {};
		const users = Array.from({ length: 20 }, (_, i) => "u" + i + ".ts"), texts = { "last.ts": "export const b: string = [1]" };
		for (const name of users) texts[name] = 'import { a } from "./a"; export const b: number = a';
		host.fileExists = (name) => name.endsWith("/a.ts"); // Once its users are parsed again, a.ts can change under the same checker.
		host.getSourceFile = (name, target) => {
			const text = name.endsWith("a.ts") ? texts.a : texts[name];
			return parsed[name + text] ??= text ? ts.createSourceFile(name, text, target) : getSourceFile(name, target);
		};
		function edit(text) {
			texts.a = "export const a = " + text;
			return ts.createProgram([...users, "last.ts"], options, host);
		}
		const errors = (program) => [...users, "last.ts"].flatMap((name) => program.getSemanticDiagnostics(program.getSourceFile(name))).length;
		let program = edit("1");
		console.log(errors(program));
		const tangled = program.getTypeChecker();
		const steps = warm(() => false);
		steps.next();
		const ready = program.getTypeChecker(), types = ready.getTypeCount();
		[...steps];
		console.log(ready !== tangled, ready.getTypeCount() > types, [...warm(() => false)].length);
		program = edit('""');
		console.log(program.getTypeChecker() === ready, errors(program));
		[...warm((_, names) => (names.forEach((name) => delete parsed[name + texts[name]]), Boolean(edit('""').getTypeChecker())))];
		program = edit("3");
		console.log(program.getTypeChecker() === ready, errors(program));
		order.checkAll(program = edit("2"));
		const settled = program.getTypeChecker();
		[...warm(() => false)];
		console.log(program.getTypeChecker() === settled);`
	out, err := exec.Command(testenv.Tool(t, "node"), "-e", script, testenv.Installed(t, "typescript5/node_modules/typescript")).CombinedOutput()
	if want := strings.Fields("1 true true 0 true 21 true 1 true"); err != nil || !slices.Equal(strings.Fields(string(out)), want) {
		t.Errorf("got %s (%v), want %s", out, err, want)
	}
}
