package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/internal/buildtool"
	"squiggle/internal/fspath"
	"squiggle/internal/linemap"
	"squiggle/internal/words"
	"squiggle/lint"
)

var python = &language{
	input: func(file string) bool {
		return path.Base(file) == pytestFile || buildtool.Python.Lists(file) || extensible().MatchString(file)
	},
	ecosystem: buildtool.Python,
	settings:  pythonSettings,
	locate:    locatePython,
	installed: installedPackages,
	outline:   outline.Python,
	keys:      func(lint.Tree, []string) func(string) []string { return outline.PythonKeys },
	indexed:   indexModule,
	spared:    sparedPython,
	lost:      lostDeclarations,
	shadows:   shadowsPython,
	conclude:  concludePython,
	surveyed:  append([]string{"setup.py", "requirements.txt", "manage.py"}, pythonProjects...),
	naming:    pythonNaming,
	copyable:  true,
}

var pythonProjects = []string{"pyrightconfig.json", "ty.toml", "pyproject.toml", "setup.cfg"}

func locatePython(site lint.Site, tree lint.Tree, folder string) (*spec, error) {
	project := findPythonProject(tree, folder)
	env := cmp.Or(project.environment(site, tree), buildtool.PythonEnvironment(site, tree.Root(), folder))
	pyright, noPyright := findPyright(site, project, env)
	if noPyright != nil && project.pyright != nil && project.pyright.isBased {
		return nil, noPyright
	}
	ty, noTy := site.Require(project.root, "ty", noPyright)
	hasPyright, hasTy := noPyright == nil, ty != ""
	var r *spec
	var settings *scope
	switch {
	case hasTy && (!hasPyright || project.ty != nil && project.pyright == nil):
		r, settings = tySpec(ty, project, env), project.ty
	case hasPyright:
		r, settings = pyrightSpec(pyright, project, env), project.pyright
	default:
		return nil, noTy
	}
	r.root, r.variant = project.root, strings.Join(append([]string{env}, project.paths...), "\x00")
	whole, exact := settings.orDefault(project.root), settings.checkedBy(project.root)
	r.exact, r.stamp = exact, project.stamp
	if r.tool == basedpyright && settings != nil && settings.failsOnWarnings() {
		whole.warningsFail = true
	}
	if env != "" && settings != nil && path.Base(env) == settings.Venv && !slices.Contains(buildtool.OwnEnvironments(filepath.Dir(env)), env) {
		r.stamp += fmt.Sprint(mapped(buildtool.SitePackages(env), modified)) // No scan looks there.
	}
	r.excludes, r.pull, r.suppresses = whole.excludes, pullPython(env, exact, whole.warningsFail), suppressPython(site, whole, exact)
	r.relocate = func(r *spec, from, to string) {
		r.env = append(slices.Clip(r.env), searchPath(slices.Concat(project.paths, editableFolders(env, from, to)))...)
	}
	if env == "" {
		r.missingDeps, r.needsDeps = buildtool.NoPythonEnvironment, project.needsDeps
	}
	return r, nil
}

const basedpyright = "basedpyright"

// findPyright prefers basedpyright where the settings are its own, or where the project's environment has it.
func findPyright(site lint.Site, project pythonProject, env string) (string, error) {
	find := func(tool string, missing error) (string, error) {
		return site.Require(project.root, tool+"-langserver", missing)
	}
	if project.pyright != nil {
		based, err := find(basedpyright, lint.Missing{Text: "basedpyright is not installed", Help: "run `pip install basedpyright`"})
		if project.pyright.isBased || err == nil && env != "" && fspath.Within(based, env) {
			return based, err
		}
	}
	missing := lint.Missing{Text: "neither pyright nor ty is installed", Help: "run `npm install --global pyright` or `pip install ty`"}
	program, err := find("pyright", missing)
	if err != nil && project.pyright == nil { // Its defaults are not those that the settings rest on.
		return find(basedpyright, err)
	}
	return program, err
}

// pullPython takes all that a server says of the files that the project has it check, and sifts the rest,
// and those that rest on a package which is not installed.
func pullPython(env string, exact func(file string) bool, warningsFail bool) func(context.Context, *server, string) (answer, error) {
	return func(ctx context.Context, s *server, file string) (answer, error) {
		a, err := pullDocument(ctx, s, file)
		isExact := exact(file)
		defer func() {
			isPyrights := func(d diagnostic) bool { return !strings.HasSuffix(string(d.Code), ")") }
			if err == nil && !slices.ContainsFunc(a.items, isPyrights) && len(s.lang.differences(s.known.tree, s.tree)) == 0 {
				delete(s.failing, file)
			}
		}()
		for _, d := range a.items {
			if strings.HasPrefix(d.Message, "Code is not analyzed") { // pyright's hint for the branch of another platform or version
				a.inactive = append(a.inactive, linemap.Span{From: d.Range.Start.Line + 1, To: d.Range.End.Line + 2})
			}
		}
		a.items = filter(a.items, func(d diagnostic) bool {
			return d.Severity <= severityError || d.Severity == severityWarning && warningsFail && isExact
		})
		if err != nil || len(a.items) == 0 && (env != "" || !isExact) {
			return a, err
		}
		f := newSifter(s, file)
		f.exact = isExact
		if env == "" || isExact || slices.ContainsFunc(a.items, func(d diagnostic) bool { return unresolvedTop(d) != "" }) {
			a.partial = f.findUninstalled(ctx, env, a.items)
		}
		for i, d := range a.items {
			a.items[i].Severity, a.items[i].above = severityError, f.above(d)
			if isExact && d.Code != "" {
				a.items[i].Message = words.Line(oneLine(d.Message), maxMessage-50) + " (" + s.tool + " " + string(d.Code) + ")"
			}
		}
		if env != "" { // With none, needsDeps decides.
			a.items = filter(a.items, func(d diagnostic) bool { return !f.uninstalled[unresolvedTop(d)] })
		}
		if !isExact || f.partial {
			a.items = f.sift(ctx, a.items)
		}
		return a, err
	}
}

func pyrightSpec(program string, project pythonProject, env string) *spec {
	settings := `{"analysis": {"autoSearchPaths": true, "diagnosticMode": "openFilesOnly"`
	if project.paths != nil {
		paths, _ := json.Marshal(project.paths)
		settings += `, "extraPaths": ` + string(paths)
	}
	settings += "}"
	if env != "" {
		settings += `, "pythonPath": ` + quote(buildtool.Interpreter(env))
	}
	return &spec{
		tool: strings.TrimSuffix(outline.Stem(filepath.Base(program)), "-langserver"), argv: []string{program, "--stdio"},
		settings: map[string]string{"python": settings + "}", basedpyright: settings + "}"}, listed: sourcesListed,
		classify: classifyPyright, watches: project.pyright.orDefault(project.root).covers,
		unsteady: restsOnTypes, settle: settlePyright,
	}
}

// sourcesListed matches what pyright logs once it knows the project's files. One that it meets earlier, by an import through an
// editable install, is a library's to it for good, and gets no errors.
var sourcesListed = lazy.Regexp(`"(?:Found \d+|No) source file`)

func tySpec(program string, project pythonProject, env string) *spec {
	r := &spec{tool: "ty", argv: []string{program, "server"}, classify: classifyTy, env: searchPath(project.paths)}
	r.watches = func(file string) bool { return within(project.root, file) }
	if project.ty == nil { // Otherwise it passes over the branches for other platforms, and does not say so.
		r.options = `{"configuration": {"environment": {"python-platform": "all"}}}`
	}
	if env != "" {
		r.env = append(r.env, "VIRTUAL_ENV="+env)
	}
	return r
}

func installedPackages(site lint.Site, dir string) (list []string) {
	envs := buildtool.OwnEnvironments(dir)
	if dir == site.Present().Root() {
		envs = append(envs, buildtool.ActiveEnvironments(site)...)
	}
	for _, env := range envs {
		list = append(list, buildtool.SitePackages(env)...)
	}
	return list
}

// editableFolders says where a copy of a workspace has the packages that are installed from it.
func editableFolders(env, from, to string) []string {
	if env == "" {
		return nil
	}
	var dirs []string
	for _, packages := range buildtool.SitePackages(env) {
		entries, _ := os.ReadDir(packages)
		for _, e := range entries {
			if path.Ext(e.Name()) != ".pth" {
				continue
			}
			text, _ := os.ReadFile(filepath.Join(packages, e.Name()))
			for line := range strings.Lines(string(text)) {
				if inside, ok := fspath.Rel(from, strings.TrimSpace(line)); ok {
					dirs = append(dirs, absolute(to, inside))
				}
			}
		}
	}
	return dirs
}

// Pyright names no rule for its parser's errors, nor for a few of its checker's.
var pyrightSyntax = lazy.Regexp(`(?i)^(expected|unexpected|unindent|inconsistent|invalid (character|[a-z ]*number)|` +
	`statements must|try statement)|was not closed|unterminated`)

func classifyPyright(d *lint.Diagnostic) bool {
	if d.Code == "" {
		d.Code = "error"
		if pyrightSyntax().MatchString(d.Message) {
			d.Kind, d.Code = lint.Syntax, "syntax"
		}
	}
	d.Unused = slices.Contains([]string{"reportUnusedImport", "reportUnusedVariable", "reportUnusedFunction", "reportUnusedClass"}, d.Code)
	return true
}

func classifyTy(d *lint.Diagnostic) bool {
	if d.Code == "invalid-syntax" {
		d.Kind = lint.Syntax
	}
	return true
}
