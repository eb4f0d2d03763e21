package e2e

import "testing"

func TestAPathThatWouldCreateTheWrongThingIsRefused(t *testing.T) {
	w := newWorld(t, map[string]string{"README.md": "# shop\n"})
	s := w.serve()
	for path, says := range map[string]string{"~/notes.md": "~ is not expanded", "file:///notes.md": "not expanded", "docs/": "names a folder"} {
		w.tool(s, "edit_file", change(path, "", "text\n")).says(says, "nothing was changed")
	}
	if left := w.person("git status --porcelain"); left != "" {
		t.Errorf("it created %s", left)
	}
}
