package verify

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

// replace rewrites words in a file, which may get another name.
func (p *project) replace(from, to string, pairs ...string) *project {
	text, err := os.ReadFile(filepath.Join(p.root, from))
	if err != nil || os.Remove(filepath.Join(p.root, from)) != nil {
		p.t.Fatal(err)
	}
	return p.write(files{to: strings.NewReplacer(pairs...).Replace(string(text))})
}

const sizes = `package a

import "testing"

func TestSize(t *testing.T) {
	t.Errorf("Size() = %d", 0)
}

func TestTable(t *testing.T) {
	for name, ok := range map[string]bool{
		"no items": false,
		"one item": true,
	} {
		t.Run(name, func(t *testing.T) {
			if !ok {
				t.Fatal("wrong")
			}
		})
	}
}
`

func TestRedTestThatIsRenamedIsOld(t *testing.T) {
	const file = "a/size_test.go"
	for name, c := range map[string]struct {
		to          string
		pairs, want []string
	}{
		"longer":           {file, []string{"TestSize", "TestSizeOfNothing", "TestTable", "TestTab"}, []string{"old TestSizeOfNothing", "old TestTab/no_items"}},
		"with its subject": {"b/len_test.go", []string{"Size", "Len", "no items", "empty"}, []string{"old TestTable/empty", "old TestLen"}},
		"another failure":  {file, []string{"TestSize", "TestLen", "%d\", 0", "%d\", 7"}, []string{"new a/size_test.go:6 TestLen: Size() = 7", "old TestTable/no_items"}},
		"another case":     {file, []string{"false", "true", "true", "false"}, []string{"new a/size_test.go:16 TestTable/one_item: wrong", "old TestSize"}},
		"a copy": {file, []string{"func TestTable", "func TestCopy(t *testing.T) {\n\tt.Error(\"Size() = 0\")\n}\n\nfunc TestTable"},
			[]string{"new a/size_test.go:10 TestCopy: Size() = 0", "old TestSize", "old TestTable/no_items"}},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, open(t, shop(files{file: sizes})).replace(file, c.to, c.pairs...).run(goAll...), c.want...)
		})
	}
}

func TestRedTestThatReplacesAnotherIsNew(t *testing.T) {
	const file = "a/red_test.go"
	const text = `package a

import "testing"

// TestRed is red.
func TestRed(t *testing.T) {
	if len("abc") > 0 {
		t.Fatal("wrong")
	}
}
`
	for condition, want := range map[string]string{
		`len("abc"+"def") > 0`: "old TestPink",
		`cap([]int{7}) > 0`:    "new a/red_test.go:8 TestPink: wrong",
	} {
		expect(t, open(t, shop(files{file: text})).replace(file, file, "Red", "Pink", `len("abc") > 0`, condition).run(goAll...), want)
	}
}

func TestRedTestThatMovesMayQuoteItsLine(t *testing.T) {
	p := open(t, shop(files{"a/red_test.go": `package a; import ("path"; "runtime"; "testing")
func TestRed(t *testing.T) { _, file, line, _ := runtime.Caller(0); t.Fatalf("failed at %s:%d", path.Base(file), line) }`}))
	expect(t, p.replace("a/red_test.go", "b/red_test.go", "func", "\nfunc").run(goAll...), "old TestRed")
}

func TestRedPythonTestsThatMoveAreOld(t *testing.T) {
	p := open(t, pythonShop, editable(t), func(root string) {
		testenv.Write(t, root, files{"tests/test_self.py": "class TestSelf:\n    def test_it(self):\n        assert self is None\n"})
	})
	p.replace("tests/test_broken.py", "tests/unit/test_imports.py")
	p.replace("tests/test_self.py", "tests/unit/test_me.py", "TestSelf", "TestMe")
	p.replace("tests/test_shop.py", "tests/test_shop.py", "test_red", "test_known_bug")
	expect(t, p.run("python", "-m", "pytest"), "old test_known_bug", "old tests/unit/test_imports.py", "old TestMe::test_it")
}

func TestRedScriptTestThatIsRenamedIsOld(t *testing.T) {
	p := scriptShop(t, "vitest", "export const one").replace("shop.test.js", "one.test.js", `test("red"`, `test("isn't done"`)
	expect(t, p.run("vitest", "run"), "new one.test.js:2 one > is (1): …", "old isn't done")
}

func TestRedRustTestThatMovesIsOld(t *testing.T) {
	testenv.Tool(t, "cargo")
	p := open(t, files{".gitignore": "target\nCargo.lock\n", "Cargo.toml": crate("shop", ""), "src/lib.rs": "mod a;\n",
		"src/a.rs": "#[test]\nfn one() { panic!(\"first\") }\n#[test]\nfn two() { panic!(\"second\") }\n"})
	p.replace("src/a.rs", "src/b.rs", "two", "three").write(files{"src/lib.rs": "mod b;\n"})
	expect(t, p.run("cargo", "test", "--", "--test-threads=1"), "old b::one", "old b::three")
}
