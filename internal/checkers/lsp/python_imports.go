package lsp

import (
	"cmp"
	"path"
	"strings"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// pythonImports takes every import in a text, however deep, to bind a name of the module.
func pythonImports(file, text string) (list []binding) {
	for _, imported := range lang.Of(file).Imports(text) {
		key, local := moduleKey(file, imported.Path), cmp.Or(imported.Alias, imported.Name)
		switch imported.Name {
		case "":
			top, _, _ := strings.Cut(imported.Path, ".")
			for _, module := range upward(key) {
				list = append(list, binding{key: module, local: cmp.Or(local, top)})
			}
			continue
		case "*":
			list = append(list, binding{key: key})
		default:
			list = append(list, binding{key, imported.Name, local}, binding{key: path.Join(key, imported.Name), local: local})
		}
		// A package gains its submodule as a name by importing from it.
		if path.Base(stem(file)) == "__init__" {
			for _, sub := range upward(key) {
				if path.Base(path.Dir(sub)) == path.Base(path.Dir(file)) {
					list = append(list, binding{key: sub, local: path.Base(sub)})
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

// pythonKeys lets any folder be the root of imports.
func pythonKeys(file string) []string {
	module := strings.ReplaceAll(stem(file), "-stubs/", "/")
	if path.Base(module) == "__init__" {
		module = path.Dir(module)
	}
	return pathKeys(module)
}

// shadowsPython holds if the importer's project has a module of that name, and the file is in another project.
func shadowsPython(x *index, importer, file, key string) bool {
	home := path.Dir(x.project(importer))
	top, _, _ := strings.Cut(key, "/")
	has := func(name string) bool {
		return lint.Has(x.tree, path.Join(home, name)) || lint.Has(x.tree, path.Join(home, "src", name))
	}
	return top != "" && !within(home, file) && (has(key+".py") || has(top+"/__init__.py"))
}
