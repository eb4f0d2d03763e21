package golang

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/lazy"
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
	a.stop = out.stop
	if a.stop != nil {
		v.engine.cgo.forget(slot) // a header elsewhere may be at fault
		return
	}
	a.parts = slices.DeleteFunc(a.parts, func(p *part) bool { return v.header(p.source).cgo })
	for _, s := range out.files {
		a.parts = append(a.parts, &part{source: s, outline: v.outline(s)})
		a.stop = cmp.Or(a.stop, v.outline(s).stop)
	}
}

var lineDirective = lazy.Regexp(`(?m)^//line (.+):1:1$`)

func (v *view) runCgo(p *pkg, f *folder) cgoOutput {
	listed, err := v.goList(v.platform.native(), []*folder{f}, "CompiledGoFiles", "-compiled", "-find", "--", p.path)
	if err != nil || len(listed) != 1 {
		return cgoOutput{stop: &obstacle{reason: "cgo did not run; try `go vet " + p.path + "`"}}
	}
	var out cgoOutput
	for _, name := range listed[0].CompiledGoFiles {
		if !filepath.IsAbs(name) { // what cgo generates is in the build cache
			continue
		}
		text, err := os.ReadFile(name)
		if err != nil {
			return cgoOutput{stop: &obstacle{reason: "cgo's output cannot be read: " + err.Error()}}
		}
		s := &source{name: name, serial: newSerial(), generated: text}
		if m := lineDirective().FindSubmatch(text); m != nil {
			s.replaces = v.sourceNamed(p.dir, string(m[1]))
		}
		out.files = append(out.files, s)
	}
	if len(out.files) == 0 {
		out.stop = v.cgoFailure(p, listed[0])
	}
	return out
}

// sourceNamed finds a file of a directory by the name that a tool gave it, which may be that of its copy in an overlay.
func (r *run) sourceNamed(dir, name string) *source {
	return r.source(filepath.Join(dir, filepath.Base(name)))
}

func (v *view) cgoFailure(p *pkg, listed goPackage) *obstacle {
	if listed.Error == nil {
		return &obstacle{reason: "cgo failed"}
	}
	for _, d := range toolErrors(listed.Error.Err) {
		s := v.sourceNamed(p.dir, d.Path)
		if s != nil && isGoFile(s.name) && !strings.HasPrefix(d.Message, "warning") && !strings.HasPrefix(d.Message, "note") {
			d.Code = "cgo"
			return blockedBy(s, d)
		}
	}
	return &obstacle{reason: "cgo failed: " + oneLine(listed.Error.Err)}
}
