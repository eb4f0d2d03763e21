package golang

import (
	"fmt"
	"maps"
	"path/filepath"
	"testing"

	"squiggle/internal/testenv"
)

func TestPackagesAreTakenOverAfterGoModIsPutBack(t *testing.T) {
	t.Parallel()
	const manifest = "module m\n\ngo 1.24\n"
	s := newSession(t, testenv.Project(t, map[string]string{
		"a/a.go": "package a\n\nimport _ \"m/b\"\n",
		"b/b.go": "package b\n",
	}))
	link := func() *pkg {
		r, dir := s.engine.newRun(t.Context(), s.at, nil), filepath.Join(s.root, "a")
		v := r.view(r.rootAt(dir), r.rootAt(dir).usual)
		p := v.pkgIn(r.moduleOf(dir), dir)
		v.link([]*pkg{p}, nil)
		return p
	}
	for i, text := range []string{manifest, manifest + "// Changed.\n", manifest} {
		s.write(map[string]string{"go.mod": text})
		s.at, _ = s.ws.Sync()
		if first := link(); link() != first {
			t.Errorf("with version %d of go.mod, the package is linked anew each time", i+1)
		}
	}
}

func TestImportersKeepNoOldVersionsAlive(t *testing.T) {
	t.Parallel()
	for name, imports := range map[string]string{"that compiles": "", "with a broken import": "import _ \"m/none\"\n"} {
		s := newSession(t, testenv.Project(t, map[string]string{"go.mod": "module m\n\ngo 1.24\n"}))
		for i := range 3 * versionsKept {
			s.write(map[string]string{
				"core/core.go":                 fmt.Sprintf("package core\n%sconst N = %d\n", imports, i),
				fmt.Sprintf("mid%d/mid.go", i): "package mid\nimport _ \"m/core\"\n",
				fmt.Sprintf("top%d/top.go", i): fmt.Sprintf("package top\nimport _ \"m/mid%d\"\n", i),
			})
			s.step()
		}
		held := map[*pkg]bool{}
		for _, versions := range s.engine.newRun(t.Context(), s.at, nil).rootAt(s.root).linked {
			for _, p := range versions {
				p.gather(held)
			}
		}
		if maps.DeleteFunc(held, func(p *pkg, _ bool) bool { return p.path != "m/core" }); len(held) > versionsKept {
			t.Errorf("%d versions are held of a package %s", len(held), name)
		}
	}
}
