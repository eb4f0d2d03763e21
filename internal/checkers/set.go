// Package checkers puts together the checkers of one workspace, from its
// settings and its user's toolchains, and runs them side by side.
package checkers

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"squiggle/internal/checkers/command"
	"squiggle/internal/checkers/golang"
	"squiggle/internal/checkers/lsp"
	"squiggle/internal/config"
	"squiggle/internal/sandbox"
	"squiggle/internal/verify"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// A Set is the checkers of a workspace. It is safe for concurrent use.
type Set struct {
	root, cache string
	present     func() lint.Tree
	clone       *clone
	secrets     secretList

	current atomic.Pointer[lineup]

	mu      sync.Mutex // held while a lineup is made
	hooked  bool       // a hook gave the environment
	closing sync.WaitGroup
}

// A lineup is a Set at one time. It is immutable, and shares with its successor what that can keep warm.
type lineup struct {
	site   lint.Site
	goKey  string
	engine *golang.Engine
	pool   *lsp.Pool
	tests  *verify.Runner
	tools  []lint.Checker // those that run programs and need no settings

	settings *config.Settings
	checkers []lint.Checker
	problems []string
}

// Open makes a set for this process's environment. It starts no program.
// present gives the files as they are on disk, and checkers may keep what they like in cache.
func Open(root, cache string, present func() lint.Tree) *Set {
	s := &Set{root: root, cache: cache, present: present, clone: newClone(root)}
	s.current.Store(new(lineup))
	s.Adapt(wire.ToolchainEnv(), false)
	return s
}

// Adapt takes on the present settings and a caller's toolchain variables. An
// MCP server's variables count only until a hook has given some, since hosts strip a server's.
func (s *Set) Adapt(env []string, fromHook bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.current.Load()
	if s.hooked && !fromHook {
		env = old.site.Env
	}
	s.hooked = s.hooked || fromHook
	env, moved := mergeEnv(old.site.Env, env)
	settings := config.Load(s.root)
	moved = moved || old.pool == nil || settings.Trusted != old.settings.Trusted
	if !moved && settings.Digest == old.settings.Digest {
		return
	}
	next := *old
	if moved {
		s.equip(&next, env, settings.Trusted)
	}
	if moved && old.pool != nil {
		s.closing.Go(func() { _ = old.close() }) // nothing can be done about a program that will not end
	}
	next.configure(settings)
	s.current.Store(&next)
}

// equip gives a lineup the checkers that depend on the environment and on trust.
func (s *Set) equip(l *lineup, env []string, trusted bool) {
	l.site = lint.Site{Present: s.present, Cache: s.cache, Env: env}
	l.site.Disabled = func(name string) bool { return slices.Contains(s.Settings().Disable, name) }
	if !trusted {
		l.site.Withheld, env = s.clone.withhold, s.clone.withoutPrograms(env)
	}
	launcher := sandbox.Launcher{Env: env, Unconfined: trusted, Root: s.root, Cache: s.cache, Secrets: s.secretFiles}
	l.site.Launch, l.site.View, l.site.Secrets = launcher.Launch, launcher.View, s.secretFiles
	l.pool, l.tests = lsp.NewPool(l.site), verify.NewRunner(l.site)
	l.tools = append(l.pool.Checkers(), command.Builtin(l.site)...)
	if key := goKey(env); key != l.goKey || l.engine == nil {
		l.goKey, l.engine = key, golang.New(env)
	}
}

func (l *lineup) close() error {
	err := l.pool.Close()
	for _, c := range l.tools {
		if closer, ok := c.(io.Closer); ok {
			err = errors.Join(err, closer.Close())
		}
	}
	return err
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

// NoteDeleted prepares Concerned for files that a tree has lost, whose names alone may not say whom they concern.
func (s *Set) NoteDeleted(ctx context.Context, tree lint.Tree, paths []string) {
	if len(paths) > 0 {
		s.current.Load().engine.NoteDeleted(ctx, tree, paths)
	}
}

// Named finds a checker, or nil.
func (s *Set) Named(name string) lint.Checker {
	list := s.current.Load().checkers
	if i := slices.IndexFunc(list, func(c lint.Checker) bool { return c.Name() == name }); i >= 0 {
		return list[i]
	}
	return nil
}

// Settings gives those that were last taken on.
func (s *Set) Settings() *config.Settings { return s.current.Load().settings }

// Site gives what a program needs in order to run in the workspace.
func (s *Set) Site() lint.Site { return s.current.Load().site }

// RunTests runs a command on the present tree. With no tree from before, every failure counts.
func (s *Set) RunTests(ctx context.Context, c verify.Command, before *workspace.Snapshot, progress func(string)) verify.Result {
	return s.current.Load().tests.Run(ctx, c, before, progress)
}

// Problems says what is wrong with the settings, and which programs wait for trust.
func (s *Set) Problems() []string { return slices.Concat(s.current.Load().problems, s.Withheld()) }

// Withheld has a sentence for each program that was wanted so far and waits for trust.
func (s *Set) Withheld() []string {
	if s.Settings().Trusted {
		return nil
	}
	return s.clone.notes()
}

// Warm gives the checkers of a file, or with no path all of them, a head start.
func (s *Set) Warm(ctx context.Context, tree lint.Tree, path string) {
	for _, c := range s.current.Load().checkers {
		if w, ok := c.(lint.Warmer); ok && (path == "" || c.Concerns(path)) {
			w.Warm(ctx, tree, path)
		}
	}
}

// Close ends the programs that checkers have started.
func (s *Set) Close() error {
	defer s.closing.Wait()
	return s.current.Load().close()
}
