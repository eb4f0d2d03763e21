package lsp

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"squiggle/internal/checkers/declared"
	"squiggle/internal/testenv"
	"squiggle/lint"
)

func TestCustomServer(t *testing.T) {
	t.Parallel()
	s := newSession(t, testenv.Project(t, map[string]string{
		"app/ty.toml": "", "app/a.py": "n = 1\n", "app/b.py": "from a import n\n\nm: int = n\nold: int = ''\n",
	}), onlyTools(t, "ty"))
	s.declare(declared.Server{Language: "python", Tool: declared.Tool{Name: "mine", Paths: []string{"app/**/*.py"}, Roots: []string{"ty.toml"}, Command: []string{"ty", "server"}}})
	s.edit("app/a.py", "1", "''")
	s.want("a dependent", "app/b.py:3\n")
	if err := os.Remove(absolute(s.root, "app/a.py")); err != nil {
		t.Fatal(err)
	}
	s.want("a deletion", "app/b.py:1\nfixed app/b.py\n")
}

// None of these takes pulls or puts a version on every push, and two cannot start unless they can write.
func TestOrdinaryServers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		server                           declared.Server
		files                            map[string]string
		file, sound, broken, brokenWants string
	}{
		{
			declared.Server{Tool: declared.Tool{Name: "php", Languages: []string{"PHP"}, Command: []string{"intelephense", "--stdio"}, PrivateHome: true}},
			map[string]string{"a.php": "<?php\nfunction fee($days) { return 1; }\n", "b.php": "<?php\necho fee(1);\necho old();\n"},
			"a.php", "$days", "$days, $rate", "b.php:2\n",
		},
		{
			declared.Server{Tool: declared.Tool{Name: "dart", Languages: []string{"Dart"}, Command: []string{"dart", "language-server"}, PrivateHome: true}},
			map[string]string{"a.dart": "int fee(int days) => 1;\n", "b.dart": "import 'a.dart';\nint a = fee(1);\nint b = old();\n"},
			"a.dart", "int days", "int days, int rate", "b.dart:2\n",
		},
		{
			declared.Server{
				Tool:     declared.Tool{Name: "lua", Languages: []string{"Lua"}, Command: []string{"lua-language-server", "--logpath={cache}/log", "--metapath={cache}/meta"}},
				Settings: `{"Lua": {"diagnostics": {"severity": {"undefined-global": "Error!"}}}}`,
			},
			map[string]string{"a.lua": "local days = 1\nreturn days + 1\n"}, "a.lua", "return days", "return dys", "a.lua:2\n",
		},
	} {
		t.Run(c.server.Name, func(t *testing.T) {
			t.Parallel()
			testenv.Tool(t, c.server.Command[0])
			s := newSession(t, testenv.Project(t, c.files)).declare(c.server)
			s.pool.timeout = 2 * time.Minute
			s.edit(c.file, "1", "2")
			s.want("a sound edit", "")
			s.edit(c.file, c.sound, c.broken)
			s.want("a broken one", c.brokenWants)
			s.edit(c.file, c.broken, c.sound)
			s.want("its fix", "fixed "+strings.Split(c.brokenWants, ":")[0]+"\n")
		})
	}
}

func TestColumnsAreBytes(t *testing.T) {
	t.Parallel()
	const start = "\uFEFFexport const s = \"é😀\"; export const "
	s := newSession(t, testenv.Project(t, map[string]string{
		"a b#/tsconfig.json": `{"compilerOptions": {"lib": ["es5"]}}`, "a b#/é.ts": start + "n = 1;\r\n",
	}), onlyTools(t, "node", "tsc")).speak("typescript")
	s.edit("a b#/é.ts", "n = 1", "n: string = 1")
	if got := s.want("an error", "a b#/é.ts:1\n").New[0]; got.Col != len(start)+1 || got.Code != "TS2322" {
		t.Errorf("got %+v, want TS2322 at column %d", got, len(start)+1)
	}
}

// A file with an old error is not asked about again for the sake of an earlier version, which here would take a second server.
func TestVerdictsOutliveUnrelatedEdits(t *testing.T) {
	t.Parallel()
	s := newSession(t, testenv.Project(t, map[string]string{
		"tsconfig.json": `{"compilerOptions": {"lib": ["es5"]}}`, "a.ts": "export const a = 1;\n", "other.ts": "export const o = 1;\n",
		"b.ts": "import { a } from './a';\nexport const old: string = a;\n",
	}), onlyTools(t, "node", "tsc")).speak("typescript")
	s.edit("a.ts", "1", "2")
	s.want("an old error in a dependent", "")
	s.edit("other.ts", "1", "2")
	s.want("an unrelated edit", "")
	if err := os.Remove(absolute(s.root, "a.ts")); err != nil {
		t.Fatal(err)
	}
	s.write("a/index.ts", "export const a = 2;\n")
	s.checker.(*checker).pool.site.Cache = absolute(s.root, "b.ts") // where no scratch copy can be made
	s.want("a move", "")
}

// JavaScript that nobody type-checks cannot be broken from elsewhere, so its server is not even needed.
func TestUntypedDependentsAreNotAsked(t *testing.T) {
	t.Parallel()
	const plain = "skipped a.js generally\n"
	for config, want := range map[string]string{
		"":                                       plain,
		"{}":                                     plain + "skipped checked.js generally\n",
		`{"compilerOptions": {"checkJs": true}}`: plain + "skipped b.js generally\nskipped checked.js generally\n",
		`{"malformed`:                            plain + "skipped b.js generally\nskipped checked.js generally\n",
		`{"extends": "@team/base"}`:              plain + "skipped b.js generally\nskipped checked.js generally\n",
	} {
		files := map[string]string{"a.js": "exports.a = 1", "b.js": "require('./a')", "checked.js": "// @ts-check\nrequire('./a')"}
		if config != "" {
			files["jsconfig.json"] = config
		}
		s := newSession(t, testenv.Project(t, files), onlyTools(t)).speak("typescript")
		s.edit("a.js", "1", "2")
		s.want(config, want)
	}
}

// Another agent's edit is on disk before ours is checked, and the check is of a tree without it.
func TestTreeBehindTheDisk(t *testing.T) {
	t.Parallel()
	s := newSession(t, testenv.Project(t, map[string]string{
		"tsconfig.json": `{"compilerOptions": {"lib": ["es5"]}}`, "a.ts": "export const a = 1;\n", "b.ts": "export {};\n",
	}), onlyTools(t, "node", "tsc")).speak("typescript")
	before := s.present.Load()
	s.write("b.ts", "import { a } from './a';\nexport const b: number = a;\n")
	after, _ := s.ws.Sync()
	s.edit("a.ts", "1", "''")
	later, _ := s.ws.Sync()
	s.present.Store(later)
	for _, c := range []struct {
		change lint.Change
		want   string
	}{
		{lint.Change{Before: before, After: after, Paths: []string{"b.ts"}}, ""},
		{lint.Change{Before: after, After: later, Paths: []string{"a.ts"}}, "b.ts:2\n"},
	} {
		if out, err := lint.Compare(t.Context(), s.checker, c.change); err != nil || summary(out) != c.want {
			t.Errorf("for %s, got %+v, %v; want %q", c.change.Paths, out, err, c.want)
		}
	}
}

// Projects often have modules of one name, such as app.
func TestOnlyAffectedProjectsAreChecked(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for _, project := range []string{"a/", "b/"} {
		files[project+"pyproject.toml"], files[project+"app/__init__.py"] = "", ""
		files[project+"app/tax.py"], files[project+"app/cart.py"] = "def tax(): ...\n", "from app.tax import tax\ntax()\n"
	}
	s := newSession(t, testenv.Project(t, files), onlyTools(t, "ty")).speak("python")
	s.pool.servers = 0
	var started []string
	launch := s.pool.site.Launch
	s.pool.site.Launch = func(ctx context.Context, p lint.Program) (*exec.Cmd, func(), error) {
		started = append(started, filepath.Base(p.Dir))
		return launch(ctx, p)
	}
	s.edit("a/app/tax.py", "()", "(n)")
	s.want("an error in one project", "a/app/cart.py:2\n")
	started = nil
	s.edit("b/app/tax.py", "()", "(n)")
	s.want("and in the other", "b/app/cart.py:2\n")
	if slices.Contains(started, "a") {
		t.Errorf("servers were started in %q", started)
	}
}

// An excluded file is named whenever it would have been checked.
func TestBodyEditsSpareUnconfiguredImporters(t *testing.T) {
	t.Parallel()
	s := newSession(t, testenv.Project(t, map[string]string{
		"a.py": "class A:\n    def f(self):\n        self.size = 1\n        return 1\n", "{{name}}/b.py": "from a import A\nA().size\n",
	}), onlyTools(t, "ty")).speak("python")
	s.edit("a.py", "return 1", "return ''")
	s.want("a body", "")
	s.edit("a.py", "size", "count")
	s.want("an attribute", "skipped {{name}}/b.py\n")
}
