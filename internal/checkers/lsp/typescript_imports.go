package lsp

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"squiggle/lint"
)

// An alias is an entry of compilerOptions.paths. Each side may have a star.
type alias struct{ pattern, target string }

var leadingFolders = regexp.MustCompile(`^(\$\{configDir\}/|\.\.?/)+`)

// scriptKeys does not work out which configuration applies to an importer. A file
// answers to every alias that fits the end of its path. Through its package it answers
// to imports that end in its own name, and if it may be an entry, to all others.
func scriptKeys(tree lint.Tree, configs []string) func(string) []string {
	aliases, packages, entries := map[alias]bool{}, map[string]string{}, entries{scriptFront: true, "main": true}
	for _, file := range configs {
		var config struct {
			Name            string
			CompilerOptions struct{ Paths map[string][]string }
		}
		text := readAny(tree, file)
		if decodeLoosely(text, &config) != nil {
			continue
		}
		if path.Base(file) == "package.json" {
			packages[path.Dir(file)] = config.Name
			entries.add(text)
		}
		for pattern, targets := range config.CompilerOptions.Paths {
			for _, target := range targets {
				aliases[alias{stem(pattern), stem(path.Clean(leadingFolders.ReplaceAllString(target, "")))}] = true
			}
		}
	}
	return func(file string) []string {
		own := lastName(file)
		keys, entry := append(pathKeys(stem(file)), subpathKey+"/"+own), entries[own] || entries[anyEntry]
		if own == scriptFront {
			keys = append(keys, pathKeys(path.Dir(file))...)
		}
		if entry {
			keys = append(keys, subpathKey)
		}
		for _, folder := range lint.Parents(file) {
			if name, ok := packages[folder]; ok {
				keys = append(keys, packageKey(name)+"/"+own)
				if entry {
					keys = append(append(keys, packageKey(name)), pathKeys(folder)...)
				}
				if name != "" {
					break
				}
			}
		}
		for _, key := range keys {
			for a := range aliases {
				if name, ok := a.name(key); ok {
					keys = append(keys, name)
				}
			}
		}
		return keys
	}
}

// scriptFront is the module that stands for its folder.
const scriptFront = "index"

// lastName gives the name of the file that a path or an import ends in.
func lastName(module string) string { return strings.TrimPrefix(path.Base(stem(module)), "#") }

// entries has the names of the files that a package.json leads to. Their folders
// and extensions are left out, since those change between a source and its output.
type entries map[string]bool

// anyEntry is set if a pattern such as "./icon-*" leads to files of other names than the import's.
const anyEntry = "/"

var jsonString = regexp.MustCompile(`"([^"]*)"(:?)`)

func (e entries) add(manifest []byte) {
	settings, _ := typescriptSettings("package.json", manifest) // A malformed file leads nowhere.
	for _, m := range jsonString.FindAllStringSubmatch(settings, -1) {
		if name := lastName(m[1]); name != "*" && strings.Contains(name, "*") {
			e[anyEntry] = true
		} else if isKey := m[2] != ""; !isKey && path.Base(m[1]) != "package.json" {
			e[name] = true
		}
	}
}

// name gives the import that an alias leads to a path.
func (a alias) name(module string) (string, bool) {
	before, after, wild := strings.Cut(a.target, "*")
	if !wild {
		return a.pattern, module == a.target
	}
	rest, starts := strings.CutPrefix(module, before)
	rest, ends := strings.CutSuffix(rest, after)
	return strings.Replace(a.pattern, "*", rest, 1), starts && ends
}

// subpathKey is for imports that start with #, which a package may lead anywhere.
const subpathKey = "#"

func packageKey(name string) string { return "package:" + name }

// specifierKeys gives the keys that an import in a file may mean.
func specifierKeys(file, specifier string) []string {
	if strings.HasPrefix(specifier, ".") && strings.Trim(strings.Split(specifier, "/")[0], ".") == "" {
		module := path.Join("/", path.Dir(file), specifier)
		return slices.Compact([]string{module, stem(module)})
	}
	if strings.HasPrefix(specifier, "#") {
		return slices.Compact([]string{specifier, stem(specifier), subpathKey, subpathKey + "/" + lastName(specifier)})
	}
	parts := strings.Split(specifier, "/")
	name := parts[0]
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	return slices.Compact([]string{specifier, stem(specifier), packageKey(name), packageKey(name) + "/" + lastName(specifier)})
}
