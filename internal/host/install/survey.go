package install

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/host/manifest"
)

// A Survey is how a host is wired, for one project.
type Survey struct {
	Hooks, Servers []Source
	// Off names the settings that turn hooks or the server off.
	Off []string
	// Broken are the files that we or the host cannot read.
	Broken []error
}

// A Source is a settings file or a plugin, with squiggle's hooks or its server.
type Source struct {
	Path string
	// InProject is set for settings that came with the repository.
	InProject bool
	// Plugin is nil for settings.
	Plugin *Plugin
	// Command is that of the server, or of the first hook with a plugin's root filled in. A plugin's server has none.
	Command Command
	// Events are those that have a hook.
	Events []string
}

// Survey reads the user's settings, the project's, and the plugin.
func (h Host) Survey(project string) (s Survey) {
	if isScript(h.Wiring.HooksFile) {
		return h.surveyScripts(project)
	}
	sources := []Source{{Path: h.hooksPath("")}}
	scopes := []string{""}
	if project != fspath.Real(home()) {
		scopes, sources = append(scopes, project), append(sources, Source{Path: h.hooksPath(project), InProject: true})
		if h.Wiring.LocalHooksFile != "" {
			sources = append(sources, Source{Path: h.localHooksPath(project), InProject: true})
		}
	}
	if plugin, ok := h.plugin(project); ok {
		source := Source{Path: filepath.Join(plugin.Root, filepath.FromSlash(h.Plugin.HooksFile)), Plugin: &plugin}
		sources, s.Servers = append(sources, source), append(s.Servers, source)
	}
	for _, source := range sources {
		s.readHooks(h, source)
		f, _ := readFile(source.Path) // readHooks has noted a failure
		if err := h.rejects(f); err != nil {
			s.Broken = append(s.Broken, err)
		}
	}
	for _, scope := range scopes {
		source := Source{Path: h.serversPath(scope), InProject: scope != ""}
		if isTOML(source.Path) {
			s.readTOML(source)
		} else {
			s.readServers(source, project)
		}
	}
	return s
}

func (h Host) surveyScripts(project string) (s Survey) {
	for _, scope := range []string{"", project} {
		read := func(path string, args ...string) []Source {
			program := parsed(&s, path, func(text string) (string, error) { return manifest.ProgramOf(text), nil })
			if program == "" {
				return nil
			}
			return []Source{{Path: path, InProject: scope != "", Command: Command{program, args}, Events: h.Events.Names()}}
		}
		s.Hooks = append(s.Hooks, read(h.hooksPath(scope), "--host", h.Name)...)
		s.Servers = append(s.Servers, read(h.serversPath(scope), "serve")...)
	}
	return s
}

func isScript(path string) bool { return filepath.Ext(path) == ".ts" }

func isTOML(path string) bool { return filepath.Ext(path) == ".toml" }

// parsed gives a file's document, or an empty one after noting why not.
func parsed[T any](s *Survey, path string, parse func(string) (T, error)) T {
	f, err := readFile(path)
	value, parseErr := parse(f.text)
	if err == nil {
		err = f.locate(parseErr)
	}
	if err == nil {
		return value
	}
	if !slices.ContainsFunc(s.Broken, func(e error) bool { return e.Error() == err.Error() }) {
		s.Broken = append(s.Broken, err)
	}
	value, _ = parse("")
	return value
}

func (s *Survey) turnedOff(off bool, setting string, source Source) {
	if off {
		s.Off = append(s.Off, setting+" in "+Show(source.Path))
	}
}

func (s *Survey) readHooks(h Host, source Source) {
	d := parsed(s, source.Path, parseJSON)
	s.turnedOff(decode[bool](at(d.root, "disableAllHooks")), "disableAllHooks", source)
	s.turnedOff(string(standard(at(d.root, "hooksConfig", "enabled"))) == "false", "hooksConfig.enabled", source)
	s.turnedOff(slices.Contains(decode[[]string](at(d.root, "hooksConfig", "disabled")), manifest.Name), "hooksConfig.disabled", source)
	for _, w := range hooksIn(d) {
		if source.Plugin == nil && !w.callsHook() {
			continue
		}
		if source.Events == nil {
			source.Command = w.Command
		}
		source.Events = append(source.Events, w.event)
	}
	if p := source.Plugin; p != nil {
		source.Command.Command = strings.ReplaceAll(source.Command.Command, manifest.RootOf(h.Host), p.Root)
	}
	if source.Events != nil {
		s.Hooks = append(s.Hooks, source)
	}
}

func (s *Survey) readServers(source Source, project string) {
	d := parsed(s, source.Path, parseJSON)
	// The second is where `claude mcp add` puts a server unless it is given a scope.
	for _, entry := range []*node{serverIn(d), at(d.root, "projects", filepath.ToSlash(project), serversKey, manifest.Name)} {
		if entry != nil {
			source.Command = decode[Command](entry)
			s.Servers = append(s.Servers, source)
		}
	}
}

func (s *Survey) readTOML(source Source) {
	c := parsed(s, source.Path, parseTOML)
	s.turnedOff(isFalse(c.Features.Hooks), "features.hooks", source)
	if ours := c.Servers.Ours; ours != nil {
		s.turnedOff(isFalse(ours.Enabled), "mcp_servers.squiggle.enabled", source)
		source.Command = ours.Command
		s.Servers = append(s.Servers, source)
	}
}

func isFalse(b *bool) bool { return b != nil && !*b }

// rejects says why the host would not load a settings file that we can read, or gives nil.
func (h Host) rejects(f file) error {
	d := parseOrEmpty(f.text)
	if strings.TrimSpace(f.text) == "" || d.text != f.text {
		return nil
	}
	refusal := func(offset int, what string) error {
		return f.locate(&syntaxError{d.lineAt(offset), h.Title + " does not load a file with " + what})
	}
	if !h.Wiring.TakesBOM && string(f.raw) != f.text {
		return refusal(0, "a byte order mark, or in any encoding but UTF-8")
	}
	for n := range d.root.All() {
		if list := children(n); len(list) > 0 && d.commaAfter(list[len(list)-1].value) >= 0 {
			return refusal(list[len(list)-1].value.EndOffset, "a trailing comma")
		}
	}
	if e, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(f.text), new(json.RawMessage))); ok && !h.Wiring.TakesComments {
		return refusal(int(e.Offset)-1, "a comment")
	}
	return nil
}
