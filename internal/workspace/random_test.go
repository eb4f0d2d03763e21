package workspace_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/workspace"
	"squiggle/lint"
)

// TestRandomWork checks the listing against git, and texts and changes against the disk.
func TestRandomWork(t *testing.T) {
	t.Parallel()
	seeds, steps := 2, 40
	if os.Getenv("SQUIGGLE_LONG") != "" {
		seeds, steps = 12, 120
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			eachMode(t, func(p *project) {
				a := &actor{project: p, Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
				for range 10 {
					a.writeFile()
				}
				p.commit(nil)
				p.open()
				p.expect()
				disk := p.disk()
				for range steps {
					earlier := p.snapshot
					disk = a.step(disk)
					type plain struct{ lint.Tree } // which has to be compared folder by folder
					adopted := func(file string) bool {
						return !lint.HasFolder(earlier, path.Dir(file)) && !lint.HasFolder(p.snapshot, path.Dir(file))
					}
					p.equal(append([]string{}, lint.Diff(plain{earlier}, p.snapshot)...), append([]string{}, slices.DeleteFunc(lint.Diff(earlier, p.snapshot), adopted)...))
				}
			})
		})
	}
}

// An actor does random things to a project.
type actor struct {
	*project
	*rand.Rand
}

var (
	folderNames = []string{"a", "b", "gen", "a b"}
	fileNames   = []string{"x.go", "y.log", "z", "gen", "ü.go", "a.go", "#z"}
	patterns    = []string{
		"*.log", "!*.log", "gen", "gen/", "!gen/", "/a", "a/*", "!a/b", "**/b/z", "a/**", "*", "!*/", "!x.go",
		"[xy].*", "?", "/*.go", "b/", "a\\ b", "\\#z", "# z", "z ", "a/**/x.go", "!.gitignore",
	}
)

func (a *actor) pick(from []string) string { return from[a.IntN(len(from))] }

func (a *actor) folder() string {
	dir := "."
	for range a.IntN(4) {
		dir = path.Join(dir, a.pick(folderNames))
	}
	return dir
}

func (a *actor) file() string { return path.Join(a.folder(), a.pick(fileNames)) }

// put may fail, as when a file is in the way. The oracles look at the outcome.
func (a *actor) put(name, text string) {
	a.Logf("write %s %q", name, text)
	_ = os.MkdirAll(filepath.Dir(a.abs(name)), 0o755)
	_ = os.WriteFile(a.abs(name), []byte(text), 0o644)
}

func (a *actor) writeFile() { a.put(a.file(), fmt.Sprint("text ", a.IntN(3))) }

func (a *actor) rules() string {
	return a.pick(patterns) + "\n" + a.pick(patterns) + a.pick([]string{"", "\n", "\r\n"})
}

func (a *actor) act(existing []string) {
	switch n, name, dir := a.IntN(20), a.pick(existing), a.folder(); {
	case n < 5:
		a.writeFile()
	case n < 8 && path.Base(name) != ".gitignore":
		a.put(name, fmt.Sprint("text ", a.IntN(3)))
	case n < 10:
		a.put(path.Join(dir, ".gitignore"), a.rules())
	case n < 11:
		a.put(".git/info/exclude", a.rules())
	case n < 13:
		a.Log("remove", name, os.Remove(a.abs(name)))
	case n < 14 && dir != ".":
		a.Log("remove", dir, os.RemoveAll(a.abs(dir)))
	case n < 16:
		a.Log("rename", path.Dir(name), dir, os.Rename(a.abs(path.Dir(name)), a.abs(dir)))
	case n < 17:
		a.Log("adopt", dir, a.snapshot.List(dir))
	case n < 18:
		if info, err := os.Lstat(a.abs(name)); err == nil && info.Mode().IsRegular() {
			a.Log("add", name, a.git("add", "-f", "--", ":(literal)"+name))
		}
	case n < 19:
		a.Log("untrack", name, a.git("rm", "-rqf", "--cached", "--ignore-unmatch", "--", ":(literal)"+name))
	default:
		a.Log("add all", a.git("add", "-A"))
	}
}

// step acts a few times and checks the next Sync. It takes and returns what is on disk.
func (a *actor) step(earlier files) files {
	before := a.snapshot
	var peeked *workspace.Snapshot
	for range 1 + a.IntN(4) {
		a.act(append(slices.Sorted(maps.Keys(earlier)), "z"))
		if peeked = nil; a.IntN(3) == 0 {
			a.Log("peek")
			peeked, _ = a.Peek()
			a.checkTexts(peeked, a.disk())
		}
	}
	a.Log("sync")
	changes := a.sync()
	if peeked != nil && !a.restart && peeked != a.snapshot {
		a.Fatal("nothing moved after the peek, and yet the snapshot is another")
	}
	now := a.disk()
	a.equal(a.listedByGit(now), paths(a.snapshot))
	a.checkTexts(a.snapshot, now)
	if !a.restart {
		a.checkTexts(before, earlier)
	}
	a.checkChanges(changes, before, earlier, now)
	return now
}

func (a *actor) checkTexts(s *workspace.Snapshot, disk files) {
	for _, f := range s.Files() {
		if got := show(f); got != disk[f.Path] {
			a.Fatalf("%s has %q, want %q", f.Path, got, disk[f.Path])
		}
	}
}

func (a *actor) checkChanges(changes []workspace.Change, before *workspace.Snapshot, earlier, now files) {
	reported := map[string]bool{}
	for _, c := range changes {
		reported[c.Path] = true
		if c.After != nil && !c.After.Ignored && show(c.After) != now[c.Path] || c.After == nil && now[c.Path] != "" {
			a.Fatalf("%s: the disk has %q", describe([]workspace.Change{c}), now[c.Path])
		}
		if c.Before != nil && !c.Before.Ignored && (show(c.Before) != earlier[c.Path] || earlier[c.Path] == now[c.Path]) {
			a.Fatalf("%s: the disk had %q", describe([]workspace.Change{c}), earlier[c.Path])
		}
	}
	for _, name := range append(paths(before), paths(a.snapshot)...) {
		dir := path.Dir(name)
		inView := slices.Contains(before.Folders(), dir) && slices.Contains(a.snapshot.Folders(), dir)
		if inView && earlier[name] != now[name] && !reported[name] {
			a.Fatalf("%s went from %q to %q with no change reported", name, earlier[name], now[name])
		}
	}
}

func (p *project) listedByGit(disk files) []string {
	names := strings.Split(p.git("ls-files", "-z", "-co", "--exclude-standard"), "\x00")
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return disk[name] == "" })
}

func (p *project) disk() files {
	disk, root := files{}, os.DirFS(p.root)
	p.must(fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = fs.ReadFile(root, name)
			disk[name] = string(text)
		}
		return err
	}))
	return disk
}
