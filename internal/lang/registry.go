package lang

const (
	usualTests     List = "test_* *[._]test.* *[._]spec.* *Test.* *Tests.*"
	foreignFolders List = "vendor third_party testdata fixtures __fixtures__"
)

// All is the registry. It is read-only. What a family's toolchain needs and writes is listed once, for one of its languages.
var All = []*Language{
	{
		Name: "Go", Kind: Code, Family: Go, Extensions: ".go", ServerID: "go", Syntax: &goSyntax,
		TestFiles: "*_test.go", Manifests: "go.mod go.work", Caches: "coverage.out",
		Variables: `GOROOT GOPATH GOCACHE GOMODCACHE GOENV GOFLAGS GOOS GOARCH GOAMD64 GOARM GOARM64 GOEXPERIMENT GOFIPS140
			GOTOOLCHAIN GOWORK GOTMPDIR CGO_ENABLED CGO_CFLAGS CGO_CPPFLAGS CGO_CXXFLAGS CGO_LDFLAGS`,
		Suppressions: []Suppression{
			{Name: "//nolint", Scope: BlockOrFile, Pattern: `// ?nolint(?::\S+| |$)`},
			{Name: "//lint:ignore", Scope: BlockOrFile, Pattern: `//lint:ignore \S+`},
			{Name: "//lint:file-ignore", Scope: File, Pattern: `//lint:file-ignore \S+`},
			{Name: "#nosec", Scope: BlockOrFile, Pattern: `// ?#nosec\b`},
			{Name: "//go:build ignore", Scope: File, Pattern: `^//go:build ignore\b`},
		},
	},
	{
		Name: "TypeScript", Kind: Code, Family: Script, Extensions: ".ts .tsx .mts .cts", ServerID: "typescript",
		Syntax: &ScriptSyntax, Outline: &scriptOutline, Suppressions: scriptSuppressions,
		TestFiles: scriptTests, TestFolders: scriptTestFolders, Manifests: "tsconfig.json",
	},
	{
		Name: "JavaScript", Kind: Code, Family: Script, Extensions: ".js .jsx .mjs .cjs", ServerID: "javascript",
		Syntax: &ScriptSyntax, Outline: &scriptOutline, Suppressions: scriptSuppressions,
		TestFiles: scriptTests, TestFolders: scriptTestFolders, Manifests: "package.json jsconfig.json",
		Variables:    "NODE_PATH ESLINT_USE_FLAT_CONFIG",
		Dependencies: "node_modules bower_components", Caches: ".next .nuxt .turbo .parcel-cache .nyc_output .eslintcache",
	},
	{
		Name: "Vue", Kind: Code, Family: Script, Extensions: ".vue",
		Syntax: &ScriptSyntax, Outline: &scriptOutline, Suppressions: scriptSuppressions,
	},
	{
		Name: "Svelte", Kind: Code, Family: Script, Extensions: ".svelte",
		Syntax: &ScriptSyntax, Outline: &scriptOutline, Suppressions: scriptSuppressions,
	},
	{
		Name: "Astro", Kind: Code, Family: Script, Extensions: ".astro",
		Syntax: &ScriptSyntax, Outline: &scriptOutline, Suppressions: scriptSuppressions,
	},
	{
		Name: "Python", Kind: Code, Family: Python, Extensions: ".py .pyi", ServerID: "python", Syntax: &PythonSyntax,
		Outline:   &Outline{Declaration: `^(?:async +)?(?P<kind>class|def)` + declaredName, Main: []string{"\nif __name__ == "}},
		TestFiles: "test_*.py *_test.py test.py tests.py", Manifests: "pyproject.toml setup.py setup.cfg requirements.txt",
		Variables:    "VIRTUAL_ENV CONDA_PREFIX PYTHONPATH MYPYPATH PYENV_ROOT PYENV_VERSION",
		Dependencies: ".venv site-packages", Outputs: "venv",
		Caches: "__pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .coverage htmlcov",
		Suppressions: []Suppression{
			{Name: "type: ignore", Scope: SameLine, Pattern: `# *type: *ignore\b(?:\[.*?\])?`},
			{Name: "type: ignore", Scope: File, Pattern: `^# *type: *ignore$`},
			{Name: "pyright: ignore", Scope: SameLine, Pattern: `# *pyright: *ignore\b(?:\[.*?\])?`},
			{Name: "ty: ignore", Scope: SameLine, Pattern: `# *ty: *ignore\b(?:\[.*?\])?`},
			{Name: "noqa", Scope: SameLine, Pattern: `(?i)# *noqa\b(?:: ?[A-Z]+\d+(?:[, ]+[A-Z]+\d+)*)?`},
			{Name: "noqa", Scope: File, Pattern: `^# *(?:ruff|flake8): *noqa\b.*`},
			{Name: "pylint: disable", Scope: BlockOrFile, Pattern: `# *pylint: *disable\S*`},
			{Name: "mypy setting", Scope: File, Pattern: `^# *mypy: *(?:ignore-errors|disable-error-code.*)`},
			{Name: "pyright setting", Scope: File, Pattern: `^# *pyright:.*report\w+ *= *(?:false|none).*`},
		},
	},
	{
		Name: "Rust", Kind: Code, Family: Rust, Extensions: ".rs", Syntax: &rustSyntax, InlineTests: true,
		Manifests: "Cargo.toml", Variables: "CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS", Outputs: "target",
		Outline: &Outline{
			Declaration: `^(?:(?:pub(?:\([a-z ]+\))?|async|unsafe|const) +)*(?P<kind>struct|enum|trait|type|fn|static|const|macro_rules!)` +
				declaredName,
			Main: []string{"\nfn main(", "\nasync fn main("},
		},
		Suppressions: []Suppression{
			{Name: "#[allow]", Scope: Block, Pattern: `#\[(?:allow|expect)\(.*`, Attribute: true},
			{Name: "#![allow]", Scope: Region, Pattern: `#!\[(?:allow|expect)\(.*`, Attribute: true},
		},
	},
	{
		Name: "C", Kind: Code, Family: C, Extensions: ".c", Headers: ".h", ServerID: "c",
		Syntax: &CSyntax, Outline: &cOutline, Suppressions: cSuppressions, Manifests: cManifests,
		Variables: "CC CXX CPATH C_INCLUDE_PATH PKG_CONFIG PKG_CONFIG_PATH SDKROOT DEVELOPER_DIR",
	},
	{
		Name: "C++", Kind: Code, Family: C, Extensions: ".cc .cpp .cxx", Headers: ".hh .hpp .hxx .inc .inl .ipp .tcc",
		ServerID: "cpp", Syntax: &CSyntax, Outline: &cOutline, Suppressions: cSuppressions, Manifests: cManifests,
	},
	{
		Name: "Shell", Kind: Code, Extensions: ".sh .bash .zsh .dash .ksh .bats", Syntax: &shellSyntax,
		Suppressions: []Suppression{{Name: "shellcheck disable", Scope: BlockOrFile, Pattern: `# *shellcheck .*disable=\S+`}},
	},
	{
		Name: "Java", Kind: Code, Family: JVM, Extensions: ".java", Syntax: &javaSyntax, Caches: ".gradle",
		Manifests: "pom.xml build.gradle build.gradle.kts", Variables: "JAVA_HOME GRADLE_USER_HOME",
		Suppressions: []Suppression{{Name: "@SuppressWarnings", Scope: Block, Pattern: `@SuppressWarnings\(.*`, Attribute: true}},
		Outline:      &Outline{Declaration: classDeclaration, Main: []string{" static void main("}},
	},
	{
		Name: "Kotlin", Kind: Code, Family: JVM, Extensions: ".kt", Syntax: &kotlinSyntax,
		Outline: &Outline{Declaration: classDeclaration, Main: []string{"\nfun main("}},
		Suppressions: []Suppression{
			{Name: "@Suppress", Scope: Block, Pattern: `@Suppress\(.*`, Attribute: true},
			{Name: "@file:Suppress", Scope: File, Pattern: `@file:Suppress\(.*`, Attribute: true},
		},
	},
	{
		Name: "Scala", Kind: Code, Family: JVM, Extensions: ".scala", Syntax: &kotlinSyntax,
		Outline: &Outline{Declaration: classDeclaration, Main: []string{" def main(", "\n@main "}},
	},
	{
		Name: "C#", Kind: Code, Family: CSharp, Extensions: ".cs", Syntax: &csharpSyntax, Variables: "DOTNET_ROOT NUGET_PACKAGES",
		Suppressions: []Suppression{
			{Name: "#pragma warning disable", Scope: Region, Pattern: `#pragma +warning +disable\b.*`, Until: "warning restore", Attribute: true},
			{Name: "#nullable disable", Scope: Region, Pattern: `#nullable +disable\b.*`, Until: "#nullable enable", Attribute: true},
		},
		Outline: &Outline{
			Declaration: classDeclaration, Indent: 4, Main: []string{" static void Main(", " static int Main(", " Task Main("},
		},
	},
	{
		Name: "Swift", Kind: Code, Family: "swift", Extensions: ".swift", Syntax: &javaSyntax,
		Outline: &Outline{Declaration: classDeclaration, Main: []string{"\n@main"}},
	},
	{
		Name: "Dart", Kind: Code, Family: "dart", Extensions: ".dart", Syntax: &javaSyntax,
		Outline:   &Outline{Declaration: classDeclaration, Main: []string{"\nvoid main("}},
		Manifests: "pubspec.yaml", Variables: "PUB_CACHE FLUTTER_ROOT", Caches: ".dart_tool",
		Suppressions: []Suppression{
			{Name: "// ignore", Scope: Block, Pattern: `// *ignore: *\S+`},
			{Name: "// ignore_for_file", Scope: File, Pattern: `// *ignore_for_file: *\S+`},
		},
	},
	{
		Name: "PHP", Kind: Code, Family: "php", Extensions: ".php", Syntax: &javaSyntax, Outline: &Outline{Declaration: classDeclaration},
		Manifests: "composer.json", Variables: "PHPRC PHP_INI_SCAN_DIR",
		Suppressions: []Suppression{
			{Name: "@phpstan-ignore", Scope: Block, Pattern: `@phpstan-ignore\S*`},
			{Name: "phpcs:ignore", Scope: Block, Pattern: `phpcs:ignore\b`},
			{Name: "phpcs:disable", Scope: Region, Pattern: `phpcs:(?:disable|ignoreFile)\b`, Until: "phpcs:enable"},
		},
	},
	{
		Name: "Ruby", Kind: Code, Family: "ruby", Extensions: ".rb .rake .gemspec .ru", Syntax: &hashSyntax,
		FileNames: "Gemfile Rakefile", Manifests: "Gemfile", Variables: "GEM_HOME GEM_PATH RBENV_ROOT RBENV_VERSION",
		Suppressions: []Suppression{{Name: "rubocop:disable", Scope: BlockOrFile, Pattern: `# *rubocop:(?:disable|todo) +\S+`}},
		Outline:      &Outline{Declaration: `^(?P<kind>class|module) (?:\w+::)*(?P<name>[A-Z]\w*)`, Indent: 6},
	},
	{
		Name: "Elixir", Kind: Code, Family: "elixir", Extensions: ".ex .exs", Syntax: &PythonSyntax,
		Manifests: "mix.exs", Variables: "MIX_HOME MIX_ARCHIVES", Outputs: "_build",
		Outline: &Outline{Declaration: `^def(?P<kind>module|protocol) (?:\w+\.)*(?P<name>[A-Z]\w*)`},
	},
	{
		Name: "Zig", Kind: Code, Family: "zig", Extensions: ".zig", Syntax: &Syntax{LineComments: []string{"//"}, Quotes: plainQuotes},
		Outline:   &Outline{Declaration: `^pub (?P<kind>fn|const) (?P<name>\w+)`, Main: []string{"\npub fn main("}},
		Manifests: "build.zig", Caches: ".zig-cache",
	},
	{Name: "Objective-C", Kind: Code, Family: C, Extensions: ".m .mm", Syntax: &CSyntax},
	{Name: "CUDA", Kind: Code, Family: C, Extensions: ".cu", Syntax: &CSyntax},
	{Name: "Groovy", Kind: Code, Extensions: ".groovy", Syntax: &javaSyntax},
	{
		Name: "Lua", Kind: Code, Extensions: ".lua", Syntax: &dashSyntax,
		Suppressions: []Suppression{{Name: "luacheck: ignore", Scope: BlockOrFile, Pattern: `-- *luacheck: *ignore\b`}},
	},
	{Name: "Haskell", Kind: Code, Extensions: ".hs", Syntax: &dashSyntax},
	{Name: "SQL", Kind: Code, Extensions: ".sql", Syntax: &dashSyntax},
	{Name: "R", Kind: Code, Extensions: ".R .r", Syntax: &hashSyntax},
	{Name: "Perl", Kind: Code, Extensions: ".pl .pm", Syntax: &shellSyntax},
	{Name: "PowerShell", Kind: Code, Extensions: ".ps1", Syntax: &hashSyntax},
	{Name: "Julia", Kind: Code, Extensions: ".jl", Syntax: &PythonSyntax},
	{Name: "Terraform", Kind: Code, Family: HCL, Extensions: ".tf .tofu", Syntax: &hashSyntax, Dependencies: ".terraform"},
	{Name: "OCaml", Kind: Code, Extensions: ".ml"},
	{Name: "Erlang", Kind: Code, Extensions: ".erl"},
	{Name: "Clojure", Kind: Code, Extensions: ".clj .cljs"},
	{Name: "Assembly", Kind: Code, Extensions: ".s .S"},

	{Name: "Go module", Kind: Config, Extensions: ".mod .sum .work"},
	{Name: "Gradle", Kind: Config, Extensions: ".gradle .kts", Syntax: &javaSyntax},
	{Name: "Make", Kind: Config, Extensions: ".mk", FileNames: "Makefile GNUmakefile makefile", Syntax: &hashSyntax},
	{Name: "CMake", Kind: Config, Extensions: ".cmake", FileNames: "CMakeLists.txt", Syntax: &hashSyntax},
	{
		Name: "Dockerfile", Kind: Config, Family: Dockerfile, Extensions: ".dockerfile", FileNames: "Dockerfile Containerfile",
		Syntax: &shellSyntax,
	},
	{Name: "HCL", Kind: Config, Family: HCL, Extensions: ".hcl .tfvars", Syntax: &hashSyntax},
	{Name: "INI", Kind: Config, Extensions: ".ini .cfg .conf .properties"},
	{Name: "Template", Kind: Config, Extensions: ".j2 .jinja .jinja2 .tmpl .tpl .template .in .erb .ejs .hbs .mustache .liquid .twig"},
	{Name: "Nix", Kind: Config, Extensions: ".nix", Syntax: &hashSyntax},
	{Name: "Protocol Buffers", Kind: Config, Extensions: ".proto", Syntax: &javaSyntax},
	{Name: "CSS", Kind: Config, Extensions: ".css .scss .less", Syntax: &javaSyntax},
	{Name: "YAML", Kind: Config, Family: YAML, Extensions: ".yml .yaml", Syntax: &shellSyntax},
	{Name: "TOML", Kind: Config, Family: TOML, Extensions: ".toml", Syntax: &hashSyntax},
	{Name: "Markdown", Kind: Prose, Family: Markdown, Extensions: ".md .markdown .mdc"},
	{Name: "MDX", Kind: Config, Family: Markdown, Extensions: ".mdx"},
	{
		Name: "JSON", Kind: Data, Family: JSON, Extensions: ".json .jsonc .webmanifest .code-workspace",
		FileNames: ".jshintrc .swcrc .eslintrc bun.lock", Syntax: &JSONSyntax,
	},
	{Name: "JSON Lines", Kind: Data, Family: JSONLines, Extensions: ".jsonl .ndjson"},
	{Name: "HTML", Kind: Data, Extensions: ".html", Syntax: &markupSyntax},
	{
		Name: "XML", Kind: Data, Family: XML, Syntax: &markupSyntax,
		Extensions: ".xml .xsd .xsl .xslt .wsdl .svg .plist .storyboard .xib .xaml .resx .csproj .fsproj .vbproj .slnx .targets .nuspec",
	},
	{
		Name: "Text", Kind: Inert, Extensions: ".txt .rst .adoc .org .text .license",
		FileNames: `README LICENSE LICENCE LICENSE-MIT LICENSE-APACHE UNLICENSE COPYING COPYRIGHT NOTICE AUTHORS CONTRIBUTORS
			CHANGELOG CHANGES NEWS TODO VERSION CODEOWNERS OWNERS`,
	},
	{
		Name: "Plain data", Kind: Inert,
		Extensions: `.csv .tsv .log .out .lock .lockfile .map .snap .golden .patch .diff .orig .rej .bak .tmp .pid .typed .tsbuildinfo
			.pem .crt .key .pub .example .sample .gitignore .dockerignore .npmignore .eslintignore .prettierignore .ignore
			.gitattributes .gitmodules .gitkeep .keep .mailmap .editorconfig .npmrc .nvmrc .python-version .tool-versions`,
		FileNames: ".env",
	},
}

// What several entries share.
const (
	scriptTests       List = `*[._\-]test.* *[._\-]spec.* *[._\-]cy.* test.* tests.* spec.*`
	scriptTestFolders List = "__tests__ test tests spec"
	cManifests        List = "compile_commands.json CMakeLists.txt meson.build"

	declaredName     = `[ *]+(?P<name>[A-Za-z_]\w*)`
	classDeclaration = `^(?:(?:public|internal|protected|abstract|final|sealed|static|partial|open|data|value|case|readonly|` +
		`annotation|enum) +)*(?P<kind>class|@?interface|enum|record|struct|object|trait|protocol|actor|fun|func|function|mixin)` +
		declaredName
)

var (
	scriptOutline = Outline{
		Declaration: `^export (?:(?:default|declare|abstract|async) )*(?P<kind>class|interface|type|(?:const )?enum|function|const|let)` +
			declaredName,
		Main: []string{"#!/usr/bin/env "},
	}
	scriptSuppressions = []Suppression{
		{Name: "@ts-ignore", Scope: NextLine, Pattern: `/[/*]+ *@ts-ignore\b`},
		{Name: "@ts-expect-error", Scope: NextLine, Pattern: `/[/*]+ *@ts-expect-error\b`},
		{Name: "@ts-nocheck", Scope: File, Pattern: `// *@ts-nocheck\b`},
		{Name: "eslint-disable-line", Scope: SameLine, Pattern: `/[/*] *(?:es|ox)lint-disable-line\b.*`},
		{Name: "eslint-disable-next-line", Scope: NextLine, Pattern: `/[/*] *(?:es|ox)lint-disable-next-line\b.*`},
		{Name: "eslint-disable", Scope: Region, Pattern: `/[/*] *(?:es|ox)lint-disable(?:[ *].*|$)`, Until: "lint-enable"},
		{Name: "biome-ignore", Scope: Block, Pattern: `/[/*] *biome-ignore \S+`},
		{Name: "biome-ignore", Scope: Region, Pattern: `/[/*] *biome-ignore-(?:all|start) \S+`, Until: "biome-ignore-end"},
	}
	// A header declares a type where its body or its typedef ends, and a function by its prototype.
	cOutline = Outline{
		Declaration: `^(?:(?:typedef )?(?P<kind>class|struct|enum|union) (?:[A-Z_]+ )?(?P<name>\w+)(?: final)? *(?:[:{].*)?$` +
			`|(?P<kind>typedef) [^(]*[ *](?P<name>\w+);|\} *(?P<name>\w+);|\w[\w:<> *&"]*[ *&](?P<name>\w+)\()`,
		Main: []string{"\nint main(", "\nmain("},
	}
	cSuppressions = []Suppression{
		{Name: "NOLINT", Scope: SameLine, Pattern: `\bNOLINT\b(?:\(.*?\))?`},
		{Name: "NOLINTNEXTLINE", Scope: NextLine, Pattern: `\bNOLINTNEXTLINE\b(?:\(.*?\))?`},
		{Name: "NOLINTBEGIN", Scope: Region, Pattern: `\bNOLINTBEGIN\b(?:\(.*?\))?`, Until: "NOLINTEND"},
	}
)
