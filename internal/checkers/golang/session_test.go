package golang

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// A session edits a project and follows what the engine finds, as the service does.
type session struct {
	t      testing.TB
	root   string
	ws     *workspace.Workspace
	engine *Engine

	at      *workspace.Snapshot
	pending map[string]*workspace.File
	open    []lint.Finding
}

func newSession(t testing.TB, root string) *session {
	ws, err := workspace.Open(root, workspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { ws.Close() })
	s := &session{t: t, root: root, ws: ws, engine: New(os.Environ()), pending: map[string]*workspace.File{}}
	s.at, _ = ws.Sync()
	return s
}

// write replaces files, and deletes those with no text.
func (s *session) write(files map[string]string) {
	for path, text := range files {
		if text != "" {
			testenv.Write(s.t, s.root, map[string]string{path: text})
		} else if err := os.RemoveAll(filepath.Join(s.root, path)); err != nil {
			s.t.Fatal(err)
		}
	}
}

func (s *session) step() lint.Outcome {
	now, changes := s.ws.Sync()
	for _, c := range changes {
		if _, ok := s.pending[c.Path]; !ok {
			s.pending[c.Path] = c.Before
		}
	}
	change := lint.Change{Before: now.With(s.pending), After: now, Known: s.open, KnownAt: s.at}
	for path := range s.pending {
		change.Paths = append(change.Paths, path)
	}
	out, err := lint.Compare(s.t.Context(), s.engine, change)
	if err != nil {
		s.t.Fatal(err)
	}
	s.at, s.open = now, slices.DeleteFunc(slices.Concat(out.Known, out.New), func(f lint.Finding) bool { return f.Fixed })
	if !slices.ContainsFunc(out.Skipped, func(s lint.Skip) bool { return s.Retry }) {
		clear(s.pending)
	}
	return out
}

func (s *session) goFiles() (paths []string) {
	for _, f := range s.at.Files() {
		if strings.HasSuffix(f.Path, ".go") && !strings.Contains(f.Path, "testdata/") {
			paths = append(paths, f.Path)
		}
	}
	return paths
}
