package suite

import (
	"embed"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/tools/txtar"
)

const taskFileName = "task.toml"

// A Task is a starting tree, a prompt, and the commands that tell whether it was solved.
type Task struct {
	Name, Prompt  string
	Setup, Verify [][]string
	// Protect are the globs of the files that are put back as they were before Verify runs.
	Protect []string
	Timeout time.Duration
	// The tree is Repo as it was at Commit, if Repo is set, with Start laid over it.
	Repo, Commit string
	// Hidden is laid over the agent's tree for Verify, and Solution over the start to solve the task. Each may be nil.
	Start, Hidden, Solution fs.FS

	origin string
}

// protected are tests, and the files through which a test runner can be told to skip or pass them.
var protected = strings.Fields(`**/*_test.go **/testdata/** **/go.work
	**/test_*.py **/*_test.py **/conftest.py **/pytest.ini **/sitecustomize.py **/*.pyc
	**/*.test.* **/*.spec.* **/__tests__/** **/__snapshots__/** **/{jest,vitest}.config.* **/tsconfig*.json **/{test,tests}/**`)

type taskFile struct {
	Version                       int
	Prompt, Timeout, Repo, Commit string
	Setup, Verify                 unstable.RawMessage
	Protect                       []string
}

var taskExamples = examples{
	"version": "version = 1", "prompt": `prompt = "Rename Lookup to Find."`, "timeout": `timeout = "10m"`, "repo": `repo = "../.."`,
	"commit": `commit = "v1.2.0"`, "setup": `setup = ["npm", "ci"]`, "verify": `verify = ["go", "test", "./..."]`,
	"protect": `protect = ["Makefile"]`,
}

// The shipped tasks are archives, so that no tool takes their files for this module's.
//
//go:embed builtin/*.txtar
var builtin embed.FS

// A source is a task's folder or archive.
type source struct {
	name, origin string
	files        fs.FS
}

func findTasks(pattern, folder string) (sources []source, err error) {
	if glob, ok := strings.CutPrefix(pattern, Builtin+":"); ok {
		return shipped(glob)
	}
	base, glob := doublestar.SplitPattern(path.Join(filepath.ToSlash(pattern), taskFileName))
	base = resolve(folder, base)
	found, err := doublestar.Glob(os.DirFS(base), glob, doublestar.WithFilesOnly())
	slices.Sort(found)
	for _, file := range found {
		dir := filepath.Join(base, path.Dir(file))
		whole, _ := filepath.Abs(dir) // for the name of "."
		sources = append(sources, source{filepath.Base(whole), dir, os.DirFS(dir)})
	}
	return sources, err
}

func shipped(glob string) (sources []source, err error) {
	names, err := fs.Glob(builtin, "builtin/"+glob+".txtar")
	for _, file := range names {
		data, _ := builtin.ReadFile(file) // it was just listed
		files, err := txtar.FS(txtar.Parse(data))
		if err != nil {
			return nil, err
		}
		name := strings.TrimSuffix(path.Base(file), ".txtar")
		sources = append(sources, source{name, Builtin + ":" + name, files})
	}
	return sources, err
}

func (s source) load(timeout time.Duration) (Task, error) {
	raw, err := fs.ReadFile(s.files, taskFileName)
	if err != nil {
		return Task{}, err
	}
	d := document(filepath.Join(s.origin, taskFileName))
	file, err := decode[taskFile](d, raw, taskExamples)
	if err != nil {
		return Task{}, err
	}
	t := Task{
		Name: s.name, origin: s.origin, Prompt: strings.TrimSpace(file.Prompt), Protect: slices.Concat(protected, file.Protect),
		Commit: file.Commit, Start: s.part("start"), Hidden: s.part("hidden"), Solution: s.part("solution"),
	}
	if file.Repo != "" {
		t.Repo = resolve(s.origin, file.Repo)
	}
	if t.Timeout, err = d.timeout(file.Timeout, timeout); err != nil {
		return t, err
	}
	if t.Setup, err = d.commands("setup", file.Setup); err != nil {
		return t, err
	}
	if t.Verify, err = d.commands("verify", file.Verify); err != nil {
		return t, err
	}
	switch bad := slices.IndexFunc(file.Protect, func(glob string) bool { return !doublestar.ValidatePattern(glob) }); {
	case t.Prompt == "":
		err = d.problem("the task has no prompt")
	case len(t.Verify) == 0:
		err = d.problem("the task has no verify command").WithHelp("write it as in: %s", taskExamples["verify"])
	case (t.Repo == "") != (t.Commit == ""):
		err = d.problem("repo and commit go together")
	case t.Repo == "" && t.Start == nil:
		err = d.problem("the task has no starting tree").
			WithHelp("put it in a folder named start beside this file, or give repo and commit")
	case bad >= 0:
		err = d.problem("%q is not a valid glob", file.Protect[bad])
	}
	return t, err
}

// part gives one of a task's folders, or nil.
func (s source) part(name string) fs.FS {
	if info, err := fs.Stat(s.files, name); err != nil || !info.IsDir() {
		return nil
	}
	part, _ := fs.Sub(s.files, name) // the name is valid
	return part
}
