package observe

import (
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/agent/request"
	"squiggle/internal/generated"
	"squiggle/internal/message"
	"squiggle/internal/shell"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// HandEdits tells an agent, once for each file, that it has edited a generated one.
type HandEdits struct{ deaf }

// Observe implements Observer.
func (HandEdits) Observe(r *request.Request, now *workspace.Snapshot) {
	left := 2
	for _, name := range slices.Sorted(maps.Keys(r.Step.Earlier)) {
		if !r.Reports || left == 0 || r.Step.Earlier[name] == nil || !editedByHand(r, name) || r.Policy.Hidden(name) {
			continue
		}
		if f, ok := generated.Of(now, name); ok && r.Agent.FirstTime("generated", name) {
			r.Tell(message.New("%s, so this edit will be overwritten", f.Describe(r.Show(name))).
				WithHelp("change what it is generated from, and %s", f.Regenerate(now)))
			left--
		}
	}
}

// editors change a file's text as they are told. Any other program that names one may be its generator.
const editors = "sed perl awk sd ed ex patch tee echo printf cat"

func editedByHand(r *request.Request, name string) bool {
	return r.Edit != nil || slices.ContainsFunc(r.Calls, func(call request.Call) bool {
		inline := strings.Contains(call.Command, "<<") || strings.Contains(call.Command, " -c ") || strings.Contains(call.Command, " -e ")
		edits := func(c *shell.Command) bool {
			return shell.Among(c.Args[0], editors) || inline && shell.Among(c.Args[0], "python python3 node")
		}
		generates := strings.Contains(strings.ReplaceAll(strings.ToLower(call.Command), strings.ToLower(name), ""), "gen")
		byCommand := strings.Contains(call.Command, path.Base(name)) && slices.ContainsFunc(call.Line.Commands, edits) && !generates
		return byCommand || call.Reach == wire.NamedFiles && slices.Contains(call.Files, name)
	})
}
