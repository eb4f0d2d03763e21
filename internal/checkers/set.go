// Package checkers puts together the checkers of one workspace, from its
// settings and its user's toolchains, and runs them side by side.
package checkers

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"squiggle/internal/wire"
	"squiggle/lint"
	"squiggle/lint/golang"
)

// A Set is the checkers of a workspace. It is safe for concurrent use.
type Set struct {
	root, cache string
	present     func() lint.Tree

	current atomic.Pointer[lineup]

	mu     sync.Mutex // guards what follows, and the making of lineups
	env    []string
	hooked bool // a hook gave env
	goKey  string
	engine *golang.Engine
}

// A lineup is a Set at one time.
type lineup struct {
	checkers []lint.Checker
	engine   *golang.Engine
	problems []string
}

// Open makes a set for this process's environment. It starts no program.
// present gives the files as they are on disk, and checkers may keep what they like in cache.
func Open(root, cache string, present func() lint.Tree) *Set {
	s := &Set{root: root, cache: cache, present: present}
	s.Adapt(wire.ToolchainEnv(), false)
	return s
}

// Adapt takes on a caller's toolchain variables. An MCP server's count only
// until a hook has given some, since hosts strip a server's.
func (s *Set) Adapt(env []string, fromHook bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hooked && !fromHook {
		env = s.env
	}
	s.hooked = s.hooked || fromHook
	if slices.Equal(env, s.env) && s.current.Load() != nil {
		return
	}
	s.env = env
	if key := goKey(env); key != s.goKey || s.engine == nil {
		s.goKey, s.engine = key, golang.New(env)
	}
	s.current.Store(&lineup{engine: s.engine, checkers: []lint.Checker{s.engine, unchecked{}}})
}

// goKey sums up what of an environment decides the Go engine's results, so that it stays warm across the rest.
func goKey(env []string) string {
	key := slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return strings.HasPrefix(entry, "PATH=") || strings.HasPrefix(entry, "TMPDIR=")
	})
	_ = os.Setenv("PATH", lint.Site{Env: env}.Getenv("PATH")) // where go/packages looks for the go command
	if name, err := exec.LookPath("go"); err == nil {
		name, _ = filepath.EvalSymlinks(name)
		key = append(key, name)
	}
	return strings.Join(key, "\x00")
}

// Concerned names the checkers whose results a change to a file can alter.
func (s *Set) Concerned(path string) (names []string) {
	for _, c := range s.current.Load().checkers {
		if c.Concerns(path) {
			names = append(names, c.Name())
		}
	}
	return names
}

// Named finds a checker, or nil.
func (s *Set) Named(name string) lint.Checker {
	list := s.current.Load().checkers
	if i := slices.IndexFunc(list, func(c lint.Checker) bool { return c.Name() == name }); i >= 0 {
		return list[i]
	}
	return nil
}

// Problems says what is wrong with the settings.
func (s *Set) Problems() []string { return s.current.Load().problems }

// Navigator finds and renames symbols.
func (s *Set) Navigator() lint.Navigator { return s.current.Load().engine }

// Warm gives the checkers of a file, or with no path all of them, a head start.
func (s *Set) Warm(ctx context.Context, tree lint.Tree, path string) {
	for _, c := range s.current.Load().checkers {
		if w, ok := c.(lint.Warmer); ok && (path == "" || c.Concerns(path)) {
			w.Warm(ctx, tree, path)
		}
	}
}

// Close ends the programs that checkers have started.
func (s *Set) Close() error { return nil }
