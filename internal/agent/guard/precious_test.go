package guard

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"squiggle/internal/shell"
)

func TestAnUnreadableFolderIsAskedAbout(t *testing.T) {
	w := newWorld(t, "data")
	dir := filepath.Join(w.Root, "pgdata/17")
	if err := os.Chmod(dir, 0); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Chmod(dir, 0o755) }) // removing the world reports a failure
	if _, err := os.ReadDir(dir); err == nil {
		t.Skip("this user can read any folder")
	}
	w.expect(example{Ask, "sudo rm -rf pgdata", "pgdata/17, which cannot be read"})
}

// A spentContext never ends, and never has time left.
type spentContext struct{ context.Context }

func (spentContext) Deadline() (time.Time, bool) { return time.Now().Add(searchReserve / 2), true }

func TestAFolderThatCannotBeSearchedInTimeIsAskedAbout(t *testing.T) {
	w := newWorld(t, "data")
	v := verdict(spentContext{t.Context()}, w.Scope, shell.Read("rm -rf site"))
	if v.Decision != Ask || !strings.Contains(v.Reason.Plain(), "too large to search") {
		t.Errorf("got %q", v.Verdict)
	}
	if v := verdict(spentContext{t.Context()}, w.Scope, shell.Read("rm -rf node_modules build")); v.Decision != Silent {
		t.Errorf("dependencies and output were searched: %q", v.Verdict)
	}
}
