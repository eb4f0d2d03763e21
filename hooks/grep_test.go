package hooks

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/wire"
)

func TestSearchesAreDescribed(t *testing.T) {
	for _, c := range []struct {
		host, event, tool, input, dir string
		want                          *wire.Grep
	}{
		{"claude", "PreToolUse", "Grep", `{"pattern":"a"}`, "",
			&wire.Grep{Pattern: "a", NamesOnly: true, Ripgrep: true, Without: `search again with glob: "!{}"`}},
		{"claude", "PreToolUse", "Grep",
			`{"pattern":"a","path":"web","glob":"*.a,*.b *.{c,d}","type":"sh","-i":true,"-C":2,"multiline":true,"output_mode":"content"}`, "web",
			&wire.Grep{Pattern: "a", IgnoreCase: true, Multiline: true, Globs: []string{"*.a", "*.b", "*.{c,d}"}, Type: "sh", Ripgrep: true,
				Without: `search again with glob: "*.a,*.b *.{c,d} !{}"`}},
		{"gemini", "BeforeTool", "grep_search", `{"pattern":"a","dir_path":"web","include_pattern":"*.a","no_ignore":true}`, "web",
			&wire.Grep{Pattern: "a", IgnoreCase: true, Globs: []string{"*.a"}, Ignored: true,
				Without: "search again with an include_pattern or a dir_path that leaves out {}"}},
		{"gemini", "BeforeTool", "read_many_files",
			`{"include":["./web/**"],"exclude":["**/*.a"],"useDefaultExcludes":false,"file_filtering_options":{"respect_git_ignore":false}}`, "",
			&wire.Grep{Globs: []string{"/web/**", "!/**/*.a"}, Ignored: true, AnyCase: true, Without: `add "**/{}" to exclude`}},
		{"gemini", "BeforeTool", "read_many_files", `{"include":["a.txt"]}`, "", nil},
	} {
		t.Setenv("XDG_STATE_HOME", t.TempDir())
		payload := `{"cwd":"/p","hook_event_name":"` + c.event + `","tool_name":"` + c.tool + `","tool_input":` + c.input + `}`
		v, err := parse([]string{"--host", c.host}, []byte(payload))
		if err != nil {
			t.Fatal(err)
		}
		call := v.event.Calls[0]
		if diff := cmp.Diff(c.want, call.Grep); diff != "" || call.Dir != c.dir || call.Reach != wire.NoFiles || !guarded(call) {
			t.Errorf("%s: %+v\n%s", c.input, call, diff)
		}
	}
}
