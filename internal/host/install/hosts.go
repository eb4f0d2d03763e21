package install

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/host"
	"squiggle/internal/host/manifest"
)

// A Host is one that can be wired.
type Host struct{ *host.Host }

// Hosts gives them all.
func Hosts() (list []Host) {
	for _, h := range host.All {
		if h.Wiring.HooksFile != "" {
			list = append(list, Host{h})
		}
	}
	return list
}

// Names gives those of Hosts.
func Names() (names []string) {
	for _, h := range Hosts() {
		names = append(names, h.Name)
	}
	return names
}

// Found reports whether the host is on PATH or has been used. An editor's extension brings a host that is not on PATH.
func (h Host) Found() bool { return onPath(h.Name) || fspath.IsDir(h.folder("")) }

func onPath(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}

func home() string {
	dir, _ := os.UserHomeDir() // NewPlan refuses to do without
	return dir
}

// folder holds the host's settings for a project, or for the user if project is empty. The methods below take project likewise.
func (h Host) folder(project string) string {
	dir := filepath.Join(home(), h.Wiring.UserFolder)
	if project != "" {
		dir = filepath.Join(project, h.Wiring.ProjectFolder)
	} else if moved := os.Getenv(h.Wiring.Variable); moved != "" {
		dir = filepath.Join(moved, h.Wiring.MovedFolder)
	}
	dir, _ = filepath.Abs(dir)
	return dir
}

func (h Host) hooksPath(project string) string {
	return filepath.Join(h.folder(project), h.Wiring.HooksFile)
}

func (h Host) localHooksPath(project string) string {
	return filepath.Join(h.folder(project), h.Wiring.LocalHooksFile)
}

func (h Host) skillsPath(project string) string { return filepath.Join(h.folder(project), "skills") }

func (h Host) serversPath(project string) string {
	switch {
	case project != "":
		return filepath.Join(h.folder(project), cmp.Or(h.Wiring.ProjectServersFile, h.Wiring.ServersFile))
	case h.Wiring.OwnsServers && os.Getenv(h.Wiring.Variable) == "":
		return filepath.Join(home(), h.Wiring.ServersFile)
	}
	return filepath.Join(h.folder(""), h.Wiring.ServersFile)
}

// stepsFor says what the user has to do before the host uses what was wired.
func (h Host) stepsFor(o Options) []string {
	steps := []string{h.Wiring.Step}
	if o.Project != "" {
		steps = append(steps, h.Wiring.ProjectStep)
	}
	if o.Project != "" && o.Only != Hooks {
		steps = append(steps, h.Wiring.ProjectServerStep)
	}
	if h.Wiring.Approval != "" && o.Only != Server {
		steps = append(steps, h.Title+" skips hooks until you approve them: "+h.Wiring.Approval)
	}
	return slices.DeleteFunc(steps, func(step string) bool { return step == "" })
}

// A Plugin is squiggle as the host itself has installed it.
type Plugin struct {
	Root, Data, Version string
	// Update is the command that brings in a newer version.
	Update, removal string
}

// plugin finds one that is enabled, for the user or for a project. Files that cannot be read count as empty.
func (h Host) plugin(project string) (p Plugin, ok bool) {
	var market string
	switch h.Plugin.Listing {
	case host.InSettings:
		p, market = h.pluginInSettings(project)
	case host.InServersFile:
		p, market = h.pluginInServersFile()
	case host.ByFolder:
		p.Root = filepath.Join(h.folder(""), "extensions", manifest.Name)
	}
	if p.Root != "" {
		p.Version = decode[string](at(readOrEmpty(filepath.Join(p.Root, h.Plugin.Manifest)), "version"))
	}
	p.Update, p.removal = strings.ReplaceAll(h.Plugin.Update, "{market}", market), strings.ReplaceAll(h.Plugin.Remove, "{market}", market)
	return p, p.Version != ""
}

func readOrEmpty(path string) *node { return parsed(new(Survey), path, parseJSON).root }

func (h Host) pluginInSettings(project string) (p Plugin, market string) {
	plugins := filepath.Join(h.folder(""), "plugins")
	for _, listed := range children(at(readOrEmpty(filepath.Join(plugins, "installed_plugins.json")), "plugins")) {
		from, ours := strings.CutPrefix(listed.name, manifest.Name+"@")
		enabled := false
		for _, settings := range []string{h.hooksPath(""), h.hooksPath(project), h.localHooksPath(project)} {
			if n := at(readOrEmpty(settings), "enabledPlugins", listed.name); n != nil {
				enabled = decode[bool](n)
			}
		}
		if installs := children(listed.value); ours && enabled && len(installs) > 0 {
			p.Root, p.Data = decode[string](at(installs[0].value, "installPath")), filepath.Join(plugins, "data", manifest.Name+"-"+from)
			market = from
		}
	}
	return p, market
}

func (h Host) pluginInServersFile() (p Plugin, market string) {
	plugins := filepath.Join(h.folder(""), "plugins")
	for id, state := range parsed(new(Survey), h.serversPath(""), parseTOML).Plugins {
		if from, ours := strings.CutPrefix(id, manifest.Name+"@"); ours && !isFalse(state.Enabled) {
			p.Root = latest(filepath.Join(plugins, "cache", from, manifest.Name))
			p.Data, market = filepath.Join(plugins, "data", "agent-plugins", digest(from+"\x00"+manifest.Name)), from
		}
	}
	return p, market
}

// latest gives the folder within another that was written last, or "".
func latest(dir string) (path string) {
	entries, _ := os.ReadDir(dir)
	var newest time.Time
	for _, e := range entries {
		if info, err := e.Info(); err == nil && e.IsDir() && info.ModTime().After(newest) {
			path, newest = filepath.Join(dir, e.Name()), info.ModTime()
		}
	}
	return path
}
