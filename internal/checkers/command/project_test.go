package command

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/checkers/declared"
	"squiggle/internal/config"
	"squiggle/internal/sandbox"
	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

type files = map[string]string

// A project is edited, and followed with one checker, as the service does it.
type project struct {
	t       *testing.T
	root    string
	ws      *workspace.Workspace
	site    lint.Site
	checker lint.Checker

	launches, releases atomic.Int32
	onLaunch           func() // may be nil

	at      *workspace.Snapshot
	pending map[string]*workspace.File
	open    []lint.Finding
}

// newProject has no checker yet. Its programs run in the sandbox, with a home folder that they cannot write.
func newProject(t *testing.T, content files) *project {
	t.Parallel()
	p := &project{t: t, root: filepath.Join(testenv.Project(t, nil), "my project"), pending: map[string]*workspace.File{}}
	testenv.Write(t, p.root, content)
	ws, err := workspace.Open(p.root, workspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { ws.Close() })
	p.ws = ws
	p.at, _ = ws.Sync()

	home, _ := os.UserHomeDir()
	goCache, _ := testenv.Go(".", "env", "GOCACHE")
	env := append(testenv.Home(t.TempDir()), "PATH="+os.Getenv("PATH"), "GOCACHE="+goCache)
	for variable, folder := range map[string]string{"RUSTUP_HOME": ".rustup", "MIX_HOME": ".mix"} {
		if folder = filepath.Join(home, folder); os.Getenv(variable) != "" {
			folder = os.Getenv(variable)
		}
		env = append(env, variable+"="+folder)
	}
	launcher := sandbox.Launcher{Env: env, Root: p.root, Cache: t.TempDir(), Unconfined: true}
	p.site = lint.Site{
		Present: func() lint.Tree { return p.at }, Cache: launcher.Cache, Env: env,
		Launch: func(ctx context.Context, program lint.Program) (*exec.Cmd, func(), error) {
			if p.launches.Add(1); p.onLaunch != nil {
				p.onLaunch()
			}
			cmd, release, err := launcher.Launch(ctx, program)
			return cmd, func() { release(); p.releases.Add(1) }, err
		},
	}
	return p
}

func withTool(t *testing.T, name string, content files) *project {
	testenv.Tool(t, name)
	p := newProject(t, content)
	p.use(name)
	return p
}

// use starts a built-in checker afresh, as a new process would.
func (p *project) use(name string) {
	all := Builtin(p.site)
	p.checker = all[slices.IndexFunc(all, func(c lint.Checker) bool { return c.Name() == name })]
}

func (p *project) write(name, text string) { testenv.Write(p.t, p.root, files{name: text}) }

func (p *project) replace(name, old, now string) {
	p.t.Helper()
	text, err := os.ReadFile(filepath.Join(p.root, name))
	if err != nil || !strings.Contains(string(text), old) {
		p.t.Fatalf("%s lacks %q: %v", name, old, err)
	}
	p.write(name, strings.Replace(string(text), old, now, 1))
}

// edit is a step of one replacement.
func (p *project) edit(name, old, now string, want ...string) lint.Outcome {
	p.t.Helper()
	p.replace(name, old, now)
	return p.step(want...)
}

// step checks what has changed, and expects exactly these lines of describe, and no trace in the project.
func (p *project) step(want ...string) lint.Outcome {
	p.t.Helper()
	before := p.stamps()
	out := p.compare(p.change())
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), describe(out)); diff != "" {
		p.t.Fatalf("-want +got:\n%s\n%+v", diff, out)
	}
	if !maps.Equal(before, p.stamps()) {
		p.t.Fatal("the check wrote in the project")
	}
	return out
}

// accept makes what is on disk the baseline, unchecked.
func (p *project) accept() {
	p.change()
	clear(p.pending)
}

func (p *project) change() lint.Change {
	now, changes := p.ws.Sync()
	for _, c := range changes {
		if _, ok := p.pending[c.Path]; !ok {
			p.pending[c.Path] = c.Before
		}
	}
	change := lint.Change{Before: now.With(p.pending), After: now, Paths: slices.Sorted(maps.Keys(p.pending)), Known: p.open, KnownAt: p.at}
	p.at = now
	return change
}

func (p *project) compare(change lint.Change) lint.Outcome {
	out, err := lint.Compare(p.t.Context(), p.checker, change)
	if err != nil {
		p.t.Fatal(err)
	}
	p.open = slices.DeleteFunc(slices.Concat(out.Known, out.New), func(f lint.Finding) bool { return f.Fixed })
	if !slices.ContainsFunc(out.Skipped, func(s lint.Skip) bool { return s.Retry }) {
		clear(p.pending)
	}
	return out
}

func (p *project) stamps() map[string]stamp {
	all := map[string]stamp{}
	_ = filepath.WalkDir(p.root, func(name string, _ fs.DirEntry, _ error) error {
		all[name] = stampOf(name)
		return nil
	})
	return all
}

// launching expects an action to start a number of processes.
func (p *project) launching(want int32, action func()) {
	p.t.Helper()
	before := p.launches.Load()
	if action(); p.launches.Load()-before != want {
		p.t.Fatalf("%d processes were started, want %d", p.launches.Load()-before, want)
	}
}

// describe gives, in order, a line for each part of an outcome but the findings that are still open.
func describe(out lint.Outcome) (lines []string) {
	for _, f := range out.New {
		state := "new"
		if f.Doubtful {
			state = "doubtful"
		} else if f.Premature {
			state = "premature"
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s:%d:%d %s", state, f.Kind, f.Path, f.Line, f.Col, f.Code)))
	}
	for _, f := range out.Known {
		if f.Fixed {
			lines = append(lines, strings.TrimSpace("fixed "+f.Path+" "+f.Code))
		} else if f.Hidden {
			lines = append(lines, strings.TrimSpace("hidden "+f.Path+" "+f.Code))
		}
	}
	for _, s := range out.Skipped {
		if s.LintOnly {
			lines = append(lines, "unlinted "+s.Path)
		} else {
			lines = append(lines, "skipped "+s.Path)
		}
	}
	slices.Sort(lines)
	return lines
}

func wantReason(t *testing.T, out lint.Outcome, text string) {
	t.Helper()
	if !strings.Contains(out.Skipped[0].Reason, text) {
		t.Errorf("the reason is %q, want %q in it", out.Skipped[0].Reason, text)
	}
}

// install gives the project its own copy of a program.
func (p *project) install(name, script string) {
	testenv.Unix(p.t, "a script to run as a program")
	p.write(".venv/bin/"+name, "#!/bin/sh\n"+script+"\n")
	if err := os.Chmod(filepath.Join(p.root, ".venv/bin", name), 0o755); err != nil {
		p.t.Fatal(err)
	}
}

// Builtin gives the built-in checkers that run a program.
func Builtin(site lint.Site) (list []lint.Checker) {
	for _, d := range config.Builtin().Checkers {
		if c, err := New(site, declared.Checker(d)); err == nil {
			list = append(list, c)
		}
	}
	return list
}
