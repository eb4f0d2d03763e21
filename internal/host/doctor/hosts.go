package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/host/install"
	"squiggle/internal/message"
	"squiggle/internal/wire"
	"squiggle/internal/words"
)

// An exam is of one host, for a workspace.
type exam struct {
	install.Host
	*section
	root string
}

func (h exam) examine(ctx context.Context, s install.Survey) {
	for _, err := range s.Broken {
		h.add(Problem, "settings", err.Error(), "fix the file")
	}
	if len(s.Hooks)+len(s.Servers) == 0 {
		if h.Found() {
			h.add(Note, "wired", "not wired", h.remedy(install.Source{}))
		} else {
			h.add(Note, "found", "not found", "")
		}
		return
	}
	for _, setting := range s.Off {
		h.add(Problem, "off", "turned off by "+setting, "take that setting out")
	}
	h.events(s.Hooks)
	for _, w := range s.Hooks {
		h.hooks(ctx, w)
	}
	if len(s.Hooks) > 0 {
		if h.Wiring.Approval != "" {
			h.approval(ctx)
		}
		h.fired()
	}
	for _, w := range s.Servers {
		h.server(ctx, w)
	}
	if len(s.Servers) == 0 {
		h.add(Note, "server", "the server is not wired, so the agent has only its own tools", h.remedy(install.Source{}))
	}
}

// remedy gives the command that repairs a source.
func (h exam) remedy(source install.Source) string {
	switch {
	case source.Plugin != nil:
		return "run `" + source.Plugin.Update + "`"
	case source.InProject:
		return "put squiggle's folder on PATH, and run `squiggle install --scope project --host " + h.Name + "`"
	}
	return "run `squiggle install --host " + h.Name + "`"
}

func where(source install.Source) string {
	if source.Plugin != nil {
		return "the plugin"
	}
	return install.Show(source.Path)
}

// events checks that the sources together leave none out.
func (h exam) events(wirings []install.Source) {
	if len(wirings) == 0 {
		h.add(Note, "hooks", "no hooks are wired, so only edits by squiggle's own tools are checked", h.remedy(install.Source{}))
		return
	}
	missing := slices.DeleteFunc(h.Events.Names(), func(event string) bool {
		return slices.ContainsFunc(wirings, func(w install.Source) bool { return slices.Contains(w.Events, event) })
	})
	if len(missing) > 0 {
		h.add(Problem, "events", "no hook is wired for "+words.Some(missing, len(missing)), h.remedy(wirings[0]))
	}
	if len(wirings) > 1 {
		h.add(Note, "events", fmt.Sprintf("hooks are wired in %d places; each event is answered once, but starts them all",
			len(wirings)), "")
	}
}

func (h exam) hooks(ctx context.Context, w install.Source) {
	program, plain := w.Command.Plain()
	if w.InProject && (!plain || filepath.Base(program) != program) {
		h.add(Note, "hooks", fmt.Sprintf("the hooks in %s were not tried: they run a command that came with the repository",
			where(w)), "")
		return
	}
	if plain {
		found, err := exec.LookPath(program)
		if err != nil {
			h.add(Problem, "hooks", fmt.Sprintf("the hooks in %s run %s, which is not there", where(w), program), h.remedy(w))
			return
		}
		h.version(w, versionOf(ctx, filepath.Join(filepath.Dir(fspath.Real(found)), "squiggle")))
	}
	if w.Plugin != nil {
		h.version(w, w.Plugin.Version)
	}
	if err := h.probe(ctx, w); err != nil {
		failure, help := message.From(err), h.remedy(w)
		if !plain && w.Plugin == nil {
			help = "fix the command, or take it out and " + help
		}
		h.add(Problem, "hooks", fmt.Sprintf("the hooks in %s did not report a broken file: %s", where(w), failure.Text),
			cmp.Or(failure.Help, help))
		return
	}
	h.add(OK, "hooks", fmt.Sprintf("the hooks in %s were sent a change that breaks a file, and reported it", where(w)), "")
	if w.Plugin != nil && w.Plugin.Data != "" {
		if log := filepath.Join(w.Plugin.Data, "launch.1", "failed"); fspath.Exists(log) {
			h.add(Problem, "version", "the plugin's last build failed, so it may be running an earlier one", "read "+install.Show(log))
		}
	}
}

// version reports a version other than this one, once for each source.
func (h exam) version(source install.Source, version string) {
	fact := fmt.Sprintf("%s runs version %s, and this is %s", where(source), version, wire.Version)
	switch {
	case version == "" || version == wire.Version || slices.ContainsFunc(h.checks, func(c Check) bool { return c.Fact == fact }):
	case wire.Build{Version: version}.Newer(wire.Build{Version: wire.Version}):
		h.add(Problem, "version", fact, "replace "+install.Show(wire.Program())+" and the hook beside it with that version")
	default:
		h.add(Problem, "version", fact, h.remedy(source))
	}
}

func (h exam) fired() {
	if when, ok := fspath.LastFired(h.Name); ok {
		h.add(OK, "fired", h.Title+" last ran a hook at "+when.Format(time.DateTime), "")
	} else {
		h.add(Note, "fired", h.Title+" has never run a hook", "start a new session in a folder that it trusts, and run this again")
	}
}

func (h exam) server(ctx context.Context, w install.Source) {
	switch {
	case w.Plugin != nil: // starting it could start a build
		h.add(OK, "server", "the plugin has the server", "")
	case w.Command.Command == "" || w.InProject && w.Command.String() != "squiggle serve":
		h.add(Note, "server", fmt.Sprintf("the server in %s was not tried: it is not a command of squiggle's", where(w)), "")
	default:
		version, tools, err := handshake(ctx, w.Command)
		if err != nil {
			h.add(Problem, "server", fmt.Sprintf("the server in %s does not answer: %v", where(w), err), h.remedy(w))
			return
		}
		h.version(w, version)
		h.add(OK, "server", fmt.Sprintf("the server in %s answers, with %s", where(w), words.Count(tools, "tool")), "")
	}
}
