package runners

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/buildtool"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// Script is the test script of a package.json, which calls some other runner.
var Script = &Runner{Name: "npm test", Affected: affectedScripts}

// A scriptPackage is a folder with a package.json.
type scriptPackage struct {
	manifest
	tests   []string // its own test files
	steps   []string // that run them
	changed []string
	// whole is set if its tests cannot be chosen by what they import.
	whole bool
}

// scriptPackages are those of a workspace, by folder.
type scriptPackages map[string]*scriptPackage

var (
	scriptSettings = lazy.Regexp(`(?:^|/)(?:tsconfig[^/]*\.json|` +
		`(?:vitest|vite|jest|babel)\.(?:config|setup)\.\w+|(?:setupTests|(?:test-?)?setup)\.\w+)$|\.snap$|__mocks__/`)
	// loadsUnseen matches a test that may reach code without importing it.
	loadsUnseen = lazy.Regexp("child_process|execa|tinyexec|worker_threads|" +
		"\\b(?:import|require)\\(\\s*(?:[^\"'\\s]|\"[^\"]*\" *\\+)")
)

// affectedScripts runs the tests of the packages that hold a change, and of those that depend on them.
func affectedScripts(_ context.Context, p Project, changed []string) (runs []Selection) {
	changed = slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
		return !lang.Script.Has(name) && !lang.List(".json .css .scss .snap").Has(path.Ext(name))
	})
	if len(changed) == 0 {
		return nil
	}
	all, hit := p.scriptPackages(), map[string]bool{}
	for _, name := range changed {
		for i, dir := range all.above(name) {
			pkg := all[dir]
			hit[dir] = hit[dir] || i == 0
			if len(pkg.steps) > 0 && (len(pkg.tests) > 0 || all.runnerOf(name) == dir) {
				// What imported a deleted file can no longer be found.
				whole := !lint.Has(p.Tree, name) || scriptSettings().MatchString(name) || buildtool.Node.Lists(name)
				pkg.changed, pkg.whole = append(pkg.changed, name), pkg.whole || whole
			}
		}
	}
	builds := all.spread(p.Tree, hit)
	for _, dir := range slices.Sorted(maps.Keys(all)) {
		if pkg := all[dir]; len(pkg.steps) > 0 && (pkg.whole || len(pkg.changed) > 0) {
			s := scriptCommand(append(builds[dir], pkg.steps...), p.relatedFiles(dir, pkg))
			s.Dir = dir
			runs = append(runs, s)
		}
	}
	return runs
}

func (p Project) scriptPackages() scriptPackages {
	all := scriptPackages{}
	for _, dir := range p.Tree.Folders() {
		if m, ok := p.manifest(dir); ok && !lang.IsForeign(dir) {
			all[dir] = &scriptPackage{manifest: m, steps: m.steps("test", 0)}
		}
	}
	for _, name := range p.files(lang.Script) {
		if above := all.above(name); len(above) > 0 && lang.Of(name).IsTest(name) {
			all[above[0]].tests = append(all[above[0]].tests, name)
		}
	}
	for _, pkg := range all {
		switch {
		case len(pkg.steps) > 0:
		case pkg.Scripts["test"] != "" && len(pkg.tests) == 0: // it hands over to other packages
		case pkg.uses("vitest"):
			pkg.steps = []string{"vitest"}
		case pkg.uses("jest"):
			pkg.steps = []string{"jest"}
		case len(p.containing(pkg.tests, nodeTestImport())) > 0:
			pkg.steps = []string{"node --test"}
		}
	}
	return all
}

var nodeTestImport = lazy.Regexp(`["']node:test["']`)

// above lists the packages that hold a file, nearest first.
func (all scriptPackages) above(name string) []string {
	return slices.DeleteFunc(lint.Parents(name), func(dir string) bool { return all[dir] == nil })
}

// runnerOf gives the nearest package above a file that runs tests, or "".
func (all scriptPackages) runnerOf(name string) string {
	for _, dir := range all.above(name) {
		if len(all[dir].steps) > 0 {
			return dir
		}
	}
	return ""
}

// spread marks the packages that depend on those which were hit. For each it gives
// the steps that first build what it imports, since an earlier build would hide the changes.
func (all scriptPackages) spread(tree lint.Tree, hit map[string]bool) (builds map[string][]string) {
	dirs, users := slices.Sorted(maps.Keys(all)), map[string][]string{}
	for _, dir := range dirs {
		users[dir] = slices.DeleteFunc(slices.Clone(dirs), func(user string) bool { return user == dir || !all[user].uses(all[dir].Name) })
	}
	closeOver(hit, users)
	builds = map[string][]string{}
	for _, dir := range slices.Sorted(maps.Keys(hit)) {
		runner, visited := all.runnerOf(path.Join(dir, "package.json")), map[string]bool{dir: true}
		var visit func(user string)
		visit = func(user string) {
			for _, used := range dirs {
				if !hit[used] || visited[used] || !slices.Contains(users[used], user) {
					continue
				}
				visited[used], all[runner].whole = true, true
				visit(used)
				up := strings.Repeat("../", len(lint.Parents(path.Join(runner, "_")))-1)
				step := "npm run build --prefix '" + path.Join(up, strings.ReplaceAll(used, "'", `'\''`)) + "'"
				if all[used].isBuilt(tree, used) && !slices.Contains(builds[runner], step) {
					builds[runner] = append(builds[runner], step)
				}
			}
		}
		if runner != "" {
			visit(dir)
		}
	}
	return builds
}

var entryPoint = lazy.Regexp(`([\w.-]+)/[\w*./-]+\.[cm]?js\b`)

// isBuilt reports whether a package is imported from a folder that its build script writes.
func (pkg *scriptPackage) isBuilt(tree lint.Tree, dir string) bool {
	entry := entryPoint().FindStringSubmatch(strings.ReplaceAll(string(pkg.Exports)+" "+pkg.Main, "./", ""))
	return pkg.Scripts["build"] != "" && entry != nil && !lint.HasFolder(tree, path.Join(dir, entry[1]))
}

// relatedFiles gives the files whose importers are to be tested, or nil for all tests.
func (p Project) relatedFiles(dir string, pkg *scriptPackage) (files []string) {
	for _, name := range slices.Concat(pkg.changed, p.containing(pkg.tests, loadsUnseen())) {
		files = append(files, under(dir, name))
	}
	if pkg.whole || len(files) > maxNamed {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}
