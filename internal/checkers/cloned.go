package checkers

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/fspath"
	"squiggle/internal/sandbox"
	"squiggle/internal/words"
	"squiggle/internal/workspace/git"
)

// A clone tells the programs that came with a workspace's repository from those that the user installed.
type clone struct {
	root string

	mu       sync.Mutex
	indexes  map[string]*index // by the top folder of a repository
	withheld map[string]bool
}

// An index is the files that a repository tracks.
type index struct {
	// mu is held while git lists them, so that only those who need the list wait for it.
	mu    sync.Mutex
	file  string
	stamp string
	names map[string]bool // in lower case, since the file system may ignore case; nil if git failed
}

func newClone(root string) *clone {
	return &clone{root: root, indexes: map[string]*index{}, withheld: map[string]bool{}}
}

// withhold reports whether a program came with the clone, and if so keeps it for notes.
func (c *clone) withhold(program string) bool {
	if !c.brought(program) {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.withheld[program] = true
	return true
}

// notes has a sentence for each program that was withheld.
func (c *clone) notes() (list []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, program := range slices.Sorted(maps.Keys(c.withheld)) {
		name := words.Path(filepath.ToSlash(strings.TrimPrefix(program, c.root+string(filepath.Separator))))
		list = append(list, name+" came with the repository, and is not run until `squiggle trust` approves it")
	}
	return list
}

// brought reports whether git tracks a program or a link on the way to it. A folder counts by the programs in it.
func (c *clone) brought(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !filepath.IsAbs(path) {
		return false
	}
	steps := route(path)
	if shim, ok := sandbox.ReadShim(path); ok {
		steps = append(route(shim.Target), steps...)
	}
	if slices.ContainsFunc(steps, c.tracked) {
		return true
	}
	if !info.IsDir() || c.repository(filepath.Join(steps[len(steps)-1], "_")) == "" {
		return false
	}
	entries, _ := os.ReadDir(path)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		file := filepath.Join(steps[len(steps)-1], entry.Name())
		info, err := os.Stat(file)
		return err == nil && !info.IsDir() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows") && c.tracked(file)
	})
}

// route lists each link that is followed on the way to an absolute path, and last what it leads to.
func route(path string) (steps []string) {
	const maxLinks = 40
	split := func(path string) []string {
		return strings.Split(filepath.ToSlash(path[len(filepath.VolumeName(path)):]), "/")
	}
	top := func(path string) string { return filepath.VolumeName(path) + string(filepath.Separator) }
	at, rest := top(path), split(path)
	for len(rest) > 0 && len(steps) < maxLinks {
		next := filepath.Join(at, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil {
			at = next
			continue
		}
		if filepath.IsAbs(target) {
			at = top(target)
		}
		steps, rest = append(steps, next), append(split(target), rest...)
	}
	return append(steps, at)
}

// repository gives the innermost repository around a file, which may be a submodule. Outside the workspace
// only its other worktrees count, since version managers and Homebrew install into repositories of their own.
func (c *clone) repository(file string) string {
	top, ok := fspath.Holding(filepath.Dir(file), "")
	if ok && (fspath.Within(top, c.root) || fspath.SameRepository(top, c.root)) {
		return top
	}
	return ""
}

func hasSandbox() bool {
	_, err := sandbox.Available()
	return err == nil
}

// tracked takes a file for tracked if git cannot say, and also outside git if it would run with no sandbox.
func (c *clone) tracked(file string) bool {
	top := c.repository(file)
	if top == "" {
		return fspath.Within(file, c.root) && !hasSandbox()
	}
	x := c.indexOf(top)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.refresh(top)
	name, _ := filepath.Rel(top, file)
	return x.names == nil || x.names[strings.ToLower(filepath.ToSlash(name))]
}

func (c *clone) indexOf(top string) *index {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.indexes[top] == nil {
		c.indexes[top] = new(index)
	}
	return c.indexes[top]
}

func (x *index) refresh(top string) {
	ask := func(args ...string) (string, error) {
		// Git answers for a repository that is named, even if it belongs to another user.
		out, err := git.Command(context.Background(), top, append([]string{"--git-dir=.git", "--work-tree=."}, args...)...).Output()
		return string(out), err
	}
	if x.file == "" {
		dir, err := ask("rev-parse", "--absolute-git-dir")
		if err != nil {
			return
		}
		x.file = filepath.Join(strings.TrimSpace(dir), "index")
	}
	var stamp string
	if info, err := os.Stat(x.file); err == nil {
		stamp = fmt.Sprint(info.ModTime(), info.Size())
	}
	if x.names != nil && stamp == x.stamp {
		return
	}
	x.stamp, x.names = stamp, nil
	if out, err := ask("ls-files", "-z"); err == nil {
		x.names = map[string]bool{}
		for name := range strings.SplitSeq(strings.ToLower(out), "\x00") {
			x.names[name] = true
		}
	}
}

// withoutPrograms takes the folders of the clone's programs out of an environment's PATH, so that no tool finds them for itself.
func (c *clone) withoutPrograms(env []string) []string {
	dirs := slices.DeleteFunc(pathOf(env), func(dir string) bool { return !filepath.IsAbs(dir) || c.brought(dir) })
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, "PATH=") })
	return append(env, "PATH="+strings.Join(dirs, string(filepath.ListSeparator)))
}
