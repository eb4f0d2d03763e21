package lsp

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// A dependencies holds versions by the names of packages.
type dependencies map[string]string

// uninstalled gives the dependencies of a folder's package and of those around it, if nothing at all is installed.
func uninstalled(tree lint.Tree, folder string) dependencies {
	file, ok := lint.Nearest(tree, folder, "package.json")
	if !ok || len(modulesAbove(absolute(tree.Root(), file.Path))) > 0 {
		return nil
	}
	return declaredFor(tree, file.Path)
}

// declaredFor gives the dependencies of the packages around a file.
func declaredFor(tree lint.Tree, file string) dependencies {
	all := dependencies{}
	for _, above := range lint.Parents(file) {
		var manifest struct{ Dependencies, DevDependencies, PeerDependencies, OptionalDependencies dependencies }
		text, _ := tree.Read(path.Join(above, "package.json"))
		_ = decodeLoosely(text, &manifest) // A malformed file declares nothing.
		maps.Copy(all, manifest.Dependencies)
		maps.Copy(all, manifest.DevDependencies)
		maps.Copy(all, manifest.PeerDependencies)
		maps.Copy(all, manifest.OptionalDependencies)
	}
	return all
}

var (
	unresolvedPackage = lazy.Regexp(`^Cannot find module (?:or type declarations for side-effect import of )?'((?:@[^/']+/)?[^/']+)`)
	// needsTypes matches what is said of JSX, of parameters that a package would give a type, and of the
	// globals of Node, bundlers and test runners.
	needsTypes = lazy.Regexp(`Do you need to install type definitions|^Cannot find (?:namespace|type definition file)|` +
		`^(?:Parameter|Rest parameter|Binding element) .* implicitly has|^JSX element implicitly|^This JSX tag requires|` +
		`on type 'ImportMeta'|^Cannot find name '(?:__dirname|__filename|global|setImmediate|React|expect|jest|vi|cy|` +
		`(?:before|after)(?:Each|All)?)'`)
	// assetImport matches an import that a bundler's types declare.
	assetImport = lazy.Regexp(`^Cannot find module [a-z -]*'(?:virtual:[^']*|` +
		`[^']*(?:\?\w+|\.(?:css|s[ac]ss|less|svg|png|jpe?g|gif|webp|avif|ico|woff2?|mp[34]|webm|wasm|txt)))'`)
	// needsJSX matches what is said of elements when no package says what JSX means.
	needsJSX = lazy.Regexp(`Property '(?:key|ref)' does not exist|Property 'children' is missing|` +
		`^JSX element class does not support|cannot be used as a JSX component`)
	// absentMember has the name of a type that lacks a member.
	absentMember = lazy.Regexp(`Property '[^']*' does not exist on type '(\w+)|its containing class '(\w+)`)
	// nodeModule matches the modules of Node that code imports most.
	nodeModule = lazy.Regexp(`^(?:node:.*|assert|buffer|child_process|crypto|events|fs|https?|module|net|os|path|process|` +
		`readline|stream|url|util|worker_threads|zlib)$`)
)

// needsDeps reports whether a diagnostic may go away once the dependencies are installed.
func (all dependencies) needsDeps(x *index, d lint.Diagnostic) bool {
	if assetImport().MatchString(d.Message) || needsJSX().MatchString(d.Message) && strings.HasSuffix(d.Path, "x") {
		return true
	}
	if m := absentMember().FindStringSubmatch(d.Message); m != nil && all.mayInherit(x, d.Path, m[1]+m[2]) {
		return true
	}
	if m := unresolvedPackage().FindStringSubmatch(d.Message); m != nil {
		return all.provides(m[1])
	}
	return needsTypes().MatchString(d.Message)
}

// mayInherit reports whether a file declares a class or an interface that extends what it imports from a dependency.
func (all dependencies) mayInherit(x *index, file, name string) bool {
	text, _ := x.tree.Read(file)
	m := regexp.MustCompile(`\b(?:class|interface)\s+` + name +
		`\b(?:<[^{]*?>)?\s+extends\s+(?:(?:Omit|Pick|Partial)<\s*)?(\w+)`).FindSubmatch(text)
	return m != nil && slices.ContainsFunc(x.outlineOf(file).Imports, func(b outline.Binding) bool {
		module, ok := strings.CutPrefix(b.Key, outline.PackageKey(""))
		return ok && b.Local == string(m[1]) && all.provides(module)
	})
}

func (all dependencies) provides(module string) bool {
	return all[module] != "" || all["@types/"+module] != "" || nodeModule().MatchString(module)
}

// installedModules names what changes when packages are installed for a folder, and Prisma's output.
func installedModules(site lint.Site, dir string) []string {
	folders := []string{filepath.Join(dir, "node_modules")}
	if dir == site.Present().Root() {
		folders = append(folders, modulesAbove(dir)...)
	}
	return slices.Concat(folders, installedIn(folders), mapped(folders, defaultClient))
}

// installedIn names the records that npm, pnpm and Yarn keep in some node_modules folders.
func installedIn(folders []string) (list []string) {
	const records lang.List = ".package-lock.json .modules.yaml .yarn-state.yml .yarn-integrity"
	for _, modules := range folders {
		for _, name := range records.Words() {
			list = append(list, absolute(modules, name))
		}
	}
	return list
}
