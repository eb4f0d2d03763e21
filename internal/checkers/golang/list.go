package golang

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	gomodule "golang.org/x/mod/module"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

// listed is what the go command said of a package that is not in a local module.
type listed struct {
	path, name, dir, goVersion string
	files                      []string
	imports                    map[string]string // as written, to package path
	// fixed is set if neither the package nor any dependency can change. Then it is shared by all views.
	fixed *pkg
	// For a package that could not be loaded, problem says why.
	problem string
}

// list asks the go command about import paths and all that they import.
// Most failures are kept for this view alone, since they can be fixed with no change to the tree.
func (v *view) list(paths []string) {
	const fields = "Name,Dir,GoFiles,CgoFiles,Imports,ImportMap,Module"
	packages, err := v.goList(v.platform.native(), nil, fields, append([]string{"-deps", "--"}, paths...)...)
	if err != nil {
		v.stop = v.listError(err.Error())
		if needsNetwork(err.Error()) {
			v.noteAbsent(paths...)
		}
		return
	}
	found := map[string]*listed{}
	for _, p := range packages {
		l := v.describe(p, found)
		found[l.path] = l
		if l.problem != "" {
			v.failed[l.path] = l
		}
		if needsNetwork(l.problem) {
			v.noteAbsent(l.path)
		}
	}
	for _, path := range paths {
		if found[path] == nil {
			v.failed[path] = &listed{path: path, problem: "the go command does not know this package"}
		}
	}
	maps.DeleteFunc(found, func(_ string, l *listed) bool { return l.problem != "" })

	v.root.mu.Lock()
	defer v.root.mu.Unlock()
	maps.Copy(found, v.root.listed[v.platform])
	v.root.listed[v.platform], v.listed = found, found
}

// describe converts a package whose dependencies are already in found.
func (v *view) describe(p goPackage, found map[string]*listed) *listed {
	l := &listed{path: p.ImportPath, name: p.Name, dir: p.Dir, imports: map[string]string{}}
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
		l.files = append(l.files, absolute(p.Dir, name))
	}
	for _, path := range filter(p.Imports, func(path string) bool { return path != "C" }) {
		l.imports[path] = path
	}
	for written, path := range p.ImportMap {
		delete(l.imports, path)
		l.imports[written] = path
	}
	if p.Module.GoVersion != "" {
		l.goVersion = "go" + p.Module.GoVersion
	}
	fixed := v.root.toolchain.fixed(p.Dir)
	if len(l.files) == 0 && p.Error != nil && (fixed || p.Dir == "") {
		l.problem = oneLine(p.Error.Err)
		return l
	}
	var d digest
	d.text(v.root.toolchain.GOVERSION, v.platform.arch, l.path, l.goVersion)
	d.text(l.files...)
	edges := map[string]edge{}
	for _, written := range slices.Sorted(maps.Keys(l.imports)) {
		if dep := found[l.imports[written]]; dep != nil && dep.fixed != nil {
			edges[written] = edge{to: dep.fixed}
			d.number(dep.fixed.serial)
		} else {
			fixed = false
		}
	}
	if fixed {
		l.fixed = v.engine.fixed.get(d, func() *pkg {
			shared := l.newPkg()
			shared.fixed, shared.edges = true, edges
			return shared
		})
	}
	return l
}

func (l *listed) newPkg() *pkg {
	sets := &fileSets{name: l.name}
	for _, name := range l.files {
		sets.lib = append(sets.lib, &source{name: name, serial: newSerial()})
	}
	return &pkg{path: l.path, dir: l.dir, goVersion: l.goVersion, fileSets: sets, serial: newSerial()}
}

// needsNetwork reports whether a message of the go command comes from our keeping it offline.
func needsNetwork(message string) bool {
	return strings.Contains(message, "GOPROXY=off") || strings.Contains(message, "toolchain not available")
}

const notDownloaded = "a module is not downloaded; run `go mod download`"

var (
	blamesManifest = lazy.Regexp(`go\.(mod|sum|work)|vendor|in workspace`)
	manifestLine   = lazy.Regexp(`go\.(?:mod|work):(\d+)`)
)

// listError explains a go command that could not list anything. That is a fault of the manifest, unless it is ours.
func (v *view) listError(message string) *obstacle {
	switch {
	case needsNetwork(message):
		return &obstacle{reason: notDownloaded}
	case v.ctx.Err() != nil || !blamesManifest().MatchString(message):
		return &obstacle{reason: "go list failed: " + oneLine(message)}
	}
	d := lint.Diagnostic{Line: 1, Col: 1, Code: "module", Message: oneLine(strings.TrimPrefix(message, "go: "))}
	if m := manifestLine().FindStringSubmatch(message); m != nil {
		d.Line, _ = strconv.Atoi(m[1])
	}
	return blockedBy(v.root.manifest, d)
}

// A missingDownload is the go command's answer that a package needs a download. It spares each check
// the same question until the module cache changes where the root's requirements are kept.
type missingDownload struct {
	downloads digest
	asked     time.Time
}

// absentFor bounds the delay in seeing the download of a module that no go.mod names.
const absentFor = time.Minute

func (v *view) downloads() digest {
	return v.downloaded.get(func() (d digest) {
		paths := slices.Clone(v.root.required)
		for _, rep := range v.root.replaced {
			paths = append(paths, rep.New.Path)
		}
		for _, path := range paths {
			escaped, _ := gomodule.EscapePath(path) // empty for a directory
			if info, err := os.Stat(filepath.Join(v.root.toolchain.GOMODCACHE, "cache", "download", escaped, "@v")); err == nil {
				d.number(uint64(info.ModTime().UnixNano()))
			}
		}
		return d
	})
}

func (v *view) noteAbsent(paths ...string) {
	answer := missingDownload{v.downloads(), time.Now()}
	v.root.mu.Lock()
	defer v.root.mu.Unlock()
	for _, path := range paths {
		v.root.absent[pkgKey{v.platform, path}] = answer
	}
}

func (v *view) absent(path string) bool {
	v.root.mu.Lock()
	known := v.root.absent[pkgKey{v.platform, path}]
	v.root.mu.Unlock()
	return time.Since(known.asked) < absentFor && known.downloads == v.downloads()
}
