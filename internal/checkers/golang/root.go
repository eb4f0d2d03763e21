package golang

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	gomodule "golang.org/x/mod/module"
)

// A root is what one run of the go command sees: a module, or the modules of a
// go.work, at one version of the files that decide their dependencies.
type root struct {
	dir       string
	manifest  *source   // the go.work, or else the go.mod
	local     []*module // those whose packages are found without asking the go command
	required  []string
	replaced  []*modfile.Replace
	env       []string
	overlay   map[string][]byte // the deciding files, which may differ on disk
	toolchain toolchain
	usual     platform // the one that the toolchain builds for by default
	stop      *obstacle

	mu     sync.Mutex
	listed map[platform]map[string]*listed // by import path; the inner maps are replaced, never modified
	linked map[pkgKey][]*pkg               // newest first; the slices too
	absent map[pkgKey]missingDownload
	// importers has, for each package in linked, those there that import it.
	importers map[*pkg]map[*pkg]bool
}

// rootOf gives the root in which a module is built.
func (r *run) rootOf(m *module) *root {
	return r.roots.get(m, func() *root {
		plan, files := r.planRoot(m)
		if plan.stop != nil {
			return plan
		}
		slot := plan.manifest.name
		found := r.engine.roots.get(slot, r.rootDigest(m), func() *root { return r.openRoot(plan, files) })
		if found.stop != nil {
			r.engine.roots.forget(slot)
		}
		return found
	})
}

// rootAt gives the root of the module that holds a directory, or nil.
func (r *run) rootAt(dir string) *root {
	if m := r.moduleOf(dir); m != nil {
		return r.rootOf(m)
	}
	return nil
}

// defaultView gives the default build of the module that holds a directory. It is nil if there is none, or it cannot be loaded.
func (r *run) defaultView(dir string) *view {
	rt := r.rootAt(dir)
	if rt == nil || rt.stop != nil {
		return nil
	}
	return r.view(rt, rt.usual)
}

func (r *run) rootDigest(m *module) uint64 {
	_, files := r.planRoot(m)
	var d digest
	for _, file := range files {
		d.number(r.sum(file))
	}
	return uint64(d)
}

// planRoot describes a module's root, and lists the files that decide its dependencies.
func (r *run) planRoot(m *module) (*root, []*source) {
	plan := &root{dir: m.dir, manifest: m.file, local: []*module{m}, env: []string{"GOWORK=off"}, stop: m.stop}
	var required []gomodule.Version
	work := r.workFileOf(m.dir)
	if work != nil && work.stop != nil {
		return &root{stop: work.stop}, nil
	}
	if work != nil && slices.Contains(work.uses, m.dir) {
		plan.dir, plan.manifest, plan.env = filepath.Dir(work.file.name), work.file, []string{"GOWORK=" + work.file.name}
		plan.local = r.modulesAt(work.uses)
	}
	for _, main := range plan.local {
		required, plan.replaced = append(required, main.requires...), append(plan.replaced, main.replaced...)
		if main.stop != nil {
			plan.stop = main.stop
		}
	}
	if plan.manifest != m.file {
		plan.replaced = append(plan.replaced, work.replaced...)
	}
	for _, req := range required {
		plan.required = append(plan.required, req.Path)
	}

	files := []*source{plan.manifest, r.source(filepath.Join(plan.dir, "go.work.sum"))}
	for _, main := range plan.local {
		files = append(files, main.file, r.source(filepath.Join(main.dir, "go.sum")))
	}
	vendor := r.source(filepath.Join(plan.dir, "vendor", "modules.txt"))
	files = append(files, vendor)
	dirs := inUse(plan.replaced, required)
	for _, path := range slices.Sorted(maps.Keys(dirs)) {
		for _, sub := range r.modulesAt([]string{dirs[path]}) {
			files = append(files, sub.file)
			if vendor == nil && sub.path == path && slices.Contains(plan.required, path) {
				plan.local = append(plan.local, sub)
			}
		}
	}
	return plan, slices.DeleteFunc(files, func(s *source) bool { return s == nil })
}

// inUse gives, by module path, the directories that stand in for all versions or a required one. The last replacement wins.
func inUse(replaced []*modfile.Replace, required []gomodule.Version) map[string]string {
	dirs := map[string]string{}
	for _, rep := range replaced {
		if rep.Old.Version == "" || slices.Contains(required, rep.Old) {
			dirs[rep.Old.Path] = rep.New.Path
		}
	}
	maps.DeleteFunc(dirs, func(_, dir string) bool { return !filepath.IsAbs(dir) })
	return dirs
}

// modulesAt gives the modules that stand in exactly these directories.
func (r *run) modulesAt(dirs []string) []*module {
	var list []*module
	for _, dir := range dirs {
		if m := r.moduleOf(dir); m != nil && m.dir == dir {
			list = append(list, m)
		}
	}
	return list
}

func (r *run) openRoot(plan *root, files []*source) *root {
	plan.env = slices.Concat(r.engine.env, offline, plan.env)
	plan.absent, plan.importers = map[pkgKey]missingDownload{}, map[*pkg]map[*pkg]bool{}
	plan.listed, plan.linked, plan.overlay = map[platform]map[string]*listed{}, map[pkgKey][]*pkg{}, map[string][]byte{}
	for _, file := range files {
		if text, err := r.read(file); err == nil {
			plan.overlay[file.name] = text
		}
	}
	found, err := r.findToolchain(plan.dir, plan.env)
	plan.toolchain, plan.usual = found, found.platform()
	if err != nil {
		plan.stop = &obstacle{reason: oneLine(err.Error())}
	} else if plan.toolchain.fixed(plan.dir) {
		plan.stop = &obstacle{reason: "it is part of the Go toolchain or the module cache", final: true}
	}
	return plan
}

// provider finds the local module that an import path would belong to, and the directory it would be in.
func (rt *root) provider(path string) (best *module, dir string) {
	for _, m := range rt.local {
		if hasPathPrefix(path, m.path) && (best == nil || len(m.path) > len(best.path)) {
			best = m
		}
	}
	if best == nil {
		return nil, ""
	}
	return best, filepath.Join(best.dir, filepath.FromSlash(path[len(best.path):]))
}

func hasPathPrefix(path, prefix string) bool {
	rest, ok := strings.CutPrefix(path, prefix)
	return ok && (rest == "" || rest[0] == '/')
}
