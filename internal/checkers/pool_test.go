//go:build unix

package checkers

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// openPool opens a pool on a project, beside which some empty programs stand. It also gives the folder of both.
func openPool(t testing.TB, files map[string]string, programs ...string) (pool *Pool, top string) {
	top = testenv.Project(t, map[string]string{"project/go.mod": "module m\n\ngo 1.24\n"})
	t.Setenv("SQUIGGLE_HOME", filepath.Join(top, "state"))
	root := filepath.Join(top, "project")
	testenv.Write(t, root, files)
	for _, name := range programs {
		install(t, filepath.Join(top, name), "")
	}
	ws, err := workspace.Open(root, workspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { ws.Close() })
	tree, _ := ws.Sync()
	pool = Open(root, filepath.Join(top, "cache"), func() lint.Tree { return tree })
	t.Cleanup(func() { pool.Close() })
	return pool, top
}

func install(t testing.TB, file, script string) {
	testenv.Write(t, filepath.Dir(file), map[string]string{filepath.Base(file): "#!/bin/sh\n" + script})
	if err := os.Chmod(file, 0o755); err != nil {
		t.Fatal(err)
	}
}

// unshared names the built-in checkers of which two sets have different instances.
func unshared(a, b *Set) string {
	var names []string
	for _, c := range a.own.builtin {
		if a.Named(c.Name()) != b.Named(c.Name()) {
			names = append(names, c.Name())
		}
	}
	return strings.Join(slices.Sorted(slices.Values(names)), " ")
}

func TestCallersShareTheCheckersThatReadTheSame(t *testing.T) {
	pool, top := openPool(t, nil, "bin/go", "bin/node", "bin/python", "venv/bin/python", "other/go", "other/unrelated", "misc/unrelated")
	if err := os.Symlink(filepath.Join(top, "bin"), filepath.Join(top, "link")); err != nil {
		t.Fatal(err)
	}
	env := func(text string) []string { return strings.Fields(strings.ReplaceAll(text, "~", top)) }
	for text, want := range map[string]string{
		"PATH=~/bin LANG=fr TMPDIR=/x":             "",
		"PATH=~/misc:~/bin":                        "",
		"PATH=~/bin:~/other":                       "",
		"PATH=~/link":                              "",
		"PATH=~/venv/bin:~/bin VIRTUAL_ENV=~/venv": "ast-grep mypy python ruff sqlfluff",
		"PATH=~/venv/bin:~/bin":                    "mypy python ruff",
		"PATH=~/other:~/bin":                       "go golangci-lint staticcheck",
		"PATH=~/bin GOFLAGS=-tags=x":               "ast-grep go golangci-lint staticcheck",
		"PATH=~/bin CC=clang":                      "ast-grep c cargo go golangci-lint staticcheck",
	} {
		first := pool.For(env("PATH=~/bin"), "a", true)
		if got := unshared(first, pool.For(env(text), "b", true)); got != want {
			t.Errorf("%s has its own %q, want %q", text, got, want)
		}
		if got := unshared(first, pool.For(nil, "a", false)); got != "" {
			t.Errorf("%s took away the other session's %s", text, got)
		}
	}

	a := pool.For(env("PATH=~/misc:~/bin"), "a", true)
	install(t, filepath.Join(top, "misc/shellcheck"), "")
	if got := unshared(a, pool.For(nil, "a", false)); got != "shellcheck" {
		t.Errorf("after an installation, %q changed", got)
	}
}

func TestEveryBuiltinDeclarationMakesAChecker(t *testing.T) {
	pool, _ := openPool(t, nil)
	set := pool.For(nil, "", false)
	for name := range builtinTools() {
		if set.Named(name) == nil {
			t.Errorf("there is no checker %s", name)
		}
	}
}

func TestWhoseVariablesCount(t *testing.T) {
	pool, _ := openPool(t, nil)
	for i, step := range []struct {
		session, given string
		fromHook       bool
		want           string
	}{
		{"a", "server", false, "server"},
		{"a", "hook", true, "hook"},
		{"a", "server", false, "hook"},
		{"b", "server", false, "server"},
		{"b", "second", true, "second"},
		{"a", "", false, "hook"},
		{"", "server", false, "second"},
		{"c", "", false, "second"},
	} {
		var env []string
		if step.given != "" {
			env = []string{"HOME=" + step.given}
		}
		if got := pool.For(env, step.session, step.fromHook).Site().Getenv("HOME"); got != step.want {
			t.Errorf("step %d: got %q, want %q", i, got, step.want)
		}
	}
}

func TestThePoolIsBounded(t *testing.T) {
	pool, _ := openPool(t, nil)
	engine := pool.For([]string{"HOME=/a"}, "busy", true).Named("go")
	for i := range 2 * maxSessions {
		pool.For([]string{fmt.Sprint("GOFLAGS=-tags=t", i)}, fmt.Sprint(i), true)
		if pool.For(nil, "busy", false).Named("go") != engine {
			t.Fatalf("a session in use lost its engine at step %d", i)
		}
	}
	if len(pool.toolsets) > maxToolsets || len(pool.sessions) > maxSessions {
		t.Errorf("%d toolsets and %d sessions are kept", len(pool.toolsets), len(pool.sessions))
	}
}

func TestTwoSessionsKeepGoWarmAndTheirPathsApart(t *testing.T) {
	real, path := testenv.Tool(t, "go"), os.Getenv("PATH")
	pool, top := openPool(t, map[string]string{"a.go": "package m\n\nimport \"errors\"\n\nvar N int = errors.New(\"\")\n"}, "venv/bin/python")
	log := filepath.Join(top, "runs")
	install(t, filepath.Join(top, "bin/go"), fmt.Sprintf("echo >>'%s'; exec '%s' \"$@\"", log, real))
	check := func(session string, more ...string) (result lint.Result, runs int) {
		env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "PATH=") })
		request := lint.Request{Tree: pool.present(), Targets: []lint.Target{{Path: "a.go"}}}
		result = pool.For(append(env, more...), session, true).Check(t.Context(), time.Hour, request)
		text, _ := os.ReadFile(log)
		return result, len(text)
	}

	result, cold := check("a", "PATH="+top+"/bin")
	if len(result.Diagnostics) != 1 || cold == 0 {
		t.Fatalf("after %d runs of the caller's go: %+v", cold, result)
	}
	result, _ = check("bare", "PATH="+top+"/venv/bin")
	if len(result.Skipped) != 1 || !strings.Contains(result.Skipped[0].Reason, "not on PATH") {
		t.Errorf("a caller with no go got %+v", result)
	}
	for _, turn := range [][]string{{"PATH=" + top + "/venv/bin:" + top + "/bin", "VIRTUAL_ENV=" + top + "/venv"}, {"PATH=" + top + "/bin"}} {
		result, runs := check(turn[0], turn...)
		if len(result.Diagnostics) != 1 || runs != cold {
			t.Errorf("with %v, go ran %d more times: %+v", turn, runs-cold, result)
		}
	}
	if os.Getenv("PATH") != path {
		t.Errorf("the process's PATH became %s", os.Getenv("PATH"))
	}
}

// BenchmarkFor times the choice of checkers for a caller that shares most of them with another.
func BenchmarkFor(b *testing.B) {
	pool, top := openPool(b, nil, "venv/bin/python")
	env := slices.Concat([]string{"PATH=" + top + "/venv/bin:" + os.Getenv("PATH"), "VIRTUAL_ENV=" + top + "/venv"},
		slices.DeleteFunc(slices.Clone(pool.For(nil, "", false).Site().Env), func(e string) bool { return strings.HasPrefix(e, "PATH=") }))
	for b.Loop() {
		pool.For(env, "b", true)
	}
}
