package buildtool

import (
	"bytes"
	"path"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

var (
	requirementsFile = lazy.Regexp(`(?:^|/)[^/]*requirements[^/]*(?:/[^/]+)?\.(?:txt|in)$`)
	// requirementLists matches the standard list, and the tables of extras, groups and Poetry.
	requirementLists = lazy.Regexp(`(?ms)^dependencies\s*=.*?\]\s*$|^\[[\w.-]*dependenc[\w-]+\].*?(?:\n\[|\z)`)
	// requirement matches a name, and its versions as PEP 508 or Poetry has them.
	requirement = lazy.Regexp(`(?m)(?:^\s*["']?|[\[,]\s*["'])([A-Za-z][\w.-]*)[ \t]*(?:\[[^]]*][ \t]*)?` +
		`(?:(?:=\s*(?:\{.*?version\s*=\s*)?["']|\()?([=<>~!^]*[ \t]*\d[^"';#\\)\r\n]*)|[=<>~!;@#"'\r]|$)`)
	// packageAffix matches what a package's name often has, and that of its module does not.
	packageAffix = lazy.Regexp(`^(?:python_|django_|py)|_(?:python|binary)$`)
)

// moduleNames has those that cannot be told from the package's.
var moduleNames = map[string]string{
	"pillow": "pil", "beautifulsoup4": "bs4", "scikit_learn": "sklearn", "djangorestframework": "rest_framework", "opencv_python": "cv2",
}

// IsPythonManifest reports whether a file may list dependencies.
func IsPythonManifest(file string) bool {
	return path.Base(file) == "pyproject.toml" || strings.Contains(file, "requirements") && requirementsFile().MatchString(file)
}

// RequiredModules gives, in lower case, the likely names of the modules that some manifests ask for.
func RequiredModules(tree lint.Tree, manifests ...string) map[string]bool {
	modules := map[string]bool{}
	for _, file := range manifests {
		for name := range pythonRanges(file, read(tree, file)) {
			modules[name], modules[packageAffix().ReplaceAllString(name, "")], modules[moduleNames[name]] = true, true, true
		}
	}
	return modules
}

// pythonRanges joins those of a package that is named more than once, as for several versions of Python.
func pythonRanges(file string, text []byte) map[string]string {
	if path.Ext(file) == ".toml" {
		text = bytes.Join(requirementLists().FindAll(text, -1), []byte("\n"))
	}
	ranges := map[string]string{}
	for _, m := range requirement().FindAllStringSubmatch(string(text), -1) {
		name := normalName(m[1])
		ranges[name] = strings.Trim(ranges[name]+"||"+m[2], "| \t")
	}
	return ranges
}

func normalName(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "-", "_"), ".", "_")
}

// RequiredBy is RequiredModules for the manifests that apply to a source file.
func RequiredBy(tree lint.Tree, file string) map[string]bool {
	folders := lint.Parents(file)
	for _, folder := range lint.Parents(file) {
		if nested := path.Join(folder, "requirements"); lint.HasFolder(tree, nested) {
			folders = append(folders, nested)
		}
	}
	return RequiredModules(tree, lint.Matching(tree, folders, IsPythonManifest)...)
}
