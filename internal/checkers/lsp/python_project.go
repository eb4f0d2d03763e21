package lsp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"squiggle/internal/buildtool"
	"squiggle/internal/checkers/invocation"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// A pythonProject is a root, and the scope of each tool that is configured there.
type pythonProject struct {
	root        string
	pyright, ty *scope
	// stamp has the settings that are outside the project's own file: those that it extends, and its commands.
	stamp string
	// paths are where pytest seeks imports, relative to root. A tool that is configured has its own.
	paths []string
}

// A scope is the files that a tool is set to check. Its patterns are relative to root.
type scope struct {
	root                     string
	Include, Exclude, Ignore []string
	// commanded are the paths that the project's commands give it.
	commanded    []string
	warningsFail bool
	pyrightOptions
}

// pyrightOptions are the further settings of pyright, and of its fork basedpyright, that bear on how it is run.
type pyrightOptions struct {
	Extends, VenvPath, Venv, TypeCheckingMode string
	FailOnWarnings                            *bool
	isBased                                   bool
}

type tyConfig struct {
	Src      scope
	Terminal struct {
		ErrorOnWarning bool `toml:"error-on-warning"`
	}
}

// findPythonProject prefers a folder that configures a checker to a nearer one
// that is only a package, as the members of a workspace are.
func findPythonProject(tree lint.Tree, folder string) pythonProject {
	for _, above := range upward(folder) {
		if p := readPythonProject(tree, above); p.pyright != nil || p.ty != nil {
			return p.withCommands(tree)
		}
	}
	nearest, _ := lint.Nearest(tree, folder, append([]string{"setup.py"}, pythonProjects...)...)
	root := path.Dir(nearest.Path)
	// A module that happens to be called setup.py marks no project.
	for root != "." && lint.Has(tree, path.Join(root, "__init__.py")) {
		root = path.Dir(root)
	}
	p := pythonProject{root: root}.withCommands(tree)
	if inner := path.Join(folder, "_"); !p.pyright.checkedBy(root)(inner) && !p.ty.checkedBy(root)(inner) {
		p.paths = pytestRoots(tree, root, folder)
	}
	return p
}

// withCommands adds what the project's own commands say. To run a tool is to configure it.
func (p pythonProject) withCommands(tree lint.Tree) pythonProject {
	complete := func(s *scope, tool string) *scope {
		usage := invocation.Find(tree, p.root, tool)
		if s == nil && !usage.Found {
			return nil
		}
		s = cmp.Or(s, &scope{})
		s.commanded = usage.Paths
		s.warningsFail = s.warningsFail || slices.Contains(usage.Flags, "--warnings") || slices.Contains(usage.Flags, "--error-on-warning")
		p.stamp += fmt.Sprintln(tool, s.commanded, s.warningsFail)
		return s
	}
	p.pyright, p.ty = complete(p.pyright, "pyright"), complete(p.ty, "ty")
	return p
}

// readPythonProject takes a malformed file to configure nothing; the server says the rest.
func readPythonProject(tree lint.Tree, folder string) pythonProject {
	p, shared := pythonProject{root: folder}, readTools(tree, path.Join(folder, "pyproject.toml"))
	p.pyright = shared.pyright()
	if config := path.Join(folder, "pyrightconfig.json"); lint.Has(tree, config) {
		p.pyright = readPyright(tree, config)
	}
	if p.pyright != nil {
		p.stamp = p.pyright.inherit(tree, folder)
	}
	ty := shared.Ty
	if text, err := tree.Read(path.Join(folder, "ty.toml")); err == nil {
		ty = &tyConfig{}
		_ = toml.Unmarshal(bytes.TrimPrefix(text, byteOrderMark), ty)
	}
	if ty != nil {
		p.ty, ty.Src.warningsFail = &ty.Src, ty.Terminal.ErrorOnWarning
	}
	return p
}

// pythonTools are the tables of a pyproject.toml.
type pythonTools struct {
	Pyright, Basedpyright *scope
	Ty                    *tyConfig
}

func readTools(tree lint.Tree, file string) pythonTools {
	var manifest struct{ Tool pythonTools }
	text, _ := tree.Read(file)
	_ = toml.Unmarshal(bytes.TrimPrefix(text, byteOrderMark), &manifest)
	return manifest.Tool
}

func (t pythonTools) pyright() *scope {
	if t.Basedpyright != nil {
		t.Basedpyright.isBased = true
	}
	return cmp.Or(t.Basedpyright, t.Pyright)
}

func readPyright(tree lint.Tree, file string) *scope {
	s := &scope{}
	if path.Ext(file) == ".toml" {
		return cmp.Or(readTools(tree, file).pyright(), s)
	}
	text, _ := tree.Read(file)
	_ = decodeLoosely(text, s)
	return s
}

// inherit fills in pyright's settings from the files that they extend, and gives the texts of those.
func (s *scope) inherit(tree lint.Tree, root string) (texts string) {
	seen := fileSet{}
	for from, next := ".", s.Extends; next != "" && grow(seen, []string{path.Join(from, next)}); {
		file := path.Join(root, from, next)
		base := readPyright(tree, file)
		text, _ := tree.Read(file)
		texts, from, next = texts+string(text), path.Dir(path.Join(from, next)), base.Extends
		for own, inherited := range map[*[]string][]string{&s.Include: base.Include, &s.Exclude: base.Exclude, &s.Ignore: base.Ignore} {
			if *own == nil && inherited != nil {
				*own = mapped(inherited, func(pattern string) string { return patternFrom(root, from, pattern) })
			}
		}
		if s.VenvPath == "" && base.VenvPath != "" {
			if s.VenvPath = base.VenvPath; !filepath.IsAbs(s.VenvPath) {
				s.VenvPath = path.Join(from, s.VenvPath)
			}
		}
		s.Venv, s.TypeCheckingMode = cmp.Or(s.Venv, base.Venv), cmp.Or(s.TypeCheckingMode, base.TypeCheckingMode)
		s.FailOnWarnings = cmp.Or(s.FailOnWarnings, base.FailOnWarnings)
	}
	return texts
}

// patternFrom makes a pattern of another folder, which is given from root, one of root.
func patternFrom(root, folder, pattern string) string {
	if strings.HasPrefix(pattern, "**") && within(path.Join(root, folder), root) {
		return pattern
	}
	moved, _ := filepath.Rel(root, path.Join(root, folder, pattern))
	return filepath.ToSlash(moved)
}

// failsOnWarnings is what basedpyright does, by default in its stricter modes.
func (o pyrightOptions) failsOnWarnings() bool {
	if o.FailOnWarnings != nil {
		return *o.FailOnWarnings
	}
	return slices.Contains([]string{"", "recommended", "all"}, o.TypeCheckingMode)
}

// environment gives the one that pyright's settings name, or "".
func (p pythonProject) environment(site lint.Site, tree lint.Tree) string {
	if p.pyright == nil || p.pyright.Venv == "" {
		return ""
	}
	env := filepath.Join(p.pyright.VenvPath, p.pyright.Venv)
	if !filepath.IsAbs(env) {
		env = filepath.Join(absolute(tree.Root(), p.root), env)
	}
	if python := buildtool.Interpreter(env); !exists(python) || !site.MayRun(python) {
		return ""
	}
	return env
}

// extensible matches the files that pyright's settings are likely to extend.
var extensible = lazy.Regexp(`(?:(?:^|/)base|pyright[^/]*)\.(?:json|toml)$`)

var pythonFloor = lazy.Regexp(`(?m)^requires-python\s*=.*?[>~=]=\s*(3\.\d+)`)

// oldestPython gives the minor version that a project requires, or 0.
func oldestPython(tree lint.Tree, root string) int {
	text, _ := tree.Read(path.Join(root, "pyproject.toml"))
	if m := pythonFloor().FindSubmatch(text); m != nil {
		return minor(string(m[1]))
	}
	return 0
}

func minor(version string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(version, "3."))
	return n
}

// templateFolders matches those of Cookiecutter and Copier, whose files are not yet Python.
const templateFolders = `**/*\{\{*`

// orDefault completes a scope, which may be nil.
func (s *scope) orDefault(root string) scope {
	whole := scope{root: root, Include: []string{"."}, Exclude: []string{"venv", templateFolders}}
	if s != nil && len(s.Include) > 0 {
		whole.Include = s.Include
	}
	if s != nil {
		whole.Exclude, whole.Ignore, whole.warningsFail = append(whole.Exclude, s.Exclude...), s.Ignore, s.warningsFail
	}
	return whole
}

// covers is needed because servers check whatever is opened, in scope or not.
func (s scope) covers(file string) bool {
	return s.matches(file, s.Include...) && !s.matches(file, s.Exclude...) && !s.matches(file, "**/.*")
}

// excludes holds for a file that may be broken on purpose. One that is only hidden or not included is meant to run.
func (s scope) excludes(file string) bool {
	return s.matches(file, s.Exclude...) || s.matches(file, s.Ignore...) || !s.covers(file) && sampleFolder().MatchString(file)
}

// checkedBy tells the files that a project has a tool check, by its settings or else by its commands. With neither there are none.
func (s *scope) checkedBy(root string) func(file string) bool {
	switch {
	case s == nil:
		return func(string) bool { return false }
	case len(s.Include) > 0:
		return s.orDefault(root).covers
	}
	return (&scope{Include: s.commanded}).orDefault(root).covers
}

// matches reports whether a pattern fits a file of the project, or a folder above it.
func (s scope) matches(file string, patterns ...string) bool {
	names := upward(strings.TrimPrefix(file, s.root+"/"))
	return within(s.root, file) && slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = path.Clean(strings.TrimPrefix(pattern, "/"))
		return pattern == "." || slices.ContainsFunc(names, func(name string) bool {
			return name != "." && doublestar.MatchUnvalidated(pattern, name)
		})
	})
}

// pythonSettings leaves out the parts of a project file that are for other tools.
func pythonSettings(file string, text []byte) (string, error) {
	var parts struct {
		Project struct {
			RequiresPython string `toml:"requires-python"`
		}
		// Tool's tables are only compared, so their shape is of no interest.
		Tool struct{ Pyright, Basedpyright, Ty any }
	}
	switch path.Base(file) {
	case "pyproject.toml":
		if err := toml.Unmarshal(bytes.TrimPrefix(text, byteOrderMark), &parts); err != nil {
			return "", err
		}
		settings, err := json.Marshal(parts)
		return string(settings) + strings.Join(pytestFolders(text), " "), err
	case "setup.cfg":
		return "=" + strings.Join(pytestFolders(text), " "), nil
	case pytestFile:
		return strings.Join(pytestFolders(text), " "), nil
	case "pyrightconfig.json":
		return "=" + string(text), decodeLoosely(text, &scope{})
	case "ty.toml":
		return "=" + string(text), toml.Unmarshal(text, &tyConfig{})
	}
	if extensible().MatchString(file) {
		return "=" + string(text), nil
	}
	return "", nil
}

const pytestFile = "pytest.ini"

var (
	// pytestPath matches the setting as a TOML array, or as a value that may go on in indented lines.
	pytestPath = lazy.Regexp(`(?m)^pythonpath[ \t]*=[ \t]*(\[[^\]]*|.*(?:\n[ \t]+\S.*)*)`)
	pathWord   = lazy.Regexp(`#.*|[^\s\[,"']+`)
)

// pytestFolders gives the folders that one of pytest's settings files adds to the path of imports.
func pytestFolders(text []byte) []string {
	m := pytestPath().FindSubmatch(text)
	if m == nil {
		return nil
	}
	return filter(pathWord().FindAllString(string(m[1]), -1), func(word string) bool { return !strings.HasPrefix(word, "#") })
}

// pytestRoots gives those that apply in a folder of a project, relative to the project's root.
func pytestRoots(tree lint.Tree, root, folder string) (roots []string) {
	home := root
	if found, ok := lint.Nearest(tree, folder, pytestFile); ok && within(root, found.Path) {
		home = path.Dir(found.Path)
	}
	inner, _ := filepath.Rel(root, home)
	for _, name := range []string{pytestFile, "pyproject.toml", "setup.cfg"} {
		text, _ := tree.Read(path.Join(home, name))
		for _, added := range pytestFolders(text) {
			roots = append(roots, path.Join(filepath.ToSlash(inner), added))
		}
		if roots != nil {
			break
		}
	}
	return roots
}

// searchPath makes the variable that has imports sought in some folders, if there are any.
func searchPath(dirs []string) []string {
	if len(dirs) == 0 {
		return nil
	}
	return []string{"PYTHONPATH=" + strings.Join(dirs, string(filepath.ListSeparator))}
}
