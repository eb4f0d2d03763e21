package redact

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

// goSources yields the Go distribution's own code, without tests and their keys.
func goSources(t testing.TB, f func(name, text string)) {
	root, err := testenv.Go(".", "env", "GOROOT")
	if err == nil {
		err = filepath.WalkDir(filepath.Join(root, "src"), func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".go") || strings.Contains(strings.TrimPrefix(name, root), "test") {
				return err
			}
			text, err := os.ReadFile(name)
			f(name, string(text))
			return err
		})
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestRealCodeIsKept(t *testing.T) {
	testenv.Long(t)
	lines, taken := 0, 0
	goSources(t, func(name, text string) {
		lines += strings.Count(text, "\n")
		for _, secret := range Secrets(text) {
			taken++
			t.Logf("%s: %.60s", name, secret)
		}
	})
	if t.Logf("%d texts taken from %d lines", taken, lines); taken*100_000 > lines {
		t.Error("that is more than one in 100,000 lines")
	}
}
