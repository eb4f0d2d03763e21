//go:build unix

package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/fspath"
	"squiggle/internal/testenv"
	"squiggle/lint"
)

func TestReads(t *testing.T) { testReads(t, confined(t)) }

// testReads has the workspace in a host's folder, where some hosts keep worktrees.
func testReads(t *testing.T, l Launcher) {
	const work = ".codex/worktrees/a/"
	hidden := []string{
		".ssh/id", ".aws/credentials", ".netrc", ".config/gh/hosts.yml", ".cargo/credentials.toml", ".claude.json", ".codex/auth.json",
		"dotfiles/key", "shared/env", work + ".env", work + "api/.env", "state/traces/a", "state/workspaces/other/undo/a",
	}
	open := []string{".gitconfig", ".config/tool", ".cargo/config.toml", "dotfiles/other", "state/workspaces/own/cache/a", work + "a", work + "api/a"}
	files := map[string]string{}
	for _, name := range append(hidden, open...) {
		files[name] = "<" + name + ">"
	}
	home := testenv.Project(t, files)
	t.Setenv("SQUIGGLE_HOME", home+"/state")
	l.Env, l.Root, l.Cache = append(l.Env, "HOME="+home), filepath.Join(home, work), home+"/state/workspaces/own/cache"
	l.Secrets = func() []string { return []string{l.Root + "/.env", l.Root + "/api/.env", l.Root + "/linked.env"} }
	for link, target := range map[string]string{".ssh/linked": "dotfiles/key", work + "linked.env": "shared/env"} {
		if err := os.Symlink(filepath.Join(home, target), filepath.Join(home, link)); err != nil {
			t.Fatal(err)
		}
	}
	p := shell(`cd; for f; do cat "$f"; done; cd `+work+`; ln .env link; ln .env api/link; mv .env moved; cat link api/link moved`, append(hidden, open...)...)
	p.Writable = []string{l.Root}
	for _, p.Approved = range []bool{false, true} {
		out, _ := output(t, l, p)
		for i, name := range append(hidden, open...) {
			if got := strings.Contains(out, files[name]); got != (p.Approved || i >= len(hidden)) {
				t.Errorf("approved %v: %s was read: %v", p.Approved, name, got)
			}
		}
	}
}

func TestWorkspacesShareNoCache(t *testing.T) {
	a, b := confined(t), confined(t)
	a.Cache, b.Cache = fspath.StateOf("/a"), fspath.StateOf("/b")
	count := shell(`echo >>"$XDG_CACHE_HOME/runs"; grep -c "" "$XDG_CACHE_HOME/runs"`)
	for i, want := range []string{"1", "2", "1"} {
		if out, err := output(t, []Launcher{a, a, b}[i], count); out != want || err != nil {
			t.Errorf("run %d: got %q, %v", i, out, err)
		}
	}
}

// The go command prints each run of the compiler with -x.
func TestGoCacheReadsThrough(t *testing.T) {
	program, users := testenv.Tool(t, "go"), t.TempDir()
	root := testenv.Project(t, map[string]string{"go.mod": "module m\n", "old/a.go": "package old\n", "new/a.go": "package new\n"})
	l := confined(t, "HOME="+t.TempDir(), "GOCACHE="+users)
	l.Root, l.Cache = root, t.TempDir()
	own := exec.Command(program, "build", "./old")
	own.Dir, own.Env = root, l.Env
	if out, err := own.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	before, _ := filepath.Glob(users + "/*/*")
	for i, step := range []struct {
		folder   string
		compiles bool
	}{{"./old", false}, {"./new", true}, {"./new", false}} {
		out, err := output(t, l, lint.Program{Argv: []string{program, "build", "-x", step.folder}, Dir: root})
		if err != nil || strings.Contains(out, "/compile ") != step.compiles {
			t.Errorf("step %d: %v: %s", i, err, out)
		}
	}
	if after, _ := filepath.Glob(users + "/*/*"); len(after) != len(before) {
		t.Errorf("the user's cache went from %d files to %d", len(before), len(after))
	}
}
