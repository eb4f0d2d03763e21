package verify

import (
	"maps"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

func goTest(pkg string, lines ...string) string {
	return "package " + pkg + "; import \"testing\"\n" + strings.Join(lines, "\n") + "\n"
}

func shop(more files) files {
	all := files{
		"go.mod":      "module shop\n\ngo 1.22\n",
		"a/a.go":      "package a\n\nfunc One() int { return 1 }\n",
		"a/a_test.go": goTest("a", `func TestOne(t *testing.T) { t.Run("is one", func(t *testing.T) { t.Log("start"); if One() != 1 { t.Errorf("got %d", One()) }; t.Log("end") }) }`),
	}
	maps.Copy(all, more)
	return all
}

var (
	two = files{"a/a.go": "package a\n\nfunc One() int { return 2 }\n"}
	red = goTest("a", `func TestRed(t *testing.T) { t.Fatal("red") }`)
)

// goAll leaves vet out, which would double the time.
var goAll = []string{"go", "test", "-vet", "off", "./..."}

func TestGoNewAndOld(t *testing.T) {
	p := open(t, shop(files{"a/red_test.go": red}))
	p.write(two)
	expect(t, p.run(goAll...), "new a/a_test.go:2 TestOne/is_one: got 2", "old TestRed")
	expect(t, p.run(goAll...), "new a/a_test.go:2 TestOne/is_one: got 2", "old TestRed")
	if p.triedBefore() {
		t.Error("the earlier tree was run again")
	}
	p.write(files{"a/a.go": "package a\n\nfunc One() int { return two }\n"})
	expect(t, p.run(goAll...), "new a/a.go:3 : undefined: two")
	expect(t, p.run("go", "test", "-count=x"), `unchecked tests failed, but no test failed by name, now or before the changes: …`)
}

func TestGoThroughMakeAndJSON(t *testing.T) {
	testenv.Long(t)
	testenv.Tool(t, "make")
	p := open(t, shop(files{"a/red_test.go": red, "Makefile": "test:\n\tcd a && go test -vet=off -json\n"}))
	expect(t, p.write(two).run("make"), "new a/a_test.go:2 TestOne/is_one: got 2", "old TestRed")
}

func TestNewTestNeedsNoBaseline(t *testing.T) {
	p := open(t, shop(nil)).write(files{"a/red_test.go": red})
	if expect(t, p.run(goAll...), "new a/red_test.go:2 TestRed: red"); p.triedBefore() {
		t.Error("the earlier tree was run")
	}
}

func TestRedTestThatMovedIsOld(t *testing.T) {
	testenv.Long(t)
	p := open(t, shop(files{"a/red_test.go": red}))
	shell(t, p.root, "mv a b")
	expect(t, p.run(goAll...), "old TestRed")
}

func TestRedCaseThatIsRenumberedIsOld(t *testing.T) {
	table := func(cases string) files {
		return files{"a/table_test.go": goTest("a", `func TestTable(t *testing.T) { for _, n := range []int{`+cases+`} { t.Run("", func(t *testing.T) { if n == 0 { t.Fatal("zero") } }) } }`)}
	}
	expect(t, open(t, shop(table("1, 0"))).write(table("1, 2, 0")).run(goAll...), "old TestTable/#02")
}

// In the earlier tree a crash hides both later tests, of which one was red and one green.
func TestPastAnOldCrash(t *testing.T) {
	testenv.Long(t)
	p := open(t, shop(files{"a/0_test.go": goTest("a", `func TestCrash(t *testing.T) { panic("old") }`), "a/red_test.go": red}))
	p.write(two).write(files{"a/0_test.go": goTest("a", `func TestCrash(t *testing.T) { t.Error("old") }`)})
	expect(t, p.run(goAll...), "new a/a_test.go:2 TestOne/is_one: got 2", "old TestRed", "old TestCrash")
}

func TestFlaky(t *testing.T) {
	p := open(t, shop(files{"a/flaky_test.go": `package a; import ("os"; "testing")
func TestFlaky(t *testing.T) { if os.Mkdir("ran", 0o755) == nil { t.Fatal("the first time") } }`}))
	expect(t, p.run(goAll...), "flaky TestFlaky", "passed")
}
