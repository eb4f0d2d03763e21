package lsp

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"squiggle/internal/checkers/declared"
	"squiggle/internal/config"
	"squiggle/internal/sandbox"
	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	if len(os.Args) == 3 && os.Args[1] == fakeFlag {
		serveFake(os.Args[2])
	}
	builtPrograms, _ = os.MkdirTemp("", "programs")
	defer os.RemoveAll(builtPrograms)
	m.Run()
}

// builtPrograms is where all sessions have our own servers, so that each is built once.
var builtPrograms string

// A session edits a project and follows what a checker finds, as the service does.
type session struct {
	t       *testing.T
	root    string
	ws      *workspace.Workspace
	pool    *Pool
	checker lint.Checker

	present atomic.Pointer[workspace.Snapshot]
	pending map[string]*workspace.File
	open    []lint.Finding
}

// newSession runs servers as they run for a user: in the sandbox, here with an empty home.
// The variables in env replace those of the test's own environment.
func newSession(t *testing.T, root string, env ...string) *session {
	ws, err := workspace.Open(root, workspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { ws.Close() })
	s := &session{t: t, root: root, ws: ws, pending: map[string]*workspace.File{}}
	now, _ := ws.Sync()
	s.present.Store(now)
	if !slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "PATH=") }) {
		env = append(env, "PATH="+os.Getenv("PATH"))
	}
	home, _ := os.UserHomeDir()
	env = slices.Concat(testenv.Home(t.TempDir()), []string{"RUSTUP_HOME=" + cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup"))}, env)
	launcher := sandbox.Launcher{Env: env, Root: root, Cache: filepath.Join(t.TempDir(), ".cache"), Unconfined: true}
	(&session{t: t, root: launcher.Cache}).link("lsp/programs", builtPrograms)
	s.pool = NewPool(lint.Site{Present: func() lint.Tree { return s.present.Load() }, Launch: launcher.Launch, Cache: launcher.Cache, Env: env})
	s.pool.timeout = 2 * time.Minute
	t.Cleanup(func() { s.pool.Close() })
	return s
}

func (s *session) speak(name string) *session {
	s.checker = newChecker(s.pool, languages[slices.IndexFunc(languages, func(l *language) bool { return l.name == name })])
	return s
}

// languages are the built-in ones.
var languages = func() (list []*language) {
	for _, d := range config.Builtin().Servers {
		l, err := newLanguage(declared.Server(d))
		if err != nil {
			panic(err)
		}
		list = append(list, l)
	}
	return list
}()

// declare has the session use a team's own server.
func (s *session) declare(d declared.Server) *session {
	var err error
	if s.checker, err = s.pool.New(d); err != nil {
		s.t.Fatal(err)
	}
	return s
}

func (s *session) write(file, text string) { testenv.Write(s.t, s.root, map[string]string{file: text}) }

func (s *session) link(file, target string) {
	name := absolute(s.root, file)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		s.t.Fatal(err)
	}
	testenv.Symlink(s.t, target, name)
}

// step reports on all that was written since the last one.
func (s *session) step() lint.Outcome {
	now, changes := s.ws.Sync()
	last := s.present.Swap(now)
	for _, c := range changes {
		if _, ok := s.pending[c.Path]; !ok {
			s.pending[c.Path] = c.Before
		}
	}
	change := lint.Change{Before: now.With(s.pending), After: now, Paths: slices.Sorted(maps.Keys(s.pending)), Known: s.open, KnownAt: last}
	change.Generated = setOf(filter(change.Paths, func(file string) bool {
		f := cmp.Or(now.File(file), s.pending[file])
		return f != nil && f.Ignored && !lint.HasFolder(now, filepath.ToSlash(filepath.Dir(file)))
	}))
	out, err := lint.Compare(s.t.Context(), s.checker, change)
	if err != nil {
		s.t.Fatal(err)
	}
	s.open = slices.DeleteFunc(slices.Concat(out.Known, out.New), func(f lint.Finding) bool { return f.Fixed })
	// After an install, the ledger has the earlier changes checked again.
	if !slices.ContainsFunc(out.Skipped, func(s lint.Skip) bool { return s.Retry || strings.HasPrefix(s.Reason, "another version of") }) {
		clear(s.pending)
	}
	return out
}

// want takes a step, and compares its summary with some lines.
func (s *session) want(about, lines string) lint.Outcome {
	s.t.Helper()
	out := s.step()
	if got := summary(out); got != lines {
		s.t.Fatalf("%s\nwant:\n%sgot:\n%s%+v", about, lines, got, out)
	}
	return out
}

func summary(out lint.Outcome) string {
	var b strings.Builder
	mark := func(on bool, text string) string {
		if on {
			return text
		}
		return ""
	}
	for _, f := range out.New {
		fmt.Fprintf(&b, "%s:%d%s%s%s\n", f.Path, f.Line, mark(f.Kind == lint.Syntax, " syntax"), mark(f.Unused, " unused"), mark(f.Doubtful, " doubtful"))
	}
	for _, f := range out.Known {
		b.WriteString(mark(f.Fixed, "fixed "+f.Path+"\n") + mark(f.Hidden, "hidden "+f.Path+"\n"))
	}
	whole := slices.DeleteFunc(slices.Clone(out.Skipped), func(s lint.Skip) bool { return s.Partial && s.General })
	for _, s := range whole {
		fmt.Fprintf(&b, "skipped %s%s%s\n", s.Path, mark(s.Behind != "", " behind "+s.Behind), mark(s.General, " generally"))
	}
	return b.String() + mark(len(whole) < len(out.Skipped), "partly checked\n")
}

// onlyTools gives a PATH with nothing on it but some programs.
func onlyTools(t *testing.T, names ...string) string {
	return "PATH=" + testenv.PathOf(t, names...)
}
