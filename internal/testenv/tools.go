package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Go runs the go command in dir and returns what it printed.
func Go(dir string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, stderr.String())
	}
	return strings.TrimSpace(string(out)), nil
}

// CopyTools copies the golang.org/x/tools that this module requires, as a real
// project to work on, and downloads what that requires in turn.
func CopyTools(t testing.TB) string {
	t.Helper()
	dir, err := Go(".", "list", "-m", "-f", "{{.Dir}}", "golang.org/x/tools")
	if err != nil {
		t.Fatal(err)
	}
	root := Project(t, nil)
	if err := os.CopyFS(root, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	if _, err := Go(root, "mod", "download"); err != nil {
		Missing(t, err.Error())
	}
	return root
}

// Installed returns the path of something that .ci/tools installs, given relative to its folder.
func Installed(t testing.TB, rel string) string {
	t.Helper()
	path := filepath.Join(os.Getenv("SQUIGGLE_TEST_TOOLS"), filepath.FromSlash(rel))
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
		Missing(t, rel+` is not installed; run: eval "$(.ci/tools)"`)
	}
	return path
}

// MavenHome makes a home folder whose downloaded Java libraries are Debian's, with JUnit and Lombok among them.
func MavenHome(t testing.TB) string {
	t.Helper()
	const repository = "/usr/share/maven-repo"
	if _, err := os.Stat(repository + "/org/projectlombok"); err != nil {
		Missing(t, `Debian's Java libraries are not installed; run: eval "$(.ci/tools)"`)
	}
	return Project(t, map[string]string{".m2/settings.xml": "<settings><localRepository>" + repository + "</localRepository></settings>"})
}
