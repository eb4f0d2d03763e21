package runners

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/buildtool"
	"squiggle/internal/fspath"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// This file chooses the runner and the tests of a Python project.

var (
	pythonTest     = lazy.Regexp(`(?:^|/)(?:test_[^/]*|[^/]*_test|tests?)\.py$`)
	pythonProjects = []string{"manage.py", "pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg", "setup.py"}
	needsPytest    = lazy.Regexp(`(?m)\bpytest\b|^(?:async )?def test|^class Test\w*(?:\(\))?:`)
	// collectsMore matches the settings under which other files than the usual ones have tests.
	collectsMore     = lazy.Regexp(`--doctest-|python_files`)
	measuresCoverage = lazy.Regexp(`addopts *=(?:.|\n[ \t])*--cov`)
	definesTests     = lazy.Regexp(`def test|class \w*Test`)
)

func affectedPython(_ context.Context, p Project, changed []string) (runs []Selection) {
	changed = slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
		configures := slices.Contains(pythonProjects, path.Base(name)) || buildtool.Python.Lists(name)
		return path.Ext(name) != ".py" && !configures && !strings.Contains("/"+name, "/templates/")
	})
	if len(changed) == 0 {
		return nil
	}
	files, tests := p.files(lang.Python), map[string][]string{}
	for _, name := range files {
		if pythonTest().MatchString(name) && definesTests().Match(p.source(name)) {
			tests[p.pythonProject(name)] = append(tests[p.pythonProject(name)], name)
		}
	}
	if len(tests) == 0 {
		return nil
	}
	hit := p.pythonImporters(files, changed)
	for _, dir := range slices.Sorted(maps.Keys(tests)) {
		own := slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return p.pythonProject(name) != dir })
		// Settings and templates reach tests that import nothing of them.
		whole := slices.ContainsFunc(own, func(name string) bool { return path.Ext(name) != ".py" })
		picked := slices.DeleteFunc(slices.Clone(tests[dir]), func(name string) bool { return !whole && !hit[name] })
		if s, ok := p.pythonCommand(dir, tests[dir], picked, len(own) > 0); ok {
			s.Dir = dir
			runs = append(runs, s)
		}
	}
	return runs
}

// pythonProject gives the folder of the project that holds a file.
func (p Project) pythonProject(name string) string {
	file, _ := lint.Nearest(p.Tree, path.Dir(name), pythonProjects...)
	return path.Dir(file.Path)
}

// pythonCommand runs those of a project's test files that were picked. touched says that the project holds a change.
func (p Project) pythonCommand(dir string, tests, picked []string, touched bool) (s Selection, ok bool) {
	var settings string
	for _, name := range slices.Concat(pythonProjects[1:], []string{"requirements.txt", "requirements-dev.txt"}) {
		text, _ := p.Tree.Read(path.Join(dir, name))
		settings += string(text)
	}
	python, pytest := p.interpreters(dir)
	wantsPytest := len(p.containing(tests, needsPytest())) > 0 || pytest != nil && strings.Contains(settings, "pytest")
	for _, name := range picked {
		s.Targets = append(s.Targets, under(dir, name))
	}
	switch {
	case !wantsPytest && lint.Has(p.Tree, path.Join(dir, "manage.py")): // Django joins its parts by their names, and not by imports
		return Selection{Argv: []string{python, "manage.py", "test", "--noinput"}}, touched || len(picked) > 0
	case !wantsPytest:
		s.Argv = []string{python, "-m", "unittest", "-v"}
		for _, name := range s.Targets {
			s.Argv = append(s.Argv, strings.TrimLeft(name, "./-")) // it takes a leading dot for that of a module
		}
		return s, len(picked) > 0
	case pytest == nil:
		pytest = []string{"pytest"} // which will be said to be missing
	}
	s.Argv = append(pytest, "-rfEp", "--maxfail=0")
	if measuresCoverage().MatchString(settings) { // some tests cannot reach a threshold
		s.Argv = append(s.Argv, "--no-cov")
	}
	if touched && (lint.Has(p.Tree, path.Join(dir, "manage.py")) || collectsMore().MatchString(settings)) {
		return Selection{Argv: s.Argv}, true
	}
	s.Argv = append(s.Argv, ignoring(dir, tests, picked)...)
	return s, len(picked) > 0
}

// ignoring leaves out the test files that were not picked. To name the others would run them even where the project's settings do not.
func ignoring(dir string, tests, picked []string) (flags []string) {
	needed := lint.Parents(picked...)
	for _, name := range tests {
		if slices.Contains(picked, name) {
			continue
		}
		for path.Dir(name) != dir && !slices.Contains(needed, path.Dir(name)) {
			name = path.Dir(name)
		}
		flags = append(flags, "--ignore="+under(dir, name))
	}
	return slices.Compact(slices.Sorted(slices.Values(flags)))
}

// interpreters gives a project's Python, and the words that start pytest or nil.
// It prefers `python -m pytest`, which also finds a project that is not installed.
func (p Project) interpreters(dir string) (python string, pytest []string) {
	if env := buildtool.PythonEnvironment(p.Site, p.Tree.Root(), dir); env != "" {
		python = buildtool.Interpreter(env)
		if len(slices.Collect(lint.Programs([]string{filepath.Dir(python)}, "pytest"))) > 0 {
			return python, []string{python, "-m", "pytest"}
		}
	} else if python, _ = p.Site.Find(dir, "python3"); python == "" {
		python = "python"
	}
	found, ok := p.Site.Find(dir, "pytest")
	if !ok {
		return python, nil
	}
	if beside := filepath.Join(filepath.Dir(fspath.Real(found)), "python"); fspath.Exists(beside) {
		return python, []string{beside, "-m", "pytest"}
	}
	return python, []string{"pytest"}
}

var (
	// quotedModule matches a module that is named in a string, as by mock.patch or pytest_plugins.
	quotedModule = lazy.Regexp(`["']([A-Za-z_][\w.]*)[:"']`)
	importsAny   = lazy.Regexp(`\b(?:import_module|__import__)\((?:[^"']|["']\.?["'%{])|` +
		`pkgutil\.(?:iter|walk)_|spec_from_file_location`)
	startsAny = lazy.Regexp(`\b(?:subprocess|runpy|pexpect|pytester|doctest)\b`)
)

// pythonImporters gives the changed files and all that may load one. Where a name could mean several modules, it means them all.
func (p Project) pythonImporters(files, changed []string) map[string]bool {
	anyModule := func(file string) string { return "*" + p.pythonProject(file) }
	hit, users := map[string]bool{}, map[string][]string{} // by file and by dotted name
	for _, name := range changed {
		hit[name] = path.Ext(name) == ".py"
		hit[anyModule(name)] = hit[anyModule(name)] || hit[name] && !pythonTest().MatchString(name)
	}
	for _, name := range slices.Concat(files, changed) {
		parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(name, ".py"), "/__init__"), "/")
		for i := range parts {
			users[name] = append(users[name], "."+strings.Join(parts[i:], "."))
		}
	}
	for _, name := range files {
		text := string(p.source(name))
		uses := func(what string) { users[what] = append(users[what], name) }
		for _, module := range pythonModules(name, text) {
			for i, c := range module + "." { // its packages are loaded too
				if c == '.' {
					uses("." + module[:i])
				}
			}
		}
		isTest := pythonTest().MatchString(name)
		for _, dir := range lint.Parents(name) {
			uses(path.Join(dir, "__init__.py"))
			if isTest {
				uses(path.Join(dir, "conftest.py"))
			}
		}
		if importsAny().MatchString(text) || strings.Contains(name, "test") && startsAny().MatchString(text) {
			uses(anyModule(name))
		}
	}
	closeOver(hit, users)
	return hit
}

// pythonModules lists the dotted names in a file that may be modules which it loads.
func pythonModules(file, text string) (modules []string) {
	for _, imported := range lang.Of(file).Imports(text) {
		module := strings.TrimLeft(imported.Path, ".")
		if dots := len(imported.Path) - len(module); dots > 0 {
			module = path.Join(file, strings.Repeat("../", dots), module)
		}
		modules = append(modules, strings.ReplaceAll(path.Join(module, imported.Name), "/", "."))
	}
	for _, m := range quotedModule().FindAllStringSubmatch(text, -1) {
		if strings.Contains(m[1], ".") || path.Base(file) == "conftest.py" {
			modules = append(modules, m[1])
		}
	}
	return modules
}
