package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

// Each program may have 700 MiB of data here, which is less than the largest input.
func TestPastALimitComesARefusal(t *testing.T) {
	w := newWorld(t, shop)
	for _, name := range []string{"squiggle", "squiggle-hook"} {
		w.must(testenv.WriteFile(filepath.Join(w.top, name), "#!/bin/sh\nulimit -d 716800\nexec '"+filepath.Join(bin, name)+"' \"$@\"\n", 0o755))
	}
	w.person("yes 'a line' | head -c 17M > large.txt; truncate -s 2G huge.txt; yes a | tr -d '\\n' | head -c 9M > line.txt")
	w.Program, w.Hook = filepath.Join(w.top, "squiggle"), []string{filepath.Join(w.top, "squiggle-hook")}
	w.touch().silent()
	pid, s := w.daemonPid(), w.serve()

	w.tool(s, "edit_file", change("large.txt", "a line", "b")).says("error: ", "16 MiB")
	w.tool(s, "read_file", args{"file_path": "huge.txt"}).says("error: ", "64 MiB")
	w.tool(s, "search_code", args{"pattern": strings.Repeat("a", 40<<10)}).says("error: ", "32768 bytes")
	w.tool(s, "edit_file", args{"edits": slices.Repeat([]args{change("README.md", "shop", "store")}, 501)}).says("error: ", "500")
	w.tool(s, "set_goal", args{"goal": "g", "criteria": slices.Repeat([]args{{"text": "t"}}, 21)}).says("error: ", "20")
	for tool, arguments := range map[string]args{"read_file": {"file_path": "line.txt"}, "search_code": {"pattern": "aaa"}} {
		if answer := w.tool(s, tool, arguments).says("aaa"); len(answer.text) > 5000 {
			t.Errorf("%s gave %d bytes of a long line", tool, len(answer.text))
		}
	}
	w.verdict("echo "+strings.Repeat("$(echo ", 5000)+strings.Repeat(")", 5000)).says("ask: ", "32")
	w.verdict("echo "+strings.Repeat("a ", 1<<20)).says("ask: ", "1 MB")

	vast := strings.Repeat("a", 65<<20)
	heard{t, w.hookWith(args{"hook_event_name": "UserPromptSubmit", "prompt": vast}).SystemMessage}.says("64 MiB")
	if _, err := s.Call(fakehost.NewCall("edit_file", change("new.txt", "", vast))); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("a vast message gave %v", err)
	}
	w.tool(s, "edit_file", change("README.md", "shop", "store")).says("edited")
	if w.daemonPid() != pid {
		t.Error("the daemon died on the way")
	}
}
