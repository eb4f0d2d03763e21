package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"regexp"
	"testing"
	"testing/fstest"
)

// The archive for this system is unpacked and used in internal/e2e.
func TestTheWindowsArchiveHoldsWhatItsManifestsName(t *testing.T) {
	pack := func() []byte {
		files, err := contents(os.DirFS("../../.."), fstest.MapFS{"squiggle.exe": {}, "squiggle-hook.exe": {}, noticesFile: {}}, "windows", owner{})
		if err != nil {
			t.Fatal(err)
		}
		archive, err := zipOf("top", files)
		if err != nil {
			t.Fatal(err)
		}
		return archive
	}
	archive := pack()
	if !bytes.Equal(archive, pack()) {
		t.Error("two archives of the same files differ")
	}
	unpacked, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatal(err)
	}
	readme, _ := fs.ReadFile(unpacked, "top/README.md")
	links := regexp.MustCompile(`\]\(([\w./-]+)[)#]`).FindAllSubmatch(readme, -1)
	if len(links) == 0 {
		t.Error("the README links to nothing")
	}
	for _, link := range links {
		if _, err := fs.Stat(unpacked, "top/"+string(link[1])); err != nil {
			t.Errorf("a link of the README: %v", err)
		}
	}
	for folder, manifests := range map[string][]string{
		"top/plugin/":           {"plugin.json", "mcp.json", ".claude-plugin/plugin.json", ".codex-plugin/plugin.json", "hooks/hooks.json", "hooks/codex.json", "hooks/register.ts"},
		"top/gemini-extension/": {"gemini-extension.json", "hooks/hooks.json"},
	} {
		for _, name := range manifests {
			text, err := fs.ReadFile(unpacked, folder+name)
			paths := regexp.MustCompile(`(libexec|hooks)/[\w.-]+`).FindAllString(string(text), -1)
			if len(paths) == 0 {
				t.Errorf("%s%s names no file: %v", folder, name, err)
			}
			for _, path := range paths {
				if _, err := fs.Stat(unpacked, folder+path); err != nil {
					t.Errorf("%s%s: %v", folder, name, err)
				}
			}
		}
	}
}
