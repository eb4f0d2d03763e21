package workspace_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
)

func TestMain(m *testing.M) {
	workspace.Main()
	workspace.WatchSmallTrees()
	for _, setting := range append(testenv.GitEnv, "XDG_CONFIG_HOME="+os.DevNull) {
		name, value, _ := strings.Cut(setting, "=")
		os.Setenv(name, value)
	}
	os.Exit(m.Run())
}

type files = map[string]string

// A project is a scratch folder and the Workspace that follows it.
type project struct {
	testing.TB
	*workspace.Workspace
	root     string
	opts     workspace.Options
	restart  bool // every Sync is the first of a new Workspace
	snapshot *workspace.Snapshot
}

// eachMode runs a test for each way of finding changes.
func eachMode(t *testing.T, test func(p *project)) {
	t.Parallel()
	for _, mode := range []string{"watch", "sweep", "restart"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.opts.Sweep, p.restart = mode != "watch", mode == "restart"
			test(p)
		})
	}
}

func newProject(t testing.TB) *project {
	root := filepath.Join(testenv.Project(t, nil), "my project")
	p := &project{TB: t, root: root, opts: workspace.Options{StateDir: t.TempDir()}}
	p.must(os.Mkdir(root, 0o755))
	t.Cleanup(func() {
		if p.Workspace != nil {
			p.Close()
		}
	})
	return p
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) abs(name string) string { return filepath.Join(p.root, name) }
func (p *project) write(f files)          { testenv.Write(p, p.root, f) }
func (p *project) remove(name string)     { p.must(os.RemoveAll(p.abs(name))) }
func (p *project) rename(from, to string) { p.must(os.Rename(p.abs(from), p.abs(to))) }

func (p *project) link(target, name string) { testenv.Symlink(p, target, p.abs(name)) }

func (p *project) git(args ...string) string {
	p.Helper()
	return testenv.Git(p, p.root, args...)
}

// commit writes and commits files, dated so that git does not take them for racy.
func (p *project) commit(f files) {
	p.write(f)
	earlier := time.Now().Add(-time.Hour)
	for name := range f {
		p.must(os.Chtimes(p.abs(name), earlier, earlier))
	}
	testenv.Commit(p, p.root)
}

// open starts a Workspace, after closing the one before.
func (p *project) open() {
	p.Helper()
	if p.Workspace != nil {
		p.must(p.Close())
	}
	w, err := workspace.Open(p.root, p.opts)
	p.must(err)
	p.Workspace = w
}

func (p *project) sync() (changes []workspace.Change) {
	if p.restart {
		p.open()
	}
	p.snapshot, changes = p.Sync()
	return changes
}

// expect syncs and compares the changes, each as "path: before -> after".
func (p *project) expect(want ...string) {
	p.Helper()
	p.equal(want, describe(p.sync()))
}

func (p *project) equal(want, got []string) {
	p.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		p.Fatalf("(-want +got):\n%s", diff)
	}
}

func describe(changes []workspace.Change) (lines []string) {
	for _, c := range changes {
		line := fmt.Sprintf("%s: %s -> %s", c.Path, show(c.Before), show(c.After))
		if c.ByGit {
			line += " (git)"
		}
		lines = append(lines, line)
	}
	return lines
}

// show gives a version's text, "none" for an absent one and "?" for one that has no text.
func show(f *workspace.File) string {
	if f == nil {
		return "none"
	}
	text, err := f.Text()
	if err != nil {
		return "?"
	}
	return string(text)
}

func paths(s *workspace.Snapshot) (names []string) {
	for _, f := range s.Files() {
		names = append(names, f.Path)
	}
	return names
}
