package lsp

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// A generator writes types into a hidden folder of a project.
type generator struct {
	// dependency is the package that a project has if it uses the generator.
	dependency, output, command string
	// awaited matches the errors that may only need it run. If it has a group, that is a name which the sources must provide.
	awaited lazy.Pattern
}

var generators = []generator{
	{"nuxt", ".nuxt", "npx nuxt prepare", lazy.Regexp(`^(?:Cannot find name|Property|.* has no exported member) '([\w$]+)'`)},
	// A route, plugin, layout, middleware or setting that Nuxt has not seen. What is named e or err is a caught error.
	{"nuxt", ".nuxt", "npx nuxt prepare", lazy.Regexp(`^(?:Object|'(?:[^e]|e[^r']).*') is of type 'unknown'|^Type 'unknown'|on type '\{\}'|` +
		`to type '(?:MaybeRef<false|.*\bNavigationGuard\[)`)},
	{"nitropack", ".nitro", "npx nitro prepare", lazy.Regexp(`^Cannot find name '([\w$]+)'`)},
	{"@sveltejs/kit", ".svelte-kit", "npx svelte-kit sync", lazy.Regexp(`/\$types|'"?\$env/|\bRouteId\b|\bPathname\b|on type '\{\}'`)},
	{"astro", ".astro", "npx astro sync", lazy.Regexp(`'"?astro:(?:content|env|actions)|\bDataEntryMap\b`)},
	{"next", ".next", "npx next typegen", lazy.Regexp(`name '(?:PageProps|LayoutProps|RouteContext)'|'(?:App|Layout)Routes'|RouteImpl<`)},
	{"@react-router/dev", ".react-router", "npx react-router typegen", lazy.Regexp(`/\+types/`)},
}

// configuredPaths lists the paths from which a configuration takes types and settings, as far as they have no wildcard.
// Of those in its options, only hidden ones are likely to be generated.
func configuredPaths(tree lint.Tree, config string) (paths []string) {
	var c tsconfig
	text, _ := tree.Read(config)
	_ = decodeLoosely(text, &c) // A malformed file names nothing.
	for i, part := range []json.RawMessage{c.CompilerOptions, c.Extends, c.Files, c.Include, c.References} {
		for _, m := range jsonString().FindAllSubmatch(part, -1) {
			name, _, _ := strings.Cut(strings.TrimPrefix(string(m[1]), "${configDir}/"), "*")
			if len(m[2]) == 0 && (i > 0 || hiddenPath().MatchString(name)) {
				paths = append(paths, path.Join(path.Dir(config), name))
			}
		}
	}
	return paths
}

var hiddenPath = lazy.Regexp(`(?:^|/)\.\w`)

func isTSConfig(file string) bool {
	base := path.Base(file)
	return path.Ext(base) == ".json" && (strings.HasPrefix(base, "tsconfig") || base == "jsconfig.json")
}

// includedScripts stamps the sources and configurations in the ignored folders that a folder's configurations name.
func includedScripts(tree lint.Tree, folder string, into map[string]stamp) {
	tops := fileSet{path.Join(folder, ".astro"): true} // It may be named only by a reference in a source.
	for _, config := range lint.Matching(tree, []string{folder}, isTSConfig) {
		for _, name := range configuredPaths(tree, config) {
			if path.Ext(name) == ".ts" || path.Ext(name) == ".json" {
				name = path.Dir(name)
			}
			tops[name] = !lint.HasFolder(tree, name) && !lang.IsInstalled(name)
		}
	}
	for _, top := range filter(tops.sorted(), tops.has) {
		budget := maxIgnored
		_ = fs.WalkDir(os.DirFS(tree.Root()), top, func(name string, e fs.DirEntry, err error) error {
			budget--
			switch {
			case err != nil || budget < 0:
				return fs.SkipAll
			case e.IsDir() && path.Dir(name) == top && buildFolders.Has(e.Name()):
				return fs.SkipDir
			case lang.Script.Has(name) || isTSConfig(name):
				if info, err := e.Info(); err == nil {
					into[name] = stampOf(info)
				}
			}
			return nil
		})
	}
}

// ungenerated fails if the configuration of a folder is based on one that has yet to be generated. Without it most errors would be false.
func ungenerated(tree lint.Tree, folder string) error {
	config, ok := lint.Nearest(tree, folder, "tsconfig.json", "jsconfig.json")
	if !ok {
		return nil
	}
	for _, name := range configuredPaths(tree, config.Path) {
		if !isTSConfig(name) || !hiddenPath().MatchString(name) || exists(absolute(tree.Root(), name)) {
			continue
		}
		help := "run the framework's command that prepares its types"
		if command := generatorOf(name); command != "" {
			help = "run `" + command + "`"
		}
		return lint.Missing{Text: name + " has not been generated", Help: help}
	}
	return nil
}

// generatorOf gives the command that writes a file, or "".
func generatorOf(file string) string {
	if i := slices.IndexFunc(generators, func(g generator) bool { return strings.Contains("/"+file, "/"+g.output+"/") }); i >= 0 {
		return generators[i].command
	}
	return ""
}

// awaitedGenerator gives the generator that may be all that an error needs in a tree, or nil.
func awaitedGenerator(tree lint.Tree, d lint.Diagnostic) *generator {
	for _, g := range generators {
		m := g.awaited().FindStringSubmatch(d.Message)
		if m != nil && declaredFor(tree, d.Path)[g.dependency] != "" && (len(m) == 1 || autoImportable(tree, m[1])) {
			return &g
		}
	}
	return nil
}

var autoImportedFolder = lazy.Regexp(`(?:^|/)(?:composables|utils|stores|shared)(?:/|$)`)

// autoImportable reports whether a name is exported in one of the folders that Nuxt imports from.
func autoImportable(tree lint.Tree, name string) bool {
	export := regexp.MustCompile(`\bexport\s+(?:[a-z]+\s+)*(?:\{[^}]*\W|\{)?` + regexp.QuoteMeta(name) + `\b`)
	files := lint.Matching(tree, filter(tree.Folders(), autoImportedFolder().MatchString), lang.Script.Has)
	return slices.ContainsFunc(files, func(file string) bool {
		text, _ := tree.Read(file)
		return path.Base(outline.Stem(file)) == name || bytes.Contains(text, []byte(name)) && export.Match(text)
	})
}

// withoutLostImports gives the generated declarations of auto-imports and server routes that name an export which is gone, less those lines.
// TypeScript would take such a name for any until the generator has run, and so pass its users.
func (x *index) withoutLostImports() map[string][]byte {
	texts := map[string][]byte{}
	for file := range x.included {
		if path.Base(file) == "nitro-routes.d.ts" {
			x.dropLostRoutes(file, texts)
		}
		if !outline.HasAutoImports(file) || x.outlines[file] == nil {
			continue
		}
		lost, seen := fileSet{}, fileSet{}
		for _, b := range x.outlines[file].Imports {
			// A name's first key is its module as it is written.
			name := strings.TrimPrefix(b.Local, outline.Implicit)
			if name != "import" && b.Remote != "" && grow(seen, []string{name}) && x.lacksExport(b.Key, b.Remote) {
				lost[name] = true
			}
		}
		if len(lost) > 0 {
			text, _ := x.tree.Read(file) // It has been outlined.
			texts[file] = outline.WithoutAutoImports(text, lost)
		}
	}
	return texts
}

var routeHandler = lazy.Regexp(`(?m)^.*typeof import\(['"](\.[^'"]+)['"]\)\.default.*$`)

// dropLostRoutes adds to some texts that of Nitro's routes, if it names handlers that are gone, less their lines.
func (x *index) dropLostRoutes(file string, texts map[string][]byte) {
	text, _ := x.tree.Read(file) // One that is gone names nothing.
	for _, m := range routeHandler().FindAllSubmatch(text, -1) {
		if x.lacksExport(path.Join("/", path.Dir(file), string(m[1])), "default") {
			text = bytes.Replace(text, m[0], nil, 1)
			texts[file] = text
		}
	}
}

// lacksExport reports whether the module of a key is one of the project's, and sure not to export a name.
func (x *index) lacksExport(key, name string) bool {
	module, relative := strings.CutPrefix(key, "/")
	if !relative || outline.IsComponent(module) || !lint.HasFolder(x.tree, path.Dir(module)) {
		return false
	}
	if lint.Has(x.tree, module) {
		o := x.outlineOf(module)
		return o.Exports != nil && !o.Exports[name]
	}
	const endings lang.List = ".ts .tsx .mts .cts .d.ts .js .jsx .mjs .cjs /index.ts /index.tsx /index.js /index.mjs"
	found := !exists(absolute(x.tree.Root(), module)) // An ignored folder may hold it.
	for _, ending := range endings.Words() {
		o := x.outlines[builtFile().ReplaceAllString(module, "")+ending]
		if o != nil && (o.Exports == nil || o.Exports[name]) {
			return false
		}
		found = found || o != nil
	}
	return found
}
