package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/fspath"
	"squiggle/internal/host"
	"squiggle/internal/testenv"
)

// A desk is a scratch home with no host on PATH.
type desk struct {
	*testing.T
	home string
}

var claude, codex, gemini, copilot, opencode = Host{&host.Claude}, Host{&host.Codex}, Host{&host.Gemini}, Host{&host.Copilot}, Host{&host.OpenCode}

var programs = Programs{"/opt/it's here/squiggle-hook", "/opt/it's here/squiggle"}

func newDesk(t *testing.T, files map[string]string) desk {
	d := desk{t, testenv.Project(t, files)}
	for name, value := range map[string]string{"HOME": d.home, "USERPROFILE": d.home, "SQUIGGLE_HOME": t.TempDir(), "PATH": "",
		claude.Wiring.Variable: "", codex.Wiring.Variable: "", gemini.Wiring.Variable: "", copilot.Wiring.Variable: "", opencode.Wiring.Variable: ""} {
		t.Setenv(name, value)
	}
	return d
}

func (d desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d desk) path(name string) string { return filepath.Join(d.home, name) }

// files gives every text under the home, and each folder as its name with a slash.
func (d desk) files() map[string]string {
	all := map[string]string{}
	d.must(fs.WalkDir(os.DirFS(d.home), ".", func(name string, e fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(d.path(name)); e.IsDir() {
			all[name+"/"] = ""
		} else {
			all[name] = string(text)
		}
		return err
	}))
	return all
}

func (d desk) try(o Options) (*Plan, error) {
	if o.Programs == (Programs{}) {
		o.Programs = programs
	}
	if o.Hosts == nil {
		o.Hosts = Names()
	}
	p, err := NewPlan(o)
	if err == nil && !p.Empty() {
		_, err = p.Apply(d.Context())
	}
	return p, err
}

func (d desk) do(o Options) *Plan {
	d.Helper()
	p, err := d.try(o)
	d.must(err)
	return p
}

func (d desk) is(want map[string]string) {
	d.Helper()
	if diff := cmp.Diff(want, d.files()); diff != "" {
		d.Fatal(diff)
	}
}

func (d desk) wired(project string) {
	d.Helper()
	for _, h := range Hosts() {
		s := h.Survey(project)
		if len(s.Hooks) != 1 || len(s.Hooks[0].Events) != len(h.Events.Names()) || len(s.Servers) != 1 {
			d.Fatalf("%s: %+v", h.Name, s)
		}
	}
}

const (
	theirHooks = "{\n    \"z\": 1, // first\n    \"hooks\": {\n        \"Stop\": [\n            {\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}\n        ]\n    }\n}\n"
	theirTOML  = "# mine\nmodel = \"x\"\nnote = '''\n[mcp_servers.squiggle]\n'''\n\n[mcp_servers.other] # kept\ncommand = \"o\"\n"
)

func everywhere(json, toml string) map[string]string {
	return map[string]string{".claude/settings.json": json, ".claude.json": json, ".codex/hooks.json": json, ".gemini/settings.json": json,
		".copilot/mcp-config.json": json, ".codex/config.toml": toml}
}

func TestUninstallRestoresEveryByte(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, files := range map[string]map[string]string{
		"nothing":          nil,
		"empty files":      everywhere("", ""),
		"blank files":      everywhere(" \n", "\n\n"),
		"empty containers": everywhere(`{"hooks": { }, "mcpServers": {}}`, "[mcp_servers]"),
		"other hooks":      everywhere(theirHooks, theirTOML),
		"Windows":          everywhere("\ufeff"+crlf(theirHooks), "\ufeff"+crlf(theirTOML)),
		"UTF-16":           everywhere("\xff\xfe{\x00}\x00", ""),
		"no last newline":  everywhere("{} // end", "a = 1 # end"),
		"dotted keys":      everywhere("{}", "mcp_servers.other.command = \"o\"\n"),
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, files)
			before := d.files()
			d.do(Options{})
			if d.wired(d.path("project")); !d.do(Options{}).Empty() {
				t.Error("a second install has changes")
			}
			for file, text := range files {
				if got := d.files()[file]; strings.Contains(text, "\r\n") && (strings.Count(got, "\n") != strings.Count(got, "\r\n") || got[:3] != text[:3]) {
					t.Errorf("%s lost its form: %q", file, got)
				}
			}
			d.do(Options{Remove: true})
			d.is(before)

			// And in parts, taken out in another order.
			for _, o := range []Options{{Only: Hooks}, {Only: Server}, {}, {Remove: true, Only: Hooks}, {Remove: true, Only: Server}, {Remove: true}} {
				if d.do(o).Empty() {
					t.Errorf("%+v has no changes", o)
				}
			}
			d.is(before)
		})
	}
}

func TestUninstallKeepsLaterChanges(t *testing.T) {
	d := newDesk(t, everywhere(theirHooks, theirTOML))
	want := d.files()
	d.do(Options{})
	for name := range everywhere("", "") {
		change := strings.NewReplacer(`"z": 1`, `"z": 2`, `model = "x"`, `model = "y"`).Replace
		testenv.Write(t, d.home, map[string]string{name: change(d.files()[name])})
		want[name] = change(want[name])
	}
	const config, later = ".codex/config.toml", "\n# later\n[tui]\nx = 1\n"
	testenv.Write(t, d.home, map[string]string{config: d.files()[config] + later + "\n[mcp_servers.squiggle.tools.edit_file]\napproval_mode = \"approve\"\n"})
	want[config] += later
	d.do(Options{Remove: true})
	d.is(want)
}

func TestACreatedFileStaysOnceItHoldsMore(t *testing.T) {
	d := newDesk(t, nil)
	d.do(Options{Hosts: []string{gemini.Name}})
	const name = ".gemini/settings.json"
	testenv.Write(t, d.home, map[string]string{name: strings.Replace(d.files()[name], "{\n", "{\n  \"mine\": 1,\n", 1)})
	d.do(Options{Remove: true})
	d.is(map[string]string{"./": "", ".gemini/": "", name: "{\n  \"mine\": 1\n}\n"})
}

func TestMovedProgramsAreFollowed(t *testing.T) {
	d := newDesk(t, everywhere(theirHooks, theirTOML))
	before := d.files()
	d.do(Options{})
	want := d.files()
	for name, text := range want {
		want[name] = strings.NewReplacer(`\"/opt/it's here/squiggle-hook\"`, "/new/squiggle-hook", "/opt/it's here", "/new",
			"/opt/it''s here", "/new").Replace(text) // the last is PowerShell's
	}
	d.do(Options{Programs: Programs{"/new/squiggle-hook", "/new/squiggle"}})
	d.is(want)
	d.do(Options{Remove: true})
	d.is(before)
}

func TestTheUsersOwnFormsStay(t *testing.T) {
	d := newDesk(t, map[string]string{
		".gemini/settings.json": `{"hooks": {"AfterAgent": [{"hooks": [{"command": "SQUIGGLE_WAIT=9s squiggle-hook --host gemini"}]}]},
			"mcpServers": {"squiggle": {"command": "docker", "args": ["run", "squiggle"]}}}`,
		".gemini/skills/squiggles/SKILL.md": "mine",
	})
	before := d.files()
	p := d.do(Options{Hosts: []string{gemini.Name}})
	if text := d.files()[".gemini/settings.json"]; len(p.Notes) != 3 || strings.Count(text, "squiggle-hook") != len(gemini.Events.Names()) {
		t.Errorf("%q\n%s", p.Notes, text)
	}
	d.do(Options{Remove: true})
	d.is(before)
}

func TestABadFileStopsEverything(t *testing.T) {
	for _, c := range []struct{ name, text, says string }{
		{".gemini/settings.json", "{\n  \"a\": 1\n  \"b\": 2\n}\n", "settings.json:3: "},
		{".gemini/settings.json", "{\n  \"a\": 1\n", "settings.json:2: "},
		{".gemini/settings.json", "[]", "settings.json:1: the file should be an object"},
		{".gemini/settings.json", "\x00\x01", "settings.json: binary"},
		{".gemini/settings.json/file", "", "not a regular file"},
		{".codex/hooks.json", "{\"hooks\":\n{\"Stop\":\n{}}}", "hooks.json:3: hooks.Stop should be an array"},
		{".codex/config.toml", "a = 1\nb = \n", "config.toml:2: "},
		{".codex/config.toml", "a = 1\na = 2\n", "config.toml:2: "},
		{".codex/config.toml", "a = 1\nmcp_servers = {}\n", "config.toml:2: mcp_servers is an inline table"},
	} {
		d := newDesk(t, map[string]string{c.name: c.text})
		before := d.files()
		if _, err := d.try(Options{}); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%q: %v, want %q", c.text, err, c.says)
		}
		d.is(before)
	}
}

func TestAFileThatItsHostWouldNotLoadIsNamed(t *testing.T) {
	for text, want := range map[string][3]string{
		"{\n  \"a\": \"//\"\n}":   {},
		"{\n  // mine\n}":         {":2: Claude Code does not load a file with a comment", "a comment", ""},
		"{\n  \"a\": [\n1,\n]\n}": {":3: Claude Code", "trailing comma", "trailing comma"},
		"\ufeff{}":                {"", "byte order mark", "byte order mark"},
	} {
		d := newDesk(t, everywhere(text, ""))
		for i, h := range Hosts()[:3] {
			steps := strings.Join(d.do(Options{Hosts: []string{h.Name}}).Steps, "\n")
			if broken := h.Survey(d.home).Broken; !strings.Contains(steps, want[i]) || strings.Contains(steps, "fix ") != (want[i] != "") || (broken == nil) != (want[i] == "") {
				t.Errorf("%s, %q: %q, %v", h.Name, text, steps, broken)
			}
		}
	}
}

func TestLinksModesAndBackups(t *testing.T) {
	testenv.Unix(t, "permissions")
	d := newDesk(t, map[string]string{"dotfiles/gemini.json": theirHooks, ".gemini/.keep": ""})
	link, target := d.path(".gemini/settings.json"), d.path("dotfiles/gemini.json")
	testenv.Symlink(t, target, link)
	d.must(os.Chmod(target, 0o440))
	if _, err := d.try(Options{}); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("a read-only file: %v", err)
	}
	d.must(os.Chmod(target, 0o640))
	d.do(Options{})
	info, _ := os.Stat(target)
	if _, err := os.Readlink(link); err != nil || info.Mode() != 0o640 || !strings.Contains(d.files()["dotfiles/gemini.json"], hookName) {
		t.Errorf("the link: %v; the mode: %v", err, info.Mode())
	}
	backups, _ := filepath.Glob(filepath.Join(fspath.State(), "backups.1/*/*/*"))
	if len(backups) != 1 {
		t.Fatal(backups)
	}
	text, _ := os.ReadFile(backups[0])
	if info, _ := os.Stat(backups[0]); string(text) != theirHooks || info.Mode() != 0o600 {
		t.Errorf("the backup has mode %v and %q", info.Mode(), text)
	}
}

func TestAChangeAfterThePlanIsNotOverwritten(t *testing.T) {
	d := newDesk(t, everywhere("{}", ""))
	p, err := NewPlan(Options{Programs: programs})
	d.must(err)
	testenv.Write(t, d.home, map[string]string{".gemini/settings.json": `{"new": 1}`})
	before := d.files()
	if _, err := p.Apply(t.Context()); err == nil {
		t.Error("no error")
	}
	d.is(before)
}

func TestAProjectHasNothingOfThisMachine(t *testing.T) {
	d := newDesk(t, map[string]string{"project/go.mod": ""})
	before, project := d.files(), d.path("project")
	d.do(Options{Project: project})
	d.wired(project)
	for name, text := range d.files() {
		if strings.Contains(text, "/opt") || strings.Contains(text, d.home) || name != "./" && !strings.HasPrefix(name, "project/") {
			t.Errorf("%s: %s", name, text)
		}
	}
	t.Setenv("SQUIGGLE_HOME", t.TempDir()) // a teammate has no record
	d.do(Options{Project: project, Remove: true})
	d.is(before)
}

func TestHostsAreFoundWhereTheirVariablesSay(t *testing.T) {
	d := newDesk(t, map[string]string{"elsewhere/.keep": ""})
	if _, err := NewPlan(Options{}); err == nil || !strings.Contains(err.Error(), "found none") {
		t.Errorf("with no host: %v", err)
	}
	t.Setenv("CODEX_HOME", d.path("elsewhere"))
	p := d.do(Options{Hosts: []string{}})
	if files := d.files(); files["elsewhere/hooks.json"] == "" || files[".claude.json"] != "" || strings.Contains(files["elsewhere/config.toml"], "trust") {
		t.Error(files)
	}
	if len(p.Steps) != 1 || !strings.Contains(p.Steps[0], "/hooks") {
		t.Error(p.Steps)
	}
}

func TestAnEarlierVersionsSkillsAreReplaced(t *testing.T) {
	d := newDesk(t, map[string]string{".codex/skills/squiggles/SKILL.md": "old", ".codex/skills/gone/SKILL.md": "older"})
	record := `{"version": 1, "files": {`
	for name, text := range map[string]string{"squiggles": "old", "gone": "older"} {
		record += quoted(d.path(".codex/skills/"+name+"/SKILL.md")) + `: {"original": "", "created": true, "written": "` + digest(text) + `"},`
	}
	testenv.Write(t, fspath.State(), map[string]string{"install.json": strings.TrimSuffix(record, ",") + "}}"})
	d.do(Options{})
	if files := d.files(); !strings.HasPrefix(files[".codex/skills/squiggles/SKILL.md"], "---") || files[".codex/skills/gone/SKILL.md"] != "" {
		t.Error(files)
	}
	testenv.Write(t, fspath.State(), map[string]string{"install.json": `{"version": 2}`})
	if _, err := d.try(Options{Remove: true}); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("with a newer record: %v", err)
	}
}

func TestAHostThatStripsTheEnvironmentIsToldTheLanguagesVariables(t *testing.T) {
	d := newDesk(t, nil)
	d.do(Options{Hosts: []string{codex.Name}, Only: Server})
	for _, name := range []string{"GOFLAGS", "PYTHONPATH", "JAVA_HOME", "CODEX_HOME"} {
		if text := d.files()[".codex/config.toml"]; !strings.Contains(text, `"`+name+`"`) {
			t.Errorf("%s is not in:\n%s", name, text)
		}
	}
}
