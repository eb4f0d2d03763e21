package lsp

import (
	"maps"
	"slices"
	"strings"

	"squiggle/internal/buildtool"
	"squiggle/lint"
)

// orphanedImports gives the files that import a package which one tree requires and a later one does not, each with the module's name.
func orphanedImports(x *index, earlier, later lint.Tree) map[string]string {
	changed := filter(lint.Diff(earlier, later), buildtool.IsPythonManifest)
	if len(changed) == 0 {
		return nil
	}
	had, has, orphans := buildtool.RequiredModules(earlier, changed...), buildtool.RequiredModules(later, changed...), map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(x.importers)) {
		module, _, _ := strings.Cut(key, "/")
		name := strings.ToLower(module)
		if module == "" || !had[name] || has[name] {
			continue
		}
		for file := range x.importers[key] {
			required := func(tree lint.Tree) bool { return buildtool.RequiredBy(tree, file)[name] }
			if required(earlier) && !required(later) && !x.owns(file, module) {
				orphans[file] = module
			}
		}
	}
	return orphans
}

// concludePython covers the importers of the packages that a change stopped requiring. A server sees only what is installed now, in
// every version. So an import that fails is not held against the earlier version, and one that works may not do so for long.
func concludePython(r *run) lint.Result {
	var orphans map[string]string
	if r.request.Earlier {
		orphans = orphanedImports(r.index, r.tree, r.disk.tree)
	} else if slices.ContainsFunc(r.request.Changed, buildtool.IsPythonManifest) {
		orphans = orphanedImports(r.index, r.request.Base, r.tree)
		r.examine(setOf(slices.Collect(maps.Keys(orphans))))
	}
	result := r.result()
	result.Skipped = append(result.Skipped, reachedNotebooks(r)...)
	reportLeftovers(r, &result)
	for file, module := range orphans {
		fails := func(d lint.Diagnostic) bool {
			return d.Path == file && strings.HasPrefix(unresolvedModule(d)+".", module+".")
		}
		if r.request.Earlier {
			result.Diagnostics = slices.DeleteFunc(result.Diagnostics, fails)
		} else if !slices.ContainsFunc(result.Diagnostics, fails) {
			reason := "it imports " + module + ", which is no longer a dependency"
			result.Skipped = append(result.Skipped, lint.Skip{Path: file, Reason: reason})
		}
	}
	return result
}
