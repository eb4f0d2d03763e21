package buildtool

import (
	"path"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// NoPythonEnvironment says why a file that rests on other people's packages is checked only in part.
var NoPythonEnvironment = lint.Missing{
	Text: "no Python environment was found, so imports of other people's packages are not checked",
	Help: "create .venv, or activate an environment before starting the agent",
}

// NotInstalled says the same where there is an environment, and it lacks the module of a dependency.
func NotInstalled(module string) lint.Missing {
	return lint.Missing{
		Text: "the dependency " + module + " is not in the Python environment, so what needs its types is not checked",
		Help: "install the project's dependencies",
	}
}

// An Import is one of a library, which may be the standard one.
type Import struct {
	// Module is the first part of the imported name, which is at Offset in File.
	Module, File string
	Offset       int
	// Nested is set within a block, where it may be optional or for another platform.
	Nested bool
	// Star is set if it takes all of a module's names.
	Star bool
}

// Imports follows the imports of a tree's Python files. It reads each file once, when it is first needed.
type Imports struct {
	tree     lint.Tree
	files    map[string]*pythonFile
	required map[string]map[string]bool // by folder
}

type pythonFile struct {
	own       []string
	libraries []Import
	// sound is set once it is known to rest on nothing that is absent.
	sound bool
}

// NewImports reads nothing yet.
func NewImports(tree lint.Tree) *Imports {
	return &Imports{tree, map[string]*pythonFile{}, map[string]map[string]bool{}}
}

// Libraries lists a file's imports of what is not the project's own.
func (x *Imports) Libraries(file string) []Import { return x.read(file).libraries }

// Declares reports whether a file's manifests ask for a module.
func (x *Imports) Declares(file, module string) bool {
	folder := path.Dir(file)
	if x.required[folder] == nil {
		x.required[folder] = RequiredBy(x.tree, file)
	}
	return x.required[folder][strings.ToLower(module)]
}

// Lacking gives the nearest absent module that a file imports, itself or through the project's modules, or "".
// Every call must have the same notion of absent.
func (x *Imports) Lacking(file string, absent func(Import) bool) string {
	queue, seen := []string{file}, map[string]bool{file: true}
	for ; len(queue) > 0; queue = queue[1:] {
		f := x.read(queue[0])
		if f.sound {
			continue
		}
		if i := slices.IndexFunc(f.libraries, absent); i >= 0 {
			return f.libraries[i].Module
		}
		for _, next := range f.own {
			if !seen[next] {
				queue, seen[next] = append(queue, next), true
			}
		}
	}
	for name := range seen {
		x.files[name].sound = true
	}
	return ""
}

// Home gives the folder from which a file's import of a top-level module is met within the project, or "".
// A dependency wins over a plain folder of its name, such as alembic/.
func (x *Imports) Home(file, module string) string {
	for _, folder := range lint.Parents(file) {
		if folder != "." && lint.Has(x.tree, folder+"/__init__.py") {
			continue
		}
		for _, home := range []string{folder, path.Join(folder, "src")} {
			if name := path.Join(home, module); x.source(name) != "" || lint.HasFolder(x.tree, name) && !x.Declares(file, module) {
				return home
			}
		}
	}
	return ""
}

// source gives the file of the module at a path without an extension, or "".
func (x *Imports) source(name string) string {
	for _, ending := range []string{"/__init__.pyi", "/__init__.py", ".pyi", ".py"} {
		if file := path.Clean(name + ending); lint.Has(x.tree, file) {
			return file
		}
	}
	return ""
}

func (x *Imports) read(file string) *pythonFile {
	if f := x.files[file]; f != nil {
		return f
	}
	f := &pythonFile{}
	x.files[file] = f
	text, _ := x.tree.Read(file)
	list, _ := lang.PythonSyntax.Tree(string(text))
	for i, head := range list {
		if head.Indent < 0 || head.Text != "import" && head.Text != "from" {
			continue
		}
		end := i + 1
		for end < len(list) && list[end].Indent < 0 && list[end].Text != ";" {
			end = list.After(end)
		}
		line := list[i:end]
		switch at := line.Index("import"); {
		case at == 0:
			for j := 1; j < len(line); j++ {
				if line[j-1].In("import ,") {
					x.add(f, Import{File: file, Nested: head.Indent > 0}, line[j:], nil)
				}
			}
		case at > 1:
			x.add(f, Import{File: file, Nested: head.Indent > 0, Star: line.At(at+1).Text == "*"}, line[1:at], line[at+1:])
		}
	}
	return f
}

// add records the import of the dotted name at the start of module, and of the submodules among some members.
func (x *Imports) add(f *pythonFile, in Import, module, members lang.Tree) {
	if end := module.Index(", as"); end > 0 {
		module = module[:end]
	}
	dotted := strings.ReplaceAll(module.String(), " ", "")
	inner := strings.TrimLeft(dotted, ".")
	folder := path.Join(in.File, strings.Repeat("../", len(dotted)-len(inner)))
	if inner == dotted {
		in.Module, in.Offset = module[0].Text, module[0].Offset
		if folder = x.Home(in.File, in.Module); folder == "" {
			if module[0].IsWord() {
				f.libraries = append(f.libraries, in)
			}
			return
		}
	}
	folder = path.Join(folder, strings.ReplaceAll(inner, ".", "/"))
	f.own = append(f.own, x.source(folder))
	for _, member := range members {
		if member.IsWord() {
			f.own = append(f.own, x.source(path.Join(folder, member.Text)))
		}
	}
	f.own = slices.DeleteFunc(f.own, func(name string) bool { return name == "" })
}
