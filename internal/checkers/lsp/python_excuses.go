package lsp

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"squiggle/lint"
)

var (
	unresolvedName = regexp.MustCompile("^(?:Import \"|Cannot resolve imported module `)(\\w[\\w.]*)")
	lackingModule  = regexp.MustCompile("(?:attribute of module \"|^Module `)(\\w+)")
	fromClause     = regexp.MustCompile(`(?m)^[ \t]*from\s+(\S+)\s+import\b`)
	newerPython    = regexp.MustCompile(`(?:requires|prior to) Python (3\.\d+)`)
)

// unresolvedModule gives the dotted name of the absolute import that a diagnostic could not find, or "".
func unresolvedModule(d lint.Diagnostic) string {
	if m := unresolvedName.FindStringSubmatch(d.Message); m != nil && (d.Code == "reportMissingImports" || d.Code == "unresolved-import") {
		return m[1]
	}
	return ""
}

// excuses holds for what an environment could mend: an import of someone else's package, a use of
// one that a folder was taken for, and syntax that the project's Python has, though the one on PATH does not.
func (p pythonProject) excuses(x *index, d lint.Diagnostic) bool {
	if module := unresolvedModule(d); module != "" {
		return !x.owns(d.Path, module)
	}
	if m := newerPython.FindStringSubmatch(d.Message); m != nil {
		return minor(m[1]) <= oldestPython(x.tree, p.root)
	}
	if m := lackingModule.FindStringSubmatch(d.Message); m != nil {
		return x.isNamesake(d.Path, m[1])
	}
	if strings.HasSuffix(d.Message, "is unknown import symbol") {
		text, _ := x.tree.Read(d.Path)
		clauses := fromClause.FindAllSubmatch(text[:offsetOf(text, d)], -1)
		return len(clauses) > 0 && x.isNamesake(d.Path, string(clauses[len(clauses)-1][1]))
	}
	return false
}

func offsetOf(text []byte, d lint.Diagnostic) int {
	rest := text
	for range d.Line - 1 {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	return min(len(text)-len(rest)+d.Col-1, len(text))
}

// owns reports whether an import that a file cannot resolve is the workspace's own fault. A module
// out of the file's reach may be installed from where it is, so then it must be missing there too.
func (x *index) owns(file, module string) bool {
	top, _, _ := strings.Cut(module, ".")
	for folder, regular := range x.modules[top] {
		inReach := within(folder, file) || path.Base(folder) == "src" && within(path.Dir(folder), file)
		if inReach && !x.isNamesake(file, top) || regular && !x.hasModule(module) {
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
		if has(x.tree, name+".py") || has(x.tree, name+".pyi") || isProjectFolder(x.tree, name) {
			return true
		}
	}
	return false
}

// isNamesake reports whether a name is that of a file's dependency, and in the workspace
// only that of plain folders, such as alembic/. Once it is installed, the dependency wins.
func (x *index) isNamesake(file, name string) bool {
	for _, regular := range x.modules[name] {
		if regular {
			return false
		}
	}
	requirement := regexp.MustCompile(`(?im)(?:^|^\s*["']|[\[,]\s*["'])` + regexp.QuoteMeta(name) + `\s*(?:[=<>~!\[;"']|$)`)
	return len(x.modules[name]) > 0 && slices.ContainsFunc(upward(path.Dir(file)), func(folder string) bool {
		project, _ := x.tree.Read(path.Join(folder, "pyproject.toml"))
		list, _ := x.tree.Read(path.Join(folder, "requirements.txt"))
		return slices.ContainsFunc(append(dependencyLists.FindAll(project, -1), list), requirement.Match)
	})
}

// dependencyLists matches the standard list and Poetry's table.
var dependencyLists = regexp.MustCompile(`(?ms)^dependencies\s*=.*?\]\s*$|^\[tool\.poetry\.dependencies\].*?(?:^\[|\z)`)
