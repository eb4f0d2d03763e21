package lsp

import (
	"path"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/lint"
)

// An alias is an entry of compilerOptions.paths. Each side may have a star.
type alias struct{ pattern, target string }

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
				target = path.Clean(outline.LeadingFolders().ReplaceAllString(target, ""))
				aliases[alias{outline.Stem(pattern), outline.Stem(target)}] = true
			}
		}
	}
	return func(file string) []string {
		own := outline.LastName(file)
		keys, entry := append(outline.PathKeys(outline.Stem(file)), outline.SubpathKey+"/"+own), entries[own] || entries[anyEntry]
		if own == scriptFront {
			keys = append(keys, outline.PathKeys(path.Dir(file))...)
		}
		if entry {
			keys = append(keys, outline.SubpathKey)
		}
		for _, folder := range lint.Parents(file) {
			if name, ok := packages[folder]; ok {
				keys = append(keys, outline.PackageKey(name)+"/"+own)
				if entry {
					keys = append(append(keys, outline.PackageKey(name)), outline.PathKeys(folder)...)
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

// entries has the names of the files that a package.json leads to. Their folders
// and extensions are left out, since those change between a source and its output.
type entries map[string]bool

// anyEntry is set if a pattern such as "./icon-*" leads to files of other names than the import's.
const anyEntry = "/"

var jsonString = lazy.Regexp(`"([^"]*)"(:?)`)

func (e entries) add(manifest []byte) {
	settings, _ := typescriptSettings("package.json", manifest) // A malformed file leads nowhere.
	for _, m := range jsonString().FindAllStringSubmatch(settings, -1) {
		if name := outline.LastName(m[1]); name != "*" && strings.Contains(name, "*") {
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
