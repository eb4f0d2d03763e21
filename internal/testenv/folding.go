package testenv

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

//go:embed folding.py
var foldingScript string

// FoldingProject is Project on a file system that ignores the case of names and, except on Windows, their Unicode form.
// Where temporary folders do not, it mounts one with FUSE.
func FoldingProject(t testing.TB, files map[string]string) string {
	t.Helper()
	top := Project(t, map[string]string{"stored/.keep": "", "view/.keep": ""})
	root := filepath.Join(top, "view")
	if _, err := os.Stat(filepath.Join(top, "VIEW")); err != nil {
		root = Project(t, nil)
		mountFolding(t, filepath.Join(top, "stored"), root)
	}
	Write(t, root, files)
	return root
}

func mountFolding(t testing.TB, stored, view string) {
	var stderr strings.Builder
	cmd := exec.Command("/usr/bin/python3", "-c", foldingScript, stored, view) // the one that has Debian's python3-fusepy
	cmd.Stderr = &stderr
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		Missing(t, err.Error())
	}
	if _, err := out.Read(make([]byte, 1)); err != nil {
		_ = cmd.Wait()
		Missing(t, "no file system that folds names can be mounted: "+stderr.String())
	}
	t.Cleanup(func() { _, _ = in.Close(), cmd.Wait() })
}
