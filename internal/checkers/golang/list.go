package golang

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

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

func (v *view) config(mode packages.LoadMode) *packages.Config {
	return &packages.Config{
		Context: v.ctx, Mode: mode, Dir: v.root.dir, Overlay: v.root.overlay,
		Env: slices.Concat(v.root.env, v.platform.native().env()), BuildFlags: v.root.flags(v.platform),
	}
}

// list asks the go command about import paths and all that they import.
// Most failures are kept for this view alone, since they can be mended with no change to the tree.
func (v *view) list(paths []string) {
	mode := packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule
	roots, err := packages.Load(v.config(mode), paths...)
	if len(roots) == 1 && roots[0].ID == "command-line-arguments" && len(roots[0].Errors) > 0 {
		// go/packages passes off some failures of the whole command as a package.
		err = errors.New("stderr: " + roots[0].Errors[0].Msg)
	}
	if err != nil {
		if v.stop = v.listError(err); v.stop.reason == notDownloaded {
			for _, path := range paths {
				v.noteAbsent(path)
			}
		}
		return
	}
	found := map[string]*listed{}
	packages.Visit(roots, nil, func(p *packages.Package) {
		l := v.describe(p, found)
		if found[p.ID] = l; l.problem != "" {
			v.failed[p.ID] = l
		}
		if needsNetwork(l.problem) {
			v.noteAbsent(p.ID)
		}
	})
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
func (v *view) describe(p *packages.Package, found map[string]*listed) *listed {
	l := &listed{path: p.ID, name: p.Name, dir: p.Dir, files: p.GoFiles, imports: map[string]string{}}
	if p.Module != nil && p.Module.GoVersion != "" {
		l.goVersion = "go" + p.Module.GoVersion
	}
	fixed := v.root.toolchain.fixed(p.Dir)
	if len(p.GoFiles) == 0 && len(p.Errors) > 0 && (fixed || p.Dir == "") {
		l.problem = oneLine(p.Errors[0].Msg)
		return l
	}
	var d digest
	d.text(v.root.toolchain.GOVERSION, v.platform.arch, l.path, l.goVersion)
	d.text(l.files...)
	edges := map[string]edge{}
	for _, written := range slices.Sorted(maps.Keys(p.Imports)) {
		id := p.Imports[written].ID
		l.imports[written] = id
		if dep := found[id]; dep != nil && dep.fixed != nil {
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

var manifestLine = regexp.MustCompile(`go\.(?:mod|work):(\d+)`)

// listError explains a go command that could not list anything. That is a fault of the manifest, unless it is ours.
func (v *view) listError(err error) *obstacle {
	_, message, ran := strings.Cut(err.Error(), "stderr: ")
	switch {
	case needsNetwork(message):
		return &obstacle{reason: notDownloaded}
	case !ran || v.ctx.Err() != nil || !blamesManifest(message):
		return &obstacle{reason: "go list failed: " + oneLine(err.Error())}
	}
	d := lint.Diagnostic{Line: 1, Col: 1, Code: "module", Message: oneLine(strings.TrimPrefix(message, "go: "))}
	if m := manifestLine.FindStringSubmatch(message); m != nil {
		d.Line, _ = strconv.Atoi(m[1])
	}
	return behind(v.root.manifest, d)
}

func blamesManifest(message string) bool {
	return slices.ContainsFunc([]string{"go.mod", "go.sum", "go.work", "vendor", "in workspace"}, func(s string) bool { return strings.Contains(message, s) })
}
