package advice

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"squiggle/internal/generated"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/internal/linemap"
	"squiggle/internal/words"
	"squiggle/lint"
)

// A manager installs the packages of the projects that have its file. The last of a family's needs none.
type manager struct{ file, add, sync string }

var managers = map[lang.Family][]manager{
	lang.Script: {
		{"pnpm-lock.yaml", "pnpm add", "pnpm install"}, {"yarn.lock", "yarn add", "yarn install"},
		{"bun.lock", "bun add", "bun install"}, {"bun.lockb", "bun add", "bun install"}, {"", "npm install", "npm install"},
	},
	lang.Python: {
		{"uv.lock", "uv add", "uv sync"}, {"poetry.lock", "poetry add", "poetry install"}, {"pdm.lock", "pdm add", "pdm install"},
		{"Pipfile", "pipenv install", "pipenv install"}, {"", "pip install", ""},
	},
}

func managerOf(tree lint.Tree, file string, family lang.Family) (m manager) {
	for _, m = range managers[family] {
		if _, ok := lint.Nearest(tree, path.Dir(file), m.file); ok {
			break
		}
	}
	return m
}

// InstallPackages words the command that installs what a file's package.json lists.
func InstallPackages(tree lint.Tree, file string) string {
	return "run `" + managerOf(tree, file, lang.Script).sync + "`"
}

// distributions are the Python packages that are not installed under the name of their module.
var distributions = map[string]string{
	"yaml": "PyYAML", "PIL": "Pillow", "cv2": "opencv-python", "sklearn": "scikit-learn", "skimage": "scikit-image",
	"bs4": "beautifulsoup4", "dateutil": "python-dateutil", "dotenv": "python-dotenv", "jwt": "PyJWT", "jose": "python-jose",
	"attr": "attrs", "git": "GitPython", "serial": "pyserial", "Crypto": "pycryptodome", "OpenSSL": "pyOpenSSL", "docx": "python-docx",
	"rest_framework": "djangorestframework", "corsheaders": "django-cors-headers", "multipart": "python-multipart", "zmq": "pyzmq",
}

var missingModule = lazy.Regexp(`^Cannot find module '((?:@[\w-]+/)?\w[\w.-]*)[/']|^Import "(\w+)[\w.]*" could not be resolved$|` +
	"^Cannot (?:resolve imported module `|find implementation or library stub for module named \")(\\w+)")

// installCommand says how to get the package that an error misses, with the project's own package manager.
func installCommand(tree lint.Tree, d lint.Diagnostic) string {
	l, module := lang.Of(d.Path), firstGroup(missingModule(), d.Message)
	if module == "" || managers[l.Family] == nil || isOwn(tree, module) {
		return ""
	}
	m := managerOf(tree, d.Path, l.Family)
	name, manifests := module, []string{"package.json"}
	if l.Family == lang.Python {
		name, manifests = cmp.Or(distributions[module], strings.ReplaceAll(module, "_", "-")), []string{"pyproject.toml", "Pipfile"}
	}
	manifest, _ := lint.Nearest(tree, path.Dir(d.Path), manifests...)
	text, _ := tree.Read(manifest.Path) // with none, nothing is declared
	if m.sync != "" && len(words.Offsets(strings.ToLower(string(text)), `"`+strings.ToLower(name))) > 0 {
		return manifest.Path + " has " + name + "; if it is not installed, run `" + m.sync + "`"
	}
	return "if " + name + " is a package that the project should use, run `" + m.add + " " + name + "`"
}

// isOwn reports whether the project has a folder or module of a name, or an alias for it. To install one would fetch a stranger's code.
func isOwn(tree lint.Tree, module string) bool {
	for _, folder := range tree.Folders() {
		for _, f := range tree.List(folder) {
			var text []byte
			if base := path.Base(f.Path); strings.HasPrefix(base, "tsconfig") || base == "package.json" {
				text, _ = tree.Read(f.Path)
			}
			scope, _, _ := strings.Cut(module, "/")
			aliased := strings.Contains(string(text), `"`+scope+`/*"`) || strings.Contains(string(text), `"name": "`+module+`"`)
			if aliased || path.Base(folder) == module || path.Base(f.Path) == module+".py" {
				return true
			}
		}
	}
	return false
}

// regenerate says what to do about a file, if that is generated.
func (a adviser) regenerate(name string) string {
	if name == "" {
		return ""
	}
	f, ok := generated.Of(a.tree, name)
	if !ok {
		return ""
	}
	return f.Describe(name) + " and may be stale; " + f.Regenerate(a.tree)
}

// generatedImport gives the generated file that a diagnostic's own imports, if the message names it or one of its declarations.
func (a adviser) generatedImport(d lint.Diagnostic) string {
	l := lang.Of(d.Path)
	if l.Family != lang.Script && l.Family != lang.Python {
		return ""
	}
	text, _ := a.tree.Read(d.Path) // one that cannot be read imports nothing
	imported := map[string]bool{}
	for _, i := range l.Imports(string(text)) {
		for _, part := range strings.FieldsFunc(i.Path+"."+i.Name, func(r rune) bool { return r == '.' || r == '/' }) {
			imported[part] = true
		}
	}
	named := func(name string) bool { return len(words.Offsets(d.Message, name)) > 0 }
	isImported := func(name string) bool { return imported[stem(name)] && l.Family.Has(name) }
	for _, name := range lint.Matching(a.tree, a.tree.Folders(), isImported) {
		if _, ok := generated.Of(a.tree, name); !ok {
			continue
		}
		text, _ := a.tree.Read(name)
		declaresNamed := func(line string) bool {
			declared := firstGroup(declaresType(), line)
			return declared != "" && named(declared)
		}
		if named(stem(name)) || slices.ContainsFunc(linemap.Split(text), declaresNamed) {
			return name
		}
	}
	return ""
}

var declaresType = lazy.Regexp(`^(?:export +)?(?:declare +)?(?:class|interface|type|enum) +(\w+)`)

// stem is the name by which a module's file is imported.
func stem(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	if name == "index" || name == "__init__" {
		return path.Base(path.Dir(file))
	}
	return name
}
