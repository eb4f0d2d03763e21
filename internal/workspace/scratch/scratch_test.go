package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// changed gives a site, and the tree from before a file was edited, one was deleted and a folder was added.
func changed(t *testing.T) (lint.Site, *workspace.Snapshot) {
	root := filepath.Join(testenv.Project(t, map[string]string{"beside": "b"}), "project")
	testenv.Write(t, root, map[string]string{
		".gitignore": "node_modules\nout\n", "lib/a.ts": "old", "lib/gone.ts": "gone", "lib/key": "secret", "docs/x.md": "x",
		"out/built": "built", "node_modules/dep/index.js": "dep",
	})
	testenv.Symlink(t, "../lib", filepath.Join(root, "node_modules/lib"))
	ws, err := workspace.Open(root, workspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { ws.Close() })
	before, _ := ws.Sync()
	testenv.Write(t, root, map[string]string{"lib/a.ts": "newer", "added/b.ts": "added"})
	if err := os.Remove(filepath.Join(root, "lib/gone.ts")); err != nil {
		t.Fatal(err)
	}
	now, _ := ws.Sync()
	return lint.Site{Present: func() lint.Tree { return now }}, before
}

func build(t *testing.T, site lint.Site, o Options) *Copy {
	t.Helper()
	c, err := Make(t.Context(), site, o)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// expect compares the text of each file in a copy, and the name of each link, with a list.
func expect(t *testing.T, c *Copy, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	err := fs.WalkDir(os.DirFS(c.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		got[name] = "link"
		if entry.Type().IsRegular() {
			got[name] = read(c, name)
		}
		return nil
	})
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v -want +got:\n%s", err, diff)
	}
}

func read(c *Copy, name string) string {
	text, _ := os.ReadFile(filepath.Join(c.Root, name))
	return string(text)
}

func TestOnlyTheNamedFilesAreCopied(t *testing.T) {
	site, before := changed(t)
	c := build(t, site, Options{
		Dir: filepath.Join(t.TempDir(), "copy"), Tree: before, Secrets: map[string]bool{"lib/key": true}, Packages: true,
		Files: []string{"lib/a.ts", "lib/gone.ts", "lib/key", "added/b.ts"},
	})
	expect(t, c, map[string]string{
		"lib/a.ts": "old", "lib/gone.ts": "gone", "lib/key": "link",
		".gitignore": "link", "docs": "link", "out": "link", "node_modules/dep": "link", "node_modules/lib": "link",
	})
	if got := read(c, "node_modules/lib/a.ts") + read(c, "../beside"); got != "oldb" {
		t.Errorf("a package of the workspace, and a file beside it, read %q", got)
	}
	c.Close()
	if _, err := os.Stat(c.Dir); err == nil {
		t.Error("the copy is still there")
	}
}

func TestTestsGetTheWholeProject(t *testing.T) {
	site, before := changed(t)
	c := build(t, site, Options{
		Dir: filepath.Join(t.TempDir(), "copy"), Tree: before, Secrets: map[string]bool{"lib/key": true}, ForTests: true, Packages: true,
	})
	defer c.Close()
	expect(t, c, map[string]string{
		".gitignore": "node_modules\nout\n", "lib/a.ts": "old", "lib/gone.ts": "gone", "docs/x.md": "x", "out/built": "built",
		"lib/key": "link", "node_modules/dep": "link", "node_modules/lib": "link",
	})
}

func TestDartsPackagesStayResolved(t *testing.T) {
	if !testenv.HasLinks() {
		t.Skip("this test needs symbolic links")
	}
	root := testenv.Project(t, map[string]string{
		".gitignore": ".dart_tool", "pubspec.lock": "", ".dart_tool/package_config.json": "{}", ".dart_tool/build/large": "",
	})
	resolved := time.Now().Add(-time.Hour).Truncate(time.Minute)
	ws, err := workspace.Open(root, workspace.Options{})
	if err = errors.Join(err, os.Chtimes(filepath.Join(root, "pubspec.lock"), resolved, resolved),
		os.Truncate(filepath.Join(root, ".dart_tool/build/large"), maxEachBytes+1)); err != nil {
		t.Fatal(err)
	}
	defer ws.Close()
	now, _ := ws.Sync()
	c := build(t, lint.Site{Present: func() lint.Tree { return now }}, Options{Dir: filepath.Join(t.TempDir(), "copy"), Tree: now, ForTests: true})
	defer c.Close()
	expect(t, c, map[string]string{".gitignore": ".dart_tool", "pubspec.lock": "", ".dart_tool/package_config.json": "{}", ".dart_tool/build": "link"})
	if info, err := os.Stat(filepath.Join(c.Root, "pubspec.lock")); err != nil || !info.ModTime().Equal(resolved) {
		t.Errorf("the lock file has another time: %v, %v", info, err)
	}
}

func TestALastingCopyIsBroughtUpToDate(t *testing.T) {
	site, before := changed(t)
	o := Options{
		Dir: filepath.Join(t.TempDir(), "copy"), Tree: before, Files: []string{"lib/a.ts", "lib/gone.ts", "docs/x.md"},
		Current: func(_, _ string) bool { return false },
	}
	c := build(t, site, o)
	c.Close()
	// A build script leaves a file, and puts a link to the workspace in place of a copy.
	testenv.Write(t, c.Root, map[string]string{"lib/litter": ""})
	if err := os.Remove(c.to("lib/a.ts")); err != nil {
		t.Fatal(err)
	}
	testenv.Symlink(t, c.from("lib/key"), c.to("lib/a.ts"))
	o.Tree, o.Files = site.Present(), []string{"lib/a.ts"}
	c = build(t, site, o)
	defer c.Close()
	expect(t, c, map[string]string{
		"lib/a.ts": "newer", "docs/x.md": "x", "lib/key": "link", "added": "link", ".gitignore": "link", "out": "link", "node_modules": "link",
	})
	if got := read(c, "lib/key"); got != "secret" {
		t.Errorf("a file of the workspace was overwritten with %q", got)
	}
}

func TestACopyWithoutSymbolicLinks(t *testing.T) {
	defer func(saved bool) { hasSymlinks = saved }(hasSymlinks)
	hasSymlinks = false
	site, before := changed(t)
	o := Options{
		Dir: filepath.Join(t.TempDir(), "copy"), Tree: before, Files: []string{"lib/a.ts", "lib/gone.ts"}, Packages: true,
		Secrets: map[string]bool{"lib/key": true}, Current: func(string, string) bool { return false },
	}
	for range 2 { // the second time, it has lasted
		c := build(t, site, o)
		expect(t, c, map[string]string{ // only folders are links
			".gitignore": "node_modules\nout\n", "lib/a.ts": "old", "lib/gone.ts": "gone",
			"docs": "link", "out": "link", "node_modules/dep": "link", "node_modules/lib": "link",
		})
		if got := read(c, "node_modules/lib/a.ts") + read(c, "docs/x.md") + read(c, "../beside"); got != "oldxb" {
			t.Errorf("read %q through the links", got)
		}
		c.Close()
	}
}
