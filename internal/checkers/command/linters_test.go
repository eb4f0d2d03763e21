package command

import (
	"strings"
	"testing"
)

// A linter is a project with an old finding in file, whose text has START before that finding and END after it.
type linter struct {
	name    string
	content files
	file    string
	// fault has a character of four bytes before its finding.
	fault, found, code string
	unused, premature  string
	// excluded is a file that the settings leave out.
	excluded, excludedText string
}

const (
	oldScript = "// START\nexport function f() {\n  debugger;\n}\n// END\n"
	badScript = `export const s = "😀"; debugger;`
	oldGo     = "package p\n\nimport (\n\t_ \"embed\"\n\t\"fmt\"\n)\n\n//go:embed data/a.txt\nvar A string\n\n// START\n\nfunc F(n int) bool { return n == n }\n\n// END\n\nvar _ = fmt.Sprint\n"
	badGo     = `func G(s string) bool { fmt.Printf("%d", "😀"); return s != s }`
)

var linters = []linter{{
	name: "ruff", file: "app/src/a.py",
	content: files{
		"app/pyproject.toml": "[tool.ruff]\nfix = true\nexclude = [\"gen\"]\n[tool.ruff.lint]\nselect = [\"F\"]\n",
		"app/src/a.py":       "# START\nprint(f'old')\n# END\n",
	},
	fault: `print("😀", f"new")`, found: "5:15", code: "F541",
	unused: "import os", premature: "5:8 F401",
	excluded: "app/gen/b.py", excludedText: "import os\n",
}, {
	name: "biome", file: "web/src/[id],%41.ts",
	content: files{
		"biome.json":          `{"vcs": {"enabled": true, "clientKind": "git", "useIgnoreFile": true}}`,
		".gitignore":          "dist\n",
		"web/biome.json":      `{"root": false, "files": {"includes": ["**", "!gen"]}}`,
		"web/src/[id],%41.ts": oldScript,
	},
	fault: badScript, found: "7:26", code: "suspicious/noDebugger",
	unused: `import x from "fs";`, premature: "7:8 correctness/noUnusedImports",
	excluded: "web/gen/b.js", excludedText: "debugger;\n",
}, {
	name: "oxlint", file: "src/[id].ts",
	content: files{".oxlintrc.json": `{"ignorePatterns": ["gen"]}`, "src/[id].ts": oldScript},
	fault:   badScript, found: "7:26", code: "eslint(no-debugger)",
	unused: `import x from "x";`, premature: "7:8 eslint(no-unused-vars)",
	excluded: "gen/b.js", excludedText: "debugger;\n",
}, {
	name: "shellcheck", file: "-run",
	content: files{"-run": "#!/usr/bin/env bash\n# START\ncd old\n# END\n"},
	fault:   "\techo \"😀\" $1; cd new", found: "6:18", code: "SC2164",
	unused: "x=1", premature: "6:1 SC2034",
	excluded: "b.sh", excludedText: "#!/bin/zsh\ncd x\n",
}, {
	name: "staticcheck", file: "p/a.go",
	content: files{"go.mod": "module m\n\ngo 1.24\n", "staticcheck.conf": "", "p/a.go": oldGo, "p/data/a.txt": ""},
	fault:   badGo, found: "17:58", code: "SA4000",
	unused: "func g() {}", premature: "17:6 U1000",
	excluded: "p/testdata/b.go", excludedText: "package b\n\nfunc g() {}\n",
}, {
	name: "golangci-lint", file: "mod/p/a.go",
	content: files{
		".golangci.yml": "version: '2'\nlinters:\n  exclusions:\n    paths: [gen]\nissues:\n  fix: true\n  max-same-issues: 1\n  max-issues-per-linter: 1\n  new-from-rev: HEAD\n" +
			"output:\n  formats:\n    text:\n      path: stdout\n    sarif:\n      path: lint.sarif\n",
		"mod/go.mod": "module m\n\ngo 1.24\n", "mod/p/a.go": oldGo, "mod/p/data/a.txt": "",
	},
	fault: badGo, found: "17:58", code: "staticcheck",
	unused: "func g() {}", premature: "17:6 unused",
	excluded: "mod/gen/b.go", excludedText: "package gen\n\nfunc g() {}\n",
}}

func TestLinters(t *testing.T) {
	for _, l := range linters {
		t.Run(l.name, func(t *testing.T) {
			p := withTool(t, l.name, l.content)
			// The earlier text is not on disk, and nothing is remembered of it.
			p.replace(l.file, "START\n", "START\n\n")
			p.edit(l.file, "END\n", "END\n"+l.fault+"\n", "new lint "+l.file+":"+l.found+" "+l.code)
			p.launching(0, func() { p.step() })

			p.edit(l.file, l.fault, l.fault+"\nif (", "hidden "+l.file+" "+l.code, "unlinted "+l.file)
			p.launching(1, func() { p.edit(l.file, "\nif (", "") })
			p.launching(1, func() { p.edit(l.file, l.fault+"\n", "\n", "fixed "+l.file+" "+l.code) })

			p.launching(1, func() { p.edit(l.file, "END\n", "END\n"+l.unused, "premature lint "+l.file+":"+l.premature) })
			p.open = nil
			p.write(l.excluded, l.excludedText)
			p.step()
		})
	}
}

func TestNamesThatOtherFilesUse(t *testing.T) {
	t.Run("shellcheck", func(t *testing.T) {
		p := withTool(t, "shellcheck", files{"lib.sh": "# END\n", "run.sh": "#!/bin/sh\n. ./lib.sh\n# END\n"})
		p.edit("lib.sh", "# END", "name=a")
		p.edit("run.sh", "# END", "echo \"$name\"\ncd a", "new lint run.sh:4:1 SC2164")
	})
}

func TestSeveralFilesChangeAtOnce(t *testing.T) {
	for _, l := range linters[:1] { // the others use a scratch copy for one file too
		t.Run(l.name, func(t *testing.T) {
			p := withTool(t, l.name, l.content)
			other := strings.Replace(l.file, "src/", "src/more/", 1)
			p.write(other, l.content[l.file])
			p.accept()
			p.replace(other, "START\n", "START\n\n")
			p.replace(l.file, "START\n", "START\n\n")
			p.edit(l.file, "END\n", "END\n"+l.fault+"\n", "new lint "+l.file+":"+l.found+" "+l.code)
		})
	}
}

func TestBrokenSettings(t *testing.T) {
	broken := map[string][3]string{
		"ruff":          {"app/pyproject.toml", "[tool.ruff]\nnonsense = 1\n", "pyproject.toml"},
		"biome":         {"web/biome.json", `{"root": false, "nonsense": 1}`, "nonsense"},
		"oxlint":        {".oxlintrc.json", `{"rules": 1}`, "config"},
		"staticcheck":   {"staticcheck.conf", "checks = ", "staticcheck"},
		"golangci-lint": {".golangci.yml", "version: '2'\nlinters:\n  enable: [nonsense]\n", "nonsense"},
	}
	for _, l := range linters {
		if b, ok := broken[l.name]; ok {
			t.Run(l.name, func(t *testing.T) {
				p := withTool(t, l.name, l.content)
				p.write(b[0], b[1])
				p.withoutImports(l)
				p.accept()
				wantReason(t, p.edit(l.file, "END", "", "skipped "+l.file), b[2])
			})
		}
	}
}

// withoutImports spares a Go linter the analysis of the standard library, which takes seconds with an empty cache.
func (p *project) withoutImports(l linter) {
	if strings.HasSuffix(l.file, ".go") {
		p.write(l.file, "package p\n\n// END\n")
	}
}

func TestRuffWithoutSettings(t *testing.T) {
	p := withTool(t, "ruff", files{"a.py": "# END\n"})
	p.edit("a.py", "# END", "from . import signals\nclass Meta:\n    ordering = ['label']\n# END")
	p.edit("a.py", "# END", "print('%d %d' % (1,))", "new lint a.py:4:7 F507")
}

func TestNotebooks(t *testing.T) {
	const book = `{"cells": [
 {"cell_type": "markdown", "metadata": {}, "source": ["total"]},
 {"cell_type": "code", "id": "c", "metadata": {}, "execution_count": null, "outputs": [], "source": [
  "%matplotlib inline\n",
  "total = old\n",
  "print(\"\u00e9😀\", total)"
 ]}
], "metadata": {"language_info": {"name": "python"}}, "nbformat": 4, "nbformat_minor": 5}`
	p := withTool(t, "ruff", files{"a.ipynb": book, "gen/ruff.toml": "exclude = ['*.ipynb']\n"})
	if got := p.edit("a.ipynb", "total)", "totl)", "new lint a.ipynb:6:26 F821").New[0].Cell; got != "cell 2 (id c), line 3" {
		t.Errorf("it is in %q", got)
	}
	p.edit("a.ipynb", "totl)", "total", "new syntax a.ipynb:6:30 invalid-syntax", "hidden a.ipynb F821", "skipped a.ipynb")
	p.edit("a.ipynb", `total"`+"\n", `total)"`+"\n", "fixed a.ipynb F821", "fixed a.ipynb invalid-syntax")

	p.write("b.ipynb", strings.Replace(book, "%matplotlib inline", "%run a.ipynb", 1))
	p.write("cut.ipynb", book[:40])
	p.write("gen/c.ipynb", book)
	p.write("r.ipynb", strings.Replace(book, "python", "R", 1))
	p.write("windows.ipynb", strings.ReplaceAll(book, "\n", "\r\n"))
	p.step("new syntax cut.ipynb:1:1 invalid-syntax", "skipped cut.ipynb", "skipped gen/c.ipynb", "skipped r.ipynb", "new lint windows.ipynb:5:12 F821")
}

func TestSettingsAboveTheWorkspace(t *testing.T) {
	const old = "print('old')\n"
	p := withTool(t, "ruff", files{"../ruff.toml": "lint.select = ['T20']\n", "a.py": old, "b.py": old})
	p.replace("a.py", old, "\n"+old)
	p.edit("b.py", old, old+"print(1)\n", "new lint b.py:2:1 T201")
}

func TestGoOutsideTheBuild(t *testing.T) {
	for _, l := range linters[4:] {
		t.Run(l.name, func(t *testing.T) {
			p := withTool(t, l.name, l.content)
			p.withoutImports(l)
			p.accept()
			p.write(strings.Replace(l.file, "p/", "tools/", 1), "//go:build ignore\n\npackage main\n")
			for _, skip := range p.compare(p.change()).Skipped {
				if !skip.LintOnly {
					t.Errorf("%+v", skip)
				}
			}
		})
	}
}
