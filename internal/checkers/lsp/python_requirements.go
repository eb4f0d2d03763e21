package lsp

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

var (
	requirementsFile = lazy.Regexp(`(?:^|/)[^/]*requirements[^/]*(?:/[^/]+)?\.(?:txt|in)$`)
	// requirementLists matches the standard list, and the tables of extras, groups and Poetry.
	requirementLists = lazy.Regexp(`(?ms)^dependencies\s*=.*?\]\s*$|^\[[\w.-]*dependenc[\w-]+\].*?(?:\n\[|\z)`)
	requirement      = lazy.Regexp(`(?m)(?:^\s*["']?|[\[,]\s*["'])([A-Za-z][\w.-]*)\s*(?:[=<>~!\[;@#"']|$)`)
	// packageAffix matches what a package's name often has, and that of its module does not.
	packageAffix = lazy.Regexp(`^(?:python_|django_|py)|_(?:python|binary)$`)
)

// moduleNames has those that cannot be told from the package's.
var moduleNames = map[string]string{
	"pillow": "pil", "beautifulsoup4": "bs4", "scikit_learn": "sklearn", "djangorestframework": "rest_framework", "opencv_python": "cv2",
}

func isManifest(file string) bool {
	return path.Base(file) == "pyproject.toml" || requirementsFile().MatchString(file)
}

// requiredModules gives, in lower case, the likely names of the modules that some manifests ask for.
func requiredModules(tree lint.Tree, manifests ...string) map[string]bool {
	modules := map[string]bool{}
	for _, file := range manifests {
		text, _ := tree.Read(file)
		text = bytes.TrimPrefix(text, byteOrderMark)
		if path.Ext(file) == ".toml" {
			text = bytes.Join(requirementLists().FindAll(text, -1), []byte("\n"))
		}
		for _, m := range requirement().FindAllStringSubmatch(strings.ToLower(string(text)), -1) {
			name := strings.ReplaceAll(m[1], "-", "_")
			modules[name], modules[packageAffix().ReplaceAllString(name, "")], modules[moduleNames[name]] = true, true, true
		}
	}
	return modules
}

// manifestsOf lists those that apply to a source file.
func manifestsOf(tree lint.Tree, file string) []string {
	folders := lint.Parents(file)
	for _, folder := range lint.Parents(file) {
		if nested := path.Join(folder, "requirements"); lint.HasFolder(tree, nested) {
			folders = append(folders, nested)
		}
	}
	return lint.Matching(tree, folders, isManifest)
}

// orphanedImports gives the files that import a package which one tree requires and a later one does not, each with the module's name.
func orphanedImports(x *index, earlier, later lint.Tree) map[string]string {
	changed := filter(lint.Diff(earlier, later), isManifest)
	if len(changed) == 0 {
		return nil
	}
	had, has, orphans := requiredModules(earlier, changed...), requiredModules(later, changed...), map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(x.importers)) {
		module, _, _ := strings.Cut(key, "/")
		name := strings.ToLower(module)
		if module == "" || !had[name] || has[name] {
			continue
		}
		for file := range x.importers[key] {
			required := func(tree lint.Tree) bool { return requiredModules(tree, manifestsOf(tree, file)...)[name] }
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
	} else if slices.ContainsFunc(r.request.Changed, isManifest) {
		orphans = orphanedImports(r.index, r.request.Base, r.tree)
		r.examine(setOf(slices.Collect(maps.Keys(orphans))))
	}
	result := r.result()
	result.Skipped = append(result.Skipped, reachedNotebooks(r)...)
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
