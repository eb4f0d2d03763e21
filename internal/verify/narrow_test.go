package verify

import (
	"strings"
	"testing"

	"squiggle/internal/verify/runners"
)

func TestNarrow(t *testing.T) {
	for _, c := range []struct {
		runner              *runners.Runner
		test, command, want string // no want means that the command stays whole
	}{
		{runners.Go, "TestA/b", "go test -race -tags db ./... -count=1", "go test shop -race -tags db -count=1 -run=^(TestA)$"},
		{runners.Go, "TestA/b", "go test -C sub -run A/b ./...", "go test -C sub shop -run A/b"},
		{runners.Go, "", "go test ./a ./b", "go test shop"},
		{runners.Go, "TestA", "go test ./... -golden new", ""},
		{runners.Go, "TestA", "make test", ""},
		{runners.Pytest, "K::test_a[x or y]", "uv run pytest tests", "uv run pytest tests -k test_a"},
		{runners.Pytest, "test_a", "pytest -k slow", ""},
		{runners.Pytest, "test_a", "make pytest", ""},
		{runners.Jest, "a › adds (1 +\t2)", "npx jest", "npx jest --runTestsByPath ./shop --testNamePattern=adds"},
		{runners.Vitest, "", "vitest related --run --passWithNoTests ./a.ts", "vitest run ./shop --run"},
		{runners.Vitest, "a > b", "vitest --project web", "vitest --project web --testNamePattern=b"},
		{runners.Cargo, "a::b", "cargo test", "cargo test -- b"},
		{runners.Cargo, "src/lib.rs - one", "cargo test", ""},
	} {
		verification := verification{command: Command{Argv: strings.Fields(c.command)}}
		got := strings.Join(verification.narrow([]runners.Failure{{Runner: c.runner, ID: runners.ID{Suite: "shop", Test: c.test}}}), " ")
		if got != c.want && (c.want != "" || got != c.command) {
			t.Errorf("%s becomes %s", c.command, got)
		}
	}
}
