package command

import (
	"testing"

	"squiggle/internal/testenv"
)

func TestAFailureForWantOfPackagesNamesTheRemedy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ settings, text, file, remedy string }{
		"biome":     {"biome.json", `{"extends": ["absent/biome"]}`, "a.js", "package.json"},
		"oxlint":    {".oxlintrc.json", `{"extends": ["./node_modules/absent/a.json"]}`, "a.js", "package.json"},
		"stylelint": {".stylelintrc.json", `{"extends": "absent"}`, "a.css", "package.json"},
		"rubocop":   {".rubocop.yml", "require: rubocop-absent\n", "a.rb", "bundle install"},
		"phpcs":     {"phpcs.xml", `<ruleset name="a"><rule ref="Absent"/></ruleset>`, "a.php", "composer install"},
		"mix": {
			"mix.exs", "defmodule A.MixProject do\n  use Mix.Project\n" +
				"  def project, do: [app: :a, version: \"0.1.0\", deps: [{:jason, \"~> 1.4\"}]]\nend\n", "lib/a.ex", "mix deps.get",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := withTool(t, name, files{c.settings: c.text})
			p.write(c.file, "\n")
			wantReason(t, p.step("skipped "+c.file), c.remedy)
		})
	}
}

func TestTerraformBeforeInit(t *testing.T) {
	p := withTool(t, "terraform", files{"main.tf": "resource \"aws_vpc\" \"a\" {}\n", "b/main.tf": "module \"a\" {\n  source = \"../\"\n}\n"})
	wantReason(t, p.edit("main.tf", `"a"`, `"b"`, "skipped main.tf"), "terraform init")
	wantReason(t, p.edit("b/main.tf", `"a"`, `"b"`, "skipped b/main.tf"), "terraform init")
}

func TestDartBeforePackagesAndGenerators(t *testing.T) {
	testenv.Tool(t, "dart")
	p := newProject(t, files{".gitignore": ".dart_tool\n", "pubspec.yaml": "name: bank\nenvironment:\n  sdk: ^3.0.0\n", "lib/a.dart": "int a = 1;\n"})
	p.use("dart-analyze")
	wantReason(t, p.edit("lib/a.dart", "1", "2", "skipped lib/a.dart"), "dart pub get")
	const packages = ".dart_tool/package_config.json"
	p.write(packages, examples["dart-analyze"].others[packages])
	p.step()
	p.write("lib/fee.dart", "part 'fee.freezed.dart';\n\nclass Fee with _$Fee {}\n")
	wantReason(t, p.step("skipped lib/fee.dart"), "build_runner")
	p.edit("lib/a.dart", "int a = 2", "import 'fee.dart';\n\nint a = Fee().days", "skipped lib/a.dart")
}

func TestBufWithoutItsDependencies(t *testing.T) {
	p := withTool(t, "buf", files{"buf.yaml": "version: v2\n"})
	p.write("a.proto", "syntax = \"proto3\";\nimport \"google/api/annotations.proto\";\n")
	wantReason(t, p.step("skipped a.proto"), "buf dep update")
}

func TestBufBesideTheUsersCache(t *testing.T) {
	p := withTool(t, "buf", files{"buf.yaml": "version: v2\nlint:\n  use: [MESSAGE_PASCAL_CASE]\n"})
	home := testenv.Project(t, files{".cache/buf/v3/modules/b5/a": "", ".cache/buf/v3/commits/b5/a": ""})
	p.site.Env = append(p.site.Env, "HOME="+home)
	p.use("buf")
	p.write("a.proto", "syntax = \"proto3\";\nmessage Fee {}\n")
	p.step()
}

func TestBiomeWithoutNodeModules(t *testing.T) {
	p := withTool(t, "biome", files{
		"biome.json":   `{"linter": {"rules": {"correctness": {"noUnresolvedImports": "error"}}}}`,
		"package.json": `{"dependencies": {"zod": "3"}}`,
	})
	p.write("a.js", "import { z } from \"zod\";\nz();\n")
	wantReason(t, p.step("skipped a.js"), "no node_modules")
	p.write("b.js", "import { z } from \"./absent.js\";\nz();\n")
	p.step("new lint b.js:1:19 correctness/noUnresolvedImports")
}

// PHPStan would take every class of a package for unknown.
func TestPHPStanIsNotRunWithoutVendor(t *testing.T) {
	p := newProject(t, files{"phpstan.neon": "", "composer.json": `{"require": {"php": "^8", "psr/log": "^3"}}`})
	p.install("phpstan", `echo "$PWD/a.php:1:Class not found."; exit 1`)
	p.use("phpstan")
	p.write("a.php", "<?php\n")
	wantReason(t, p.step("skipped a.php"), "composer install")
}
