package rules_test

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"squiggle/internal/checkers/rules"
	"squiggle/lint"
)

type tree map[string]string

func (tree) Root() string            { return "/project" }
func (tree) Folders() []string       { return nil }
func (tree) List(string) []lint.File { return nil }

func (t tree) Read(path string) ([]byte, error) {
	if text, ok := t[path]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

func check(t testing.TB, checker lint.Checker, name, text string) []lint.Diagnostic {
	t.Helper()
	result, err := checker.Check(t.Context(), lint.Request{Tree: tree{name: text}, Changed: []string{name, "deleted.json"}})
	if err != nil || slices.ContainsFunc(result.Skipped, func(s lint.Skip) bool { return !s.Partial }) {
		t.Fatal(err, result.Skipped)
	}
	return result.Diagnostics
}

func wide(text string) string {
	raw := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		raw = append(raw, byte(unit), byte(unit>>8))
	}
	return string(raw)
}

// A sample marks with » each line that must be reported.
type sample struct{ name, text string }

// expect holds a checker to its samples, however they are saved.
func expect(t *testing.T, checker lint.Checker, samples ...sample) {
	t.Helper()
	for _, s := range samples {
		var want []int
		for i, line := range strings.Split(s.text, "\n") {
			if strings.Contains(line, "»") {
				want = append(want, i+1)
			}
		}
		text := strings.ReplaceAll(s.text, "»", "")
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		for form, saved := range map[string]string{"plain": text, "BOM and CRLF": "\ufeff" + crlf, "UTF-16": wide(crlf)} {
			found := check(t, checker, s.name, saved)
			if !slices.EqualFunc(found, want, func(d lint.Diagnostic, line int) bool { return d.Line == line }) {
				t.Errorf("%s (%s): want lines %v, got %+v in\n%s", s.name, form, want, found, s.text)
			}
		}
	}
}

func pattern(expr string, paths ...string) lint.Checker {
	return rules.New([]rules.Rule{{ID: "r", Paths: paths, Pattern: expr, Message: "no", Help: "do\nthis"}})
}

func forbid(glob string) lint.Checker {
	return rules.New([]rules.Rule{{ID: "r", ForbidImport: glob, Message: "no"}})
}

func TestPatterns(t *testing.T) {
	expect(t, pattern(`print\(`, "store/**", "!**/*_test.go"),
		sample{"store/a/b.go", "x\n»print(1); print(2)\n"}, sample{"store/b_test.go", "print(1)"}, sample{"api/b.go", "print(1)"})
	expect(t, pattern(`\s+$`), sample{"a.txt", "a\n\n»b \nc\n"}, sample{".squiggle.toml", "a \n"})
	expect(t, pattern(`^except:\n\s*pass$`), sample{"a.py", "try: x\n»except:\n  pass\nexcept:\n  raise\n"})
	for _, text := range []string{"a\x00", strings.Repeat("a", 3<<20)} {
		if found := check(t, pattern("a"), "a.bin", text); found != nil {
			t.Errorf("a binary or huge file gave %v", found)
		}
	}
	want := lint.Diagnostic{Path: "a", Line: 2, Col: 4, Kind: lint.Lint, Checker: "rule", Code: "r", Message: "no", Help: "do this"}
	if found := check(t, pattern("x"), "a", "\né x"); !slices.Equal(found, []lint.Diagnostic{want}) {
		t.Errorf("got %+v", found)
	}
}

func TestInvalidRules(t *testing.T) {
	for want, r := range map[string]rules.Rule{
		"no id":      {Pattern: "a", Message: "m"},
		"no message": {ID: "r", Pattern: "a"},
		"not both":   {ID: "r", Pattern: "a", ForbidImport: "a", Message: "m"},
		"regexp":     {ID: "r", Pattern: "(", Message: "m"},
		"every line": {ID: "r", Pattern: "a|", Message: "m"},
	} {
		if !strings.Contains(fmt.Sprint(r.Validate()), want) {
			t.Errorf("want %q, got %v", want, r.Validate())
		}
	}
}

func TestImports(t *testing.T) {
	expect(t, forbid("log"), sample{"a.go", "package a\n»import \"log\"\nimport (\n\"log/slog\"\n»l `log`\n// \"log\"\n». \"log\"\n)\nvar s = `\nimport \"log\"`\nvar t = \"log\""})
	expect(t, forbid("**/db/**"), sample{"a.ts", `»import a from "../db/x"` + "\nimport b from './dbx'"})
	expect(t, forbid("bad"), sample{"a.tsx", `»import "bad"
»import a, * as b from 'bad';
»import type { A } from "bad"
import {
  a, // it's "bad"
  b as c,
»} from "bad"
»export * from "bad"
»export { default } from "bad"
»import x = require("bad")
»const y = { ...require('bad') }
»await import(/* chunk */ "bad")
// import "bad"
/* require("bad") */
const s = 'import a from "bad"', r = /["'` + "`" + `]/
const t = ` + "`${a ? `x` : {b: '}'}}\nimport 'bad'`" + `
other.require("bad"); require("bad" + x); Array.from("bad")
export const from = "bad"
const p = <p>Don't import it from "bad"</p>
»require("bad")`})
	expect(t, forbid("shop.db"), sample{"a.py", `»import os, shop.db as d
»import shop.db.models
»from shop import (cart,
    db)
»from shop.db import *
»if x: from shop.db.a import b
import shop.dbx
from shop import cart
db = 1
# import shop.db
"""
import shop.db
"""
s = 'import shop.db'`})
	expect(t, forbid("std::fs"), sample{"a.rs", `»use std::fs;
pub use ::std::{
    io::{self, Read},
»   fs::{self as f, File},
};
fn f<'a>(c: &'a u8) { let q = '"'; }
»use std::fs::*;
use std::fsx;
/* /* */ use std::fs; */
const S: &str = r#"" use std::fs; "#;`})
	expect(t, forbid("sys/*.h"), sample{"a.cc", "»#include <sys/a.h>\n» # include \"sys/b.h\"\n// #include <sys/a.h>\n/*\n#include <sys/a.h>\n*/\nauto s = R\"x(\n#include <sys/a.h>\n)x\";\n#include <a.h>"})
}

func TestConflicts(t *testing.T) {
	const set = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"
	expect(t, rules.New(nil),
		sample{"a.go", "package a\n»" + set + "»" + set},
		sample{"a.txt", "»<<<<<<< ours\na\n||||||| base\nc\n=======\n>>>>>>> theirs"},
		sample{"a.md", "Title\n=======\n````\n```\n" + set + "````\n»" + set},
		sample{"a.rst", "Heading\n=======\n\n>>>>>>> quoted\n"},
		sample{"a_test.go", "package a\nconst s = `\n" + set + "`"},
		sample{"a.py", "s = '''\n" + set + "'''"},
		sample{"prompt.txt", "<<<<<<< SEARCH\n=======\n>>>>>>> REPLACE\n"},
		sample{"testdata/a.txt", set})
}

func TestPlaceholders(t *testing.T) {
	for _, comment := range []string{
		"... rest of the file unchanged ...", "... existing code ...", "Rest of the code remains the same", "… (rest of the class)",
		"... keep existing code (the handlers)", "other methods remain unchanged", "[rest of file unchanged]", "existing imports...",
		"... rest unchanged", "rest of the implementation omitted for brevity", "... previous implementation unchanged ...",
	} {
		expect(t, rules.New(nil), sample{"a.go", "x\n»\t// " + comment}, sample{"a.py", "x\n»# " + comment}, sample{"a.yml", "»# " + comment},
			sample{"a.jsx", "»{/* " + comment + " */}"}, sample{"a.html", "»<!-- " + comment + " -->"},
			sample{"a.md", "// " + comment}, sample{"a.py", "'''\n# " + comment + "\n'''"}, sample{"a.go", "// Leave the\n// " + comment})
	}
	for _, comment := range []string{"...", "Original file unchanged.", "rest of the file", "Existing code", "the rest of the file is unchanged by this call", "... and the rest"} {
		expect(t, rules.New(nil), sample{"a.go", "// " + comment})
	}
}

func TestOnlyWhatIsNew(t *testing.T) {
	before := tree{"a.py": "print(1)\nx\n", "a.yml": "a: 1\na: 2\n"}
	after := tree{"a.py": "y\nprint(1)\nx\nprint(2)\n", "a.yml": "b: 0\na: 1\na: 2\n"}
	change := lint.Change{Before: before, After: after, Paths: slices.Collect(maps.Keys(after))}
	if out, err := lint.Compare(t.Context(), pattern("print"), change); err != nil || len(out.New) != 1 || out.New[0].Line != 4 {
		t.Errorf("got %+v, %v", out, err)
	}
	if out, err := lint.Compare(t.Context(), rules.Syntax(), change); err != nil || out.New != nil {
		t.Errorf("got %+v, %v", out, err)
	}
}

func FuzzCheckers(f *testing.F) {
	for _, seed := range []string{"import {a} from `${'b'}`", "use a::{b,{c}};", "from . import (a", "#include <", "a: [b\n", "if a; then", "{\"a\":/**/[1,]}", "// ... existing code ..."} {
		f.Add(seed)
	}
	checkers := []lint.Checker{forbid("**"), rules.Syntax()}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range strings.Fields("a.go a.ts a.py a.rs a.c a.sh a.zsh a.json a.jsonl a.yml a.toml") {
			for _, d := range append(check(t, checkers[0], name, text), check(t, checkers[1], name, text)...) {
				if d.Line < 1 || d.Line > strings.Count(text, "\n")+1 || d.Col < 1 || d.Message == "" || strings.Contains(d.Message, "\n") {
					t.Errorf("got %+v", d)
				}
			}
		}
	})
}
