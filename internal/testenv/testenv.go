// Package testenv gives tests scratch projects and the outside tools they need.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// Tool returns the path of an outside program. A missing one skips the test,
// except in CI, where it fails it.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" is not on PATH")
	}
	return path
}

// Missing ends a test that lacks something from outside: a skip for a user, a failure in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(what)
	}
	t.Skip(what)
}

// Long skips a test that takes minutes, unless SQUIGGLE_LONG is set.
func Long(t testing.TB) {
	t.Helper()
	if os.Getenv("SQUIGGLE_LONG") == "" {
		t.Skip("set SQUIGGLE_LONG=1 to run this")
	}
}

// Project writes files into a new folder and returns its path, with links resolved.
func Project(t testing.TB, files map[string]string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	Write(t, root, files)
	return root
}

// Write creates or replaces files under root.
func Write(t testing.TB, root string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(root, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := WriteFile(path, text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// WriteFile is os.WriteFile at a time when no test forks. Until its exec, such a child would
// hold the file open for writing, so that it could not be run and inotify would report its close late.
func WriteFile(path, text string, mode os.FileMode) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(text), mode)
}

// GitEnv gives git an identity, keeps the user's configuration from it, and lets it leave no maintenance running.
var GitEnv = []string{
	"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
	"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false",
}

// Git runs git in dir and returns what it printed.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command(Tool(t, "git"), args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), GitEnv...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, stderr.String())
	}
	return string(out)
}

// Commit makes dir a repository if it is not one, and commits all that is in it.
func Commit(t testing.TB, dir string) {
	t.Helper()
	Git(t, dir, "init", "-q", "-b", "main")
	Git(t, dir, "add", "-A")
	Git(t, dir, "commit", "-q", "--allow-empty", "-m", "files")
}
