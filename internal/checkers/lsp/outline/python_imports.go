package outline

import (
	"cmp"
	"path"
	"strings"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// pythonImports takes every import in a text, however deep, to bind a name of the module.
func pythonImports(file, text string) (list []Binding) {
	for _, imported := range lang.Of(file).Imports(text) {
		key, local := moduleKey(file, imported.Path), cmp.Or(imported.Alias, imported.Name)
		switch imported.Name {
		case "":
			top, _, _ := strings.Cut(imported.Path, ".")
			for _, module := range lint.Parents(key + "/_") {
				list = append(list, Binding{Key: module, Local: cmp.Or(local, top)})
			}
			continue
		case "*":
			list = append(list, Binding{Key: key})
		default:
			list = append(list, Binding{key, imported.Name, local}, Binding{Key: path.Join(key, imported.Name), Local: local})
		}
		// A package gains its submodule as a name by importing from it.
		if path.Base(Stem(file)) == "__init__" {
			for _, sub := range lint.Parents(key + "/_") {
				if path.Base(path.Dir(sub)) == path.Base(path.Dir(file)) {
					list = append(list, Binding{Key: sub, Local: path.Base(sub)})
				}
			}
		}
	}
	return list
}

// moduleKey gives the key of a dotted name, which may be relative to a file.
func moduleKey(file, module string) string {
	name := strings.TrimLeft(module, ".")
	key := strings.ReplaceAll(name, ".", "/")
	if dots := len(module) - len(name); dots > 0 {
		return path.Join("/", file, strings.Repeat("../", dots), key)
	}
	return key
}

// PythonKeys lets any folder be the root of imports.
func PythonKeys(file string) []string {
	module := strings.ReplaceAll(Stem(file), "-stubs/", "/")
	if path.Base(module) == "__init__" {
		module = path.Dir(module)
	}
	return PathKeys(module)
}
