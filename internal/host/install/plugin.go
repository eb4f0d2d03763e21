package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"squiggle/internal/host/manifest"
)

// A Plugin is squiggle as the host itself has installed it.
type Plugin struct {
	Root, Data, Version string
	// Update is the command that brings in a newer version.
	Update string

	hooksFile, variable, removal string
}

// plugin finds one that is enabled, for the user or for a project. Files that cannot be read count as empty.
func (h Host) plugin(project string) (p Plugin, ok bool) {
	if h.findPlugin != nil {
		p = h.findPlugin(h, project)
	}
	for _, name := range []string{"plugin.json", "gemini-extension.json"} {
		if p.Root != "" && p.Version == "" {
			p.Version = decode[string](at(readOrEmpty(filepath.Join(p.Root, name)), "version"))
		}
	}
	return p, p.Version != ""
}

func readOrEmpty(path string) *node { return parsed(new(Survey), path, parseJSON).root }

func claudePlugin(h Host, project string) (p Plugin) {
	plugins := filepath.Join(h.folder(""), "plugins")
	for _, listed := range children(at(readOrEmpty(filepath.Join(plugins, "installed_plugins.json")), "plugins")) {
		market, ours := strings.CutPrefix(listed.name, manifest.Name+"@")
		enabled := false
		for _, settings := range []string{h.hooksPath(""), h.hooksPath(project), h.localHooksPath(project)} {
			if n := at(readOrEmpty(settings), "enabledPlugins", listed.name); n != nil {
				enabled = decode[bool](n)
			}
		}
		if installs := children(listed.value); ours && enabled && len(installs) > 0 {
			p = Plugin{Root: decode[string](at(installs[0].value, "installPath")),
				Data:   filepath.Join(plugins, "data", manifest.Name+"-"+market),
				Update: "claude plugin update " + listed.name, removal: "claude plugin uninstall " + listed.name,
				hooksFile: manifest.HooksFile, variable: "${CLAUDE_PLUGIN_ROOT}"}
		}
	}
	return p
}

func codexPlugin(h Host, _ string) (p Plugin) {
	plugins := filepath.Join(h.folder(""), "plugins")
	for id, state := range parsed(new(Survey), h.serversPath(""), parseTOML).Plugins {
		if market, ours := strings.CutPrefix(id, manifest.Name+"@"); ours && !isFalse(state.Enabled) {
			hash := fmt.Sprintf("%x", sha256.Sum256([]byte(market+"\x00"+manifest.Name)))
			p = Plugin{Root: latest(filepath.Join(plugins, "cache", market, manifest.Name)),
				Data:   filepath.Join(plugins, "data", "agent-plugins", hash),
				Update: "codex plugin marketplace upgrade " + market, removal: "codex plugin remove " + id,
				hooksFile: manifest.CodexHooksFile, variable: "${PLUGIN_ROOT}"}
		}
	}
	return p
}

func geminiPlugin(h Host, _ string) Plugin {
	return Plugin{Root: filepath.Join(h.folder(""), "extensions", manifest.Name), Update: "gemini extensions update " + manifest.Name,
		removal: "gemini extensions uninstall " + manifest.Name, hooksFile: manifest.HooksFile, variable: "${extensionPath}"}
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
