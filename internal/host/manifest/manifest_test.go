package manifest

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/wire"
)

var update = flag.Bool("update", false, "write the plugin's files")

func TestFilesAreUpToDate(t *testing.T) {
	files := Plugin(Launcher)
	script, err := os.ReadFile(filepath.Join("../../..", Launcher.Hook))
	if err != nil {
		t.Fatal(err)
	}
	version := regexp.MustCompile(`(?m)^version=\S+`)
	if !version.Match(script) {
		t.Error("the launcher names no version")
	}
	files[Launcher.Hook] = version.ReplaceAll(script, []byte("version="+wire.Version))
	for name, want := range files {
		path := filepath.Join("../../..", name)
		if *update {
			if err := os.WriteFile(path, want, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got, _ := os.ReadFile(path)
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("%s is not what the table gives; run `go generate ./internal/host/manifest`\n%s", name, diff)
		}
	}
}

func TestTheTableHasTheEventsThatTheHookKnows(t *testing.T) {
	for _, c := range []struct {
		host   Host
		source string
		unsent []string
	}{
		{Claude, "claude.go", nil},
		{Codex, "claude.go", []string{"PostToolUseFailure", "PostToolBatch"}},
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
