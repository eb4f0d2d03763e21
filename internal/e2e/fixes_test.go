package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
	"squiggle/lint"
)

func TestAQuoteIsFitToSendAsOldString(t *testing.T) {
	const twice = "package twice\r\n\r\nimport \"example.com/shop/store\"\r\n\r\nfunc A() string {\r\n\treturn store.Lookup(\"a\")\r\n}\r\n\r\n" +
		"func B() string {\r\n\treturn store.Lookup(\"a\")\r\n}\r\n"
	key := "package key\n\nimport \"example.com/shop/store\"\n\nvar Token = store.Lookup(\"ghp_" + strings.Repeat("aB3dE9", 6) + "\")\n"
	w := newWorld(t, with(shop, "twice/twice.go", twice, "key/key.go", key))
	told := w.widen().says("now: func Lookup(id string, limit int) string", "key/key.go:5", "!ghp_").text
	quotes := regexp.MustCompile(`(\S+\.go):\d+:\d+.*((?:\n    \| .*)+)`).FindAllStringSubmatch(told, -1)
	if len(quotes) != 4 {
		t.Fatalf("want four quotes in\n%s", told)
	}
	s := w.serve()
	for _, m := range quotes {
		old := strings.ReplaceAll(m[2], "\n    | ", "\n")[1:]
		edit := change(m[1], old, strings.Replace(old, `Lookup(`, `Lookup("x", 1) + (`, 1))
		w.hookedTool(s, "edit_file", edit).says("!error: ")
	}
}

func TestPlacesComeBeforeQuotes(t *testing.T) {
	files := with(shop)
	for _, name := range strings.Split("abcdefghijklmnopqrstuvwxyz", "") {
		files["a_long_folder_name/"+name+"/user.go"] = "package p\n\nimport \"example.com/shop/store\"\n\nvar _ = store.Lookup(\"" +
			strings.Repeat(name, 100) + "\")\n"
	}
	told := newWorld(t, files).widen().says("/a/user.go:5", "/z/user.go:5", "| var _", "!more in").text
	if len(told) > 2000 {
		t.Errorf("%d characters", len(told))
	}
}

// fixes makes an edit that must be told with some texts, applies the one fix that `check` offers, and wants the error gone.
func (w *world) fixes(path, old, now string, says ...string) {
	w.t.Helper()
	w.edit(path, old, now).says(says...)
	var out struct{ Findings []lint.Diagnostic }
	w.must(json.Unmarshal([]byte(w.squiggle(1, "check", "--format", "json").text), &out))
	for _, d := range out.Findings {
		if text, ok := d.Fix.Apply([]byte(w.read(path).text)); ok && d.Fix.New != "" {
			w.create(path, string(text)).says("fixed, none still open")
			return
		}
	}
	w.t.Fatalf("no fix in %+v", out.Findings)
}

func TestGoFixes(t *testing.T) {
	w := newWorld(t, with(shop, "store/cache.go", "package store\n\ntype Cache struct{ Entries int }\n\nfunc (*Cache) Fetch() {}\n"))
	w.fixes("store/store.go", "ToUpper(id)", "ToUpper(filepath.Base(id))", "add `import \"path/filepath\"` below `package store`")
	w.fixes("api/api.go", "store.Lookup", "store.Lokup", "did you mean Lookup?")
	w.fixes("api/api.go", "return store", "new(store.Cache).Fetc()\n\treturn store", "did you mean Fetch?")
	w.fixes("api/api.go", "new(store.Cache)", "(&store.Cache{Entires: 1})", "did you mean Entries?")
	w.fixes("web/web.go", `"title"`, `api.Name("a")`, "example.com/shop/api")
	// Two packages have a template.New.
	w.edit("web/web.go", "var Title", "var _ = template.New(\"a\")\nvar Title").says("undefined: template", "!help")
	w.create("api/i.go", "package api\n\nimport \"example.com/shop/store\"\n\ntype I interface {\n\tFetch()\n\tPing() error\n\tSize(*store.Cache) int\n}\n\n"+
		"var _ I = new(store.Cache)\n").says("*store.Cache needs Ping() error, Size(*Cache) int")
}

func TestTypeScriptFixes(t *testing.T) {
	for _, compiler := range []string{"npm", "typescript5"} {
		t.Run(compiler, func(t *testing.T) {
			installed := testenv.Installed(t, compiler+"/node_modules")
			w := newWorld(t, map[string]string{
				".gitignore":    "node_modules\n",
				"tsconfig.json": `{"compilerOptions": {"strict": true, "noEmit": true, "types": []}}`,
				"src/text.ts":   "export function shout(s: string): string {\n  return s.toUpperCase();\n}\n",
				"src/page.ts":   "export const title = \"hi\";\n",
			})
			testenv.Symlink(t, installed, filepath.Join(w.root, "node_modules"))
			w.fixes("src/page.ts", `"hi"`, `shout("hi")`, `import { shout } from "./text";`)
			w.fixes("src/page.ts", `"hi")`, `"hi").trmi()`, "did you mean trim?")
			w.edit("src/text.ts", "s: string", "s: string, n: number").says("shout changed, and 1 use", "now: export function shout(s: string, n: number)")
		})
	}
}

func TestPythonFixes(t *testing.T) {
	testenv.Tool(t, "pyright-langserver")
	w := newWorld(t, map[string]string{
		"pyrightconfig.json": "{}", "shop/__init__.py": "", "shop/fees.py": "def charge(days: int) -> str:\n    return str(days)\n",
		"shop/cart.py": "\"\"\"The cart.\"\"\"\nTOTAL = 1\n",
	})
	w.fixes("shop/cart.py", "= 1", "= charge(1)", "from shop.fees import charge")
	w.fixes("shop/cart.py", "charge(1)", "charge(1).uper()", "did you mean upper?")
}

func TestRustFixes(t *testing.T) {
	testenv.Unix(t, "a sandbox")
	testenv.Tool(t, "cargo")
	w := newWorld(t, map[string]string{".gitignore": "target\nCargo.lock\n", "src/lib.rs": "pub fn size() -> usize {\n    0\n}\n",
		"Cargo.toml": "[package]\nname = \"bank\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"})
	w.fixes("src/lib.rs", "    0", "    HashSet::<u8>::new().len()", "use std::collections::HashSet;")
}

func TestOneCauseIsExplainedOnce(t *testing.T) {
	const broken = "\nfunc Size() int {\n\treturn \"big\"\n}\n"
	w := newWorld(t, shop)
	w.edit("api/api.go", "\treturn store", "\taudit(id)\n\treturn store").says("undefined: audit")
	w.create("api/more.go", "package api\n\nfunc Touch() { audit(\"x\") }\n").says("1 more use of audit", "api/more.go:3", "!undefined")
	w.create("api/audit.go", "package api\n\nfunc audit(string) {}\n"+broken).says("2 fixed", "api/audit.go:6")

	w.edit("api/audit.go", broken, "").silent()
	w.create("api/size.go", "package api\n"+broken).silent()
	w.stopAs(true).says("api/size.go:4")

	w.edit("api/more.go", `"x"`, "1").says("api/more.go:3")
	w.create("api/audit.go", "package api\n").says("undefined: audit", "!fixed")
	w.create("api/log.go", "package api\n\nfunc audit(string) {}\n").says("2 fixed, 2 still open", "!new error")
}

var mocked = with(shop,
	"pay/store.go", "package pay\n\n//go:generate mockgen -destination=../mock/store.go . Store\ntype Store interface {\n\tGet() int\n}\n",
	"mock/store.go", "// Code generated by MockGen. DO NOT EDIT.\n// Source: store.go\n\npackage mock\n\ntype Store struct{}\n\n"+
		"func (*Store) Get() int { return 0 }\n",
	"pay/pay_test.go", "package pay\n\nimport \"example.com/shop/mock\"\n\nvar _ Store = new(mock.Store)\n")

func TestGeneratedCode(t *testing.T) {
	const regenerate = "regenerate it with `go generate ./pay`"
	w := newWorld(t, mocked)
	w.shell("cp mock/store.go ../copy; sed s/0/1/ ../copy > mock/store.go # as mockgen would").silent()
	w.edit("mock/store.go", "return 1", "return 2").says("mock/store.go is generated by MockGen from store.go", regenerate)
	w.edit("mock/store.go", "return 2", "return 3").silent()
	w.as("b", "").shell("sed -i.bak s/3/4/ mock/store.go").says("is generated by MockGen")

	w.hookedTool(w.serve(), "rename_symbol", args{"name": "pay.Store.Get", "new_name": "Fetch"}).
		says("renamed", "generated files keep the old name", "pay/pay_test.go:5", "mock/store.go is generated by MockGen from store.go and may be stale; "+regenerate)
	w.read("pay/store.go").says("Fetch() int")
	w.read("mock/store.go").says("Get() int")
}

func TestInstructionFilesReachAnAgentThatEditsByShell(t *testing.T) {
	w := newWorld(t, with(shop,
		"CLAUDE.md", "Be brief.\n", ".claude/rules/always.md", "Be kind.\n",
		".claude/rules/store.md", "\ufeff---\r\npaths:\r\n  - \"store/**\"\r\n---\r\nSizes are in bytes.\r\n",
		".cursor/rules/web.mdc", "---\ndescription: Titles\nglobs: web/*.go,other/**\nalwaysApply: false\n---\n"+strings.Repeat("Long. ", 100),
		".cursor/rules/manual.mdc", "---\nalwaysApply: false\n---\nOnly when asked.\n", ".claude/rules/broken.md", "---\npaths: [\n",
		"api/CLAUDE.md", "Names are short.\n", "api/AGENTS.md", "Names are short.\n", "old/GEMINI.md", "Leave this be.\n"))
	w.shell("echo // >> store/store.go").says(".claude/rules/store.md: Sizes are in bytes.", "!always.md", "!manual", "!Be brief")
	w.shell("echo // >> store/store.go").silent()
	w.shell("cat api/api.go").says("api/CLAUDE.md", "!AGENTS.md")
	w.edit("web/web.go", "Title", "Heading").says(".cursor/rules/web.mdc: Titles; read it")
	w.edit("old/old.go", "A()", "B()").says("old/GEMINI.md")
	w.squiggle(0, "guides", "--check").says("0 broken")

	reader := w.as("b", "")
	reader.heard(reader.Do(fakehost.NewCall("Read", args{"file_path": filepath.Join(w.root, "api/api.go")}), func() error { return nil })).silent()
	reader.edit("store/store.go", "// Lookup finds", "// Lookup seeks").says("!guide")
	reader.shell("echo // | tee -a api/api.go store/store.go").silent()
}

func TestARuleIsOneCommandAway(t *testing.T) {
	w := newWorld(t, with(mocked, "db/migrations/001_a.sql", "a", "db/migrations/002_b.sql", "b", "db/db.go", "package db\n"))
	w.squiggle(0, "init")
	settings := w.read(".squiggle.toml").says(`#   "mock/**",`, `#   "db/migrations/**",`).text
	_, guard, _ := strings.Cut(settings, "# [guard]")
	w.must(os.WriteFile(filepath.Join(w.root, ".squiggle.toml"), []byte("[guard]"+strings.ReplaceAll(guard, "\n# ", "\n")+
		"[[rule]]\nid = 'upper'\npattern = 'ToUpper'\nmessage = 'no shouting'\n"), 0o644))
	w.verdict("echo x > mock/store.go").says("protect")
	w.squiggle(1, "check", "--rule", "upper").says("store/store.go:7", "no shouting", "!old/old.go")
	w.squiggle(2, "check", "--rule", "lower").says("no valid rule")

	try := func(rule string) heard {
		cmd := w.Command(w.Program, "check", "--rule", "-")
		cmd.Stdin = strings.NewReader("[[rule]]\nid = 'a'\nmessage = 'b'\n" + rule)
		out, _ := cmd.CombinedOutput()
		return heard{t, string(out)}
	}
	try("forbid_import = 'strings'").says("store/store.go:3")
	try("pattern = '('").says("standard input:")
	try("pattern = 'a'\npaths = ['stores/**']").says("match no file")
}

func TestGoCodeThatIsYetToBeGenerated(t *testing.T) {
	w := newWorld(t, with(shop, ".gitignore", "*.pb.go\n*_string.go\n", "wire/order.proto", "syntax = \"proto3\";\nmessage Order {}\n",
		"kind/kind.go", "package kind\n\n//go:generate stringer -type=Kind\ntype Kind int\n"))
	w.create("till/till.go", "package till\n\nimport \"example.com/shop/wire\"\n\nvar Last wire.Order\n").
		says("not checked", "the Go code of wire/order.proto has yet to be generated", "!error")
	w.create("kind/all.go", "package kind\n\nvar All = _Kind_name\n").says("undefined: _Kind_name", "go generate ./kind")
	w.shell(`printf 'package kind\n\nconst _Kind_name = ""\n' > kind/kind_string.go`).says("1 fixed")
	w.shell(`printf 'package wire\n\ntype Order struct{}\n' > wire/order.pb.go`).says("!error")
	w.edit("till/till.go", "wire.Order", "wire.Odder").says("undefined: wire.Odder", "!generated")
}
