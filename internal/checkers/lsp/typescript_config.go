package lsp

import (
	"bytes"
	"encoding/json"
	"path"
	"strings"

	"github.com/tailscale/hujson"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

// A tsconfig has the parts of a tsconfig.json that decide what is checked and how.
type tsconfig struct {
	CompilerOptions, VueCompilerOptions, Extends, Files, Include, Exclude, References json.RawMessage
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
	return buildID().ReplaceAllString(string(text), ""), err
}

// buildID matches the random name in the configuration that Nuxt 3 generates.
var buildID = lazy.Regexp(`manifest/meta/[\w-]+`)

// untypedScripts tells the files that no configuration can have type-checked.
// One that extends another may get checkJs from a package, and a malformed one may say anything.
func untypedScripts(r *run) func(string) bool {
	x := r.index
	var configured, checksJS bool
	for file, settings := range x.configs {
		if path.Base(file) != "package.json" {
			configured = true
			checksJS = checksJS || strings.Contains(settings, `"checkJs":true`) || !strings.Contains(settings, `"Extends":null`)
		}
	}
	return func(file string) bool {
		if !configured || checksJS || !strings.HasPrefix(x.lang.id(file), "javascript") {
			return !configured
		}
		text, err := x.tree.Read(file)
		return err == nil && !bytes.Contains(text, []byte("@ts-check"))
	}
}

// configuredEntry gives the nearest configuration above a file, and the entry of its folder that is or holds the file.
// Both are empty if there is none.
func configuredEntry(tree lint.Tree, file string, names ...string) (config, entry string) {
	found, ok := lint.Nearest(tree, path.Dir(file), names...)
	if !ok {
		return "", ""
	}
	for entry = file; path.Dir(entry) != path.Dir(found.Path); {
		entry = path.Dir(entry)
	}
	return found.Path, entry
}

// neighbours lists a few of a file's dependents, each from another area, since a configuration
// may include one area and not the next. Those that no configuration is above are of no use.
func (x *index) neighbours(file string) (files []string) {
	own, seen := x.area(file), fileSet{}
	var nearby []string
	for _, other := range x.dependents(file).sorted() {
		area := x.area(other)
		if x.included[other] || other == file || area == "" || seen[area] {
			continue
		}
		seen[area] = true
		if area == own {
			nearby = []string{other}
		} else if len(files) < 3 {
			files = append(files, other)
		}
	}
	return append(files, nearby...)
}

// area gives the entry that holds a file in the folder of the nearest configuration, or "".
func (x *index) area(file string) string {
	_, entry := configuredEntry(x.tree, file, "tsconfig.json", "jsconfig.json")
	return entry
}
