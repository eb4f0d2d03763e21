//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// oddWorld has files that git cannot give back, and a link.
func oddWorld(t *testing.T) *world {
	w := newWorld(t, map[string]string{"README.md": "# shop\n"})
	w.person("mkdir -p dir/sub; echo a > a; echo b > b; echo A=1 > .env; echo a > twin; echo c > dir/sub/c; echo r > fixed; chmod 444 fixed; ln -s a link")
	return w
}

// entries describes all that is on disk but .git.
func (w *world) entries() string {
	var out strings.Builder
	w.must(filepath.Walk(w.root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if info.Name() == ".git" {
			return filepath.SkipDir
		}
		holds, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			var text []byte
			text, err = os.ReadFile(path)
			holds = string(text)
		}
		fmt.Fprintf(&out, "%s %v %q\n", strings.TrimPrefix(path, w.root), info.Mode(), holds)
		return err
	}))
	return out.String()
}

func (w *world) hasEntries(want string) {
	w.t.Helper()
	if got := w.entries(); got != want {
		w.t.Errorf("on disk is\n%swant\n%s", got, want)
	}
}

func TestUndoRestoresModesAndSwaps(t *testing.T) {
	w := oddWorld(t)
	start := w.entries()
	for i, command := range []string{
		"chmod +x a README.md",
		"chmod 600 .env",
		"echo more >> b; chmod 755 b",
		"echo more >> b; chmod 400 b",
		"chmod 644 fixed; echo more >> fixed",
		"mv b tmp; mkdir -p b/deep b/empty; mv tmp b/deep/b",
		"mv dir/sub/c tmp; rm -r dir; mv tmp dir",
		"echo through >> link",
		"rm a",
	} {
		w.shell(command)
		w.squiggle(0, "undo").says(fmt.Sprint("undid step ", i+1), "!symbolic link")
		w.hasEntries(start)
	}
	w.shell("rm b; mkdir b; echo new > b/new")
	w.shell("rm -r b dir; echo again > b; chmod 600 b; echo file > dir")
	w.squiggle(0, "undo", "10")
	w.hasEntries(start)
}

func TestUndoNamesWhatIsInTheWayAndGoesOnOnceItIsGone(t *testing.T) {
	w := oddWorld(t)
	start := w.entries()
	for _, c := range []struct{ command, person, says, remedy string }{
		{"mv b real; ln -s real b", ":", "b: the symbolic link b is in its way", "rm b"},
		{"mv dir real; ln -s real dir", ":", "dir/sub/c: the symbolic link dir is in its way", "rm dir"},
		{"rm b; mkdir b; echo new > b/new", "echo mine > b/mine", "b: b/mine is in its way", "rm b/mine"},
		{"rm -r dir", "echo mine > dir", "dir/sub/c: dir is in its way", "rm dir"},
		{"echo more >> b; chmod 755 b", "chmod 700 b", "b: someone has changed its mode since", "chmod 755 b"},
	} {
		w.shell(c.command)
		w.person(c.person)
		w.squiggle(1, "undo").says(c.says)
		w.person(c.remedy) // which fails if what was in the way is gone
		w.squiggle(0, "undo")
		w.hasEntries(start)
	}
}

func TestUndoKeepsAModeThatThePersonSet(t *testing.T) {
	w := oddWorld(t)
	w.shell("echo one >> b")
	w.person("chmod 755 b")
	w.shell("echo two >> b")
	w.squiggle(0, "undo", "1")
	heard{t, w.entries()}.says(`/b -rwxr-xr-x "b\n"`)
}

func TestAModeThatCameWithABranchIsNoStep(t *testing.T) {
	w := newWorld(t, shop)
	w.person("git checkout -qb other; chmod +x README.md; git commit -qam mode; git checkout -q -")
	w.shell("echo new > notes")
	w.shell("git checkout -q other")
	w.squiggle(0, "undo").says("removed notes")
	heard{t, w.person("git status --short")}.silent()
}

func TestUndoNamesTheLinksThatItLeaves(t *testing.T) {
	w := oddWorld(t)
	for i, c := range []struct{ command, link string }{
		{"ln -s b new", "new"},
		{"rm new", "new"},
		{"ln -sf twin link", "link"},
		{"ln -sf b link", "link"},
		{"rm link; echo own > link", "link"},
	} {
		w.shell(c.command)
		before := w.entries()
		w.squiggle(0, "undo").says(fmt.Sprint("step ", i+1), "the change to the symbolic link "+c.link+" was not taken back", "!already as before")
		w.hasEntries(before)
	}
	w.person("ln -s dir alias")
	before := w.entries()
	w.edit("alias/sub/c", "c", "d")
	w.squiggle(0, "undo").says("restored", "!note")
	w.hasEntries(before)
	w.shell("ln -s dir folder; echo more >> b")
	w.squiggle(0, "undo").says("restored b", "links to folders")
}

func TestRedoPutsBackEveryKindOfChange(t *testing.T) {
	w := oddWorld(t)
	w.person("echo out > .gitignore; mkdir -p out/deep; echo report > out/deep/report; echo notes > ../notes; printf x > caf\xe9")
	states := []string{w.entries()}
	for _, command := range []string{
		"mv ../notes b; mv a moved; ln -sf moved link; ln -sf a link; cp moved a",
		"mv b tmp; mkdir -p b/deep; mv tmp b/deep/b",
		"echo more >> twin; chmod 755 twin; echo y >> caf*",
		"rm -r dir",
	} {
		w.shell(command)
		states = append(states, w.entries())
	}
	for range 2 {
		for i := len(states) - 2; i >= 0; i-- {
			w.squiggle(0, "undo")
			w.hasEntries(states[i])
		}
		w.squiggle(0, "daemon", "stop")
		for _, state := range states[1:] {
			w.squiggle(0, "undo", "--redo")
			w.hasEntries(state)
		}
		w.squiggle(1, "undo", "--redo").says("nothing to redo")
	}
}

func TestUndoLeavesASecretThatItCannotKeep(t *testing.T) {
	w := oddWorld(t)
	w.person("echo key > ../key")
	w.shell("mv ../key .env.production; mv a moved")
	w.squiggle(1, "undo").says("restored a", ".env.production: it is secret")
	w.read(".env.production").says("key")
	w.shell("mv b .env.local")
	w.squiggle(0, "undo").says("restored b", "removed .env.local")
}
