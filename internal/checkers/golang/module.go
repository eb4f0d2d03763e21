package golang

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	gomodule "golang.org/x/mod/module"

	"squiggle/internal/fspath"
	"squiggle/lint"
)

// A module is one version of a go.mod file.
type module struct {
	dir, path, goVersion string
	file                 *source
	requires             []gomodule.Version
	replaced             []*modfile.Replace // with absolute directories
	ignored              []string           // the patterns of its ignore directives
	stop                 *obstacle
}

// moduleOf finds the module that holds a directory. It is nil if there is none.
func (r *run) moduleOf(dir string) *module {
	return r.modules.get(dir, func() *module {
		if file := r.marker(dir, "go.mod"); file != nil {
			return r.engine.modules.get(dir, file.serial, func() *module { return r.parseModule(file) })
		}
		if parent := filepath.Dir(dir); parent != dir {
			return r.moduleOf(parent)
		}
		return nil
	})
}

// marker finds a file that governs the folders below it. Above the workspace, it avoids listing the directory.
func (r *run) marker(dir, base string) *source {
	name := filepath.Join(dir, base)
	if _, inside := r.rel(dir); !inside && !fspath.Exists(name) {
		return nil
	}
	return r.source(name)
}

func (r *run) parseModule(file *source) *module {
	m := &module{dir: filepath.Dir(file.name), file: file, goVersion: "go1.16"}
	text, err := r.read(file)
	var parsed *modfile.File
	if err == nil {
		m.path = modfile.ModulePath(text)
		parsed, err = modfile.Parse(file.name, text, nil)
	}
	if err == nil && parsed.Module == nil {
		err = errors.New("missing module declaration")
	}
	if err != nil {
		m.stop = manifestError(file, err)
		return m
	}
	if parsed.Go != nil {
		m.goVersion = "go" + parsed.Go.Version
	}
	for _, req := range parsed.Require {
		m.requires = append(m.requires, req.Mod)
	}
	for _, ignore := range parsed.Ignore {
		m.ignored = append(m.ignored, ignore.Path)
	}
	m.replaced = anchored(m.dir, parsed.Replace)
	return m
}

// anchored makes absolute the directories in the replace directives of a file in dir.
func anchored(dir string, list []*modfile.Replace) []*modfile.Replace {
	for _, rep := range list {
		if rep.New.Version == "" {
			rep.New.Path = absolute(dir, rep.New.Path)
		}
	}
	return list
}

func absolute(dir, name string) string {
	name = filepath.FromSlash(name)
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func manifestError(file *source, err error) *obstacle {
	d := lint.Diagnostic{Line: 1, Col: 1, Code: "syntax", Message: oneLine(err.Error())}
	if list, ok := errors.AsType[modfile.ErrorList](err); ok && len(list) > 0 {
		first := list[0]
		d.Line, d.Col = max(first.Pos.Line, 1), max(first.Pos.LineRune, 1)
		first.Filename, first.Pos = "", modfile.Position{}
		d.Message = oneLine(first.Error())
	}
	return blockedBy(file, d)
}

// importPath gives the path by which other packages import a directory of m.
func (m *module) importPath(dir string) string {
	rel := m.relative(dir)
	if vendored, ok := strings.CutPrefix(rel, "vendor/"); ok {
		return vendored
	}
	return path.Join(m.path, rel)
}

func (m *module) relative(dir string) string {
	return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(dir, m.dir)), "/")
}

func (m *module) vendored(dir string) bool { return strings.HasPrefix(m.relative(dir), "vendor/") }

// wildcard reports whether ./... in m takes in a directory.
func (m *module) wildcard(dir string) bool {
	return !m.vendored(dir) && !m.ignores(dir) && !slices.ContainsFunc(strings.Split(m.relative(dir), "/"), func(part string) bool {
		return strings.HasPrefix(part, "_") || strings.HasPrefix(part, ".")
	})
}

// ignores holds for a directory that go.mod names, from its own with "./" and else at any depth, and for those below.
func (m *module) ignores(dir string) bool {
	return slices.ContainsFunc(m.ignored, func(pattern string) bool {
		if rest, anchored := strings.CutPrefix(pattern, "./"); anchored {
			return hasPathPrefix(m.relative(dir), path.Clean(rest))
		}
		return strings.Contains("/"+m.relative(dir)+"/", "/"+strings.Trim(pattern, "/")+"/")
	})
}

// isTestdata reports whether a path in the workspace holds samples, which are often broken on purpose.
func isTestdata(path string) bool { return slices.Contains(strings.Split(path, "/"), "testdata") }

// A workFile is one version of a go.work file.
type workFile struct {
	file     *source
	uses     []string
	replaced []*modfile.Replace // with absolute directories
	stop     *obstacle
}

// workFileOf finds the go.work that governs a directory. It is nil if there is none.
func (r *run) workFileOf(dir string) *workFile {
	var file *source
	switch setting := r.engine.getenv("GOWORK"); setting {
	case "off":
	case "", "auto":
		for ; ; dir = filepath.Dir(dir) {
			file = r.marker(dir, "go.work")
			if file != nil || dir == filepath.Dir(dir) {
				break
			}
		}
	default:
		file = r.source(setting)
	}
	if file == nil {
		return nil
	}
	return r.engine.workFiles.get(file.name, file.serial, func() *workFile { return r.parseWorkFile(file) })
}

func (r *run) parseWorkFile(file *source) *workFile {
	w := &workFile{file: file}
	text, err := r.read(file)
	var parsed *modfile.WorkFile
	if err == nil {
		parsed, err = modfile.ParseWork(file.name, text, nil)
	}
	if err != nil {
		w.stop = manifestError(file, err)
		return w
	}
	for _, use := range parsed.Use {
		w.uses = append(w.uses, absolute(filepath.Dir(file.name), use.Path))
	}
	w.replaced = anchored(filepath.Dir(file.name), parsed.Replace)
	return w
}
