package lsp

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"squiggle/internal/buildtool"
	"squiggle/internal/checkers/declared"
	"squiggle/internal/checkers/invocation"
	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/internal/lang"
	"squiggle/lint"
)

var (
	unresolvedName = lazy.Regexp("^(?:Import \"|Cannot resolve imported module `)(\\w[\\w.]*)")
	newerPython    = lazy.Regexp(`(?:requires|prior to) Python (3\.\d+)`)
)

// unresolvedModule gives the dotted name of the absolute import that a diagnostic could not find, or "".
func unresolvedModule(d lint.Diagnostic) string {
	if d.Code == "reportMissingImports" || d.Code == "unresolved-import" {
		return captured(unresolvedName(), d.Message)
	}
	return ""
}

// needsDeps holds for what an environment could fix: an import of someone else's package or of
// one that is installed from src/, and syntax that the project's Python has, though the one on PATH does not.
func (p pythonProject) needsDeps(x *index, d lint.Diagnostic) bool {
	if module := unresolvedModule(d); module != "" {
		top, _, _ := strings.Cut(module, ".")
		return !x.owns(d.Path, module) || x.hasModule(module) && path.Base(buildtool.NewImports(x.tree).Home(d.Path, top)) == "src"
	}
	if m := newerPython().FindStringSubmatch(d.Message); m != nil {
		return minor(m[1]) <= oldestPython(x.tree, p.root)
	}
	return false
}

// indexModule records the names of a file and of its folders, unless they are within a package. No name is ever dropped.
// For each it keeps the folders that hold it, and whether it is a file or a package there, as opposed to a plain folder.
func indexModule(x *index, file string) {
	for _, name := range upward(outline.Stem(file)) {
		folder, base := path.Dir(name), path.Base(name)
		if folder != "." && lint.Has(x.tree, path.Join(folder, "__init__.py")) {
			continue
		}
		if x.modules[base] == nil {
			x.modules[base] = map[string]bool{}
		}
		x.modules[base][folder] = x.modules[base][folder] || name == outline.Stem(file) || lint.Has(x.tree, path.Join(name, "__init__.py"))
	}
}

// owns reports whether an import that a file cannot resolve is the workspace's own fault. A module
// out of the file's reach may be installed from where it is, so then it must be missing there too.
func (x *index) owns(file, module string) bool {
	top, _, _ := strings.Cut(module, ".")
	for folder, regular := range x.modules[top] {
		inReach := within(folder, file) || path.Base(folder) == "src" && within(path.Dir(folder), file)
		if inReach && !x.isShadowedDependency(file, top) || regular && !x.hasModule(module) {
			return true
		}
	}
	return false
}

// hasModule reports whether a dotted name leads somewhere from any folder.
func (x *index) hasModule(module string) bool {
	top, _, _ := strings.Cut(module, ".")
	for folder := range x.modules[top] {
		name := path.Join(folder, strings.ReplaceAll(module, ".", "/"))
		if lint.Has(x.tree, name+".py") || lint.Has(x.tree, name+".pyi") || lint.HasFolder(x.tree, name) {
			return true
		}
	}
	return false
}

// isShadowedDependency reports whether a name is that of a file's dependency, and in the workspace
// only that of plain folders, such as alembic/. Once it is installed, the dependency wins.
func (x *index) isShadowedDependency(file, name string) bool {
	for _, regular := range x.modules[name] {
		if regular {
			return false
		}
	}
	return len(x.modules[name]) > 0 && buildtool.RequiredBy(x.tree, file)[strings.ToLower(name)]
}

// suppressPython is for the files that the project does not have the server check, and so has no means of its own to quiet.
// It holds for what the sifter was unsure of and nothing confirms, and for an import that works when the code runs.
func suppressPython(site lint.Site, whole scope, exact func(file string) bool) func(*run, lint.Diagnostic) bool {
	return func(r *run, d lint.Diagnostic) bool {
		x, module := r.index, unresolvedModule(d)
		_, subject, unsure := strings.Cut(strings.TrimSuffix(d.Code, ")"), "(")
		switch {
		case unsure:
			return !r.confirms(d, subject)
		case module == "" || exact(d.Path):
			return false
		case x.hasModule(module) && extendsPath(x.tree, d.Path):
			return true
		case x.owns(d.Path, module):
			return false
		}
		text, _ := x.tree.Read(d.Path)
		list, _ := lang.PythonSyntax.Tree(string(text))
		// A script that is hidden, or not included, may well run in another environment.
		return !whole.covers(d.Path) || inlineScript().Match(text) || usesMypy(site, x.tree, d.Path) ||
			isExpected(outline.PythonLines(list), offsetAt(text, d.Line, d.Col), "ImportError ModuleNotFoundError TYPE_CHECKING")
	}
}

var (
	// inlineScript matches the header of a script that has an environment of its own (PEP 723).
	inlineScript = lazy.Regexp(`(?m)^# /// script\s*$`)
	pathChange   = lazy.Regexp(`\bsys\.path(?:\.(?:insert|append|extend)\(|\s*\+?=[^=]|\[)|\baddsitedir\(`)
)

var mypySettings = declared.Markers{"mypy.ini", ".mypy.ini", "pyproject.toml:[tool.mypy", "setup.cfg:[mypy"}

// usesMypy reports whether mypy is configured for a file, installed, and not turned off.
func usesMypy(site lint.Site, tree lint.Tree, file string) bool {
	folder, _, ok := mypySettings.Nearest(tree, file)
	if !ok {
		folder, ok = invocation.Home(tree, file, "mypy")
	}
	_, installed := site.Find(cmp.Or(folder, "."), "mypy")
	return ok && installed && (site.Disabled == nil || !site.Disabled("mypy"))
}

// extendsPath reports whether a file, or a conftest.py above it, changes where imports are sought.
func extendsPath(tree lint.Tree, file string) bool {
	changes := func(file string) bool {
		text, _ := tree.Read(file)
		return pathChange().Match(text)
	}
	return changes(file) || slices.ContainsFunc(lint.Parents(file), func(folder string) bool {
		return changes(path.Join(folder, "conftest.py"))
	})
}

// lineAt gives the index of the logical line at an offset, or -1.
func lineAt(lines []lang.Tree, offset int) int {
	return slices.IndexFunc(lines, func(line lang.Tree) bool { return line[len(line)-1].Offset >= offset })
}

// isExpected reports whether the statement at an offset is in a block that catches one of some exceptions,
// or in one whose head has such a word, as a handler's does.
func isExpected(lines []lang.Tree, offset int, exceptions lang.List) bool {
	names := func(line lang.Tree) bool {
		return line.Has(exceptions)
	}
	at := lineAt(lines, offset)
	if at < 0 {
		return false
	}
	for i, indent := at, lines[at][0].Indent+1; i >= 0; i-- {
		head := lines[i][0]
		if head.Indent >= indent {
			continue
		}
		indent = head.Indent
		if head.In("except with if") && names(lines[i]) || head.Text == "try" && slices.ContainsFunc(handlers(lines[i+1:], indent), names) {
			return true
		}
	}
	return false
}

// handlers is given the lines that follow a try, and its indentation.
func handlers(lines []lang.Tree, indent int) (list []lang.Tree) {
	for _, line := range lines {
		switch {
		case line[0].Indent > indent:
		case line[0].Indent < indent || line[0].Text != "except":
			return list
		default:
			list = append(list, line)
		}
	}
	return list
}
