package manifest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheTableHasTheEventsThatTheHookKnows(t *testing.T) {
	for _, c := range []struct {
		host   Host
		source string
		unsent []string
	}{
		{Claude, "claude.go", nil},
		{Codex, "claude.go", []string{"PostToolUseFailure", "PostToolBatch"}},
		{Copilot, "claude.go", []string{"SubagentStop", "PostToolBatch"}},
		{Gemini, "gemini.go", nil},
	} {
		source, err := os.ReadFile(filepath.Join("../../../hooks", c.source))
		if err != nil {
			t.Fatal(err)
		}
		_, table, _ := strings.Cut(string(source), "Events = map[string]wire.EventKind{")
		table, _, _ = strings.Cut(table, "}")
		var known []string
		for _, match := range regexp.MustCompile(`"(\w+)":`).FindAllStringSubmatch(table, -1) {
			known = append(known, match[1])
		}
		wired := c.unsent
		for _, e := range c.host.Events {
			wired = append(wired, e.Name)
		}
		if diff := cmp.Diff(slices.Sorted(slices.Values(known)), slices.Sorted(slices.Values(wired))); diff != "" {
			t.Errorf("%s:\n%s", c.host.Name, diff)
		}
	}
}
