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
	requirement      = lazy.Regexp(`(?m)(?:^\s*["']?|[\[,]\s*["'])([A-Za-z][\w.-]*)\s*(?:[=<>~!\[;@#"']|$)`)
	// packageAffix matches what a package's name often has, and that of its module does not.
	packageAffix = lazy.Regexp(`^(?:python_|django_|py)|_(?:python|binary)$`)
)

// moduleNames has those that cannot be told from the package's.
var moduleNames = map[string]string{
	"pillow": "pil", "beautifulsoup4": "bs4", "scikit_learn": "sklearn", "djangorestframework": "rest_framework", "opencv_python": "cv2",
}

// IsPythonManifest reports whether a file may list dependencies.
func IsPythonManifest(file string) bool {
	return path.Base(file) == "pyproject.toml" || requirementsFile().MatchString(file)
}

// RequiredModules gives, in lower case, the likely names of the modules that some manifests ask for.
func RequiredModules(tree lint.Tree, manifests ...string) map[string]bool {
	modules := map[string]bool{}
	for _, file := range manifests {
		text, _ := tree.Read(file)
		text = bytes.TrimPrefix(text, []byte("\uFEFF"))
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
