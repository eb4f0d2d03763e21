package command

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/config"
	"squiggle/internal/testenv"
	"squiggle/lint"
)

// An example is a small project for one checker. In its file, "@" stands first for sound, then for broken text.
type example struct {
	others        files
	file, text    string
	sound, broken string
	// want is the one new finding, as describe gives it without its column and code, and says is part of its message.
	want, says string
}

const mixProject = "defmodule Bank.MixProject do\n  use Mix.Project\n  def project, do: [app: :bank, version: \"0.1.0\"]\nend\n"

// examples has one for each checker without an adapter, and for PHPStan. The others have tests of their own.
var examples = map[string]example{
	"kotlin": {
		file: "Fee.kt", text: "import bank.Unknown\n\nfun fee(days: Unknown) = @\n", sound: "days * 2", broken: "days * )",
		want: "syntax Fee.kt:3", says: "Expecting an element",
	},
	"ktlint": {
		others: files{".editorconfig": "root = true\n[*.kt]\nktlint_code_style = intellij_idea\n"},
		file:   "Fee.kt", text: "val fee = @\n", sound: "2", broken: "2;", want: "lint Fee.kt:1", says: "semicolon",
	},
	"ruby": {
		file: "lib/my fee.rb", text: "def fee(days)\n  @\nend\n", sound: "days * 2", broken: "days * )", want: "syntax lib/my fee.rb:2", says: "unexpected",
	},
	"rubocop": {
		others: files{".rubocop.yml": "AllCops:\n  DisabledByDefault: true\nLint/UselessAssignment:\n  Enabled: true\n"},
		file:   "fee.rb", text: "def fee(days)\n  @\nend\n", sound: "days", broken: "rate = 2", want: "lint fee.rb:2", says: "Useless assignment",
	},
	"php": {
		file: "fee.php", text: "<?php\nfunction fee($days) {\n  return @;\n}\n?>\n<?xml version=\"1.0\"?>\n", sound: "$days", broken: "$days *",
		want: "syntax fee.php:3", says: "unexpected",
	},
	"phpcs": {
		others: files{"phpcs.xml": `<ruleset name="bank"><rule ref="Squiz.PHP.Eval"/></ruleset>`},
		file:   "fee.php", text: "<?php\n@('1;');\n", sound: "print", broken: "eval", want: "lint fee.php:2", says: "eval()",
	},
	"phpstan": {
		others: files{"phpstan.neon": "parameters:\n  level: 0\n  paths: [src]\n  tmpDir: var\n", "src/pay.php": "<?php\necho fee(1);\n"},
		file:   "src/fee.php", text: "<?php\nfunction fee(@) {\n  return 2;\n}\n", sound: "$days", broken: "$days, $rate",
		want: "type src/pay.php:2", says: "2 required",
	},
	"dart": {file: "fee.dart", text: "import 'package:gone/a.dart';\nint fee() => @;\n", sound: "2", broken: "2 *", want: "syntax fee.dart:2", says: "Expected"},
	"dart-analyze": {
		others: files{
			".gitignore": ".dart_tool\n", "pubspec.yaml": "name: bank\nenvironment:\n  sdk: ^3.0.0\n",
			".dart_tool/package_config.json": `{"configVersion": 2, "packages": [{"name": "bank", "rootUri": "../", "packageUri": "lib/"}]}`,
			"bin/pay.dart":                   "import 'package:bank/fee.dart';\n\nvoid main() => print(fee(1));\n",
		},
		file: "lib/fee.dart", text: "int fee(@) => 2;\n", sound: "int days", broken: "int days, int rate", want: "type bin/pay.dart:3", says: "2 positional",
	},
	"zig":         {file: "fee.zig", text: "pub fn fee() u8 {\n    return @;\n}\n", sound: "2", broken: "rate", want: "type fee.zig:2", says: "undeclared"},
	"lua":         {file: "fee.lua", text: "local unused <const> = 7 // 2\nreturn @\n", sound: "1ULL", broken: "* 2", want: "syntax fee.lua:2", says: "expected"},
	"lua-defects": {file: "fee.lua", text: "return {rate = host, @ = 2}\n", sound: "days", broken: "rate", want: "lint fee.lua:1", says: "overwritten"},
	"luacheck": {
		others: files{".luacheckrc": "globals = {'rate'}\n"},
		file:   "fee.lua", text: "return @\n", sound: "rate", broken: "rat", want: "lint fee.lua:1", says: "undefined variable",
	},
	"elixir": {
		file: "fée.exs", text: "defmodule Fee do\n  def of(days), do: @\nend\n", sound: "Gone.of(days)", broken: "days * )", want: "syntax fée.exs:2", says: ")",
	},
	"mix": {
		others: files{"mix.exs": mixProject, "lib/pay.ex": "defmodule Pay do\n  def go, do: Fee.of(1)\nend\n"},
		file:   "lib/fee.ex", text: "defmodule Fee do\n  def @(days), do: days\nend\n", sound: "of", broken: "by", want: "type lib/pay.ex:2", says: "Fee.of/1",
	},
	"credo": {
		others: files{"mix.exs": mixProject, "mix.lock": `%{"credo": {:hex, :credo, "1.7.12"}}`},
		file:   "lib/fee.ex", text: "defmodule Fee do\n  def of(days), do: @(days)\n  @moduledoc false\nend\n", sound: "abs", broken: "IO.inspect",
		want: "lint lib/fee.ex:2", says: "IO.inspect",
	},
	"swift": {file: "fee.swift", text: "func fee() -> Int {\n  return @\n}\n", sound: "2", broken: "2 * )", want: "syntax fee.swift:2", says: "expected"},
	"actionlint": {
		file: ".github/workflows/ci.yml", text: "on: push\njobs:\n  t:\n    runs-on: our-own\n    steps:\n      - run: echo ${{ @ }}\n",
		sound: "github.sha", broken: "github.shah", want: "lint .github/workflows/ci.yml:6", says: "shah",
	},
	"buf": {
		others: files{"api/buf.yaml": "version: v2\nlint:\n  use: [MESSAGE_PASCAL_CASE]\n"},
		file:   "api/fee.proto", text: "syntax = \"proto3\";\nmessage @ {}\n", sound: "Fee", broken: "fee", want: "lint api/fee.proto:2", says: "PascalCase",
	},
	"terraform": {
		others: files{"infra/out.tf": "output \"fee\" {\n  value = var.rate\n}\n"},
		file:   "infra/in.tf", text: "variable \"@\" {}\n", sound: "rate", broken: "cost", want: "type infra/out.tf:2", says: `the name "rate"`,
	},
	"sqlfluff": {
		others: files{".sqlfluff": "[sqlfluff]\ndialect = ansi\nexclude_rules = L050,LT13\n"},
		file:   "fee.sql", text: "SELECT fee @ loans\n", sound: "FROM", broken: "from", want: "lint fee.sql:1", says: "upper case",
	},
	"stylelint": {
		others: files{".stylelintrc.json": `{"rules": {"color-no-invalid-hex": true}}`},
		file:   "fee.css", text: "a { color: @; }\n", sound: "#123", broken: "#12", want: "lint fee.css:1", says: "Invalid hex",
	},
	"ast-grep": {
		others: files{
			"sgconfig.yml": "ruleDirs: [rules]\n",
			"rules/a.yml":  "id: no-eval\nlanguage: javascript\nseverity: warning\nmessage: parse it\nrule: {pattern: eval($A)}\n",
		},
		file: "fee.js", text: "@('1');\n", sound: "Number", broken: "eval", want: "lint fee.js:1", says: "parse it",
	},
}

// unobtainable has the checkers whose tools .ci/tools does not install, each with a command that succeeds where one is installed.
var unobtainable = map[string][]string{
	"credo":   {"mix", "help", "credo"}, // as an archive
	"phpstan": {"phpstan", "--version"},
	"swift":   {"swiftc", "--version"},
}

// TestDeclaredCheckers runs each checker's real tool on a sound edit, on one that breaks the file, and on a file that was broken before.
func TestDeclaredCheckers(t *testing.T) {
	t.Parallel()
	for _, d := range config.Builtin().Checkers {
		e, ok := examples[d.Name]
		if d.Adapter != "" && !ok {
			continue
		}
		t.Run(d.Name, func(t *testing.T) {
			if !ok {
				t.Fatal("it has no example")
			}
			if probe := unobtainable[d.Name]; probe != nil && exec.Command(probe[0], probe[1:]...).Run() != nil {
				t.Skipf("%s is not installed, and the registries that .ci/tools uses lack it", d.Name)
			}
			testenv.Tool(t, d.Command[0])
			e.run(t, d.Name)
		})
	}
}

// Where nothing is configured, a language's own tool still finds some defects that are no errors of grammar.
func TestDefectsBeyondSyntax(t *testing.T) {
	t.Parallel()
	for name, e := range map[string]example{
		"ruby": {file: "fee.rb", text: "unused = 1\nFEES = {day: 1, @: 2}\n", sound: "week", broken: "day", want: "lint fee.rb:2", says: "duplicated"},
		"php": {
			file: "fee.php", text: "<?php\nwhile (1) switch (1) { case 1: @; }\n", sound: "break", broken: "continue",
			want: "lint fee.php:2", says: "targeting switch",
		},
		"kotlin": {file: "Fee.kt", text: "import a.Days\ndata class Fee(@ days: Days)\n", sound: "val", broken: "", want: "syntax Fee.kt:2", says: "data class"},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Tool(t, strings.Replace(name, "kotlin", "kotlinc", 1))
			e.run(t, name)
		})
	}
}

func (e example) run(t *testing.T, checker string) {
	content := files{"README": ""}
	maps.Copy(content, e.others)
	p := newProject(t, content)
	p.use(checker)
	step := func(text string) lint.Outcome {
		p.write(e.file, text)
		return p.compare(p.change())
	}
	if out := step(strings.Replace(e.text, "@", e.sound, 1)); len(out.New)+len(out.Skipped) > 0 {
		t.Fatalf("sound: %+v", out)
	}
	broken := strings.Replace(e.text, "@", e.broken, 1)
	out := step(broken)
	if len(out.New) != 1 || !strings.HasPrefix(describe(out)[0], "new "+e.want+":") || !strings.Contains(out.New[0].Message, e.says) {
		t.Fatalf("broken: %+v", out)
	}
	old := out.New[0]
	p.open = nil
	// The old error moves down a line, in a file that is saved as on Windows.
	moved := strings.Replace(broken, "\n", "\n\n", 1)
	if out := step(strings.ReplaceAll(moved, "\n", "\r\n")); slices.ContainsFunc(out.New, func(f lint.Finding) bool { return f.Code == old.Code }) {
		t.Fatalf("already broken: %+v", out)
	}
}

func TestACompilerThatIsTooOldReportsNothing(t *testing.T) {
	p := withTool(t, "php", files{"composer.json": `{"require": {"php": "^99.1"}}`, "src/a.php": "<?php\necho 1;\n"})
	p.edit("src/a.php", "1", "2")
	wantReason(t, p.edit("src/a.php", "2", "2 ?! 3", "skipped src/a.php"), "composer.json asks for php 99.1")
}

func TestAWarningIsNotTheSyntaxErrorThatWasInItsPlace(t *testing.T) {
	p := withTool(t, "ruby", files{"fee.rb": "puts )\n"})
	p.edit("fee.rb", ")", "day: 1, day: 2", "new lint fee.rb:1:1")
}

func TestAFileThatTheToolPassesOverIsNamed(t *testing.T) {
	p := withTool(t, "sqlfluff", files{".sqlfluff": "[sqlfluff]\ndialect = ansi\n", ".sqlfluffignore": "old.sql\n"})
	p.write("old.sql", "SELECT 1\n")
	p.write("big.sql", strings.Repeat("SELECT 1;\n", 3000))
	p.write("rare.sql", "CREATE ACCESS METHOD bloom TYPE INDEX HANDLER h;\n")
	p.step("skipped big.sql", "skipped old.sql", "skipped rare.sql")
}

// This script prints as PHPStan does, if its settings include the project's and name a cache that it can write.
func TestPHPStanGetsACacheOfItsOwn(t *testing.T) {
	p := newProject(t, files{"api/.phpstan.neon": "parameters:\n  tmpDir: var\n", "api/Fee.php": "<?php\n", "api/Due.php": "<?php\n"})
	p.install("phpstan", `echo Note: Using configuration file. >&2
		for last; do settings=${last#--configuration=}; done
		grep -q var "$(sed -n 's/includes: ."\(.*\)"./\1/p' "$settings")" && mkdir -p "$(sed -n 's/ *tmpDir: "\(.*\)"/\1/p' "$settings")" || exit 1
		grep -q lost Fee.php && echo At least one path must be specified to analyse. >&2 && exit 1
		grep -q rate Fee.php || exit 0
		echo "$PWD/Due.php (in context of class Fee):2:Undefined variable [identifier=variable.undefined]"
		echo "$PWD/Fee.php:?:Ignored error pattern #a# was not matched in reported errors."
		exit 1`)
	p.use("phpstan")
	wantReason(t, p.edit("api/Fee.php", "php", "php lost", "skipped api/Fee.php"), "At least one path")
	p.edit("api/Fee.php", "lost", "")
	p.edit("api/Fee.php", "php", "php rate", "new type api/Due.php:2:1 variable.undefined", "new type api/Fee.php:1:1")
}

func TestAnOptionalToolThatIsMissingSaysNothing(t *testing.T) {
	p := newProject(t, files{"main.tf": "a", "a.rb": "a"})
	p.site.Env = nil
	p.use("terraform")
	p.edit("main.tf", "a", "b")
	p.use("ruby")
	wantReason(t, p.edit("a.rb", "a", "b", "skipped a.rb"), "ruby is not installed")
}

func TestWorkflowsThatOnlyGitHubTakes(t *testing.T) {
	const start = "on: push\njobs:\n  t:\n    runs-on: ubuntu-latest\n"
	p := withTool(t, "actionlint", files{"README": ""})
	p.write(".github/workflows/a.yml", start+"    strategy: ${{ fromJSON(vars.PLAN) }}\n    steps:\n      - run: echo ${{ matrix.os }}\n")
	p.write(".github/workflows/b.yml", start+"    strategy: {matrix: {c: [{os: a}]}}\n    steps:\n"+
		"      - run: echo ${{ runner.workspace }} ${{ join(matrix.c.*) }}\n")
	p.step("skipped .github/workflows/a.yml")
}
