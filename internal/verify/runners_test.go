package verify

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

// affected runs the one command that Affected gives.
func (p *project) affected(changed ...string) Result {
	p.t.Helper()
	commands := Affected(p.t.Context(), p.site, changed)
	if len(commands) != 1 {
		p.t.Fatalf("got %v", commands)
	}
	return p.do(commands[0])
}

var pythonShop = files{
	".gitignore":           ".venv\n*.xml\n",
	"src/shop/__init__.py": "def one():\n    return 1\n",
	"tests/test_broken.py": "import nowhere\n",
	"tests/test_shop.py": `import pytest, shop
class TestOne:
    @pytest.mark.parametrize("n", ["a - b"])
    def test_one(self, n):
        assert shop.one() == 1
def test_red():
    assert False
`,
}

// editable makes an environment in which shop is installed as pip install -e leaves it.
func editable(t *testing.T) func(root string) {
	python := testenv.Installed(t, "pytest/bin/python")
	return func(root string) {
		shell(t, root, `'`+python+`' -m venv --without-pip --system-site-packages .venv
			for dir in .venv/lib/python*/site-packages; do echo "$PWD/src" >$dir/shop.pth; done`)
	}
}

func TestPytestWithAnEditableInstall(t *testing.T) {
	p := open(t, pythonShop, editable(t)).write(files{"src/shop/__init__.py": "def one():\n    return 2\n"})
	expect(t, p.run("python", "-m", "pytest"), "new tests/test_shop.py:5 TestOne::test_one[a - b]: assert 2 == 1 where…", "old test_red", "old tests/test_broken.py")
}

func TestAnOldFailureExcusesNoRunnerThatCannotStart(t *testing.T) {
	p := open(t, pythonShop, editable(t)).write(files{"tests/conftest.py": "raise RuntimeError('early')\n"})
	for _, argv := range [][]string{{"python", "-m", "pytest"}, {"sh", "-c", "python -m pytest tests/test_shop.py"}} {
		expect(t, p.run(argv...), "new tests/conftest.py:1 …")
	}
}

// scriptShop has a package of its own, which node_modules links to.
func scriptShop(t *testing.T, runner, exports string) *project {
	modules := testenv.Installed(t, runner+"/node_modules")
	imports, kind := `const { one } = require("@shop/one");`, "commonjs"
	if runner == "vitest" {
		imports, kind = `import { one } from "@shop/one"; import { describe, test, expect } from "vitest";`, "module"
	}
	p := open(t, files{
		".gitignore":       "node_modules\n",
		"package.json":     `{"type": "` + kind + `", "scripts": {"test": "` + runner + `"}}`,
		"one/package.json": `{"name": "@shop/one", "type": "` + kind + `", "main": "index.js"}`,
		"one/index.js":     exports + " = () => 1;\n",
		"shop.test.js": imports + `
describe("one", () => { test("is (1)", () => { expect(one()).toBe(1) }) });
test("red", () => { one(); throw new Error("red") });
`}, func(root string) {
		shell(t, root, `mkdir -p node_modules/@shop node_modules/.bin; ln -s ../../one node_modules/@shop/one
			ln -s '`+filepath.Join(modules, runner)+`' node_modules; ln -s "$(realpath '`+filepath.Join(modules, ".bin", runner)+`')" node_modules/.bin/`+runner)
	})
	return p.write(files{"one/index.js": exports + " = () => 2;\n"})
}

func TestVitest(t *testing.T) {
	expect(t, scriptShop(t, "vitest", "export const one").affected("one/index.js"),
		"new shop.test.js:2 one > is (1): AssertionError: expected 2 to be 1…", "old red")
}

func TestJest(t *testing.T) {
	expect(t, scriptShop(t, "jest", "exports.one").affected("one/index.js"),
		"new shop.test.js:2 one › is (1): expect(received).toBe(expected) Expected: 1 Received: 2", "old red")
}

func TestAnOldFailureHidesNoUnhandledRejection(t *testing.T) {
	p := scriptShop(t, "vitest", "export const one").write(files{"one/index.js": "export const one = () => { Promise.reject(new Error('stray')); return 1 };\n"})
	expect(t, p.affected("one/index.js"), "new one/index.js:1 (unhandled error): Error: stray", "old red")
}

func TestARunThatStopsAtAnOldFailureSaysSo(t *testing.T) {
	t.Run("pytest", func(t *testing.T) {
		p := open(t, files{"test_a.py": "import one\ndef test_red(): assert False\ndef test_one(): assert one.n == 1\n", "one.py": "n = 1\n"})
		expect(t, p.write(files{"one.py": "n = 2\n"}).run(testenv.Installed(t, "pytest/bin/python"), "-m", "pytest", "-x"), "old test_red", "halted test_red")
	})
	t.Run("go", func(t *testing.T) {
		p := open(t, files{"go.mod": "module m\n", "m_test.go": `package m; import "testing"; func TestRed(t *testing.T) { t.Fail() }`})
		expect(t, p.write(files{"m.go": "package m\n"}).run("go", "test", "-failfast"), "old TestRed", "halted TestRed")
	})
}

func TestThroughNpm(t *testing.T) {
	testenv.Long(t)
	expect(t, scriptShop(t, "vitest", "export const one").run("npm", "test"), "new shop.test.js:2 one > is (1): …", "old red")
	expect(t, scriptShop(t, "jest", "exports.one").run("npm", "test"), "new shop.test.js:2 one › is (1): …", "old red")
}

// The old failure is in the first test program, after which cargo would stop.
func TestCargo(t *testing.T) {
	testenv.Tool(t, "cargo")
	lib := func(n string) string {
		return "pub fn one() -> i32 { " + n + " }\n#[test] fn red() { panic!(\"red\") }\n"
	}
	p := open(t, files{".gitignore": "target\nCargo.lock\n", "Cargo.toml": crate("shop", ""), "src/lib.rs": lib("1"),
		"tests/one.rs": "#[test] fn one() { assert_eq!(shop::one(), 1) }\n"})
	expect(t, p.write(files{"src/lib.rs": lib("2")}).affected("src/lib.rs"),
		"new tests/one.rs:1 one: assertion `left == right` failed left: 2 right: 1", "old red")
	t.Run("build failure", func(t *testing.T) {
		testenv.Long(t)
		expect(t, p.write(files{"src/lib.rs": lib("true")}).run("cargo", "test"), "new src/lib.rs:1 : mismatched types")
	})
}

func TestJUnit(t *testing.T) {
	p := open(t, files{".gitignore": "out\n", "value": "1", "ShopTest.java": "", "check": `mkdir -p out; exec >out/TEST-shop.xml
echo '<?xml version="1.0" encoding="ISO-8859-1"?><testsuite><testcase classname="ShopTest" name="red"><error message="red"/></testcase><testcase classname="ShopTest" name="one">'
grep -q 1 value || echo '<failure message="expected: &lt;1&gt;">at org.junit.Assert.fail(Assert.java:9) at ShopTest.one(ShopTest.java:7)</failure>'
echo '</testcase></testsuite>'; exit 1`})
	p.write(files{"value": "2", "out/TEST-stale.xml": `<testcase classname="Gone" name="stale"><failure/></testcase>`})
	expect(t, p.do(Command{Argv: []string{"sh", "check"}, Report: "out/*.xml"}), "new ShopTest.java:7 one: expected: <1>", "old red")
	if entries, _ := os.ReadDir(filepath.Join(p.site.Cache, "verify", "copy")); len(entries) > 0 {
		t.Error("the scratch copy was left behind")
	}
}

func TestNode(t *testing.T) {
	testenv.Tool(t, "node")
	for _, reporter := range []string{"spec", "tap"} {
		p := open(t, files{
			"one.js":        "exports.one = 1\n",
			"two.js":        "exports.two = 2\n",
			"two.test.js":   "require('./two')\n",
			"older.test.js": "require('./nowhere')\n",
			"one.test.js": `const { describe, it } = require("node:test"), { one } = require("./one")
describe("red", () => { it("counts", () => { throw "red" }) })
describe("one", () => {
it("counts", () => { if (one != 1) throw "not one" })
})
it("later", { todo: true }, () => { if (one != 1) throw "later" })
`,
		}).write(files{"one.js": "exports.one = 2\n", "two.js": "throw new Error('early')\n"})
		r := p.run("node", "--test", "--test-reporter="+reporter)
		for i := range r.Old {
			r.Old[i] = filepath.Base(r.Old[i]) // TAP has absolute paths
		}
		expect(t, r, "new one.test.js:4 counts (#2): not one", "new two.test.js:1 : Error: early", "old older.test.js", "old counts")
	}
}

func TestAFailureAfterAnUpgradeIsNotCalledOld(t *testing.T) {
	testenv.Tool(t, "node")
	p := open(t, files{
		".gitignore": "node_modules\n", "package.json": `{"dependencies": {"pad": "1"}}`, "node_modules/pad/index.js": "exports.pad = 1\n",
		"a.test.js": `require("node:test")("pads", () => { if (!require("pad").pad) throw "gone" })`,
	}).write(files{
		"package.json": `{"dependencies": {"pad": "2"}}`, "node_modules/pad/package.json": `{"version": "2.0.0"}`, "node_modules/pad/index.js": "",
	})
	if r := p.run("node", "--test"); len(r.Old) > 0 || !strings.Contains(r.Unchecked, "its own version of pad") {
		t.Errorf("got %+v", r)
	}
}
