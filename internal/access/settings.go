package access

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
)

// maxSettingsSize keeps a stray file from costing memory on every request.
const maxSettingsSize = 8 << 20

// managedDir holds an administrator's settings. Tests replace it.
var managedDir = cmp.Or(map[string]string{
	"darwin":  "/Library/Application Support/ClaudeCode",
	"windows": `C:\Program Files\ClaudeCode`,
}[runtime.GOOS], "/etc/claude-code")

// A layer says whose settings a file holds.
type layer int

const (
	managed layer = iota
	user
	project
	// workspace is a worktree or repository other than the folder where the host
	// started. The host may not read its settings, so they can only tighten.
	workspace
	// mainCheckout has the local settings of all its linked worktrees. They too only tighten.
	mainCheckout
)

// A source is a settings file as it was read.
type source struct {
	path       string
	layer      layer
	text       string // "" if there is no such file
	unreadable bool
}

// readSources reads all settings files of a scope, managed ones first.
func readSources(s Scope) []source {
	sources := []source{readSource(filepath.Join(managedDir, "managed-settings.json"), managed)}
	dropIns := filepath.Join(managedDir, "managed-settings.d")
	entries, _ := os.ReadDir(dropIns) // usually absent
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			sources = append(sources, readSource(filepath.Join(dropIns, name), managed))
		}
	}
	if s.ConfigDir != "" || s.Home != "" {
		dir := cmp.Or(s.ConfigDir, filepath.Join(s.Home, ".claude"))
		sources = append(sources, readSource(filepath.Join(dir, "settings.json"), user))
	}
	for _, name := range []string{"settings.json", "settings.local.json"} {
		sources = append(sources, readSource(filepath.Join(s.Project, ".claude", name), project))
		if s.Root != s.Project {
			sources = append(sources, readSource(filepath.Join(s.Root, ".claude", name), workspace))
		}
	}
	for _, dir := range slices.Compact([]string{s.Project, s.Root}) {
		if main := fspath.MainCheckout(dir); main != "" && main != s.Project {
			sources = append(sources, readSource(filepath.Join(main, ".claude", "settings.local.json"), mainCheckout))
		}
	}
	return sources
}

func readSource(path string, layer layer) source {
	text, err := fspath.ReadSmall(path, maxSettingsSize)
	return source{path: path, layer: layer, text: string(text), unreadable: err != nil && !fspath.IsAbsent(err)}
}

// settings are the parts of a Claude Code settings file that bear on paths and commands.
type settings struct {
	Permissions struct {
		Allow                 []string `json:"allow"`
		Ask                   []string `json:"ask"`
		Deny                  []string `json:"deny"`
		AdditionalDirectories []string `json:"additionalDirectories"`
	} `json:"permissions"`
	ManagedRulesOnly bool `json:"allowManagedPermissionRulesOnly"`
}

// parse reports false for a broken file. Of such a file it returns the deny
// rules that can still be made out, and nothing that would widen access.
func (s source) parse() (settings, bool) {
	var parsed settings
	if strings.TrimSpace(s.text) == "" || json.Unmarshal([]byte(s.text), &parsed) == nil {
		return parsed, !s.unreadable
	}
	parsed = settings{}
	parsed.Permissions.Deny = salvageDeny(s.text)
	return parsed, false
}

const stringLiteral = `"(?:[^"\\\n]|\\.)*"`

var (
	denyList = lazy.Regexp(`"deny"\s*:\s*(?:` + stringLiteral + `|\[(?:` + stringLiteral + `|//[^\n]*|[^\]])*)`)
	listItem = lazy.Regexp(stringLiteral)
)

// salvageDeny finds the strings that follow "deny", up to the end of its list or of the text.
func salvageDeny(text string) (list []string) {
	text = strings.ReplaceAll(text, "\x00", "") // enough to read UTF-16
	for _, found := range denyList().FindAllString(text, -1) {
		for _, literal := range listItem().FindAllString(found, -1) {
			var item string
			if json.Unmarshal([]byte(literal), &item) == nil {
				list = append(list, item)
			}
		}
	}
	return list
}
