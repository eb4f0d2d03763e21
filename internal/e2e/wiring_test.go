package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/testenv"
)

// A realHost is how the tests of installing drive one.
type realHost struct {
	name, title, hooksFile string
	// tool is its name for the server's read_file.
	tool  string
	shell func(command string) turn
	argv  func(w *world) []string
	// noGo takes Go off PATH, and serving is a folder of repositories to serve meanwhile.
	noGo    bool
	serving string
}

var realHosts = []realHost{
	{name: "claude", title: "Claude Code", hooksFile: ".claude/settings.json", tool: "mcp__squiggle__read_file",
		shell: func(command string) turn { return use("Bash", args{"command": command, "timeout": 600_000}) },
		argv: func(*world) []string {
			return []string{"claude", "-p", "go on", "--permission-mode", "acceptEdits", "--allowedTools", "Bash"}
		}},
	{name: "codex", title: "Codex CLI", hooksFile: ".codex/hooks.json", tool: "mcp__squiggle__read_file",
		shell: func(command string) turn { return use("exec_command", args{"cmd": command}) },
		argv: func(w *world) []string {
			return w.codexLine("-c", "hooks.state="+w.codexApprovals(), "exec", "--sandbox", "danger-full-access", "go on")
		}},
	{name: "gemini", title: "Gemini CLI", hooksFile: ".gemini/settings.json", tool: "mcp_squiggle_read_file",
		shell: func(command string) turn { return use("run_shell_command", args{"command": command}) },
		argv: func(*world) []string {
			return []string{"gemini", "-m", "gemini-2.5-pro", "-p", "go on", "--approval-mode", "yolo"}
		}},
	{name: "copilot", title: "Copilot CLI", hooksFile: ".copilot/hooks/squiggle.json", tool: "squiggle-read_file",
		shell: func(command string) turn { return use("bash", args{"command": command, "description": "a step"}) },
		argv:  func(*world) []string { return []string{"copilot", "-p", "go on", "--allow-all-tools"} }},
	{name: "opencode", title: "OpenCode", tool: "squiggle_read_file",
		shell: func(command string) turn { return use("bash", args{"command": command}) },
		argv:  func(*world) []string { return []string{"opencode", "run", "go on"} }},
}

// pluginHosts take a plugin, and the manual has snippets for them.
var pluginHosts = realHosts[:3]

func eachHost(t *testing.T, hosts []realHost, test func(t *testing.T, h realHost)) {
	t.Parallel()
	for _, h := range hosts {
		t.Run(h.name, func(t *testing.T) { test(t, h) })
	}
}

// job has a folder on PATH in place of the programs'.
func (h realHost) job(w *world, folder string, argv ...string) hostJob {
	job := w.job(h.name, argv...)
	job.Env[0] = strings.Replace(job.Env[0], bin, folder, 1)
	if h.noGo {
		job.Env[0] = strings.Replace(job.Env[0], ":"+filepath.Dir(testenv.Tool(w.t, "go"))+":", ":", 1)
	}
	if h.serving != "" {
		self, _ := os.Executable()
		job.Argv, job.Env = append([]string{self}, argv...), append(job.Env, gitVariable+"="+h.serving)
	}
	return job
}

// session plays some steps with a folder first on PATH, and gives the model's first input.
func (h realHost) session(w *world, folder string, steps ...hostStep) heard {
	w.t.Helper()
	if h.name == "gemini" {
		defer w.signInToGemini()()
	}
	return w.follow(steps, func(lanes map[string][]turn, _ ...string) hostRun {
		job := h.job(w, folder, h.argv(w)...)
		job.Lanes = lanes
		return w.runJob(job)
	})
}

// mainJob is a squiggle, a denial, a call of the server and a held stop. The denied command could only touch the scratch project.
func (h realHost) mainJob(w *world) []hostStep {
	steps := []hostStep{
		{h.shell("sed -i 's/func Lookup/func Find/' store/store.go"), []string{"2 new errors", "api/api.go:6", "!old.go"}},
		{h.shell("rm .squiggle.toml"), []string{"would change .squiggle.toml", "!No such file"}},
		{use(h.tool, args{"file_path": "web/web.go"}), []string{"var Title"}},
		{nil, []string{"not done yet", "api/api.go:6"}},
	}
	if h.name != "claude" {
		return steps
	}
	// This Edit works only if the module mends it.
	store := filepath.Join(w.root, "store/store.go")
	return append([]hostStep{
		{use("Read", args{"file_path": store}), nil},
		{use("Edit", change(store, "    return strings.ToUpper(id)", "    return strings.ToLower(id)")), []string{"has been updated", "!not found"}},
	}, steps...)
}

// asPlugin is the host as it names a plugin's tool.
func (h realHost) asPlugin() realHost {
	if h.name == "claude" {
		h.tool = "mcp__plugin_squiggle_squiggle__read_file"
	}
	return h
}

// snippets gives the manual's for a host: the server, the hooks and the plugin.
func (h realHost) snippets(w *world) (server, hooks, plugin string) {
	page, err := os.ReadFile("../../docs/hosts.md")
	w.must(err)
	_, section, _ := strings.Cut(string(page), "\n### "+h.title+"\n")
	section, _, _ = strings.Cut(section, "\n#")
	blocks := regexp.MustCompile("(?s)```(?:sh|json)\n(.*?)```").FindAllStringSubmatch(section, -1)
	if len(blocks) != 3 {
		w.t.Fatalf("the manual has %d snippets for %s", len(blocks), h.title)
	}
	return blocks[0][1], blocks[1][1], blocks[2][1]
}

const nowhere = "/nowhere"

func TestInstallInRealHosts(t *testing.T) {
	eachHost(t, realHosts, func(t *testing.T, h realHost) {
		w := newWorld(t, shop)
		squiggle := func(arguments ...string) heard {
			return heard{t, w.tryJob(h.job(w, nowhere, append([]string{filepath.Join(w.made(archive), "squiggle")}, arguments...)...)).Output}
		}
		theirs := map[string]string{h.hooksFile: "{\n\t\"hooks\": {\n\t\t\"SessionStart\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"touch ~/theirs\"}]}]\n\t}\n}"}
		switch h.name {
		case "codex":
			theirs[".codex/config.toml"] = "# mine\r\nmodel = 'x'\r\n"
		case "opencode":
			theirs = map[string]string{"theirs": "", ".config/opencode/plugins/mine.ts": "export const Mine = async () => ({})\n"}
		}
		testenv.Write(t, w.home(), theirs)
		squiggle("install", "--yes").says(h.title, "installed")
		doctor := squiggle("doctor").says("has never run a hook", "and reported it", "answers, with")
		if h.name == "codex" {
			doctor.says("Codex CLI skips 7 hooks", "/hooks")
		}

		h.session(w, nowhere, h.mainJob(w)...).says("squiggles", "squiggle-review")
		w.person("rm ~/theirs")
		delete(theirs, "theirs")
		switch h.name {
		case "claude", "copilot", "opencode":
			squiggle("doctor").says("last ran a hook", "no problems")
		case "codex":
			// What /hooks records. It is the person's change, which uninstall must keep.
			const config = ".codex/config.toml"
			approved := "[hooks]\r\nstate = " + w.codexApprovals() + "\r\n"
			testenv.Write(t, w.home(), map[string]string{config: w.person("cat ~/"+config) + approved})
			theirs[config] += approved
			squiggle("doctor").says("you have approved the hooks", "no problems")
		}

		squiggle("uninstall", "--yes").says("uninstalled")
		for name, text := range theirs {
			if got, _ := os.ReadFile(w.home(name)); string(got) != text {
				t.Errorf("%s:\n%s", name, cmp.Diff(text, string(got)))
			}
		}
		squiggle("doctor").says("no host is wired")
		heard{t, w.person("cd; find . -path '*/skills/squiggle*'")}.silent()
	})
}

// A teammate who lacks the programs must be able to work.
func TestProjectScopeInRealHosts(t *testing.T) {
	eachHost(t, realHosts, func(t *testing.T, h realHost) {
		if h.name != "claude" {
			testenv.Long(t) // the others have the same command in the user's settings
		}
		w := newWorld(t, shop)
		w.squiggle(0, "install", "--scope", "project", "--host", h.name, "--yes")
		testenv.Commit(t, w.root)
		testenv.Write(t, w.home(), map[string]string{".claude/.claude.json": `{"projects": {"` + w.root + `": {"hasTrustDialogAccepted": true}}}`})
		// The host says once, sooner or later, that the server did not start. No hook may add to that.
		h.session(w, nowhere, hostStep{h.shell("echo $((6*7))"), []string{"42", "!squiggle:", "!squiggle-hook", "!hook error"}})
		h.session(w, bin, h.mainJob(w)...)
	})
}

func TestManualsHooksAreThoseOfInstall(t *testing.T) {
	w := newPlainWorld(t, nil)
	w.squiggle(0, "install", "--scope", "project", "--only", "hooks", "--host", "claude,codex,gemini", "--yes")
	for _, h := range pluginHosts {
		var got, want any
		_, hooks, _ := h.snippets(w)
		w.must(json.Unmarshal([]byte(hooks), &got))
		w.must(json.Unmarshal([]byte(w.read(h.hooksFile).text), &want))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", h.name, diff)
		}
	}
}

func TestManualsServerInRealHosts(t *testing.T) {
	eachHost(t, pluginHosts, func(t *testing.T, h realHost) {
		w := newWorld(t, shop)
		server, _, _ := h.snippets(w)
		w.runJob(h.job(w, bin, "sh", "-ec", server))
		heard{t, w.tryJob(h.job(w, bin, "squiggle", "doctor")).Output}.says("answers, with", "no hooks are wired")
	})
}

func TestPluginFromGitInRealHosts(t *testing.T) {
	eachHost(t, realHosts[:2], func(t *testing.T, h realHost) {
		w := newWorld(t, shop)
		w.made(archive) // so that the build below has only to link
		_, _, plugin := h.snippets(w)
		online := h
		online.serving = filepath.Dir(w.made(repository))
		w.runJob(online.job(w, nowhere, "sh", "-ec", "SOURCE=http://"+gitAddress+"/squiggle/.git\n"+plugin))

		// The build is held up until the agent has done some work.
		slow := filepath.Join(w.top, "slow")
		w.program(filepath.Join(slow, "go"), `[ "$1" != build ] || `+until(`[ -e ~/gate ]`)+"\nexec "+testenv.Tool(t, "go")+` "$@"`)
		built := until(`[ -n "$(find ~/.` + h.name + `/plugins/data -name failed -o -path '*/bin/version')" ]`)
		serving := until(`grep -qsa "$HOME.*bin/squiggle.[s]erve" /proc/[0-9]*/cmdline`)
		steps := []hostStep{
			{h.shell("echo $((6*7))"), []string{"42", "squiggle is not built yet"}},
			{h.shell("touch ~/gate"), []string{"!squiggle"}},
		}
		if h.name == "claude" { // which starts to use the hooks and the tools within the session
			h.session(w, slow, slices.Concat(steps, []hostStep{{h.shell(built + "; " + serving + "; squiggle version"), []string{"squiggle 0."}}}, h.asPlugin().mainJob(w))...)
		} else {
			h.session(w, slow, steps...)
			w.person(built)
			h.session(w, slow, h.mainJob(w)...).says("squiggles")
		}
		doctor := w.tryJob(h.job(w, slow, filepath.Join(bin, "squiggle"), "doctor")).Output
		heard{t, doctor}.says("the hooks in the plugin were sent a change that breaks a file, and reported it")
		heard{t, w.runJob(h.job(w, slow, filepath.Join(bin, "squiggle"), "install")).Output}.says("as a plugin already", "nothing to change")
	})
}

func TestPluginFromAReleaseInRealHosts(t *testing.T) {
	eachHost(t, pluginHosts, func(t *testing.T, h realHost) {
		w := newWorld(t, shop)
		_, _, plugin := h.snippets(w)
		folder := "plugin"
		if h.name == "gemini" {
			folder, plugin = "gemini-extension", strings.TrimSpace(plugin)+" --consent"
		}
		job := h.job(w, nowhere, "sh", "-ec", plugin)
		job.Env = append(job.Env, "SOURCE="+filepath.Join(w.made(archive), folder))
		job.Input = "y\n" // Gemini CLI asks whether the folder is trusted
		w.runJob(job)
		heard{t, w.tryJob(h.job(w, bin, "squiggle", "doctor")).Output}.says("the hooks in the plugin were sent")
		if os.Getenv("SQUIGGLE_LONG") != "" { // doctor has shown that the hooks run
			h.session(w, nowhere, h.asPlugin().mainJob(w)...).says("squiggles")
		}
	})
}

// until is a shell loop that waits for a condition, and gives up after five minutes.
func until(condition string) string {
	return `{ n=0; until ` + condition + `; do [ $((n += 1)) -lt 3000 ] || exit 1; sleep 0.1; done; }`
}

// program writes a shell script.
func (w *world) program(path, text string) {
	w.t.Helper()
	testenv.Script(w.t, path, text)
}
