package advice

import (
	"slices"
	"strings"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

func treeOf(t *testing.T, files map[string]string) *workspace.Snapshot {
	ws, err := workspace.Open(testenv.Project(t, files), workspace.Options{Sweep: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { ws.Close() })
	tree, _ := ws.Sync()
	return tree
}

func TestACauseIsFoundInAnyLanguage(t *testing.T) {
	for _, c := range []struct{ path, old, now, use, message, cause, form string }{
		{"a.ts", "export function fee(\n  a: number,\n): number {\n  return 1;\n}\n", "export function fee(\n  a: number,\n  b: number,\n): number {\n  return 1;\n}\n",
			"fee(1)", "Expected 2 arguments", "fee", "export function fee( a: number, b: number, ): number"},
		{"a.ts", "export interface User {\n  name: string;\n}\n", "export interface User {\n  label: string;\n}\n",
			"u.name", "Property 'name' does not exist on type 'User'.", "User", "export interface User { label: string; }"},
		{"a.py", "class A:\n    def fee(self):\n        return 1\n", "class A:\n    def fee(self, days):\n        return 1\n",
			"a.fee()", `Argument missing for parameter "days"`, "fee", "def fee(self, days)"},
		{"A.java", "class A {\n  static int of(int a) { return a; }\n}\n", "class A {\n  static int of(int a, int b) { return a; }\n}\n",
			"A.of(1);", "wrong arguments", "of", "static int of(int a, int b)"},
		{"a.rs", "pub fn fee() {}\n", "", "fee();", "cannot find function `fee` in this scope", "fee", ""},
		{"a.rs", "pub fn fee() {\n    one();\n}\n", "pub fn fee() {\n    two();\n}\n", "fee(one());", "anything", "", ""},
		{"a.ts", "const fee = 1;\n", "const fee = '" + strings.Repeat("A", 5<<20) + "';\n", "fee()", "not callable", "fee", ""},
		{"a.py", "urlpatterns = []\n", "", `urlpatterns = [include("a")]`, "`a` no longer exists", "", ""},
		{"a.ts", "fee(\n  1,\n);\nreturn tax(\n  2,\n);\n", "", "fee(tax())", "fee", "", ""},
	} {
		before := treeOf(t, map[string]string{c.path: c.old, "user": c.use})
		after := before.With(map[string]*workspace.File{c.path: workspace.NewFile(c.path, []byte(c.now))})
		found := []lint.Finding{{Diagnostic: lint.Diagnostic{Path: "user", Line: 1, Kind: lint.Type, Message: c.message}}}
		addCauses(lint.Change{Before: before, After: after, Paths: []string{c.path}}, found)
		if got := found[0].Cause; got.Name != c.cause || Form(strings.Split(c.now, "\n"), got.Line) != c.form {
			t.Errorf("%q: got %+v, %q", c.now, got, Form(strings.Split(c.now, "\n"), got.Line))
		}
	}
}

func TestImportsFollowTheProjectsHabits(t *testing.T) {
	files := map[string]string{
		"src/lib/text.ts": "export function shout() {}\nexport interface Style {}\nexport const pad = 1;\n",
		"src/lib/more.ts": "export const pad = 2;\nexport default class Panel {}\n",
		"src/ui/a.ts":     "import React, {\n  useMemo,\n  useState,\n} from 'react';\nimport { shout } from '../lib/text.js';\n",
		"j/Fee.java":      "package bank.fees;\n\nimport org.x.Log;\n\npublic final class Fee {}\n", "c/Fee.cs": "namespace Bank.Fees;\n\npublic record Fee;\n",
		"shop/__init__.py": "", "shop/fees.py": "import numpy as np\nfrom django.db import (\n    models,\n)\n\ndef fee(): ...\n",
	}
	for use, want := range map[string][]string{
		"src/b.ts useState": {`import { useState } from "react";`}, "src/b.ts React": {`import React from "react";`},
		"src/b.ts shout": {`import { shout } from "./lib/text.js";`}, "src/b.ts Style": {`import type { Style } from "./lib/text.js";`},
		"src/b.ts Panel": {`import Panel from "./lib/more.js";`}, "src/b.ts use": nil,
		"src/b.ts pad": {`import { pad } from "./lib/more.js";`, `import { pad } from "./lib/text.js";`},
		"b.py np":      {"import numpy as np"}, "b.py models": {"from django.db import models"}, "b.py fee": {"from shop.fees import fee"},
		"b.py os": {"import os"}, "b.py Path": {"from pathlib import Path"}, "b.py numpy": nil,
		"B.java Fee": {"import bank.fees.Fee;"}, "B.java Log": {"import org.x.Log;"}, "B.java List": {"import java.util.List;"},
		"B.cs Fee": {"using Bank.Fees;"}, "B.cs Regex": {"using System.Text.RegularExpressions;"},
	} {
		file, name, _ := strings.Cut(use, " ")
		tree := treeOf(t, files).With(map[string]*workspace.File{file: workspace.NewFile(file, []byte("import x\n"+name+"\nclass B {}\n"))})
		var got []string
		for _, fix := range imports(tree, lint.Diagnostic{Path: file, Line: 2, Col: 1}, name) {
			got = append(got, strings.TrimSpace(fix.New))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", use, got, want)
		}
	}
}

func TestAMissingModuleGetsTheProjectsOwnCommand(t *testing.T) {
	tree := treeOf(t, map[string]string{
		"web/pnpm-lock.yaml": "", "web/package.json": `{"dependencies": {"zod": "3"}}`, "web/lib/a.ts": "",
		"web/tsconfig.json": `{"compilerOptions": {"paths": {"@app/*": ["./*"]}}}`, "uv.lock": "", "pyproject.toml": "", "fees.py": "",
	})
	for _, c := range [][3]string{
		{"web/a.ts", "Cannot find module 'zod/v4' or its corresponding type declarations.", "`pnpm install`"},
		{"web/a.ts", "Cannot find module '@tanstack/query' or its corresponding type declarations.", "`pnpm add @tanstack/query`"},
		{"web/a.ts", "Cannot find module './b' or its corresponding type declarations.", ""},
		{"web/a.ts", "Cannot find module 'lib/b' or its corresponding type declarations.", ""},
		{"web/a.ts", "Cannot find module '@app/b' or its corresponding type declarations.", ""},
		{"a.py", `Import "yaml.loader" could not be resolved`, "`uv add PyYAML`"},
		{"a.py", `Import "fees.late" could not be resolved`, ""},
	} {
		got := installCommand(tree, lint.Diagnostic{Path: c[0], Message: c[1]})
		if !strings.HasSuffix(got, c[2]) || c[2] == "" && got != "" {
			t.Errorf("%s: got %q, want %s", c[1], got, c[2])
		}
	}
}
