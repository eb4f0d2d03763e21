package golang

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"squiggle/internal/testenv"
)

func TestAMissingModuleIsAskedForAgainOnlyAfterADownload(t *testing.T) {
	t.Run("required", func(t *testing.T) { downloadLate(t, "example.com/late", "") })
	t.Run("replacing another", func(t *testing.T) {
		downloadLate(t, "example.com/first/late", "replace example.com/first/late => example.com/late v1.0.0\n")
	})
}

func TestADependencyHasCgoOnAnotherSystem(t *testing.T) {
	root, download := dependent(t, "example.com/late", "", "package late\n\nimport \"C\"\n\nconst N = 1\n")
	download("cache")
	s := newSession(t, root)
	s.write(map[string]string{"a_aix.go": "package m\n\nimport \"example.com/late\"\n\nvar S string = late.N\n"})
	if got := describe(s.step()); got != "a_aix.go:5 IncompatibleAssign [GOOS=aix GOARCH=ppc64]\n" {
		t.Fatal(got)
	}
}

// dependent makes a module that requires one with a single file. download fills a module cache and switches to it.
func dependent(t *testing.T, required, replace, text string) (root string, download func(cache string)) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	file, _ := w.Create("example.com/late@v1.0.0/late.go")
	if _, err := file.Write([]byte(text)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	top := testenv.Project(t, map[string]string{
		"proxy/example.com/late/@v/v1.0.0.zip":  archive.String(),
		"proxy/example.com/late/@v/v1.0.0.mod":  "module example.com/late\n",
		"proxy/example.com/late/@v/v1.0.0.info": `{"Version": "v1.0.0"}`,
		"m/go.mod":                              "module m\n\ngo 1.24\n\nrequire " + required + " v1.0.0\n" + replace,
	})
	root = filepath.Join(top, "m")
	t.Setenv("GOPROXY", "file:///"+filepath.ToSlash(filepath.Join(top, "proxy")))
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOFLAGS", "-modcacherw")
	return root, func(cache string) {
		t.Setenv("GOMODCACHE", filepath.Join(top, cache))
		if _, err := testenv.Go(root, "mod", "download", required); err != nil {
			t.Fatal(err)
		}
	}
}

// downloadLate imports a module before it is downloaded.
func downloadLate(t *testing.T, required, replace string) {
	root, download := dependent(t, required, replace, "package late\n\nconst N = 1\n")
	path := os.Getenv("PATH")
	download("another") // for go.sum
	t.Setenv("GOMODCACHE", filepath.Join(filepath.Dir(root), "cache"))

	s := newSession(t, root)
	s.write(map[string]string{"a.go": "package m\n\nimport \"" + required + "\"\n\nvar S string = late.N\n"})
	for _, path := range []string{path, ""} { // the second time, there is no go command to ask
		s.engine.env = append(os.Environ(), "PATH="+path)
		if out := s.step(); len(out.Skipped) != 1 || out.Skipped[0].Reason != notDownloaded {
			t.Fatalf("with PATH=%q: %+v", path, out)
		}
	}
	s.engine.env = os.Environ()
	download("cache")
	if got := describe(s.step()); got != "a.go:5 IncompatibleAssign\n" {
		t.Fatalf("after the download: %s", got)
	}
}

func TestGoWorkOverridesALocalReplacement(t *testing.T) {
	root, download := dependent(t, "example.com/late", "", "package late\n\nconst N = 1\n")
	download("cache")
	testenv.Write(t, root, map[string]string{
		"go.mod":       "module m\n\ngo 1.24\n\nrequire example.com/late v1.0.0\n\nreplace example.com/late => ./fork\n",
		"go.work":      "go 1.24\n\nuse .\n\nreplace example.com/late => example.com/late v1.0.0\n",
		"fork/go.mod":  "module example.com/late\n",
		"fork/late.go": "package late\n",
	})
	s := newSession(t, root)
	s.write(map[string]string{"a.go": "package m\n\nimport \"example.com/late\"\n\nconst N = late.N\n"})
	if got := describe(s.step()); got != "" {
		t.Fatal(got)
	}
}
