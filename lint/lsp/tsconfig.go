package lsp

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"squiggle/lint"
)

// A tsconfig has the parts of a tsconfig.json that decide what is checked and how.
type tsconfig struct {
	CompilerOptions, Extends, Files, Include, Exclude, References json.RawMessage
}

// A packageManifest has the parts of a package.json that decide where imports lead.
type packageManifest struct {
	Name                                                        string
	Type, Main, Types, Typings, Exports, Imports, TypesVersions json.RawMessage
}

// decodeLoosely reads JSON that may have comments, trailing commas and a byte order mark.
func decodeLoosely(text []byte, into any) error {
	text, err := hujson.Standardize(append(bytes.Clone(bytes.TrimPrefix(text, byteOrderMark)), '\n'))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// typescriptSettings leaves out what cannot matter, such as a package's version
// and scripts. Any JSON file with compiler options may be extended; others are data.
func typescriptSettings(file string, text []byte) (string, error) {
	var into any = &tsconfig{}
	switch base := path.Base(file); {
	case base == "package.json":
		into = &packageManifest{}
	case !strings.HasPrefix(base, "tsconfig") && base != "jsconfig.json" && !bytes.Contains(text, []byte(`"compilerOptions"`)):
		return "", nil
	}
	if len(bytes.TrimSpace(text)) > 0 {
		if err := decodeLoosely(text, into); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(into)
	return string(text), err
}

// An alias is an entry of compilerOptions.paths. Each side may have a star.
type alias struct{ pattern, target string }

var leadingFolders = regexp.MustCompile(`^(\$\{configDir\}/|\.\.?/)+`)

// scriptKeys does not work out which configuration applies to an importer, nor
// where a package's exports lead. A file answers to every alias that fits the
// end of its path, and to the name of its package.
func scriptKeys(tree lint.Tree, configs []string) func(string) []string {
	aliases, packages := map[alias]bool{}, map[string]string{}
	for _, file := range configs {
		var config struct {
			Name            string
			CompilerOptions struct{ Paths map[string][]string }
		}
		if text, err := tree.Read(file); err != nil || decodeLoosely(text, &config) != nil {
			continue
		}
		if path.Base(file) == "package.json" {
			packages[path.Dir(file)] = config.Name
		}
		for pattern, targets := range config.CompilerOptions.Paths {
			for _, target := range targets {
				aliases[alias{stem(pattern), stem(path.Clean(leadingFolders.ReplaceAllString(target, "")))}] = true
			}
		}
	}
	return func(file string) []string {
		keys := append(pathKeys(stem(file)), subpathKey)
		if path.Base(stem(file)) == "index" {
			keys = append(keys, pathKeys(path.Dir(file))...)
		}
		for _, folder := range upward(path.Dir(file)) {
			if name, ok := packages[folder]; ok {
				keys = append(append(keys, packageKey(name)), pathKeys(folder)...)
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
		return []string{subpathKey}
	}
	parts := strings.Split(specifier, "/")
	name := parts[0]
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	return slices.Compact([]string{specifier, stem(specifier), packageKey(name)})
}
