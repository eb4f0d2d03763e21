package workspace

import (
	"sync"

	"squiggle/lint"
)

// Later is With for a version that will seldom be looked at: it is put together at the first look.
// The caller must not modify files.
func (s *Snapshot) Later(files map[string]*File) lint.Tree {
	return &later{sync.OnceValue(func() *Snapshot { return s.With(files) })}
}

type later struct{ snapshot func() *Snapshot }

func (l *later) Root() string                           { return l.snapshot().Root() }
func (l *later) Folders() []string                      { return l.snapshot().Folders() }
func (l *later) List(folder string) []lint.File         { return l.snapshot().List(folder) }
func (l *later) Read(name string) ([]byte, error)       { return l.snapshot().Read(name) }
func (l *later) Unlike(tree lint.Tree) ([]string, bool) { return l.snapshot().Unlike(tree) }
