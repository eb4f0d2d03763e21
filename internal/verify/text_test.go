package verify

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	same, secret := func(rel string) string { return rel }, func(rel string) bool { return rel == ".env" }
	r := Result{
		New: []Failure{{Test: "TestA", Path: "a_test.go", Line: 3, Message: "got 2"}, {Path: ".env", Line: 1, Message: "KEY=1"}},
		Old: []string{"TestRed"}, Flaky: []string{"TestRace"}, Unknown: []string{"TestNet"},
	}
	const want = `  a_test.go:3: TestA: got 2
  .env:1
note: not counted: 1 failure from before the changes
note: not counted: 1 failure that may be old or the sandbox's
note: TestRace failed in only one of two runs, which counts as flaky`
	if got := r.Details(same, secret, 1000).Error(); got != want || r.Summary("tests", 1000) != "tests: 2 new failures" {
		t.Errorf("got:\n%s", got)
	}
	for range 100 {
		r.New = append(r.New, r.New[0])
	}
	got := r.Details(same, secret, 300).Error()
	if shown := strings.Count(got, "\n"); len(got) > 300 || !strings.Contains(got, fmt.Sprintf("and %d more", len(r.New)-shown)) {
		t.Errorf("got %d bytes:\n%s", len(got), got)
	}
	if got := (Result{Old: r.Old}).Summary("tests", 300); got != "" {
		t.Errorf("old failures alone give %q", got)
	}
	if got := (Result{Old: r.Old, Halted: "TestRed"}).Summary("tests", 300); got != "note: tests: the run stopped early at TestRed, so later tests were not checked" {
		t.Errorf("a halt gives %q", got)
	}
}

func TestFailedTestsOfClippedOutput(t *testing.T) {
	for output, want := range map[string][]string{
		"ant 2\n    --- FAIL: TestA/b (0.00s)\n... [cut] ...\n--- FAIL: TestB (0.01s)\n    b_te": {"TestA/b", "TestB"},
		"FAIL\tshop [build failed]":                        nil,
		"E   assert 1\nFAILED a.py::test_a - assert 1":     {"test_a"},
		"=== FAILURES ===\n____ test_a ____\nE   assert 1": {"test_a"},
		" FAIL  a.test.ts > a > b\nAssertionErr":           {"a > b"},
		"  ● a › b\n\n    expect(":                         {"a › b"},
		"test a::b ... FAILED\ntest a::c ... ok":           {"a::b"},
		"ls: cannot access 'nowhere'":                      nil,
	} {
		if got := FailedTests(output); !slices.Equal(got, want) {
			t.Errorf("%q gives %q", output, got)
		}
	}
}
