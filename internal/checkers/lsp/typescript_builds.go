package lsp

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// A builtPackage is a package of the workspace that others import through its build, and whose sources are ahead of that.
// Servers are shown declarations that export the sources instead, so that a change reaches its callers before a build.
type builtPackage struct {
	name, dir string
	// sources has the source of each declaration file that is imported. It is empty where none is known.
	sources map[string]string
}

// builtPackages lists those of the indexed tree.
func (x *index) builtPackages(d disk) (list []builtPackage) {
	for config, settings := range x.configs {
		dir := path.Dir(config)
		if path.Base(config) != "package.json" || dir == "." || x.settled[dir] && !x.editedIn(dir) {
			continue
		}
		var manifest packageManifest
		_ = decodeLoosely([]byte(settings), &manifest) // A malformed file has no name.
		p := builtPackage{manifest.Name, dir, map[string]string{}}
		for _, file := range x.importedDeclarations(p, settings, d) {
			p.sources[file] = x.sourceOf(dir, file)
		}
		if !x.settled[dir] {
			x.compareWithBuild(p)
		}
		if len(p.sources) > 0 && x.editedIn(dir) {
			list = append(list, p)
		}
	}
	return list
}

func (x *index) editedIn(dir string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(x.edited)), func(file string) bool { return within(dir, file) })
}

// compareWithBuild takes the sources that are newer than a package's build for edited. Later edits are seen as they come.
func (x *index) compareWithBuild(p builtPackage) {
	x.settled[p.dir] = true
	for declarations, source := range p.sources {
		built := modified(absolute(x.tree.Root(), declarations))
		for file := range x.outlines {
			if source != "" && within(path.Dir(source), file) && modified(absolute(x.tree.Root(), file)) > built {
				x.edited[file] = true
				return
			}
		}
	}
}

// modified gives a file's time, or 0.
func modified(name string) int64 {
	info, err := os.Stat(name)
	if err != nil {
		return 0
	}
	return stampOf(info).time
}

var (
	builtFile   = lazy.Regexp(`(?:\.d\.([cm]?)ts|\.([cm]?)js)$`)
	defaultWord = lazy.Regexp(`\bexport\s+default\b|\bas\s+default\b|[{,]\s*default\s*[,}]`)
	// ownAlias matches the imports that mean something else in another project, or nothing.
	ownAlias = lazy.Regexp(`^(?:@/|~|src/|\$lib)`)
)

// importedDeclarations lists the ignored declaration files that a package's manifest leads to, or that are imported by path.
func (x *index) importedDeclarations(p builtPackage, manifest string, d disk) (files []string) {
	if len(x.importers[outline.PackageKey(p.name)]) == 0 {
		return nil
	}
	for _, m := range jsonString().FindAllStringSubmatch(manifest, -1) {
		file := path.Join(p.dir, builtFile().ReplaceAllString(m[1], ".d.${1}${2}ts"))
		if builtFile().MatchString(m[1]) && !lint.HasFolder(x.tree, path.Dir(file)) && exists(absolute(x.tree.Root(), file)) {
			files = append(files, file)
		}
	}
	for file := range d.generated {
		name := outline.LastName(strings.TrimSuffix(outline.Stem(file), "/"+scriptFront))
		if within(p.dir, file) && strings.Contains(path.Base(file), ".d.") && len(x.importers[outline.PackageKey(p.name)+"/"+name]) > 0 {
			files = append(files, file)
		}
	}
	return files
}

// formatFolders are those that a build puts between its own folder and the layout of the sources.
const formatFolders lang.List = "esm es cjs mjs commonjs module types dts lib src"

// sourceOf finds the source that a package's declaration file was built from, or "".
func (x *index) sourceOf(dir, declarations string) string {
	parts := strings.Split(strings.TrimPrefix(outline.Stem(declarations), dir+"/"), "/")[1:]
	modules := []string{path.Join(parts...)}
	for ; len(parts) > 1 && formatFolders.Has(parts[0]); parts = parts[1:] {
		modules = append(modules, path.Join(parts[1:]...))
	}
	if len(parts) == 1 && strings.HasSuffix(dir, parts[0]) {
		modules = append(modules, scriptFront, "main") // A bundle is often named after its package.
	}
	for _, module := range modules {
		for _, top := range []string{"src", "source", "lib", "."} {
			for _, ending := range []string{".ts", ".tsx", ".mts", ".cts", "/index.ts", "/index.tsx"} {
				if file := path.Join(dir, top, module+ending); x.outlines[file] != nil {
					return file
				}
			}
		}
	}
	return ""
}

// followable reports whether a package's sources are all known, and mean the same in the projects that import it.
func (x *index) followable(p builtPackage) bool {
	for _, source := range p.sources {
		if source == "" {
			return false
		}
	}
	for key, importers := range x.importers {
		own := func(file string) bool { return within(p.dir, file) && !lang.Of(file).IsTest(file) }
		if ownAlias().MatchString(key) && slices.ContainsFunc(importers.sorted(), own) {
			return false
		}
	}
	return true
}

// overlayScripts gives the texts that servers are shown in place of ignored files which are out of date.
func overlayScripts(x *index, d disk) map[string][]byte {
	texts := x.withoutLostImports()
	for _, p := range filter(x.builtPackages(d), x.followable) {
		for declarations, source := range p.sources {
			relative, _ := filepath.Rel(path.Dir(declarations), source)
			module := quote(strings.TrimSuffix(filepath.ToSlash(relative), strings.TrimLeft(path.Ext(source), ".cm")) + "js")
			texts[declarations] = fmt.Appendf(nil, "export * from %s;\n", module)
			if defaultWord().Match(readAny(x.tree, source)) {
				texts[declarations] = fmt.Appendf(texts[declarations], "export { default } from %s;\n", module)
			}
		}
	}
	return texts
}

var lackingExport = lazy.Regexp(`^(?:Module )?'"((?:@[^/"]+/)?[^/"]+)[^"]*"' has no exported member (?:named )?'([\w$]+)'`)

// reviewBuilds skips the callers that could not be checked against a changed package's sources.
func (r *run) reviewBuilds(changed []string) {
	for _, p := range r.index.builtPackages(r.disk) {
		const reason = "it imports the build of %s, which is out of date; build that, and run the project's type check"
		skip := lint.Skip{Reason: fmt.Sprintf(reason, p.name)}
		unfollowed := !r.index.followable(p) && !r.index.redirects(p) && slices.ContainsFunc(changed, func(file string) bool {
			return within(p.dir, file)
		})
		for file := range r.index.importers[outline.PackageKey(p.name)] {
			v, checked := r.verdicts[file]
			if slices.ContainsFunc(v.errors, func(d lint.Diagnostic) bool { return r.index.denies(p, d) }) {
				delete(r.verdicts, file)
				r.skips[file] = skip
			} else if checked && unfollowed && !within(p.dir, file) {
				r.skips[file] = skip
			}
		}
	}
}

// redirects reports whether a configuration leads imports of a package to its sources, by an alias or a reference.
func (x *index) redirects(p builtPackage) bool {
	for config, settings := range x.configs {
		if isTSConfig(config) && (strings.Contains(settings, quote(p.name)) || strings.Contains(settings, "/"+path.Base(p.dir)+`"`)) {
			return true
		}
	}
	return false
}

// denies reports whether an error says that a package lacks a name which its sources export.
// Then the caller's project does not find the modules of those sources as their own does.
func (x *index) denies(p builtPackage, d lint.Diagnostic) bool {
	m := lackingExport().FindStringSubmatch(d.Message)
	if m == nil || m[1] != p.name {
		return false
	}
	s := x.newImpact()
	for file, o := range x.outlines {
		if within(p.dir, file) && slices.ContainsFunc(o.Decls, func(d outline.Decl) bool { return slices.Contains(d.Names, m[2]) }) {
			s.mark(file, []string{m[2]})
		}
	}
	s.finish()
	return slices.ContainsFunc(slices.Collect(maps.Values(p.sources)), func(source string) bool {
		return s.names[source] != nil && s.visible(source)[m[2]]
	})
}
