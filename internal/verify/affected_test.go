package verify

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/lang"
	"squiggle/internal/testenv"
	"squiggle/internal/verify/runners"
)

// always are the flags that do not depend on the project.
const always lang.List = `-count=1 -v -rfEp --maxfail=0 --noinput
	--passWithNoTests --verbose --reporter=verbose --coverage=false --coverage.enabled=false`

func (p *project) expectAffected(cases map[string]string) {
	p.t.Helper()
	for changed, want := range cases {
		var got []string
		for _, c := range Affected(p.t.Context(), p.site, strings.Fields(changed)) {
			_, start := runners.Detect(c.Argv)
			args := slices.DeleteFunc(slices.Concat(c.Env, c.Argv[start:]), always.Has)
			got = append(got, strings.TrimSpace(c.Name+": "+strings.Join(args, " ")))
		}
		if strings.Join(got, "; ") != want {
			p.t.Errorf("%s affects %q, want %q", changed, strings.Join(got, "; "), want)
		}
	}
}

func TestAffectedGo(t *testing.T) {
	open(t, files{
		"go.mod":            "module shop\n\ngo 1.22\n",
		"a/a.go":            "package a\nimport _ \"embed\"\n//go:embed web\nvar s string\n",
		"a/web/page.html":   "",
		"a/a_test.go":       "package a\n",
		"b/b.go":            "package b\nimport _ \"shop/a\"\n",
		"c/c.go":            "package c\nimport _ \"shop/b\"\n",
		"c/c_test.go":       "package c\n",
		"d/d.go":            "package d\n",
		"d/d_test.go":       "package d_test\nimport _ \"shop/b\"\n",
		"e/e.go":            "package e\nimport (_ \"shop/d\"; _ \"shop/gone\")\n",
		"e/e_test.go":       "package e\n",
		"sub/go.mod":        "module sub\n\ngo 1.22\n\nrequire shop v0.0.0\n\nreplace shop => ../\n",
		"sub/sub_test.go":   "package sub\nimport _ \"shop/c\"\n",
		"a/testdata/go.mod": "module input\n",
	}).expectAffected(map[string]string{
		"a/a.go":           "go test: ./a ./c ./d; go test in sub: .",
		"a/web/page.html":  "go test: ./a ./c ./d; go test in sub: .",
		"a/a_test.go":      "go test: ./a",
		"a/testdata/x.go":  "go test: ./a",
		"d/d.go":           "go test: ./d ./e",
		"gone/gone.go":     "go test: ./e",
		"go.mod":           "go test: ./...; go test in sub: .",
		"sub/sub_test.go":  "go test in sub: .",
		"README.md a/A.md": "",
	})
}

func TestAffectedGoBeyondImports(t *testing.T) {
	open(t, files{
		"go.mod": "module shop\n\ngo 1.22\n", "cmd/main.go": "package main\n",
		"e2e/e2e_test.go": "package e2e\nimport _ \"os/exec\"\n",
		"db/db.go":        "package db\nconst dir, notes = \"../sql/migrations\", `../NOTES.md`\n", "db/db_test.go": "package db\n",
		"sql/migrations/1.sql": "", "NOTES.md": "",
	}).expectAffected(map[string]string{
		"cmd/main.go":                    "go test: ./e2e",
		"sql/migrations/1.sql":           "go test: ./db",
		"NOTES.md":                       "go test: ./db",
		"README.md .github/workflow.yml": "",
	})
}

func TestAffectedScripts(t *testing.T) {
	open(t, files{
		"package.json":     `{"workspaces": ["*"], "scripts": {"test": "turbo run test"}, "devDependencies": {"vitest": "*"}}`,
		"web/package.json": "\uFEFF" + `{"name": "web", "devDependencies": {"vitest": "*", "lib": "workspace:*"}}`, "web/src/a.ts": "",
		"web/cli.test.ts":  `import "node:child_process"; read("./data/rates.csv")`,
		"api/package.json": `{"scripts": {"test": "jest --ci"}, "dependencies": {"vitest": "*", "built": "*"}}`, "api/-a.js": "",
		"lib/package.json": `{"name": "lib", "main": "src/index.js", "scripts": {"build": "tsc"}}`, "lib/src/index.js": "",
		"built/package.json": `{"name": "built", "exports": {".": "./dist/index.js"}, "scripts": {"build": "tsc"}}`, "built/index.ts": "",
		"bare/package.json": `{}`, "bare/a.js": "", "bare/a.test.js": `require("node:test")`,
		"other/package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`, "other/a.js": "",
	}).expectAffected(map[string]string{
		"web/src/a.ts":       "vitest in web: related --run ./cli.test.ts ./src/a.ts",
		"web/data/rates.csv": "vitest in web: related --run ./cli.test.ts",
		"web/src/gone.ts":    "vitest in web: run",
		"api/-a.js":          "jest in api: --findRelatedTests ./-a.js --ci",
		"api/package.json":   "jest in api: --ci",
		"lib/src/index.js":   "vitest in web: run",
		"built/index.ts":     "npm test in api: sh -c npm run build --prefix '../built' && jest --ci",
		"bare/a.js":          "node --test in bare:",
		"other/a.js":         "",
	})
}

func TestWhatATestScriptComesTo(t *testing.T) {
	content, cases := files{}, map[string]string{}
	for scripts, want := range map[string]string{
		`"test": "pnpm lint && vitest --typecheck --coverage", "lint": "eslint . && prettier -c ."`: "vitest in DIR: related --run ./a.js --typecheck",
		`"test": "cross-env TZ=UTC jest --watchAll --config a.json"`:                                "jest in DIR: TZ=UTC --findRelatedTests ./a.js --config=a.json",
		`"test": "vitest watch src"`: "vitest in DIR: run src",
		`"test": "run-s test:*", "test:types": "tsc -p . --noEmit", "test:unit": "node --test"`: "node --test in DIR:",
		`"pretest": "tsc", "test": "node --test --watch dist/*.js"`:                             "npm test in DIR: sh -c tsc && node --test dist/*.js",
		`"test": "react-scripts test"`:                                                          "npm test in DIR: CI=true react-scripts test",
		`"test": "npm run unit -- --grep a", "unit": "mocha"`:                                   "npm test in DIR: npm run unit -- --grep a",
		`"test": "npm test"`: "npm test in DIR: CI=true",
	} {
		dir := fmt.Sprint("p", len(cases))
		content[dir+"/package.json"], content[dir+"/a.js"] = `{"scripts": {`+scripts+`}}`, ""
		cases[dir+"/a.js"] = strings.Replace(want, "DIR", dir, 1)
	}
	open(t, content).expectAffected(cases)
}

func TestAffectedPython(t *testing.T) {
	const test, unit = "\ndef test(): pass\n", "\nimport unittest\nclass A(unittest.TestCase):\n    def test(self): pass\n"
	const a, b, db, mocks = " --ignore=./tests/test_a.py", " --ignore=./tests/test_b.py", " --ignore=./tests/db", " --ignore=./tests/test_mocks.py"
	open(t, files{
		"py/pyproject.toml": "", "py/src/shop/__init__.py": "", "py/src/shop/a.py": "from . import util", "py/src/shop/util.py": "",
		"py/src/shop/b.py": "", "py/src/shop/rows.py": "", "py/src/shop/clock.py": "", "py/script.py": "",
		"py/tests/test_a.py": "from shop.a import one" + test, "py/tests/test_b.py": "from shop import b, gone\nopen('rates.csv')" + test,
		"py/tests/test_mocks.py":  `patch("shop.clock.now")` + test,
		"py/tests/db/conftest.py": "import shop.rows", "py/tests/db/test_rows.py": test,
		"unit/setup.py": "", "unit/lib.py": "", "unit/tests/test_lib.py": "import lib" + unit, "unit/tests/test_other.py": unit,
		"cli/setup.py": "", "cli/main.py": "", "cli/test_cli.py": "import subprocess" + test,
	}).expectAffected(map[string]string{
		"py/src/shop/util.py":     "pytest in py:" + db + b + mocks,
		"py/src/shop/gone.py":     "pytest in py:" + db + a + mocks,
		"py/rates.csv":            "pytest in py:" + db + a + mocks,
		"py/src/shop/clock.py":    "pytest in py:" + db + a + b,
		"py/src/shop/rows.py":     "pytest in py:" + a + b + mocks,
		"py/tests/test_a.py":      "pytest in py:" + db + b + mocks,
		"py/src/shop/__init__.py": "pytest in py:",
		"py/pyproject.toml":       "pytest in py:",
		"py/uv.lock":              "pytest in py:",
		"py/script.py":            "",
		"py/tests/test_gone.py":   "",
		"unit/lib.py":             "unittest in unit: tests/test_lib.py",
		"cli/main.py":             "pytest in cli:",
	})
}

func crate(name, more string) string {
	return "[package]\nname = \"" + name + "\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[lib]\ndoctest = false\n" + more
}

func TestAffectedCargo(t *testing.T) {
	testenv.Tool(t, "cargo")
	content := files{"Cargo.toml": "[workspace]\nmembers = [\"a\", \"b\", \"c\"]\n"}
	for name, more := range map[string]string{"a": "", "b": "[dependencies]\na = { path = \"../a\" }\n", "c": ""} {
		content[filepath.Join(name, "Cargo.toml")], content[filepath.Join(name, "src/lib.rs")] = crate(name, more), "#[test] fn a() {}"
	}
	open(t, content).expectAffected(map[string]string{
		"a/src/lib.rs":              "cargo test: --package=a --package=b",
		"b/src/lib.rs c/Cargo.toml": "cargo test: --package=b --package=c",
		"Cargo.lock":                "cargo test: --workspace",
		"a/README.md":               "",
	})
}

func TestAffectedDart(t *testing.T) {
	content := files{".gitignore": ".dart_tool\n"}
	for dir, resolved := range map[string]string{"a": "package_config.json", "member": "pub/workspace_ref.json", "app": "package_config.json", "new": "x"} {
		content[dir+"/pubspec.yaml"], content[dir+"/test/a_test.dart"], content[dir+"/.dart_tool/"+resolved] = "", "", "{}"
	}
	content["app/pubspec.yaml"] = "dependencies:\n  flutter:\n    sdk: flutter\n"
	open(t, content).expectAffected(map[string]string{
		"a/lib/a.dart member/lib/a.dart": "dart test in a: --reporter=expanded; dart test in member: --reporter=expanded",
		"app/lib/a.dart new/lib/a.dart":  "",
	})
}
