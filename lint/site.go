package lint

import (
	"cmp"
	"context"
	"iter"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A Site is what a checker that runs other programs needs of its workspace.
type Site struct {
	// Present gives the version that is on disk, as last seen. A Request's Tree may be another.
	Present func() Tree
	// Launch prepares a program to run in the sandbox. The caller sets its
	// standard streams, runs it, and calls release once it has ended. Ending ctx
	// kills the program and its children. An error is fit to be a Skip's reason.
	Launch func(ctx context.Context, p Program) (cmd *exec.Cmd, release func(), err error)
	// Cache is a private folder that outlasts the process. Each checker keeps to a subfolder.
	Cache string
	// Env has the toolchain variables of the user's environment.
	Env []string
	// Installed, if set, is a folder of programs that is searched after PATH.
	Installed string
	// Disabled, if set, reports whether the settings turn off a checker, so that no other leaves its work to it.
	Disabled func(checker string) bool
	// Withheld, if set, reports whether a program, or a folder of them, came with the repository and waits for trust.
	Withheld func(path string) bool
	// Secrets, if set, lists by absolute path the files that programs may not read, and so that no scratch copy may hold.
	Secrets func() []string
	// View, if set, changes when a program that is running must be started again, as when a new secret is to be hidden from it.
	View func() string
}

// ToolCache is the subfolder of a Site's Cache that every Program can write.
const ToolCache = "tools"

// A Program is a run of someone else's code. It can read anything but secrets,
// and write only Writable, its own temporary folder and the workspace's caches.
// It has no network unless that is asked for.
type Program struct {
	// Argv starts with an absolute path.
	Argv []string
	Dir  string
	// Env is added to the Site's.
	Env      []string
	Writable []string
	// ReadOnly are files and folders within Writable that stay shut.
	ReadOnly []string
	// Network leaves the program the network that this process has.
	Network bool
	// Confined refuses the launch where there is no sandbox, whatever the user trusts.
	Confined bool
	// Passive says that it runs none of the project's code, and so needs no trust where there is no sandbox.
	Passive bool
	// Approved is for a test command that the user has approved. It can also read secrets and write the user's Go cache.
	Approved bool
	// LowPriority lets the user's other programs go first.
	LowPriority bool
	// NotStarted, if set, is called by release if the sandbox could not start the program. The exit status is then not the program's.
	NotStarted func(reason error)
}

// MayRun reports whether the program at an absolute path may be run, or be named to a tool that would run it.
// All that looks for a program without Find or Require asks this.
func (s Site) MayRun(program string) bool { return s.Withheld == nil || !s.Withheld(program) }

// SecretNames gives the set of Secrets by their paths in a Tree.
func (s Site) SecretNames() map[string]bool {
	if s.Secrets == nil {
		return nil
	}
	names, root := map[string]bool{}, s.Present().Root()
	for _, file := range s.Secrets() {
		if name, err := filepath.Rel(root, file); err == nil {
			names[filepath.ToSlash(name)] = true
		}
	}
	return names
}

// A Missing is something that a checker needs, and how to get it. As an error it is one line, fit to be a Skip's reason.
type Missing struct{ Text, Help string }

func (m Missing) Error() string { return m.Text + "; " + m.Help }

// Untrusted is the error for a tool whose only copy may not run.
func Untrusted(name string) error {
	return Missing{name + " waits for trust", "approve the repository's copy, or install another"}
}

// venvPrograms is the folder of a Python environment's programs.
var venvPrograms = cmp.Or(map[string]string{"windows": "Scripts"}[runtime.GOOS], "bin")

// Path lists the folders in which programs are sought for the project in a folder of
// the workspace: the project's own, there or further up, and then those of PATH.
func (s Site) Path(folder string) []string {
	var dirs []string
	for root := s.Present().Root(); ; folder = path.Dir(folder) {
		for _, own := range []string{"node_modules/.bin", "vendor/bin", ".venv/" + venvPrograms, "venv/" + venvPrograms} {
			dirs = append(dirs, filepath.Join(root, filepath.FromSlash(folder), filepath.FromSlash(own)))
		}
		if folder == path.Dir(folder) {
			break
		}
	}
	return append(dirs, s.UserPath()...)
}

// UserPath is the part of Path that is the same for every folder.
func (s Site) UserPath() (dirs []string) {
	if active := s.Getenv("VIRTUAL_ENV"); active != "" {
		dirs = append(dirs, filepath.Join(active, venvPrograms))
	}
	dirs = append(dirs, filepath.SplitList(s.Getenv("PATH"))...)
	if s.Installed != "" {
		dirs = append(dirs, s.Installed)
	}
	return dirs
}

// Find gives the absolute path of the first program of a name in a folder's Path that may run.
func (s Site) Find(folder, name string) (string, bool) {
	program, err := s.Require(folder, name, os.ErrNotExist)
	return program, err == nil
}

// Require is Find with a reason for a failure: missing if there is no such program, and else that it waits for trust.
// A name that is an absolute path stands for that program alone.
func (s Site) Require(folder, name string, missing error) (string, error) {
	if filepath.IsAbs(name) {
		if !s.MayRun(name) {
			return "", Untrusted(filepath.Base(name))
		}
		return name, nil
	}
	for file := range Programs(s.Path(folder), name) {
		if s.MayRun(file) {
			return file, nil
		}
		missing = Untrusted(name)
	}
	return "", missing
}

// Programs yields, in order, the programs of a name in those of some folders that are absolute.
// It stands in for exec.LookPath, which knows only this process's PATH.
func Programs(dirs []string, name string) iter.Seq[string] {
	names := []string{name}
	if endings := []string{".exe", ".cmd", ".bat"}; runtime.GOOS == "windows" && !slices.Contains(endings, strings.ToLower(path.Ext(name))) {
		names = []string{name + endings[0], name + endings[1], name + endings[2]}
	}
	return func(yield func(string) bool) {
		for _, dir := range dirs {
			for _, base := range names {
				file := filepath.Join(dir, base)
				info, err := os.Stat(file)
				runs := err == nil && info.Mode().IsRegular() && (runtime.GOOS == "windows" || info.Mode()&0o111 != 0)
				if runs && filepath.IsAbs(file) && !yield(file) {
					return
				}
			}
		}
	}
}

// Getenv gives a variable of Env.
func (s Site) Getenv(name string) string {
	for _, entry := range slices.Backward(s.Env) {
		if key, value, _ := strings.Cut(entry, "="); key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}
