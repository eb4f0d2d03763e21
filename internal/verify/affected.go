package verify

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"squiggle/lint"
)

// maxNamed is the most files or packages that a command names. Past it, all tests run.
const maxNamed = 200

// Affected gives the commands that run the tests which changes can affect.
// The changed files are relative to the workspace, and need not exist.
func Affected(ctx context.Context, site lint.Site, changed []string) []Command {
	s := selector{site, site.Present()}
	changed = slices.Compact(slices.Sorted(slices.Values(changed)))
	return slices.Concat(s.golang(ctx, changed), s.script(changed), s.python(changed), s.cargo(ctx, changed))
}

// A selector picks tests.
type selector struct {
	site lint.Site
	tree lint.Tree
}

func commandIn(dir, name string, argv ...string) Command {
	if dir == "." {
		return Command{Name: name, Argv: argv}
	}
	return Command{Name: name + " in " + dir, Argv: argv, Dir: dir}
}

func (s selector) has(name string) bool {
	_, ok := lint.Lookup(s.tree, name)
	return ok
}

// relative gives an absolute path from the workspace's root.
func (s selector) relative(abs string) (string, bool) {
	rel, err := filepath.Rel(s.tree.Root(), abs)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// ask runs a toolchain's query, which writes nothing, and gives a decoder of its answer.
func (s selector) ask(ctx context.Context, dir string, argv ...string) (*json.Decoder, error) {
	program, ok := s.site.Find(dir, argv[0])
	if !ok {
		return nil, os.ErrNotExist
	}
	ctx, cancel := context.WithTimeout(ctx, DefaultTimeout)
	defer cancel()
	cmd, release, err := s.site.Launch(ctx, lint.Program{Argv: append([]string{program}, argv[1:]...), Dir: filepath.Join(s.tree.Root(), dir)})
	if err != nil {
		return nil, err
	}
	defer release()
	out, err := cmd.Output()
	return json.NewDecoder(strings.NewReader(string(out))), err
}

// under gives a path from a folder that holds it, in a form that is never taken for a flag.
func under(dir, name string) string {
	if name == dir {
		return "."
	}
	return "./" + strings.TrimPrefix(name, dir+"/")
}

func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

var (
	scriptSource   = regexp.MustCompile(`\.(?:[cm]?[jt]sx?|vue|svelte|json|s?css|snap)$`)
	scriptSettings = regexp.MustCompile(`(?:^|/)(?:package(?:-lock)?\.json|tsconfig[^/]*\.json|(?:vitest|vite|jest|babel)\.(?:config|setup)\.\w+|setupTests\.\w+)$|\.snap$`)
)

func (s selector) script(changed []string) (commands []Command) {
	byFolder, runners := map[string][]string{}, map[string]string{}
	for _, name := range changed {
		for dir := path.Dir(name); scriptSource.MatchString(name); dir = path.Dir(dir) {
			if _, known := runners[dir]; !known {
				runners[dir] = s.scriptRunner(dir)
			}
			if runners[dir] != "" {
				byFolder[dir] = append(byFolder[dir], name)
			}
			if runners[dir] != "" || dir == path.Dir(dir) {
				break
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(byFolder)) {
		runner, files := runners[dir], byFolder[dir]
		// What imported a deleted file can no longer be found.
		all := len(files) > maxNamed || slices.ContainsFunc(files, func(name string) bool { return !s.has(name) || scriptSettings.MatchString(name) })
		argv := []string{runner, "--passWithNoTests"}
		switch {
		case runner == "vitest" && all:
			argv = slices.Insert(argv, 1, "run")
		case runner == "vitest":
			argv = slices.Insert(argv, 1, "related", "--run")
		case !all:
			argv = append(argv, "--findRelatedTests")
		}
		for _, name := range files {
			if !all {
				argv = append(argv, under(dir, name))
			}
		}
		commands = append(commands, commandIn(dir, runner, argv...))
	}
	return commands
}

// scriptRunner names the runner that a folder's package.json calls or depends on, or gives "".
func (s selector) scriptRunner(dir string) string {
	var manifest struct{ Scripts, Dependencies, DevDependencies map[string]string }
	if text, err := s.tree.Read(path.Join(dir, "package.json")); err != nil || json.Unmarshal(text, &manifest) != nil {
		return ""
	}
	runners := []string{"vitest", "jest"}
	for _, runner := range runners {
		if slices.Contains(strings.Fields(manifest.Scripts["test"]), runner) {
			return runner
		}
	}
	for _, runner := range runners {
		if manifest.Dependencies[runner] != "" || manifest.DevDependencies[runner] != "" {
			return runner
		}
	}
	return ""
}

var (
	pythonTest     = regexp.MustCompile(`(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$`)
	pythonProjects = []string{"pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg", "setup.py"}
)

// python runs all of a project's tests unless only tests changed, since fixtures and plugins reach code without importing it.
func (s selector) python(changed []string) (commands []Command) {
	byFolder := map[string][]string{}
	for _, name := range changed {
		if path.Ext(name) == ".py" || slices.Contains(pythonProjects, path.Base(name)) {
			project, _ := lint.Nearest(s.tree, path.Dir(name), pythonProjects...)
			dir := path.Dir(project.Path)
			if !s.hasPythonTests(dir) { // a member of a larger project
				dir = "."
			}
			if s.has(name) || !pythonTest.MatchString(name) {
				byFolder[dir] = append(byFolder[dir], name)
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(byFolder)) {
		if !s.hasPythonTests(dir) {
			continue
		}
		argv := s.pytest(dir)
		if files := byFolder[dir]; len(files) <= maxNamed && !slices.ContainsFunc(files, func(name string) bool { return !pythonTest.MatchString(name) }) {
			for _, name := range files {
				argv = append(argv, under(dir, name))
			}
		}
		commands = append(commands, commandIn(dir, "pytest", argv...))
	}
	return commands
}

func (s selector) hasPythonTests(dir string) bool {
	return slices.ContainsFunc(s.tree.Folders(), func(folder string) bool {
		return within(folder, dir) && slices.ContainsFunc(s.tree.List(folder), func(f lint.File) bool {
			return strings.HasSuffix(f.Path, ".py") && pythonTest.MatchString(f.Path)
		})
	})
}

// pytest prefers `python -m pytest`, which also finds a project that is not installed.
func (s selector) pytest(dir string) []string {
	if found, ok := s.site.Find(dir, "pytest"); ok {
		real, _ := filepath.EvalSymlinks(found)
		if python := filepath.Join(filepath.Dir(real), "python"); filepath.IsAbs(python) {
			if _, err := os.Stat(python); err == nil {
				return []string{python, "-m", "pytest"}
			}
		}
	}
	return []string{"pytest"}
}
