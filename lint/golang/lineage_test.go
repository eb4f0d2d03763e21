package golang

import (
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
		v := r.view(r.rootAt(dir), r.rootAt(dir).toolchain.platform())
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
