package lsp

import (
	"bytes"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"squiggle/internal/checkers/invocation"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// A pythonProject is a root, and the scope of each tool that is configured there.
type pythonProject struct {
	root        string
	pyright, ty *scope
	// paths are where pytest seeks imports, relative to root. A tool that is configured has its own.
	paths []string
}

// A scope is the files that a tool is set to check. Its patterns are relative to root.
type scope struct {
	root                     string
	Include, Exclude, Ignore []string
	warningsFail             bool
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
			return p
		}
	}
	nearest, _ := lint.Nearest(tree, folder, append([]string{"setup.py"}, pythonProjects...)...)
	root := path.Dir(nearest.Path)
	// A module that happens to be called setup.py marks no project.
	for root != "." && lint.Has(tree, path.Join(root, "__init__.py")) {
		root = path.Dir(root)
	}
	return pythonProject{root: root, paths: pytestRoots(tree, root, folder)}
}

// readPythonProject takes a malformed file to configure nothing; the server says the rest.
func readPythonProject(tree lint.Tree, folder string) pythonProject {
	read := func(name string) []byte {
		text, _ := tree.Read(path.Join(folder, name))
		return bytes.TrimPrefix(text, byteOrderMark)
	}
	var shared struct {
		Tool struct {
			Pyright *scope
			Ty      *tyConfig
		}
	}
	_ = toml.Unmarshal(read("pyproject.toml"), &shared)
	p, ty := pythonProject{root: folder, pyright: shared.Tool.Pyright}, shared.Tool.Ty
	if lint.Has(tree, path.Join(folder, "pyrightconfig.json")) {
		p.pyright = &scope{}
		_ = decodeLoosely(read("pyrightconfig.json"), p.pyright)
	}
	if lint.Has(tree, path.Join(folder, "ty.toml")) {
		ty = &tyConfig{}
		_ = toml.Unmarshal(read("ty.toml"), ty)
	}
	if ty != nil {
		p.ty, ty.Src.warningsFail = &ty.Src, ty.Terminal.ErrorOnWarning
	}
	return p
}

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

// checkedBy tells the files that a project has a tool check, by its settings or else by its scripts. With no settings there are none.
func (s *scope) checkedBy(tool string, tree lint.Tree, root string) func(file string) bool {
	if s == nil {
		return func(string) bool { return false }
	}
	checked := sync.OnceValue(func() scope {
		if len(s.Include) > 0 {
			return s.orDefault(root)
		}
		return (&scope{Include: invocation.Find(tree, root, tool).Paths}).orDefault(root)
	})
	return func(file string) bool { return checked().covers(file) }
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
		Tool struct{ Pyright, Ty any }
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
