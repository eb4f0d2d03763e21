package runners

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// recorded gives what a real runner printed for a project with one failure of each sort.
func recorded(t testing.TB, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// summary has a sorted line for each failure, with the start of its message, and then the finished units.
func summary(r *Report) string {
	var lines []string
	for _, f := range r.Failures {
		place := append(f.Places, Place{})[0]
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s|%s|%s:%d|%.40s", f.Suite, f.Test, filepath.Base(place.File), place.Line, f.Message)))
	}
	slices.Sort(lines)
	return "\n" + strings.Join(lines, "\n") + "\nfinished: " + strings.Join(slices.Sorted(maps.Keys(r.Finished)), ", ")
}

var wanted = map[string]string{
	"go go-v go-json": `
m/a|TestA/x_y|a_test.go:2|got 1 want 2
m/a|TestP/s|a_test.go:3|panic: assignment to entry in nil map
m/b||b_test.go:2|undefined: nope
m/c|TestC|c_test.go:2|panic: test timed out after 2s
m/d||d_test.go:1|package m/zz is not in std (/go/src/m/zz
m/e|TestC|e_test.go:2|panic: bg
m/f||.:0|no database
m/x|Example|.:0|got: 1 want: 2
m/x|TestPar/a|x_test.go:2|bad a
m/x|TestPar/b|x_test.go:2|bad b
finished: m/ok, m/x`,
	"pytest pytest-v": `
tests/test_a.py|TestK::test_p[a - b]|test_a.py:9|ValueError: bad - value
tests/test_a.py|TestK::test_p[c.d]|test_a.py:9|ValueError: bad - value
tests/test_a.py|test_eq|test_a.py:5|assert (1 + 1) == 3
tests/test_a.py|test_fix|test_a.py:11|OSError: nofix
tests/test_b.py||test_b.py:1|ModuleNotFoundError: No module named 'no
finished: pytest 0`,
	"vitest": `
src/a.test.js|math > adds 1 > 0|a.test.js:1|AssertionError: expected 2 to be 3 // Ob
src/a.test.js|math > same 1|a.test.js:2|AssertionError: expected { a: 1 } to dee
src/a.test.js|math > same 2|a.test.js:2|AssertionError: expected { a: 1 } to dee
src/a.test.js|math > throws|a.test.js:2|TypeError: boom
src/b.test.js||b.test.js:1|Error: Cannot find module './nope.js' im
finished: vitest 0`,
	"jest": `
src/a.test.js|math › adds 1 > 0|a.test.js:1|expect(received).toBe(expected) Expected
src/a.test.js|math › same 1|a.test.js:2|expect(received).toEqual(expected) - Exp
src/a.test.js|math › same 2|a.test.js:2|expect(received).toEqual(expected) - Exp
src/a.test.js|math › throws|a.test.js:2|TypeError: boom
src/b.test.js||b.test.js:0|Must use import to load ES Module: /proj
finished: jest 0`,
	"maven": `
CasesTest|each|CasesTest.java:5|expected:<2> but was:<3>
FeeTest|doubles|FeeTest.java:4|expected:<4> but was:<6>
FeeTest|helped|FeeTest.java:6|
FeeTest|inherited|Base.java:1|base
FeeTest|raises|FeeTest.java:5|IllegalState two
SetupTest|open|SetupTest.java:1|NumberFormat For input string: "x"
finished: core`,
	"gradle": `
CasesTest|each[1]|CasesTest.java:5|java.lang.AssertionError
CasesTest|each[2]|CasesTest.java:5|java.lang.AssertionError
FeeTest|doubles|FeeTest.java:4|java.lang.AssertionError
FeeTest|helped|FeeTest.java:7|java.lang.AssertionError
FeeTest|inherited|Assert.java:89|java.lang.AssertionError
FeeTest|raises|FeeTest.java:5|java.lang.IllegalStateException
SetupTest|classMethod|SetupTest.java:1|java.lang.NumberFormatException
finished: :app:test, :core:test`,
	"dart dart-compact": `
test/fee_test.dart|fee doubles|fee_test.dart:6|Expected: <4> Actual: <6>
test/fee_test.dart|fee reads: a rate|fee_test.dart:10|FormatException: Invalid radix-10 number
test/fee_test.dart|store (setUpAll)|fee_test.dart:15|Bad state: no database
test/gone_test.dart||gone_test.dart:5|test/gone_test.dart:5:29: Error: Method
finished: dart test 0`,
	"cargo": `
it tests/it.rs|it|it.rs:1|x
rs doc-tests|src/lib.rs - one|lib.rs:1|assertion ` + "`left == right`" + ` failed left: 1
rs src/lib.rs|tests::eq|lib.rs:5|assertion ` + "`left == right`" + ` failed left: 1
rs src/lib.rs|tests::err|.:0|Error: "no"
rs src/lib.rs|tests::sp|.:0|note: test did not panic as expected at
finished: cargo test 0, cargo test 1, cargo test 2, it tests/it.rs, rs doc-tests, rs src/lib.rs`,
}

func TestRecorded(t *testing.T) {
	for names, want := range wanted {
		for name := range strings.FieldsSeq(names) {
			output := recorded(t, name)
			for form, text := range map[string]string{
				"as it is":     output,
				"with CRLF":    strings.ReplaceAll(output, "\n", "\r\n"),
				"behind turbo": strings.ReplaceAll("\n"+output, "\n", "\n@shop/web:test: "),
			} {
				if diff := cmp.Diff(want, summary(Read(text))); diff != "" {
					t.Errorf("%s %s: -want +got:\n%s", name, form, diff)
				}
			}
		}
	}
}

// The earlier tree may have stopped after the first of two runs, which then says nothing of the second.
func TestRunsOfOneRunnerAreSeparateUnits(t *testing.T) {
	r := Read("1 passed in 0.1s\nFAILED b.py::test_b - no\n!!!!! stopping after 1 failures !!!!!\n1 failed in 0.1s\n")
	if len(r.Failures) != 1 || len(r.Finished) != 1 || r.Finished[r.Failures[0].Unit] {
		t.Errorf("got %+v", r)
	}
}

func TestABuildThatLeavesModulesOut(t *testing.T) {
	gradle := recorded(t, "gradle")
	for output, want := range map[string]bool{recorded(t, "maven"): true, gradle: false, gradle + "> Task :web:compileJava FAILED\n": true} {
		if r := Read(output); r.Abandoned != want || r.Ran != 9 {
			t.Errorf("%d ran, and Abandoned is %t after %q", r.Ran, r.Abandoned, output[len(output)-40:])
		}
	}
}

func TestDartNamesALoneFileOnlyAsItLoads(t *testing.T) {
	r := Read(strings.ReplaceAll(recorded(t, "dart"), ": test/fee_test.dart: ", ": "))
	if got := summary(r); got != wanted["dart dart-compact"] || r.Ran != 4 {
		t.Errorf("%d ran:%s", r.Ran, got)
	}
}

func TestOtherOutputNamesNoTest(t *testing.T) {
	for output, keyLine := range map[string]string{
		"cc -c a.c\na.c:3:1: error: no\na.c:4:1: error: nor\nmake: *** [all] Error 1": "a.c:3:1: error: no",
		"> a@1 test\n> tsc\nsrc/a.ts(3,1): error TS1: no\nnpm error code 2":           "src/a.ts(3,1): error TS1: no",
		"Traceback:\n  File \"a.py\", line 1\n    raise KeyError(a)\nKeyError: 1\n":   "KeyError: 1",
		"0 errors\nchecking\n3 files differ\nmake: *** [all] Error 1":                 "3 files differ",
		"ERROR a.example - no route\nFAILED to start\n  ● nginx.service":              "ERROR a.example - no route",
		"failures:\n    disk\n    network\n":                                          "network",
		"panic: no\n\ngoroutine 1 [running]:\nmain.main()\n\t/p/main.go:3 +0x1":       "panic: no",
	} {
		if r := Read(output); len(r.Failures) > 0 || r.KeyLine.Message != keyLine {
			t.Errorf("%q gives %+v, want only %q", output, r, keyLine)
		}
	}
}

func TestFloodIsCut(t *testing.T) {
	var r Reader
	for i := range maxFailures + 1 {
		fmt.Fprintf(&r, "--- FAIL: Test%d (0.00s)\n", i)
	}
	fmt.Fprint(&r, strings.Repeat("x", 3*maxLine))
	if kept := len(r.partial); kept > maxLine {
		t.Errorf("%d bytes of a line were kept", kept)
	}
	if report := r.Close(); len(report.Failures) != maxFailures || !report.Cut {
		t.Errorf("got %d failures, and Cut is %t", len(report.Failures), report.Cut)
	}
}

func FuzzRead(f *testing.F) {
	for names := range wanted {
		for name := range strings.FieldsSeq(names) {
			for lines := range slices.Chunk(strings.SplitAfter(recorded(f, name), "\n"), 20) {
				f.Add(strings.Join(lines, ""), uint8(7))
			}
		}
	}
	f.Add(`<testsuite name="a"><testcase name="b" file="a.py" line="1"><failure message="c">a.py:1</failure></testcase></testsuite>`, uint8(1))
	f.Fuzz(func(t *testing.T, output string, size uint8) {
		var pieces Reader
		for piece := range slices.Chunk([]byte(output), int(size)+1) {
			_, _ = pieces.Write(piece)
		}
		r := Read(output)
		if a, b := summary(r), summary(pieces.Close()); a != b {
			t.Errorf("whole:%s\nin pieces:%s", a, b)
		}
		_ = r.AddJUnit(strings.NewReader(output), strings.Clone)
		seen := map[ID]bool{{}: true}
		for _, f := range r.Failures {
			if seen[f.ID] || len(f.Message) > 2*maxNote || strings.ContainsAny(f.Suite+f.Test+f.Message, "\n\r\x1b") {
				t.Errorf("got %+v", f)
			}
			seen[f.ID] = true
		}
	})
}

func BenchmarkRead(b *testing.B) {
	output := strings.Repeat("=== RUN   TestA/b\n    a_test.go:12: opened the store in 3ms\n--- PASS: TestA/b (0.00s)\n", 5000)
	b.SetBytes(int64(len(output)))
	for b.Loop() {
		Read(output)
	}
}
