package manifest

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/wire"
)

var update = flag.Bool("update", false, "write the plugin's files")

func TestFilesAreUpToDate(t *testing.T) {
	files := Plugin(Launcher)
	script, err := os.ReadFile(filepath.Join("../..", Launcher.Hook))
	if err != nil {
		t.Fatal(err)
	}
	version := regexp.MustCompile(`(?m)^version=\S+`)
	if !version.Match(script) {
		t.Error("the launcher names no version")
	}
	files[Launcher.Hook] = version.ReplaceAll(script, []byte("version="+wire.Version))
	for name, want := range files {
		path := filepath.Join("../..", name)
		if *update {
			if err := os.WriteFile(path, want, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got, _ := os.ReadFile(path)
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("%s is not what the table gives; run `go generate ./internal/manifest`\n%s", name, diff)
		}
	}
}
