package verify

import (
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/internal/verify/runners"
)

func (p *project) expectAffected(cases map[string]string) {
	p.t.Helper()
	for changed, want := range cases {
		var got []string
		for _, c := range Affected(p.t.Context(), p.site, strings.Fields(changed)) {
			_, start := runners.Detect(c.Argv)
			got = append(got, strings.TrimSpace(c.Name+": "+strings.Join(c.Argv[start:], " ")))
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

func TestAffectedScriptsAndPython(t *testing.T) {
	open(t, files{
		"web/package.json": "\uFEFF" + `{"devDependencies": {"vitest": "*"}}`, "web/src/a.ts": "",
		"api/package.json": `{"scripts": {"test": "jest --ci"}, "devDependencies": {"vitest": "*"}}`, "api/-a.js": "",
		"other/package.json": `{}`, "other/a.js": "",
		"py/pyproject.toml": "", "py/lib.py": "", "py/tests/test_a.py": "",
	}).expectAffected(map[string]string{
		"web/src/a.ts":       "vitest in web: related --run --passWithNoTests ./src/a.ts",
		"web/src/gone.ts":    "vitest in web: run --passWithNoTests",
		"api/-a.js":          "jest in api: --passWithNoTests --findRelatedTests ./-a.js",
		"api/package.json":   "jest in api: --passWithNoTests",
		"other/a.js":         "",
		"py/lib.py":          "pytest in py:",
		"py/tests/test_a.py": "pytest in py: ./tests/test_a.py",
		"py/tests/test_b.py": "",
	})
}

func crate(name, more string) string {
	return "[package]\nname = \"" + name + "\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[lib]\ndoctest = false\n" + more
}

func TestAffectedCargo(t *testing.T) {
	testenv.Tool(t, "cargo")
	content := files{"Cargo.toml": "[workspace]\nmembers = [\"a\", \"b\", \"c\"]\n"}
	for name, more := range map[string]string{"a": "", "b": "[dependencies]\na = { path = \"../a\" }\n", "c": ""} {
		content[filepath.Join(name, "Cargo.toml")], content[filepath.Join(name, "src/lib.rs")] = crate(name, more), ""
	}
	open(t, content).expectAffected(map[string]string{
		"a/src/lib.rs":              "cargo test: --package=a --package=b",
		"b/src/lib.rs c/Cargo.toml": "cargo test: --package=b --package=c",
		"Cargo.lock":                "cargo test: --workspace",
		"a/README.md":               "",
	})
}
