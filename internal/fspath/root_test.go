package fspath

import (
	"os"
	"path/filepath"
	"testing"

	"squiggle/internal/testenv"
)

func TestAnEmptyGitFolderMakesNoWorkspace(t *testing.T) {
	top := testenv.Project(t, map[string]string{"app/go.mod": "module app\n", "app/sub/a.go": "package sub\n"})
	if err := os.Mkdir(filepath.Join(top, ".git"), 0o755); err != nil {
		t.Fatal(err)
	}
	if got := Root(filepath.Join(top, "app/sub"), ""); got != filepath.Join(top, "app") {
		t.Errorf("with an empty .git, the root is %s", got)
	}
	testenv.Commit(t, top)
	if got := Root(filepath.Join(top, "app/sub"), ""); got != top {
		t.Errorf("in a repository, the root is %s", got)
	}
}
