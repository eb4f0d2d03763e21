package workspace_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"squiggle/internal/workspace"
	"squiggle/internal/workspace/blob"
)

// storedTexts lists what the state folder holds.
func (p *project) storedTexts() (texts []string) {
	names, _ := filepath.Glob(filepath.Join(p.opts.StateDir, "*", "*"))
	for _, name := range names {
		text, err := blob.Store{Dir: filepath.Dir(name)}.Get(filepath.Base(name))
		p.must(err)
		texts = append(texts, string(text))
	}
	slices.Sort(texts)
	return texts
}

func TestOnlyWhatGitLacksIsStored(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.opts.Secret = func(path string, _ func() ([]byte, error)) bool { return path == ".env" }
	p.commit(files{"clean.go": "clean", ".gitignore": "gen*"})
	p.write(files{"dirty.go": "dirty", "staged.go": "staged", ".env": "key", "gen.go": "generated", "gen2.go": "kept"})
	p.link(".env", "link")
	p.open()
	p.git("add", "staged.go")
	p.expect()
	p.must(p.Close(p.snapshot.File("gen2.go"), p.snapshot.File(".env"), nil))
	p.equal([]string{"dirty", "kept"}, p.storedTexts())

	p.write(files{"clean.go": "1", "dirty.go": "2", "staged.go": "3", "gen.go": "4"})
	p.open()
	p.equal([]string{"kept", "none"}, []string{
		show(p.Kept("gen2.go", blob.Sum([]byte("kept")))), show(p.Kept(".env", blob.Sum([]byte("key")))),
	})
	p.write(files{".env": "other"})
	p.expect(".env: key -> other", "clean.go: clean -> 1", "dirty.go: dirty -> 2", "gen.go: ? -> 4",
		"link: key -> other", "staged.go: staged -> 3")
	p.must(p.Close())
	p.equal([]string{"1", "2", "3"}, p.storedTexts())
}

func TestUnreportedChangesOutliveAProcess(t *testing.T) {
	eachMode(t, func(p *project) {
		odd := "odd \"name\"\n\xff.go"
		if runtime.GOOS != "linux" {
			odd = "odd name.go"
		}
		p.write(files{"-/a.go": "1", odd: "1", "old/deep/c.go": "c"})
		p.open()
		p.must(p.Close())
		p.write(files{"-/a.go": "2", odd: "2", "new/deep/b.go": "b"})
		p.remove("old")
		p.open()
		p.open()
		p.expect("-/a.go: 1 -> 2", "new/deep/b.go: none -> b", odd+": 1 -> 2", "old/deep/c.go: c -> none")
	})
}

func TestABaselineIsUsedOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	if p.open(); p.Resumed() {
		t.Error("resumed from nothing")
	}
	if p.open(); !p.Resumed() {
		t.Error("not resumed after Close")
	}
	afterCrash, err := workspace.Open(p.root, p.opts)
	p.must(err)
	defer afterCrash.Close()
	if afterCrash.Resumed() {
		t.Error("resumed from a baseline that an earlier process took")
	}
}

func TestBadState(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(files{"a.go": "a"})
	root := `"root":"` + filepath.ToSlash(p.root) + `"`
	for _, manifest := range []string{
		"", "{", "null", `{"version":2,` + root + `,"folders":[{"path":"."}]}`,
		`{"version":1,"root":"/elsewhere","folders":[{"path":"."}]}`,
		`{"version":1,` + root + `,"folders":[{"path":"a/b","reached":true}]}`,
		`{"version":1,` + root + `,"folders":[{"path":".","files":[{"path":"../x"}]}]}`,
	} {
		p.must(os.WriteFile(filepath.Join(p.opts.StateDir, "baseline.json"), []byte(manifest), 0o600))
		if p.open(); p.Resumed() {
			t.Errorf("resumed from %s", manifest)
		}
		p.expect()
		p.must(p.Close())
	}
	p.opts.StateDir = p.abs("a.go/state")
	if p.open(); p.Close() == nil {
		t.Error("Close says nothing of a state folder that it cannot write")
	}
}
