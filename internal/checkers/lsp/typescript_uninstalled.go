package lsp

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// With no node_modules, as in a new worktree, all that comes from a package has no type. That causes errors of nearly every kind,
// in valid code and far from the import. So only the few kinds that no package could fix are errors.

// dropUnsure takes out the errors that installing the dependencies may fix, and names their files as checked in part.
func (r *run) dropUnsure() {
	byProject := map[string]*untyped{}
	for file, v := range r.verdicts {
		spec, _ := r.locate(file)
		if len(v.errors) == 0 || len(spec.uninstalled) == 0 {
			continue
		}
		project := r.index.project(file)
		if byProject[project] == nil {
			byProject[project] = newUntyped(r.index, spec.uninstalled)
		}
		sure := filter(v.errors, byProject[project].isSure)
		switch _, skipped := r.skips[file]; {
		case len(sure) == len(v.errors):
		case r.named[file]:
			v.partial = spec.missingDeps.Error()
		case !skipped:
			r.skips[file] = lint.Skip{Reason: spec.missingDeps.Error(), General: true, Partial: true}
		}
		v.errors = sure
		r.verdicts[file] = v
	}
}

// untyped is what missing packages reach.
type untyped struct {
	*index
	missing dependencies
	// names are those whose declarations rest on a package, in any file.
	names map[string]bool
	// hasGlobals is set if a package may declare any name for all files.
	hasGlobals bool
}

func newUntyped(x *index, missing dependencies) *untyped {
	s := x.newImpact()
	for file, o := range x.outlines {
		for _, b := range o.Imports {
			if name, ok := strings.CutPrefix(b.Key, outline.PackageKey("")); ok && missing.provides(name) {
				s.mark(file, []string{cmp.Or(b.Local, outline.Everything)})
			}
		}
	}
	u := &untyped{index: x, missing: missing, names: map[string]bool{}, hasGlobals: missing.declareGlobals(x)}
	for len(s.queue) > 0 {
		s.finish()
	}
	for file, names := range s.names {
		maps.Copy(u.names, names)
		for _, b := range x.outlineOf(file).Imports {
			u.names[b.Remote] = u.names[b.Remote] || names[b.Local]
		}
	}
	return u
}

const primitive = `'(?:string|number|boolean|bigint|symbol)'`

var (
	// ambientError matches what is said in any file, for want of the globals and settings of Node, bundlers and test runners.
	ambientError = lazy.Regexp(`Do you need to (?:install type definitions|change your target library)|^Unused '@ts-expect-error'|` +
		`^Cannot (?:find|use) (?:namespace|type definition file)|implicitly has|on type 'ImportMeta'|` +
		`^Cannot find name '(?:__dirname|__filename|global|setImmediate|expect\w*|assert|vi|cy|(?:before|after)(?:Each|All)?)'`)
	// assetImport matches an import that a bundler's types declare.
	assetImport = lazy.Regexp(`^Cannot find module [a-z -]*'(?:virtual:[^']*|` +
		`[^']*(?:\?\w+|\.(?:css|s[ac]ss|less|svg|png|jpe?g|gif|webp|avif|ico|woff2?|[ot]tf|mp[34]|webm|wasm|txt|md|html|pdf|ya?ml|g(?:raph)?ql)))'`)
	// nodeModule matches the modules of Node that code imports most.
	nodeModule = lazy.Regexp(`^(?:node:.*|assert|buffer|child_process|crypto|events|fs|https?|module|net|os|path|process|` +
		`readline|stream|url|util|worker_threads|zlib)$`)

	// A class whose base has no type seems to take no arguments.
	sureError = lazy.Regexp(`^Expected (?:at least )?(?:[1-9]|0-)[\d-]* arguments|^Cannot redeclare|because it is a constant\.$|` +
		`^(?:Argument of t|T)ype ` + primitive + ` is not assignable to (?:parameter of )?type ` + primitive + `\.$`)
	unresolvedModuleName = lazy.Regexp(`^Cannot find module [a-z -]*'([^']+)'`)
	ownModule            = lazy.Regexp(`^(?:\.|[@~]/)`)
	unknownName          = lazy.Regexp(`^Cannot find name '([\w$]+)'`)
	absentExport         = lazy.Regexp(`has no exported member (?:named )?'([\w$]+)'`)
	absentMember         = lazy.Regexp(`^(?:Property|Object literal) .*(?:does not exist [oi]n|but required in) type '([\w$]+)'\.(?: Did you mean .*)?$`)
)

// isSure reports whether an error will stay once the packages are installed.
func (u *untyped) isSure(d lint.Diagnostic) bool {
	module, name := captured(unresolvedModuleName(), d.Message), captured(unknownName(), d.Message)
	export, owner := captured(absentExport(), d.Message), captured(absentMember(), d.Message)
	switch {
	case d.Kind == lint.Syntax:
		return true
	case ambientError().MatchString(d.Message) || assetImport().MatchString(d.Message) || awaitedGenerator(u.tree, d) != nil:
		return false
	case module != "": // Even a package that is not listed may come with another.
		return ownModule().MatchString(module)
	case name != "" && (u.hasGlobals || unicode.IsUpper(rune(name[0]))):
		return len(u.declarations(name)) > 0 || strings.Contains(d.Message, "Did you mean")
	case name != "":
		return !u.missing.provides(name)
	case export != "":
		return !u.names[export]
	case owner != "" && !u.names[owner]:
		mayInherit := func(d outline.Decl) bool {
			return slices.Contains(d.Uses, "extends") || slices.Contains(d.Uses, "const")
		}
		all := u.declarations(owner)
		return len(all) > 0 && !slices.ContainsFunc(all, mayInherit)
	}
	return len(u.names) == 0 || sureError().MatchString(d.Message)
}

func (all dependencies) provides(module string) bool {
	return all[module] != "" || all["@types/"+module] != "" || nodeModule().MatchString(module)
}

var (
	listedTypes   = lazy.Regexp(`"types":\[([^\]]*)`)
	quotedPackage = lazy.Regexp(`"((?:@[^/"]+/)?[^/"]+)[^"]*"`)
)

// declareGlobals reports whether some package is there for its globals: a configuration lists it, or it has types for no other.
func (all dependencies) declareGlobals(x *index) bool {
	const known lang.List = "node jest mocha vite vitest estree json-schema unist hast mdast geojson" // They have none but those of ambientError.
	listed := fileSet{}
	for _, settings := range x.configs {
		grow(listed, allCaptured(quotedPackage, captured(listedTypes(), settings)))
	}
	for name := range all {
		typed, isTypes := strings.CutPrefix(name, "@types/")
		if scope, rest, ok := strings.Cut(typed, "__"); ok {
			typed = "@" + scope + "/" + rest
		}
		if !known.Has(typed) && (listed[typed] || isTypes && all[typed] == "") {
			return true
		}
	}
	return false
}

// declarations lists those by which modules export a name. One of a global may only add to a package's.
func (x *index) declarations(name string) (list []outline.Decl) {
	for _, o := range x.outlines {
		if o.Exports[name] {
			list = append(list, filter(o.Decls, func(d outline.Decl) bool { return slices.Contains(d.Names, name) })...)
		}
	}
	return list
}
