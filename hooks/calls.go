package hooks

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"time"

	"squiggle/internal/wire"
)

// A toolInput has the arguments that the tools of several hosts share, in each of their spellings.
type toolInput struct {
	File                    string `json:"file_path"`
	Notebook                string `json:"notebook_path"`
	Dir                     string `json:"dir_path"`
	FilePath, Path, Command string

	Old      string `json:"old_string"`
	New      string `json:"new_string"`
	OldStr   string `json:"old_str"`
	NewStr   string `json:"new_str"`
	All      bool   `json:"replace_all"`
	Multiple bool   `json:"allow_multiple"`
}

func (in toolInput) paths() []string {
	return []string{in.File, in.Notebook, in.Dir, in.FilePath, in.Path}
}

func (in toolInput) replacement(allName string) *wire.Replacement {
	return &wire.Replacement{
		Path: cmp.Or(in.paths()...), Old: cmp.Or(in.Old, in.OldStr), New: cmp.Or(in.New, in.NewStr), All: in.All || in.Multiple, AllName: allName,
	}
}

// Describe gives a call that is about to run as the caller's hook would, for a replay.
// own says that the tool is one of squiggle's, and missed that the call is an edit whose text the host did not find.
func Describe(caller wire.Caller, tool, input string, own, missed bool) (call wire.Call) {
	if own {
		describeOwn(&call, tool, []byte(input))
		return call
	}
	p := payload{Cwd: caller.Cwd, toolUse: toolUse{Tool: tool, Input: []byte(input), missed: missed}}
	return cmp.Or(adapterOf(caller.Host), adapterOf("")).describe(&p)
}

// describe gives the payload's call. One that is not known may change anything.
func (a *adapter) describe(p *payload) wire.Call {
	call := wire.Call{
		ID: p.ID, Tool: p.Tool, Reach: wire.AnyFiles, Input: clip(string(p.Input)),
		Failed: p.failed || p.Error != "", Output: clip(p.Error), Took: time.Duration(p.Millis * float64(time.Millisecond)),
	}
	in := decode[toolInput](p.Input)
	switch tool, own := a.mcpTool(p); {
	case own:
		describeOwn(&call, tool, p.Input)
		// Another server can have our name in its own, and must not be approved.
		call.Own = call.Own && (!a.Approves || p.Tool == "mcp__squiggle__"+tool || p.Tool == "mcp__plugin_squiggle_squiggle__"+tool)
	case p.Remote:
		reads(&call)
	case a.readers.Has(p.Tool):
		reads(&call, in.paths()...)
	case a.writers.Has(p.Tool):
		writes(&call, in.paths()...)
	case tool != "":
		describeForeign(&call, tool, p.Input)
	default:
		a.call(p, in, &call)
	}
	if p.missed {
		call.Missed = in.replacement(a.allName)
	}
	return call
}

// reads marks a call that changes no file. An empty path is none.
func reads(call *wire.Call, paths ...string) {
	call.Reach, call.Paths = wire.NoFiles, nonEmpty(paths)
}

// writes marks a call that changes just the files that it names, if it names any.
func writes(call *wire.Call, paths ...string) {
	if call.Paths = nonEmpty(paths); call.Paths != nil {
		call.Reach = wire.NamedFiles
	}
}

func nonEmpty(texts []string) (list []string) {
	for _, text := range texts {
		if text != "" {
			list = append(list, text)
		}
	}
	return list
}

// systemShell is the one that most hosts use unless they are told otherwise.
var systemShell = map[string]string{"windows": "powershell"}[runtime.GOOS]

// runs describes a command for the system's shell, with what it has printed. An error of the host's takes the place of that.
func runs(call *wire.Call, command, dir string, output ...string) {
	call.Command, call.Shell, call.Dir = command, systemShell, dir
	call.Output = cmp.Or(call.Output, clip(strings.Join(nonEmpty(output), "\n")))
}

// failureMarks start the lines with which common tools end in failure.
var failureMarks = []string{
	"FAIL", "--- FAIL", "error:", "error[", "Error:", "ERROR ", "fatal:", "panic:",
	"Traceback (most recent call last)", "npm error", "make: ***", "exit status ",
}

func looksFailed(output string) bool {
	for line := range strings.Lines(output) {
		marked := slices.ContainsFunc(failureMarks, func(mark string) bool { return strings.HasPrefix(line, mark) })
		if marked || strings.HasSuffix(line, ": command not found\n") {
			return true
		}
	}
	return false
}

// patchPaths gives the files that a patch adds, changes, moves or deletes.
func patchPaths(patch string) (paths []string) {
	updating := false
	for line := range strings.Lines(patch) {
		if updating && line[0] == ' ' { // context, which elsewhere would be an indented header
			continue
		}
		header, path, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch header {
		case "*** Add File", "*** Delete File", "*** Update File", "*** Move to":
			paths, updating = append(paths, path), header == "*** Update File" || header == "*** Move to"
		}
	}
	return paths
}

// search describes a search from dir, of the files that match a glob if there is one. globName is the host's for that argument.
func search(call *wire.Call, dir, globName, glob string, grep wire.Grep) {
	reads(call, dir)
	grep.Without = "search again, with " + globName + " set to a glob that leaves out {}"
	if glob != "" {
		grep.Globs = []string{glob}
	}
	call.Dir, call.Grep = dir, &grep
}
