package lsp

import (
	"bytes"
	"path"
	"regexp"
	"slices"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// waivePython is for a project that configures neither pyright nor ty, and so has
// no means of its own to quiet them. It holds for an import that works when the code
// runs, and where mypy judges the types, for all but what is sure to fail.
func waivePython(site lint.Site) func(*index, lint.Diagnostic) bool {
	return func(x *index, d lint.Diagnostic) bool {
		module := unresolvedModule(d)
		switch {
		case module == "":
			return d.Kind != lint.Syntax && !failsWhenRun(d) && usesMypy(site, x.tree, d.Path)
		case x.hasModule(module) && extendsPath(x.tree, d.Path):
			return true
		case x.owns(d.Path, module):
			return false
		}
		text, _ := x.tree.Read(d.Path)
		return inlineScript.Match(text) || isOptional(text, offsetOf(text, d)) || usesMypy(site, x.tree, d.Path)
	}
}

var (
	// inlineScript matches the header of a script that has an environment of its own (PEP 723).
	inlineScript = regexp.MustCompile(`(?m)^# /// script\s*$`)
	pathChange   = regexp.MustCompile(`\bsys\.path(?:\.(?:insert|append|extend)\(|\s*\+?=[^=]|\[)|\baddsitedir\(`)
	sureFailure  = regexp.MustCompile("^(?:Arguments? missing for|Expected \\d+ (?:more )?positional|No parameter named)|is unknown import symbol$|attribute of module \"|^Module `")
)

// failsWhenRun holds for an unknown name or module, and for a call that does not fit its parameters.
func failsWhenRun(d lint.Diagnostic) bool {
	return sureFailure.MatchString(d.Message) || token{text: d.Code}.in(
		"reportUndefinedVariable reportMissingImports unresolved-reference unresolved-import missing-argument too-many-positional-arguments unknown-argument")
}

// mypySettings has the text that each file must hold to configure mypy.
var mypySettings = map[string]string{"mypy.ini": "", ".mypy.ini": "", "pyproject.toml": "[tool.mypy", "setup.cfg": "[mypy"}

// usesMypy reports whether mypy is configured for a file, installed, and not turned off.
func usesMypy(site lint.Site, tree lint.Tree, file string) bool {
	for _, folder := range upward(path.Dir(file)) {
		for name, section := range mypySettings {
			if text, err := tree.Read(path.Join(folder, name)); err == nil && bytes.Contains(text, []byte(section)) {
				_, installed := site.Find(folder, "mypy")
				return installed && (site.Disabled == nil || !site.Disabled("mypy"))
			}
		}
	}
	return false
}

// extendsPath reports whether a file, or a conftest.py above it, changes where imports are sought.
func extendsPath(tree lint.Tree, file string) bool {
	changes := func(file string) bool {
		text, _ := tree.Read(file)
		return pathChange.Match(text)
	}
	return changes(file) || slices.ContainsFunc(upward(path.Dir(file)), func(folder string) bool { return changes(path.Join(folder, "conftest.py")) })
}

// isOptional reports whether the statement at an offset is in a block that expects an import to fail, or in its handler.
func isOptional(text []byte, offset int) bool {
	list, _ := tokenize(string(text), &lang.PythonSyntax)
	lines := logicalLines(list)
	at := slices.IndexFunc(lines, func(line tokens) bool { return line[len(line)-1].offset >= offset })
	if at < 0 {
		return false
	}
	for i, indent := at, lines[at][0].indent+1; i >= 0; i-- {
		head := lines[i][0]
		if head.indent >= indent {
			continue
		}
		indent = head.indent
		if head.in("except with") && namesImportError(lines[i]) || head.text == "try" && catchesImportError(lines[i+1:], indent) {
			return true
		}
	}
	return false
}

// catchesImportError is given the lines that follow a try, and its indentation.
func catchesImportError(lines []tokens, indent int) bool {
	for _, line := range lines {
		switch {
		case line[0].indent > indent:
		case line[0].indent < indent || line[0].text != "except":
			return false
		case namesImportError(line):
			return true
		}
	}
	return false
}

func namesImportError(line tokens) bool {
	return line.contains("ImportError") || line.contains("ModuleNotFoundError")
}
