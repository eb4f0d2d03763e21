package verify

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/sandbox"
	"squiggle/internal/testenv"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	state, err := os.MkdirTemp("", "state-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(state)
	os.Setenv("SQUIGGLE_HOME", state)
	m.Run()
}

type files = map[string]string

// A project is a committed repository, which a test then changes.
type project struct {
	t      *testing.T
	root   string
	space  *workspace.Workspace
	before *workspace.Snapshot
	site   lint.Site
	runner *Runner
	notes  []string // the progress of the last run
}

func open(t *testing.T, content files, prepare ...func(root string)) *project {
	t.Helper()
	p := &project{t: t, root: testenv.Project(t, content)}
	testenv.Commit(t, p.root)
	for _, f := range prepare {
		f(p.root)
	}
	return p.follow()
}

func (p *project) follow() *project {
	if _, err := sandbox.Available(); err != nil {
		testenv.Missing(p.t, err.Error())
	}
	var err error
	if p.space, err = workspace.Open(p.root, workspace.Options{}); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { p.space.Close() })
	p.before, _ = p.space.Sync()
	env := wire.ToolchainEnv()
	launcher := sandbox.Launcher{Env: env, Root: p.root, Cache: p.t.TempDir()}
	p.site = lint.Site{Cache: launcher.Cache, Env: env, Launch: launcher.Launch}
	p.site.Present = func() lint.Tree { now, _ := p.space.Sync(); return now }
	p.runner = NewRunner(p.site)
	return p
}

func (p *project) write(content files) *project {
	testenv.Write(p.t, p.root, content)
	return p
}

func (p *project) run(argv ...string) Result { return p.do(Command{Name: "tests", Argv: argv}) }

func (p *project) do(c Command) Result {
	p.notes = nil
	return p.runner.Run(p.t.Context(), c, p.before, func(line string) { p.notes = append(p.notes, line) })
}

func (p *project) triedBefore() bool {
	return strings.Contains(strings.Join(p.notes, "\n"), "before the changes")
}

// expect compares a result with lines such as "new a.go:3 TestA: message". A line that ends in "…" is a prefix.
func expect(t *testing.T, r Result, want ...string) {
	t.Helper()
	var got []string
	for _, f := range r.New {
		got = append(got, fmt.Sprintf("new %s:%d %s: %s", f.Path, f.Line, f.Test, f.Message))
	}
	for _, list := range []struct {
		label string
		names []string
	}{{"old", r.Old}, {"flaky", r.Flaky}} {
		for _, name := range list.names {
			got = append(got, list.label+" "+name)
		}
	}
	if r.Halted != "" {
		got = append(got, "halted "+r.Halted)
	}
	if r.Passed {
		got = append(got, "passed")
	}
	if r.Unchecked != "" {
		got = append(got, "unchecked "+r.Unchecked)
	}
	for i := range min(len(got), len(want)) {
		if start, ok := strings.CutSuffix(want[i], "…"); ok && strings.HasPrefix(got[i], start) {
			got[i] = want[i]
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s\ngot in full: %q", diff, got)
	}
}

func shell(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.Command(testenv.Tool(t, "sh"), "-ec", script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func exists(root, name string) bool {
	_, err := os.Lstat(filepath.Join(root, name))
	return err == nil
}
