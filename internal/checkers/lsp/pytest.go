package lsp

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"squiggle/lint"
)

const pytestFile = "pytest.ini"

var (
	// pytestPath matches the setting as a TOML array, or as a value that may go on in indented lines.
	pytestPath = regexp.MustCompile(`(?m)^pythonpath[ \t]*=[ \t]*(\[[^\]]*|.*(?:\n[ \t]+\S.*)*)`)
	pathWord   = regexp.MustCompile(`#.*|[^\s\[,"']+`)
)

// pytestFolders gives the folders that one of pytest's settings files adds to the path of imports.
func pytestFolders(text []byte) []string {
	m := pytestPath.FindSubmatch(text)
	if m == nil {
		return nil
	}
	return filter(pathWord.FindAllString(string(m[1]), -1), func(word string) bool { return !strings.HasPrefix(word, "#") })
}

// pytestRoots gives those that apply in a folder of a project, relative to the project's root.
func pytestRoots(tree lint.Tree, root, folder string) (roots []string) {
	home := root
	if found, ok := lint.Nearest(tree, folder, pytestFile); ok && within(root, found.Path) {
		home = path.Dir(found.Path)
	}
	inner, _ := relative(root, home)
	for _, name := range []string{pytestFile, "pyproject.toml", "setup.cfg"} {
		text, _ := tree.Read(path.Join(home, name))
		for _, added := range pytestFolders(text) {
			roots = append(roots, path.Join(inner, added))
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
