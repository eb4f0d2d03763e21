package checkers

import (
	"context"
	"path"
	"slices"

	"squiggle/lint"
)

// unchecked names the languages that have no checker, since silence would pass for a clean result.
type unchecked struct {
	own []lint.Checker // from settings; these may cover such a language
}

var uncheckedLanguages = map[string]string{
	".java": "Java", ".kt": "Kotlin", ".scala": "Scala", ".cs": "C#", ".rb": "Ruby", ".php": "PHP", ".swift": "Swift",
	".zig": "Zig", ".dart": "Dart", ".ex": "Elixir", ".hs": "Haskell", ".lua": "Lua", ".vue": "Vue", ".svelte": "Svelte",
}

func (unchecked) Name() string { return "none" }

func (u unchecked) Concerns(name string) bool {
	return uncheckedLanguages[path.Ext(name)] != "" && !slices.ContainsFunc(u.own, func(c lint.Checker) bool { return c.Concerns(name) })
}

func (unchecked) Check(_ context.Context, request lint.Request) (result lint.Result, err error) {
	for _, name := range request.Changed {
		result.Skipped = append(result.Skipped, lint.Skip{Path: name, General: true,
			Reason: "squiggle has no checker for " + uncheckedLanguages[path.Ext(name)] + "; the person can add one in .squiggle.toml"})
	}
	return result, nil
}
