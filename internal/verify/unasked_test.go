package verify

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"squiggle/internal/testenv"
	"squiggle/internal/verify/runners"
)

// unasked runs the one command that Affected gives, as a stop does.
func (p *project) unasked(changed ...string) Result {
	p.t.Helper()
	commands := Affected(p.t.Context(), p.site, changed)
	if len(commands) != 1 {
		p.t.Fatalf("got %v", commands)
	}
	commands[0].Unasked = true
	return p.do(commands[0])
}

func TestAnUnaskedRunIsHarmless(t *testing.T) {
	p := changedValue(t, files{})
	script := `echo 3 >value && touch made && ! touch "$(cat ../home)/made" && test $(nice) -ge 5`
	p.write(files{"../home": p.root})
	expect(t, p.do(Command{Argv: []string{"sh", "-c", script}, Unasked: true}), "passed")
	if text, _ := p.site.Present().Read("value"); string(text) != "2" || exists(p.root, "made") {
		t.Error("it changed the project")
	}
}

func TestWhatOverrunsOrNeedsAServiceIsNotTriedAgain(t *testing.T) {
	p := changedValue(t, files{})
	try := func(name, script string, timeout time.Duration, targets ...string) Result {
		return p.do(Command{Name: name, Argv: []string{"sh", "-c", script}, Timeout: timeout, Targets: targets, Unasked: true})
	}
	const slow, service = "unchecked it takes too long to run unasked; a [[verify]]…", "unchecked it seems to need a service…"
	expect(t, try("slow", "sleep 600", 100*time.Millisecond, "./a"), slow)
	expect(t, try("slow", "true", 0, "./a", "./b"), slow)
	expect(t, try("slow", "true", 0), slow)
	expect(t, try("slow", "true", 0, "./b"), "passed")

	expect(t, try("db", "echo error: connection refused; false", 0), "old db", service)
	expect(t, try("db", "true", 0), service)
}

func TestABuildThatOverrunsGoesOnNextTime(t *testing.T) {
	refusal := Refusal{Tries: [][]string{building, building}}
	if refusal.covers(nil) || !runners.Read("   Compiling a v1\nwarning: unused\n").Building ||
		runners.Read("   Compiling a v1\n     Running unittests src/lib.rs (a-12)\n").Building {
		t.Error("it was given up")
	}
	if refusal.Tries = append(refusal.Tries, building); !refusal.covers(nil) {
		t.Error("it is tried for ever")
	}
}

const unittestFee = `import unittest, fee
class Fee(unittest.TestCase):
    def test_fee(self):
        for days in (2, 3):
            with self.subTest(days=days):
                self.assertEqual(fee.of(days), days * 2)
    def test_none(self):
        """It is free."""
        self.assertEqual(fee.of(0), 0)
    @unittest.skip("later")
    def test_later(self): pass
`

func TestUnittest(t *testing.T) {
	testenv.Tool(t, "python3")
	p := open(t, files{"fee.py": "of = lambda days: days * 2\n", "tests/test_fee.py": unittestFee,
		"tests/test_broken.py": "import fee, nowhere\nclass FeeTest: pass\n"})
	r := p.write(files{"fee.py": "of = lambda days: days * 3\n"}).unasked("fee.py")
	expect(t, r, "new tests/test_fee.py:6 Fee.test_fee: AssertionError: 6 != 4", "old test_broken.py")
	fixed := p.write(files{"fee.py": "of = lambda days: days + days\n"}).unasked("fee.py")
	if r.Ran != 2 || fixed.Outcome(r.Tests[0]) != Passes || !strings.Contains(fixed.Hindered, "No module named 'nowhere'") {
		t.Errorf("got %+v, and then %+v", r, fixed)
	}
}

func TestARunOfNoTestIsNoPass(t *testing.T) {
	p := open(t, files{"fee.py": "of = 1\n", "tests/test_fee.py": "import fee, nowhere\ndef test_fee(): pass\n"}, editable(t))
	p.write(files{"fee.py": "of = 2\n"})
	expect(t, p.run("python", "-m", "pytest"), "old tests/test_fee.py", "unchecked no test ran, as before the changes: tests/test_fee.py: Module…")
	for _, output := range []string{
		`?   \tshop\t[no test files]`, `ok  \tshop\t0.1s [no tests to run]`, `=== RUN   TestA\n--- SKIP: TestA (0.00s)\nok  \tshop\t0.1s`,
		"3 skipped in 0.1s", `Ran 1 test in 0.1s\n\nOK (skipped=1)`, "test result: ok. 0 passed; 0 failed; 1 ignored", "      Tests  2 skipped (2)",
		"No tests found, exiting with code 0", "  0 passing (1ms)",
	} {
		expect(t, p.run("printf", output), "unchecked no test ran")
	}
	expect(t, p.run("printf", `?   \ta\t[no test files]\nok  \tshop\t0.1s`), "passed")
}

func TestANewTestIsNotBlamedForWhatTheSandboxLacks(t *testing.T) {
	testenv.Tool(t, "python3")
	test := func(body string) string {
		return "import os, unittest\nclass A(unittest.TestCase):\n    def test_a(self): " + body + "\n"
	}
	p := open(t, files{"setup.py": ""})
	for body, want := range map[string]string{
		`os.environ["DATABASE_URL"]`: "unchecked A.test_a failed, but it may need a variable…",
		`import requests_of_ours`:    "unchecked A.test_a failed, but requests_of_ours is not installed where it ran",
		`{}["key"]`:                  "new test_a.py:3 A.test_a: KeyError: 'key'",
	} {
		expect(t, p.write(files{"test_a.py": test(body)}).unasked("test_a.py"), want)
	}
}

// Each runner's own account of the tests that passed is read, and its scratch copy works.
func TestAFailureIsFollowedToItsPass(t *testing.T) {
	follow := func(t *testing.T, p *project, file, fixed string, ran int) {
		broken := p.unasked(file)
		if len(broken.Tests) != 1 || broken.Ran != ran {
			t.Fatalf("got %+v", broken)
		}
		if r := p.write(files{file: fixed}).unasked(file); r.Outcome(broken.Tests[0]) != Passes || len(r.New) > 0 || r.Unchecked != "" {
			t.Errorf("got %+v for %+v", r, broken.Tests)
		}
	}
	t.Run("pytest", func(t *testing.T) {
		content := files{".gitignore": ".venv\n", "src/shop/__init__.py": "one = 1\n", "tests/test_slow.py": "def test(): assert False\n",
			"tests/test_shop.py": "import pytest, shop\n@pytest.mark.parametrize('n', [1])\ndef test_one(n): assert shop.one == n\n"}
		p := open(t, content, editable(t), func(root string) { shell(t, root, "cp .venv/bin/python .venv/bin/pytest") })
		follow(t, p.write(files{"src/shop/__init__.py": "one = 2\n"}), "src/shop/__init__.py", "one = +1\n", 1)
	})
	t.Run("cargo", func(t *testing.T) {
		testenv.Tool(t, "cargo")
		lib := func(n string) string { return "mod tests { #[test] fn one() { assert_eq!(" + n + ", 1) } }\n" }
		p := open(t, files{"Cargo.toml": crate("shop", ""), "src/lib.rs": lib("1")}).write(files{"src/lib.rs": lib("2")})
		follow(t, p, "src/lib.rs", lib("2 - 1"), 1)
		if exists(p.root, "target") || exists(p.root, "Cargo.lock") {
			t.Error("cargo wrote in the project")
		}
	})
	for runner, exports := range map[string]string{"vitest": "export const one", "jest": "exports.one"} {
		t.Run(runner, func(t *testing.T) {
			testenv.Long(t)
			follow(t, scriptShop(t, runner, exports), "one/index.js", exports+" = () => +1;\n", 2)
		})
	}
}

func TestWhichCommandsCoverASelection(t *testing.T) {
	goTest := Command{Argv: []string{"go", "test"}, Targets: []string{"./a", "./b/c"}}
	pytest := Command{Argv: []string{"pytest"}, Targets: []string{"./tests/test_a.py"}}
	vitest := Command{Argv: []string{"vitest", "related"}, Finder: runners.Script.Name}
	cargo := Command{Argv: []string{"cargo", "test"}, Targets: []string{"--package=a"}}
	for _, c := range []struct {
		Command
		covering, others string
	}{
		{goTest, "go test ./...; go test -race -count 1 ./a ./b/...", "go test; go test ./a ./b; go test -short ./...; go test -run A ./...; make test"},
		{pytest, "python3 -m pytest -q; pytest tests/; pytest tests/test_a.py", "pytest -k a; pytest tests/test_a.py::test_b; pytest -m fast; pytest b"},
		{vitest, "npm test; pnpm run test; vitest run", "npm test -- a; vitest run a; vitest -t a; jest; npm run test:unit"},
		{
			Command{Argv: []string{"mvn", "test"}}, "mvn test; ./mvnw -q clean verify",
			"mvn compile; mvn test -pl app; mvn test -Dtest=PayTest; mvn install -DskipTests; gradle test",
		},
		{
			Command{Argv: []string{"gradle", "test"}}, "gradle test; ./gradlew clean check --console=plain",
			"gradle :app:test; gradle test --tests PayTest; gradle build -x test; gradle jar",
		},
		{cargo, "cargo test --workspace", "cargo test; cargo test --workspace a; cargo test --workspace --lib"},
	} {
		for lines, want := range map[string]bool{c.covering: true, c.others: false} {
			for line := range strings.SplitSeq(lines, ";") {
				in, _ := runners.Invoke(strings.Fields(line))
				if in.Dir = "."; (!in.Partial && c.CoveredBy(in)) != want {
					t.Errorf("%s covers %v: %t", line, c.Argv, !want)
				}
			}
		}
	}
}

func TestPoetrysEnvironmentIsUsed(t *testing.T) {
	cache := testenv.Project(t, nil)
	t.Setenv("XDG_CACHE_HOME", cache)
	t.Setenv("VIRTUAL_ENV", "")
	p := open(t, files{"pyproject.toml": "", "poetry.lock": "", "test_a.py": "def test(): pass\n"})
	shell(t, p.root, `hash=$(`+testenv.Tool(t, "python3")+` -c 'import base64, hashlib, os
print(base64.urlsafe_b64encode(hashlib.sha256(os.getcwd().encode()).digest()).decode()[:8])')
		bin='`+cache+`'/pypoetry/virtualenvs/shop-$hash-py3.12/bin; mkdir -p $bin; touch $bin/python $bin/pytest; chmod +x $bin/*`)
	if c := Affected(t.Context(), p.site, []string{"test_a.py"}); runtime.GOOS == "linux" && !strings.HasPrefix(c[0].Argv[0], cache) {
		t.Errorf("got %v", c)
	}
}

// With `| tail`, an output can lose the names of its failures, and the command its exit status.
func TestTheEndOfAFailedRunIsNotClean(t *testing.T) {
	tree := open(t, files{"a": ""}).before
	for failed, passed := range map[string]string{
		"3 examples, 1 failure":                                    "3 examples, 0 failures",
		"3 runs, 3 assertions, 1 failures, 0 errors, 0 skips":      "3 runs, 3 assertions, 0 failures, 0 errors, 0 skips",
		"3 tests, 2 failures":                                      "3 tests, 0 failures",
		"Tests: 3, Assertions: 2, Errors: 1.":                      "OK (3 tests, 3 assertions)",
		"  2 passing\n  1 failing":                                 "  3 passing",
		"Failed!  - Failed:     1, Passed:     2":                  "Passed!  - Failed:     0, Passed:     3",
		"[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0": "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0",
		"> Task :test\nBUILD FAILED in 2s":                         "> Task :test\nBUILD SUCCESSFUL in 2s",
	} {
		if Sight(tree, runners.Invocation{}, failed).Clean || !Sight(tree, runners.Invocation{}, passed).Clean {
			t.Errorf("%q is not told from %q", failed, passed)
		}
	}
}

func TestTheAgentsOwnJavaRuns(t *testing.T) {
	tree := open(t, files{"core/src/test/java/bank/FeeTest.java": "class FeeTest { void doubles() {} }"}).before
	for name, c := range map[string]struct{ command, other, passed string }{
		"maven":  {"./mvnw clean test", "mvn test -Dtest=PayTest", "[INFO] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0"},
		"gradle": {"./gradlew :core:test", "gradle test --tests PayTest", "BUILD SUCCESSFUL in 2s"},
	} {
		sight := func(command, output string) Sighting {
			in, _ := runners.Invoke(strings.Fields(command))
			return Sight(tree, in, output)
		}
		output, _ := os.ReadFile("runners/testdata/" + name + ".txt")
		failed := sight(c.command, string(output))
		i := slices.IndexFunc(failed.Failed, func(test Test) bool { return test.Test == "doubles" && test.Line == 4 })
		if i < 0 || failed.Clean {
			t.Fatalf("%s: got %+v", name, failed)
		}
		clears := func(s Sighting) bool { return s.Clears(failed.Failed[i], nil, false) }
		if clears(failed) || clears(sight(c.other, c.passed)) || !clears(sight(c.command, c.passed)) {
			t.Errorf("%s: the wrong runs clear the failure", name)
		}
	}
}

func TestAQuietGradleNamesItsFailuresOnlyInFiles(t *testing.T) {
	output, _ := os.ReadFile("runners/testdata/gradle-quiet.txt")
	results, _ := os.ReadFile("runners/testdata/gradle-quiet.xml")
	tree := open(t, files{
		".gitignore": "build\n", "core/src/test/java/FeeTest.java": "class FeeTest { void doubles() {} }",
		"core/build/test-results/test/TEST-FeeTest.xml": string(results),
	}).before
	sight := func(command, output string) Sighting {
		in, _ := runners.Invoke(strings.Fields(command))
		return Sight(tree, in, output)
	}
	if s := sight("gradle -q test", string(output)); len(s.Failed) > 0 {
		t.Fatalf("another project's run gives %+v", s.Failed)
	}
	root := "/" + strings.TrimPrefix(filepath.ToSlash(tree.Root()), "/")
	failed := sight("gradle -q test", strings.Replace(string(output), "/project", root, 1))
	if len(failed.Failed) != 1 || failed.Failed[0].Test != "doubles" || failed.Failed[0].Line != 2 {
		t.Fatalf("got %+v", failed.Failed)
	}
	clears := func(s Sighting) bool { return s.Clears(failed.Failed[0], nil, false) }
	if clears(failed) || clears(sight("gradle -q test --tests PayTest", "")) || !clears(sight("gradle -q test", "")) {
		t.Error("the wrong runs clear the failure")
	}
}
