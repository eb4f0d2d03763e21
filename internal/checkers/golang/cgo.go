package golang

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"squiggle/lint"
)

// cgoImports are the packages that cgo's output may import.
var cgoImports = []string{"unsafe", "syscall", "runtime/cgo"}

type cgoOutput struct {
	files []*source
	stop  *obstacle
}

// useCgo replaces the files that import "C" with what cgo makes of them.
func (a *assembly) useCgo() {
	v, f := a.view, a.view.folder(a.pkg.dir)
	var d digest
	for _, s := range slices.Concat(f.gos, f.others) {
		if !isGoFile(s.name) || v.header(s).cgo {
			d.number(s.serial)
		}
	}
	slot := v.slot(a.pkg, "")
	out := v.engine.cgo.get(slot, uint64(d), func() cgoOutput { return v.runCgo(a.pkg, f) })
	if a.stop = out.stop; a.stop != nil {
		v.engine.cgo.forget(slot) // a header elsewhere may be at fault
		return
	}
	a.parts = slices.DeleteFunc(a.parts, func(p *part) bool { return v.header(p.source).cgo })
	for _, s := range out.files {
		a.parts = append(a.parts, &part{source: s, outline: v.outline(s)})
		a.stop = cmp.Or(a.stop, v.outline(s).stop)
	}
}

var lineDirective = regexp.MustCompile(`(?m)^//line (.+):1:1$`)

func (v *view) runCgo(p *pkg, f *folder) cgoOutput {
	config := v.config(packages.NeedName | packages.NeedFiles | packages.NeedCompiledGoFiles)
	config.Overlay = v.overlayOf([]*folder{f})
	loaded, err := packages.Load(config, p.path)
	if err != nil || len(loaded) != 1 {
		return cgoOutput{stop: &obstacle{reason: "cgo did not run; try `go vet " + p.path + "`"}}
	}
	var out cgoOutput
	for _, name := range loaded[0].CompiledGoFiles {
		if slices.Contains(loaded[0].GoFiles, name) {
			continue
		}
		text, err := os.ReadFile(name)
		if err != nil {
			return cgoOutput{stop: &obstacle{reason: "cgo's output cannot be read: " + err.Error()}}
		}
		s := &source{name: name, serial: newSerial(), generated: text}
		if m := lineDirective.FindSubmatch(text); m != nil {
			s.replaces = v.sourceNamed(p.dir, string(m[1]))
		}
		out.files = append(out.files, s)
	}
	if len(out.files) == 0 {
		out.stop = v.cgoFailure(p, loaded[0].Errors)
	}
	return out
}

// sourceNamed finds a file of a directory by the name that a tool gave it, which may be that of its copy in an overlay.
func (r *run) sourceNamed(dir, name string) *source {
	base := filepath.Base(name)
	_, original, _ := strings.Cut(base, "-")
	return cmp.Or(r.source(filepath.Join(dir, base)), r.source(filepath.Join(dir, original)))
}

var toolError = regexp.MustCompile(`(?m)^(?:vet: )?(.+?\.\w+):(\d+):(?:(\d+):)? (.*(?:\n\t.*)*)`)

func (v *view) cgoFailure(p *pkg, errs []packages.Error) *obstacle {
	reason := "cgo failed"
	for _, e := range errs {
		for _, m := range toolError.FindAllStringSubmatch(e.Msg, -1) {
			if s := v.sourceNamed(p.dir, m[1]); s != nil && isGoFile(s.name) && !strings.HasPrefix(m[4], "warning") && !strings.HasPrefix(m[4], "note") {
				line, _ := strconv.Atoi(m[2])
				col, _ := strconv.Atoi(m[3])
				return behind(s, lint.Diagnostic{Line: line, Col: max(col, 1), Code: "cgo", Message: oneLine(m[4])})
			}
		}
		reason = "cgo failed: " + oneLine(e.Msg)
	}
	return &obstacle{reason: reason}
}

// overlayOf makes the go command see folders, and the root's own files, as they are in the tree.
func (v *view) overlayOf(folders []*folder) map[string][]byte {
	overlay := maps.Clone(v.root.overlay)
	for _, f := range folders {
		for _, onDisk := range listOutside(f.dir) {
			if name := filepath.Join(f.dir, onDisk.Path); isGoFile(name) && v.source(name) == nil {
				overlay[name] = []byte("//go:build ignore\n\npackage ignored\n")
			}
		}
		for _, s := range slices.Concat(f.gos, f.others) {
			text, err := v.read(s)
			if disk, diskErr := os.ReadFile(s.name); err == nil && (diskErr != nil || !bytes.Equal(text, disk)) {
				overlay[s.name] = text
			}
		}
	}
	return overlay
}
