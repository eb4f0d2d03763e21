package workspace_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/internal/workspace/blob"
)

func TestChanges(t *testing.T) {
	eachMode(t, func(p *project) {
		p.commit(files{"clean.go": "clean", "dirty.go": "committed", "d/e/f.go": "f"})
		p.write(files{"dirty.go": "dirty", "new.txt": "untracked"})
		p.open()
		p.write(files{"clean.go": "1", "dirty.go": "2", "n/e/w.go": "3"})
		p.remove("new.txt")
		p.expect("clean.go: clean -> 1", "dirty.go: dirty -> 2", "n/e/w.go: none -> 3", "new.txt: untracked -> none")

		p.rename("d", "moved")
		p.rename("n", "d")
		p.expect("d/e/f.go: f -> none", "d/e/w.go: none -> 3", "moved/e/f.go: none -> f", "n/e/w.go: 3 -> none")
		p.write(files{"moved/e/f.go": "g", "d/e/w.go": "4"})
		p.expect("d/e/w.go: 3 -> 4", "moved/e/f.go: f -> g")
		p.equal([]string{".", "d", "d/e", "moved", "moved/e"}, p.snapshot.Folders())
	})
}

func TestRewriteWithTheSameSizeAndTime(t *testing.T) {
	eachMode(t, func(p *project) {
		p.write(files{"a.go": "1"})
		p.open()
		info, err := os.Stat(p.abs("a.go"))
		p.must(err)
		p.write(files{"a.go": "2"})
		p.must(os.Chtimes(p.abs("a.go"), info.ModTime(), info.ModTime()))
		p.expect("a.go: 1 -> 2")
	})
}

func TestWhatIsUnchangedIsShared(t *testing.T) {
	eachMode(t, func(p *project) {
		p.restart = false
		p.commit(files{"a/a.go": "a", "b/b.go": "b"})
		p.write(files{"a/new.go": "new"})
		p.open()
		p.expect()
		first := p.snapshot
		p.write(files{"a/a.go": "a", "a/new.go": "new"})
		p.git("status")
		if p.expect(); p.snapshot != first {
			p.Error("rewriting the same bytes made a new snapshot")
		}
		p.write(files{"b/b.go": "c"})
		p.expect("b/b.go: b -> c")
		if &first.List("a")[0] != &p.snapshot.List("a")[0] || &first.Folders()[0] != &p.snapshot.Folders()[0] {
			p.Error("a change in one folder copied the others")
		}
	})
}

func TestDeletedRoot(t *testing.T) {
	eachMode(t, func(p *project) {
		p.restart = false
		p.write(files{"a/a.go": "a"})
		p.open()
		p.remove(".")
		p.expect("a/a.go: a -> none")
		p.expect()
		p.write(files{"a/a.go": "back"})
		p.expect("a/a.go: none -> back")
	})
}

func TestIgnoredFiles(t *testing.T) {
	eachMode(t, func(p *project) {
		p.commit(files{"a.go": "a", ".gitignore": "*_gen.go\n*.log\n"})
		p.write(files{"a_gen.go": "1", "run.log": "1"})
		p.open()
		p.restart = false
		p.write(files{"a_gen.go": "2", "run.log": "2"})
		p.expect("a_gen.go: 1 -> 2", "run.log: ? -> 2")
		p.equal([]string{".gitignore", "a.go"}, paths(p.snapshot))

		excludes := testenv.Project(p, files{"ignore": "b.go\n"}) + "/ignore"
		p.write(files{"b.go": "b"})
		p.expect("b.go: none -> b")
		p.git("config", "core.excludesFile", excludes)
		if p.expect(); !p.snapshot.File("b.go").Ignored {
			p.Error("core.excludesFile is not obeyed")
		}
	})
}

func TestFoldersComeIntoViewSilently(t *testing.T) {
	eachMode(t, func(p *project) {
		p.commit(files{".gitignore": "old/", "old/deep/a.go": "a"})
		p.write(files{"new/deep/b.go": "b"})
		p.open()
		p.write(files{".gitignore": "new/"})
		p.expect(".gitignore: old/ -> new/")
		p.equal([]string{".gitignore", "old/deep/a.go"}, paths(p.snapshot))
	})
}

func TestAdoption(t *testing.T) {
	eachMode(t, func(p *project) {
		p.commit(files{".gitignore": "gen/\n"})
		p.write(files{"gen/x/a.go": "a", "nested/.git": "gitdir: elsewhere", "nested/b.go": "b"})
		p.open()
		p.expect()
		first := p.snapshot
		p.equal([]string{"a", "b"}, []string{show(first.File("gen/x/a.go")), show(first.File("nested/b.go"))})
		p.Track("gen/later/c.go")
		for _, dir := range []string{".git", "..", "gen/../..", "/"} {
			if first.List(dir) != nil {
				p.Errorf("%s was adopted", dir)
			}
		}
		p.expect()

		p.restart = false
		p.write(files{"gen/x/a.go": "A", "nested/b.go": "B", "gen/later/c.go": "C", "gen/unasked.go": "", "new/d.go": "D"})
		if first.List("new") != nil {
			p.Error("an old snapshot has a new folder")
		}
		p.expect("gen/later/c.go: none -> C", "gen/x/a.go: a -> A", "nested/b.go: b -> B", "new/d.go: none -> D")
		p.equal([]string{".", "new"}, p.snapshot.Folders())
		p.equal([]string{".gitignore", "new/d.go"}, paths(p.snapshot))
		p.rename("gen", "nested/gen")
		p.expect("gen/later/c.go: C -> none", "gen/x/a.go: A -> none")
		if text, err := first.Read("gen/x/a.go"); string(text) != "a" && !errors.Is(err, workspace.ErrLost) {
			p.Errorf("the first snapshot has %q, %v", text, err)
		}
	})
}

func TestAFolderBecomesARepository(t *testing.T) {
	eachMode(t, func(p *project) {
		p.write(files{"sub/deep/a.go": "a", "node_modules/m/index.js": ""})
		p.open()
		p.write(files{"sub/.git": "gitdir: elsewhere"})
		p.expect()
		p.equal(nil, paths(p.snapshot))
		p.remove("sub/.git")
		p.expect()
		p.equal([]string{"sub/deep/a.go"}, paths(p.snapshot))
		p.git("init", "-q")
		p.expect()
		p.equal([]string{"node_modules/m/index.js", "sub/deep/a.go"}, paths(p.snapshot))
	})
}

func TestLimited(t *testing.T) {
	eachMode(t, func(p *project) {
		p.write(files{"a/1.go": "1", "b/2.go": "2", "c/3.go": "3"})
		p.opts.MaxFiles = 2
		p.open()
		if p.expect(); p.Limited() == "" || len(p.snapshot.Files())+len(p.snapshot.Folders()) > 0 {
			p.Fatalf("Limited = %q, with %v", p.Limited(), paths(p.snapshot))
		}
		p.Track("d/4.go")
		p.Track("a/1.go")
		p.write(files{"b/2.go": "unseen", "d/4.go": "4"})
		p.expect("d/4.go: none -> 4")
		p.Track("a/1.go")
		p.restart = false
		p.write(files{"a/1.go": "one"})
		p.expect("a/1.go: 1 -> one")
	})
}

func TestHomeIsLimited(t *testing.T) {
	p := newProject(t)
	t.Setenv("HOME", p.root)
	t.Setenv("USERPROFILE", p.root)
	if p.open(); p.Limited() == "" {
		t.Error("a home folder is walked")
	}
}

func TestLinks(t *testing.T) {
	eachMode(t, func(p *project) {
		outside := testenv.Project(p, files{"secret": "secret"})
		p.write(files{"d/target.go": "1"})
		p.link("d/target.go", "inside.go")
		p.link("d/later.go", "dangling.go")
		p.link("loop", "loop")
		p.link("d", "folder")
		p.link(outside+"/secret", "outside")
		p.link(outside, "away")
		p.must(os.Link(p.abs("d/target.go"), p.abs("hard.go")))
		p.open()
		p.expect()
		s := p.snapshot
		p.equal([]string{"d/target.go", "hard.go", "inside.go", "outside"}, paths(s))
		p.equal([]string{"?", "none"}, []string{show(s.File("outside")), show(s.File("away/secret"))})
		if s.File("inside.go").Mode&fs.ModeSymlink == 0 {
			p.Error("the link's mode does not say so")
		}
		p.write(files{"d/target.go": "2", "d/later.go": "3"})
		p.expect("d/later.go: none -> 3", "d/target.go: 1 -> 2", "dangling.go: none -> 3", "hard.go: 1 -> 2", "inside.go: 1 -> 2")
		p.equal([]string{"2"}, []string{show(p.snapshot.File("folder/target.go"))})
	})
}

func TestTextsPastTheLimits(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(files{"big": "", "huge": ""})
	p.must(errors.Join(os.Truncate(p.abs("big"), 5<<20), os.Truncate(p.abs("huge"), 65<<20)))
	p.open()
	p.expect()
	if _, err := p.snapshot.File("huge").Text(); !errors.Is(err, workspace.ErrTooLarge) {
		t.Errorf("reading a huge file: %v", err)
	}
	if text, err := p.snapshot.Read("big"); len(text) != 5<<20 || p.Held() != 0 {
		t.Errorf("read %d bytes with %d held: %v", len(text), p.Held(), err)
	}
	p.write(files{"big": "small"})
	if _, err := p.snapshot.Read("big"); !errors.Is(err, workspace.ErrLost) {
		t.Errorf("reading a version that was not held: %v", err)
	}
}

func TestWith(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(files{"a.go": "a", "b.go": "b"})
	p.open()
	p.expect()
	p.equal([]string{"a.go", "b.go"}, paths(p.snapshot))
	added := workspace.NewFile("x/y/c.go", []byte("c"))
	s := p.snapshot.With(map[string]*workspace.File{"a.go": nil, "no/file": nil, added.Path: added})
	p.equal([]string{"b.go", "x/y/c.go"}, paths(s))
	p.equal([]string{".", "x", "x/y"}, s.Folders())
	p.equal([]string{"a.go", "b.go"}, paths(p.snapshot))
	if _, err := s.Read("a.go"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading a deleted file: %v", err)
	}
	if sum, err := s.File(added.Path).Sum(); sum != blob.Sum([]byte("c")) {
		t.Errorf("Sum = %q, %v", sum, err)
	}
}

func TestSyncDuringWrites(t *testing.T) {
	eachMode(t, func(p *project) {
		p.restart = false
		p.commit(files{".gitignore": "gen/\n", "a.go": "a"})
		p.open()
		var writers sync.WaitGroup
		for writer := range 4 {
			writers.Go(func() {
				for i := range 25 {
					name := fmt.Sprintf("w%d/%d/deep/f.go", writer, i)
					p.write(files{name: name, "gen/" + name: name})
					p.Track("gen/" + name)
					s, _ := p.Sync()
					if s.Files(); show(s.File(name)) != name || show(s.File("gen/"+name)) != name || show(s.File("a.go")) != "a" {
						p.Errorf("the Sync after writing %s lacks it", name)
					}
				}
			})
		}
		writers.Wait()
	})
}
