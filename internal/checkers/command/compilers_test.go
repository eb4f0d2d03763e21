package command

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

func TestMypy(t *testing.T) {
	p := withTool(t, "mypy", files{
		"pyproject.toml": "[tool.mypy]\npretty = true\nshow_error_end = true\nexclude = 'gen/'\n", ".gitignore": "build\n",
		"shop/__init__.py": "", "build/lib/shop/__init__.py": "", "gen/bad.py": "x: int = ''\n",
		"shop/price.py": "def price(n: int) -> int:\n    return n * 2\n",
		"shop/cart.py":  "from shop.price import price\n\nold: int = ''\ntotal = '😀', price(3)\n",
	})
	p.replace("shop/cart.py", "\n\n", "\n\n\n")
	p.edit("shop/price.py", "n: int", "n: str", "new type shop/cart.py:5:23 arg-type", "new type shop/price.py:2:12 return-value")
	// These texts have one size, and may be from one second.
	p.launching(1, func() {
		p.edit("shop/price.py", "n: str", "n: int", "fixed shop/cart.py arg-type", "fixed shop/price.py return-value")
	})
	p.edit("shop/cart.py", "price(3)", "price()", "new type shop/cart.py:5:17 call-arg")
	p.edit("shop/price.py", "n * 2", "n *", "new syntax shop/price.py:2:16 syntax", "hidden shop/cart.py call-arg", "skipped shop/cart.py", "skipped shop/price.py")
	p.edit("shop/price.py", "n *", "n * 3", "fixed shop/price.py syntax")

	if err := os.Remove(filepath.Join(p.root, "shop/price.py")); err != nil {
		t.Fatal(err)
	}
	p.step("fixed shop/cart.py call-arg", "new type shop/cart.py:1:1 import-not-found")
}

func TestMypyChecksWhatItsSettingsName(t *testing.T) {
	p := withTool(t, "mypy", files{"py/setup.cfg": "[mypy]\nfiles = src\n", "py/src/a.py": "x: int = 1\n", "py/b.py": "x: int = 1\n"})
	p.replace("py/b.py", "1", "''")
	p.edit("py/src/a.py", "1", "''", "new type py/src/a.py:1:10 assignment")
}

func TestResidentMypy(t *testing.T) {
	p := withTool(t, "mypy", files{
		"py/mypy.ini": "[mypy]\nplugins = plugin.py\n", "py/Makefile": "lint:\n\tmypy --disallow-untyped-defs app\n", "other/a.py": "", "py/b.py": "",
		"py/plugin.py":  "from mypy.plugin import Plugin\nprint('noise')\ndef plugin(version):\n    return Plugin\n",
		"py/app/tax.py": "def tax(n: int) -> None: ...\n", "py/app/cart.py": "from tax import tax\ntax(1)\n",
	})
	awaitResident(t, p, "py", "py/app/tax.py")
	p.launching(0, func() {
		p.write("py/b.py", "x: int = ''\n")
		p.edit("py/app/tax.py", "n: int", "n: str", "new type py/app/cart.py:2:5 arg-type")
		p.edit("py/app/tax.py", "n: str) -> None", "n)", "fixed py/app/cart.py arg-type", "new type py/app/tax.py:1:1 no-untyped-def")
	})
	// It leaves a syntax error to an ordinary run, and lives on.
	p.launching(1, func() {
		p.edit("py/app/cart.py", "(1)", "(1 2)", "new syntax py/app/cart.py:2:6 syntax", "hidden py/app/tax.py no-untyped-def", "skipped py/app/cart.py", "skipped py/app/tax.py")
		p.edit("py/app/cart.py", "(1 2)", "(2)", "fixed py/app/cart.py syntax")
	})
	// It is replaced once the code that it runs has changed.
	p.launching(2, func() { p.edit("py/plugin.py", "noise", "more noise") })
	// The open error needs no second look after a change outside the project.
	p.launching(0, func() {
		p.write("other/a.py", "x = 1\n")
		p.step()
	})
}

// Each step would be missed by a check of only the edited modules.
func TestResidentMypyFollowsWhatComesAndGoes(t *testing.T) {
	p := withTool(t, "mypy", files{
		"mypy.ini": "[mypy]\nfiles = app\nmypy_path = stubs\n", "stubs/.keep": "", "app/__init__.py": "", "app/later/.keep": "",
		"app/a.py": "from lib import one\nx: int = one.n\n", "lib/one.py": "n = 1\n", "lib/two.py": "from lib.three import n as n\n", "lib/three.py": "n = ''\n",
	})
	awaitResident(t, p, ".", "app/a.py")
	p.launching(0, func() {
		p.edit("lib/one.py", "1", "''", "new type app/a.py:2:10 assignment")
		p.edit("lib/one.py", "''", "1", "fixed app/a.py assignment")
		p.edit("app/a.py", "import one", "import two as one", "new type app/a.py:2:10 assignment")
		p.edit("lib/three.py", "''", "3", "fixed app/a.py assignment")
		p.edit("lib/one.py", "1", "[1]")
		p.edit("app/a.py", "import two as one", "import one", "new type app/a.py:2:10 assignment")
		p.edit("app/a.py", "x: int", "x: object", "fixed app/a.py assignment")
		p.write("app/later/__init__.py", "y: int = ''\n")
		p.step("new type app/later/__init__.py:1:10 assignment")
		p.edit("app/later/__init__.py", "y: int = ''", "", "fixed app/later/__init__.py assignment")
	})
	p.edit("lib/one.py", "n =", "import five\nz: int = five.n\nn =", "skipped lib/one.py")
	p.launching(0, func() {
		p.write("stubs/five.pyi", "n: str\n")
		p.step("new type lib/one.py:2:10 assignment")
		p.edit("lib/one.py", "import five\nz: int = five.n\n", "", "fixed lib/one.py assignment")
		p.edit("lib/one.py", "n =", "from lib import four\nn =", "new type lib/one.py:1:1 attr-defined")
	})
	p.write("lib/four.py", "")
	p.step("fixed lib/one.py attr-defined")
}

func awaitResident(t *testing.T, p *project, dir, file string) {
	c := p.checker.(*checker)
	c.Warm(t.Context(), p.at, file)
	r := c.residents[dir]
	t.Cleanup(func() { _ = c.Close() })
	r.answers <- <-r.answers // it has loaded the project
}

func manifest(name string) string {
	return "[package]\nname = \"" + name + "\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
}

var crate = files{
	"Cargo.toml":   manifest("shop"),
	"src/lib.rs":   "pub mod price;\n\npub fn total() -> u32 {\n    let _ = \"😀\"; price::price(3)\n}\n",
	"src/price.rs": "pub fn price(n: u32) -> u32 {\n    let old = 1;\n    n * 2\n}\n",
}

func TestCargo(t *testing.T) {
	p := withTool(t, "cargo", crate)
	p.edit("src/price.rs", "n: u32", "n: u32, _tax: u32", "new type src/lib.rs:4:21 E0061", "unlinted src/price.rs")
	p.launching(0, func() { p.step() })
	p.use("cargo")
	p.edit("src/price.rs", "n: u32, _tax: u32", "n: u32", "fixed src/lib.rs E0061")

	// Of the two lints, the one about style is dropped.
	p.edit("src/price.rs", "n * 2\n", "return n - n;\n", "new lint src/price.rs:3:12 clippy::eq_op")
	p.edit("src/price.rs", "pub fn", "use std::fmt;\npub fn", "premature lint src/price.rs:1:5 unused_imports")
	p.open = nil
	p.write("src/stray.rs", "fn f() -> u32 {}\n")
	wantReason(t, p.step("skipped src/stray.rs"), "not part of the build")
	wantReason(t, p.edit("Cargo.toml", "2021\"\n", "2021\"\n[dependencies]\nabsent = \"1\"\n", "skipped Cargo.toml"), "`absent` found; `cargo fetch`")
}

func TestCargoPhases(t *testing.T) {
	p := withTool(t, "cargo", files{
		"Cargo.toml": manifest("shop"), "src/lib.rs": "pub mod a;\npub mod b;\n",
		"src/a.rs": "pub fn a(s: String) {\n    drop(s);\n}\n", "src/b.rs": "// b\n",
	})
	p.edit("src/a.rs", "drop(s);", "drop(s);\n    drop(s);", "new type src/a.rs:3:10 E0382", "unlinted src/a.rs")
	all := []string{"hidden src/a.rs E0382", "skipped src/a.rs", "skipped src/b.rs", "skipped src/lib.rs"}
	p.edit("src/b.rs", "// b", "fn b() {", append(all, "new syntax src/b.rs:1:9")...)
	p.edit("src/b.rs", "fn b() {", "impl Absent for u8 {}", append(all, "fixed src/b.rs", "new type src/b.rs:1:6 E0405")...)
	p.edit("src/b.rs", "impl Absent for u8 {}", "// b", "fixed src/b.rs E0405", "unlinted src/b.rs")

	p.edit("src/a.rs", "}", "    1\n}", "new type src/a.rs:4:5 E0308", "hidden src/a.rs E0382", "skipped src/a.rs")
	p.edit("src/a.rs", "    1\n", "", "fixed src/a.rs E0308", "unlinted src/a.rs")
}

func TestCargoWorkspace(t *testing.T) {
	p := withTool(t, "cargo", files{
		"../outside/Cargo.toml": manifest("outside"), "../outside/src/lib.rs": "",
		"rs/Cargo.toml":          "[workspace]\nmembers = [\"base-lib\", \"app\"]\nresolver = \"2\"\n",
		"rs/base-lib/Cargo.toml": manifest("base-lib") + "[dependencies]\noutside = { path = \"../../../outside\" }\n",
		"rs/base-lib/src/lib.rs": "pub fn one() -> u8 {\n    1\n}\n#[macro_export]\nmacro_rules! byte {\n    ($x:ident) => {{ let b: u8 = $x + 0u8.pow(1); b.count_ones() }};\n}\n",
		"rs/app/Cargo.toml":      manifest("app") + "[dependencies]\nbase-lib = { path = \"../base-lib\" }\n",
		"rs/app/build.rs":        "fn main() {}\n",
		"rs/app/src/main.rs":     "mod util;\nfn main() {\n    let x = base_lib::one();\n    base_lib::byte!(x);\n}\n",
		"rs/app/src/util.rs":     "const _: u8 = \"old\";\n",
	})
	const lib, main, util = "rs/base-lib/src/lib.rs", "rs/app/src/main.rs", "rs/app/src/util.rs"
	p.edit(lib, "count_ones", "absent", "new type "+main+":4:5 E0599")
	out := p.edit(lib, "    1\n", "    true\n", "new type "+lib+":2:5 E0308", "hidden "+main+" E0599", "unlinted "+lib, "skipped "+main, "skipped "+util)
	if message := out.New[0].Message; message != "mismatched types: expected `u8`, found `bool`" {
		t.Errorf("the message is %q", message)
	}
	p.edit(lib, "    true\n", "    2\n", "fixed "+lib+" E0308")
	p.edit(lib, "absent", "count_ones", "fixed "+main+" E0599")
}

func TestCargoDependencies(t *testing.T) {
	p := withTool(t, "cargo", files{
		".gitignore":         "vendor\n",
		".cargo/config.toml": "[source.crates-io]\nreplace-with = \"local\"\n[source.local]\ndirectory = \"vendor\"\n",
		"Cargo.toml":         manifest("shop") + "[dependencies]\nmake = \"0.1\"\n[lints.clippy]\nall = \"deny\"\n",
		"src/lib.rs":         "#[derive(make::Make)]\npub struct A;\n",
		"tests/it.rs":        "#[test]\nfn it() {}\n",

		"vendor/make/.cargo-checksum.json": `{"files": {}}`,
		"vendor/make/Cargo.toml":           manifest("make") + "[lib]\nproc-macro = true\n",
		"vendor/make/src/lib.rs": `use proc_macro::TokenStream;
			#[proc_macro_derive(Make)]
			pub fn make(_: TokenStream) -> TokenStream { println!("noise"); "impl A {}".parse().unwrap() }`,
	})
	p.edit("src/lib.rs", "A;\n", "A;\npub fn f() -> u8 { return 1; }\n", "new lint src/lib.rs:3:20 clippy::needless_return")
	p.edit("tests/it.rs", "{}", "{ shop::g(); }", "new type tests/it.rs:2:17 E0425", "unlinted tests/it.rs")
	p.open = nil
	p.edit("src/lib.rs", "struct A", "struct B", "new type src/lib.rs:1:10 E0425", "unlinted src/lib.rs", "skipped tests/it.rs")
}

func TestCargoWithoutClippy(t *testing.T) {
	cargo := testenv.Tool(t, "cargo")
	p := newProject(t, crate)
	p.install("cargo", `[ "$1" = clippy ] && { echo "error: 'cargo-clippy' is not installed for the toolchain" >&2; exit 1; }; exec '`+cargo+`' "$@"`)
	p.use("cargo")
	out := p.edit("src/lib.rs", "(3)", "()", "new type src/lib.rs:4:21 E0061", "unlinted src/lib.rs")
	if len(out.Notes) != 1 || !strings.Contains(out.Notes[0], "rustup component add clippy") {
		t.Errorf("the notes are %q", out.Notes)
	}
}

func TestMypyWithSeveralConftests(t *testing.T) {
	p := withTool(t, "mypy", files{"app/mypy.ini": "[mypy]\n", "app/a.py": "n: int = 1\n", "app/tests/conftest.py": ""})
	p.write("app/tests/unit/conftest.py", "")
	p.step("skipped app/tests/unit/conftest.py")
	p.edit("app/a.py", "1", "''", "new type app/a.py:1:10 assignment")
}

func TestCargoNamesCodeForOtherPlatforms(t *testing.T) {
	p := withTool(t, "cargo", files{
		"Cargo.toml": manifest("shop"), "src/price.rs": "pub fn price(n: u32) -> u32 {\n    n * 2\n}\n",
		"src/far.rs": "pub fn far() -> u32 {\n    crate::price::price(1)\n}\n",
		"src/lib.rs": "pub mod price;\n#[cfg(target_os = \"haiku\")]\nmod far;\n" +
			"#[cfg(target_os = \"haiku\")]\npub fn home() -> u8 {\n    1\n}\n#[cfg(any(unix, windows))]\npub fn home() -> u8 {\n    2\n}\n",
	})
	p.edit("src/lib.rs", "    2\n", "    3\n")
	wantReason(t, p.edit("src/lib.rs", "    1\n", "    true\n", "skipped src/lib.rs"), "another platform")
	p.edit("src/price.rs", "n * 2", "n * 3")
	wantReason(t, p.edit("src/price.rs", "n: u32", "n: u32, _tax: u32", "skipped src/far.rs"), "price has changed")
}

func TestCargoAllowsWhatOtherBuildsNeed(t *testing.T) {
	p := withTool(t, "cargo", files{"Cargo.toml": manifest("shop") + "[features]\na = []\nb = []\n", "src/lib.rs": "// START\n"})
	errorsAfter := func(name, text string) (codes []string) {
		p.write(name, text)
		for _, f := range p.compare(p.change()).New {
			codes = append(codes, f.Path+" "+f.Code)
		}
		return codes
	}
	const unstable = "#![feature(test)]\nextern crate test;\n"
	got := slices.Concat(
		errorsAfter("benches/a.rs", unstable+"#[bench]\nfn a(_: &mut test::Bencher) {}\n"),
		errorsAfter("src/lib.rs", "#![cfg_attr(feature = \"a\", feature(never_type))]\n"),
		errorsAfter("src/lib.rs", "#[cfg(all(feature = \"a\", feature = \"b\"))]\ncompile_error!(\"choose one\");\n"),
		errorsAfter("src/lib.rs", "#![feature(never_type)]\n"),
	)
	if !slices.Equal(got, []string{"src/lib.rs E0554"}) {
		t.Errorf("got %q", got)
	}
}

func TestCargoSeesTheConditionOfAMacro(t *testing.T) {
	p := withTool(t, "cargo", files{
		"Cargo.toml": manifest("shop"), "src/a.rs": "cfg_far! {\n    pub fn a() -> u8 { 1 }\n}\npub const B: u8 = 2;\n",
		"src/lib.rs": "macro_rules! cfg_far {\n    ($($i:item)*) => { $(#[cfg(target_os = \"haiku\")] $i)* }\n}\npub mod a;\n",
	})
	p.edit("src/a.rs", "2", "3")
	wantReason(t, p.edit("src/a.rs", "{ 1 }", "{ true }", "skipped src/a.rs"), "another platform")
}
