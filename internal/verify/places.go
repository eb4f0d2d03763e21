package verify

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/verify/runners"
	"squiggle/internal/words"
	"squiggle/internal/workspace"
)

// places finds the files of the project that a runner's output means.
type places struct {
	tree *workspace.Snapshot
	dir  string // where the command ran

	byBase  map[string][]string
	folders map[string]string // of suites
}

// named gives the project's files that have a base name.
func (p *places) named(base string) []string {
	if p.byBase == nil {
		p.byBase = map[string][]string{}
		for _, f := range p.tree.Files() {
			p.byBase[path.Base(f.Path)] = append(p.byBase[path.Base(f.Path)], f.Path)
		}
	}
	return p.byBase[base]
}

// folderOf gives the folder of a suite that is a package, or "".
func (p *places) folderOf(runner *runners.Runner, suite string) string {
	if runner == nil || runner.Folder == nil {
		return ""
	}
	key := runner.Name + " " + suite
	if _, known := p.folders[key]; !known {
		p.folders[key] = runner.Folder(p.tree, p.dir, suite)
	}
	return p.folders[key]
}

// file gives the file that a name means, or "". A wrapper may have changed
// folder, so the name may be the end of only one path.
func (p *places) file(name, near string) string {
	if filepath.IsAbs(name) {
		if rel, ok := fspath.Rel(p.tree.Root(), name); ok && slices.Contains(p.named(path.Base(rel)), rel) {
			return rel
		}
		return ""
	}
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	candidates := p.named(path.Base(name))
	for _, dir := range []string{near, p.dir, "."} {
		if rel := path.Join(dir, name); dir != "" && slices.Contains(candidates, rel) {
			return rel
		}
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(file string) bool { return !strings.HasSuffix(file, "/"+name) })
	if len(candidates) == 1 {
		return candidates[0]
	}
	return ""
}

// locate gives the first of a failure's places that is in the project.
func (p *places) locate(f runners.Failure) (file string, line int) {
	near := p.folderOf(f.Runner, f.Suite)
	for _, place := range f.Places {
		name := place.File
		if strings.Contains(name, "/") && p.file(name, near) == "" { // it may start with a package, as after go's -trimpath
			if dir := p.folderOf(f.Runner, path.Dir(name)); dir != "" {
				name = filepath.Join(p.tree.Root(), dir, path.Base(name))
			}
		}
		if file := p.file(name, near); file != "" {
			return file, place.Line
		}
	}
	return "", 0
}

// describe turns failures into what is reported, without repeating an error that broke many packages.
func (p *places) describe(failures []runners.Failure) (reported []Failure) {
	seen := map[Failure]bool{}
	for _, f := range failures {
		t := Failure{Test: f.Test}
		t.Path, t.Line = p.locate(f)
		t.Message = strings.ReplaceAll(f.Message, p.tree.Root()+string(filepath.Separator), "")
		if t.Path == "" && t.Test == "" {
			t.Test = f.Suite
		}
		at := strings.Index(t.Message, ": ")
		if f.Runner == nil && t.Path != "" && at > 0 &&
			strings.HasPrefix(t.Message, strings.TrimPrefix(f.Places[0].File, p.tree.Root()+"/")) {
			t.Message = t.Message[at+2:] // which would repeat the place
		}
		t.Message = words.Clip(t.Message, maxMessage)
		if !seen[t] {
			seen[t], reported = true, append(reported, t)
		}
	}
	return reported
}
