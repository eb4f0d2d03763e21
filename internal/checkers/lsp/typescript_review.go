package lsp

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/lint"
)

// concludeScripts accounts for what is installed, generated or built, which may be behind the sources.
func concludeScripts(r *run) lint.Result {
	r.dropUnsure()
	r.noteMoves()
	overdue := sync.OnceValue(r.overdue)
	for file, v := range r.verdicts {
		var kept []lint.Diagnostic
		for _, d := range v.errors {
			d.Help = remedy(r.tree, d)
			// An earlier version that had what the disk now lacks was not at fault.
			if r.past && d.Help != "" && remedy(r.disk.tree, d) == "" {
				continue
			}
			if g := awaitedGenerator(r.tree, d); g != nil && r.ranSinceEdits(g, file) {
				d.Help = ""
			} else if g := overdue()(d); g != nil && d.Help == "" && d.Kind == lint.Type {
				d.Help = runFirst(g.command)
			}
			if name := packageNamed(d); !r.past && d.Help == "" && r.index.hasPackage(name) && isInstalled(r.tree, file, name) {
				d.Help = name + " may have to be built first"
				if !r.named[file] {
					r.skips[file] = lint.Skip{Reason: "it imports " + name + ", which has to be built first", General: true}
				}
			}
			kept = append(kept, d)
		}
		v.errors = kept
		r.verdicts[file] = v
	}
	r.reviewBuilds(r.request.Changed)
	r.reviewSchemas(r.request.Changed)
	for _, file := range r.request.Changed {
		if names := r.stillInstalled(r.request.Base, file); len(names) > 0 {
			reason := fmt.Sprintf("%s is imported and no longer listed, but still installed; install again to see what breaks", names[0])
			r.skips[file] = lint.Skip{Reason: reason, Retry: true}
		} else if g := r.staleGenerator(file); g != nil {
			r.skips[file] = lint.Skip{Reason: "the generated types are older; run `" + g.command + "` to see what breaks", General: true}
		}
	}
	return r.result()
}

// remedy gives the command that may be all that an error needs, going by what a tree declares, or "".
func remedy(tree lint.Tree, d lint.Diagnostic) string {
	if g := awaitedGenerator(tree, d); g != nil {
		return runFirst(g.command)
	}
	name := packageNamed(d)
	if name != "" && declaredFor(tree, d.Path)[name] != "" && !isInstalled(tree, d.Path, name) {
		return name + " is in package.json; install the project's dependencies"
	}
	return ""
}

func runFirst(command string) string {
	return "run `" + command + "` first; the generated types may be out of date"
}

var (
	typesPackage      = lazy.Regexp("npm i --save-dev (@types/[^` ]+)")
	unresolvedPackage = lazy.Regexp(`^Cannot find module (?:or type declarations for side-effect import of )?'((?:@[^/']+/)?[^/']+)`)
)

// packageNamed gives the package that an error says is missing, or "".
func packageNamed(d lint.Diagnostic) string {
	return cmp.Or(captured(typesPackage(), d.Message), captured(unresolvedPackage(), d.Message))
}

func isInstalled(tree lint.Tree, file, name string) bool {
	holds := func(modules string) bool { return exists(absolute(modules, name)) }
	return slices.ContainsFunc(modulesAbove(absolute(tree.Root(), file)), holds)
}

// hasPackage reports whether one of the workspace's packages has a name.
func (x *index) hasPackage(name string) bool {
	return name != "" && slices.ContainsFunc(slices.Collect(maps.Values(x.configs)), func(settings string) bool {
		return strings.HasPrefix(settings, `{"Name":`+quote(name))
	})
}

// removedDependencies lists those that a file declared in an earlier tree, and that its folder no longer has.
func removedDependencies(base, tree lint.Tree, file string) []string {
	if path.Base(file) != "package.json" {
		return nil
	}
	now := declaredFor(tree, file)
	return filter(slices.Sorted(maps.Keys(declaredFor(base, file))), func(name string) bool { return now[name] == "" })
}

// usersOf lists the files in a folder that may need a package. One of types may declare globals.
func (x *index) usersOf(folder, name string) []string {
	users := x.importers[outline.PackageKey(name)].sorted()
	if strings.HasPrefix(name, "@types/") {
		users = slices.Collect(maps.Keys(x.outlines))
	}
	return filter(users, func(file string) bool { return within(folder, file) })
}

// stillInstalled lists the imported packages that a change took out of a manifest, if nothing has been installed since.
func (r *run) stillInstalled(base lint.Tree, file string) []string {
	return filter(removedDependencies(base, r.tree, file), func(name string) bool {
		modules := modulesAbove(absolute(r.tree.Root(), file))
		installed := slices.Max(append(mapped(installedIn(modules), modified), 0))
		return !strings.HasPrefix(name, "@types/") && len(r.index.usersOf(path.Dir(file), name)) > 0 &&
			isInstalled(r.tree, file, name) && installed < modified(absolute(r.tree.Root(), file))
	})
}

func mapped[A, B any](list []A, f func(A) B) (results []B) {
	for _, item := range list {
		results = append(results, f(item))
	}
	return results
}

// reachedWithoutImport lists the users of a removed dependency, all of a package whose schema or plugins changed,
// the declarations that a source of the same name takes out of its project, or the routes that Next validates anew.
func reachedWithoutImport(x *index, base lint.Tree, file string, old *outline.File) (files []string) {
	for _, name := range removedDependencies(base, x.tree, file) {
		files = append(files, x.usersOf(path.Dir(file), name)...)
	}
	if declarations := outline.Stem(file) + ".d.ts"; lint.Has(base, file) != lint.Has(x.tree, file) && lint.Has(x.tree, declarations) {
		files = append(files, declarations)
	}
	if isSchema(file) || x.movesAugmentation(file, old) {
		files = x.usersOf(packageFolder(x.tree, file), "@types/")
	}
	return append(files, revalidatedRoutes(x, base, file)...)
}
