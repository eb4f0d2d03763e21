package lsp

import (
	"cmp"
	"path"
	"strings"
)

// pythonImports takes every import, however deep, to bind a name of the module.
func pythonImports(file string, lines []tokens) (list []binding) {
	for _, line := range lines {
		for i, t := range line {
			if t.text != "import" {
				continue
			}
			from := i - 1
			for from >= 0 && !line[from].in("from ; :") {
				from--
			}
			if line.at(from).text == "from" {
				list = append(list, fromBindings(file, dotted(line[from+1:i]), importItems(line[i+1:]))...)
				continue
			}
			for _, item := range importItems(line[i+1:]) {
				top, _, _ := strings.Cut(item.remote, ".")
				for _, module := range upward(moduleKey(file, item.remote)) {
					list = append(list, binding{key: module, local: cmp.Or(item.local, top)})
				}
			}
		}
	}
	return list
}

func fromBindings(file, module string, items []clauseItem) (list []binding) {
	key := moduleKey(file, module)
	for _, item := range items {
		if local := cmp.Or(item.local, item.remote); local == "*" {
			list = append(list, binding{key: key})
		} else {
			list = append(list, binding{key, item.remote, local}, binding{key: path.Join(key, item.remote), local: local})
		}
	}
	// A package gains its submodule as a name by importing from it.
	if path.Base(stem(file)) == "__init__" {
		for _, sub := range upward(key) {
			if path.Base(path.Dir(sub)) == path.Base(path.Dir(file)) {
				list = append(list, binding{key: sub, local: path.Base(sub)})
			}
		}
	}
	return list
}

// importItems reads `a.b as c, d`. Local is empty where there is no `as`.
func importItems(list tokens) (items []clauseItem) {
	start := 0
	for i := 0; i <= len(list); i++ {
		if i < len(list) && !list[i].in("( ) , ;") && list[i].text[0] != '#' {
			continue
		}
		if part := list[start:i]; part.at(len(part)-2).text == "as" {
			items = append(items, clauseItem{remote: dotted(part[:len(part)-2]), local: part[len(part)-1].text})
		} else if len(part) > 0 {
			items = append(items, clauseItem{remote: dotted(part)})
		}
		start = i + 1
		if list.at(i).text == ";" {
			break
		}
	}
	return items
}

func dotted(list tokens) string { return strings.ReplaceAll(list.String(), " ", "") }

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
