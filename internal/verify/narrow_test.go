package verify

import (
	"strings"
	"testing"

	"squiggle/internal/verify/outcome"
)

func TestNarrow(t *testing.T) {
	for _, c := range []struct {
		runner              *outcome.Runner
		test, command, want string // no want means that the command stays whole
	}{
		{outcome.Go, "TestA/b", "go test -race -tags db ./... -count=1", "go test shop -race -tags db -count=1 -run=^(TestA)$"},
		{outcome.Go, "TestA/b", "go test -C sub -run A/b ./...", "go test -C sub shop -run A/b"},
		{outcome.Go, "", "go test ./a ./b", "go test shop"},
		{outcome.Go, "TestA", "go test ./... -golden new", ""},
		{outcome.Go, "TestA", "make test", ""},
		{outcome.Pytest, "K::test_a[x or y]", "uv run pytest tests", "uv run pytest tests -k test_a"},
		{outcome.Pytest, "test_a", "pytest -k slow", ""},
		{outcome.Pytest, "test_a", "make pytest", ""},
		{outcome.Jest, "a › adds (1 +\t2)", "npx jest", "npx jest --runTestsByPath ./shop --testNamePattern=adds"},
		{outcome.Vitest, "", "vitest related --run --passWithNoTests ./a.ts", "vitest run ./shop --run"},
		{outcome.Vitest, "a > b", "vitest --project web", "vitest --project web --testNamePattern=b"},
		{outcome.Cargo, "a::b", "cargo test", "cargo test -- b"},
		{outcome.Cargo, "src/lib.rs - one", "cargo test", ""},
	} {
		trial := trial{command: Command{Argv: strings.Fields(c.command)}}
		got := strings.Join(trial.narrow([]outcome.Failure{{Runner: c.runner, ID: outcome.ID{Suite: "shop", Test: c.test}}}), " ")
		if got != c.want && (c.want != "" || got != c.command) {
			t.Errorf("%s becomes %s", c.command, got)
		}
	}
}
