package e2e

import "testing"

func TestUndoRemovesTheFoldersThatAStepCreated(t *testing.T) {
	w := newWorld(t, map[string]string{"README.md": "# shop\n"})
	w.person("mkdir empty")
	w.shell("mkdir -p a/b a/c empty/d kept && for d in a/b a/c empty/d kept; do echo text > $d/f.txt; done")
	w.tool(w.serve(), "edit_file", change("x/y/z.txt", "", "text\n")).says("created")
	w.person("echo mine > kept/mine.txt")
	w.squiggle(0, "undo", "1")
	const want = ".\n./.keep\n./README.md\n./empty\n./kept\n./kept/mine.txt\n"
	if got := w.person("find . -name .git -prune -o -print | LC_ALL=C sort"); got != want {
		t.Errorf("left are:\n%s", got)
	}
}
