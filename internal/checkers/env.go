package checkers

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/lint"
)

// essentials drops the variables that differ between two terminals of one person without changing any result.
func essentials(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"PATH", "TMPDIR", "LANG", "LC_ALL"}, name)
	})
}

func pathOf(env []string) []string { return filepath.SplitList(lint.Site{Env: env}.Getenv("PATH")) }

// mergeEnv gives the environment for a new caller, and whether it differs from the one in use.
// PATH only grows, so that two sessions with different ones do not restart the servers in turns.
func mergeEnv(used, offered []string) (env []string, moved bool) {
	old, dirs := pathOf(used), pathOf(offered)
	if slices.Equal(essentials(used), essentials(offered)) && !slices.ContainsFunc(dirs, func(dir string) bool { return !slices.Contains(old, dir) }) {
		return used, false
	}
	for _, dir := range old {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return withPath(offered, dirs), true
}

func withPath(env, dirs []string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, "PATH=") })
	return append(env, "PATH="+strings.Join(dirs, string(filepath.ListSeparator)))
}

// goKey sums up what of an environment decides the Go engine's results, so that it stays warm across the rest.
// It also sets this process's PATH, in which go/packages looks for the go command.
func goKey(env []string) string {
	key := essentials(env)
	_ = os.Setenv("PATH", lint.Site{Env: env}.Getenv("PATH"))
	if name, err := exec.LookPath("go"); err == nil {
		name, _ = filepath.EvalSymlinks(name)
		key = append(key, name)
	}
	return strings.Join(key, "\x00")
}
