package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"squiggle/internal/testenv"
)

var hostPrograms = map[string]string{
	"claude":   "claude/node_modules/@anthropic-ai/claude-code-linux-x64/claude",
	"codex":    "codex/node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex",
	"gemini":   "gemini/node_modules/@google/gemini-cli/bundle/gemini.js",
	"copilot":  "copilot/node_modules/@github/copilot-linux-x64/copilot",
	"opencode": "opencode/node_modules/opencode-linux-x64/bin/opencode",
}

func (w *world) home(parts ...string) string {
	return filepath.Join(append([]string{w.top, "home"}, parts...)...)
}

// job prepares any command line to run in the project, with the world's home, and with squiggle and the named
// host on PATH. What the scripted model needs is kept out of the home's settings, which are the test's to write.
func (w *world) job(host string, argv ...string) hostJob {
	w.t.Helper()
	testenv.Linux(w.t, "a network namespace")
	links := filepath.Join(w.top, "path-"+host)
	link := func(name, target string) {
		w.must(os.MkdirAll(links, 0o700))
		if err := os.Symlink(target, filepath.Join(links, name)); !os.IsExist(err) {
			w.must(err)
		}
	}
	link(host, testenv.Installed(w.t, hostPrograms[host]))
	temp := filepath.Join(w.top, "tmp")
	w.must(os.MkdirAll(temp, 0o700))
	env := append([]string{
		"PATH=" + strings.Join([]string{bin, links, filepath.Dir(testenv.Tool(w.t, "go")), "/usr/bin", "/bin"}, ":"),
		"HOME=" + w.home(), "TMPDIR=" + temp, "SHELL=/bin/bash", "SQUIGGLE_HOME=" + filepath.Join(w.top, "state"), "SQUIGGLE_WAIT=1m",
	}, goCache...)
	switch host {
	case "claude":
		env = append(env, "CLAUDE_CONFIG_DIR="+w.home(".claude"), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"ANTHROPIC_API_KEY=dummy", "ANTHROPIC_BASE_URL=http://"+modelAddress)
	case "codex":
		env = append(env, "SCRIPTED_API_KEY=dummy")
	case "copilot":
		env = append(env, "COPILOT_OFFLINE=true", "COPILOT_ALLOW_ALL=true", "COPILOT_MODEL=scripted",
			"COPILOT_PROVIDER_BASE_URL=http://"+modelAddress+"/v1")
	case "opencode":
		env = append(env, "npm_config_offline=true", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1",
			"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
			`OPENCODE_CONFIG_CONTENT={"model": "s/m", "provider": {"s": {"npm": "@ai-sdk/openai-compatible", "models": {"m": {}},`+
				`"options": {"baseURL": "http://`+modelAddress+`/v1"}}}}`)
	case "gemini":
		link("node", testenv.Tool(w.t, "node"))
		trusted, _ := json.Marshal(map[string]string{w.root: "TRUST_FOLDER"})
		testenv.Write(w.t, w.top, map[string]string{"gemini-trusted.json": string(trusted)})
		env = append(env, "GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=http://"+modelAddress, "GEMINI_CLI_NO_RELAUNCH=1",
			"GEMINI_CLI_TRUSTED_FOLDERS_PATH="+filepath.Join(w.top, "gemini-trusted.json"))
	}
	return hostJob{Argv: argv, Env: env, Dir: w.root, Squiggle: filepath.Join(bin, "squiggle")}
}

func (w *world) play(lanes map[string][]turn, argv ...string) hostRun {
	w.t.Helper()
	job := w.job(argv[0], argv...)
	job.Lanes = lanes
	return w.runJob(job)
}

// claude runs Claude Code.
func (w *world) claude(lanes map[string][]turn, arguments ...string) hostRun {
	w.t.Helper()
	return w.play(lanes, append([]string{"claude"}, arguments...)...)
}

// gemini runs Gemini CLI on one prompt. The arguments need an --approval-mode.
func (w *world) gemini(lanes map[string][]turn, arguments ...string) hostRun {
	w.t.Helper()
	defer w.signInToGemini()()
	return w.play(lanes, append([]string{"gemini", "-m", "gemini-2.5-pro", "-p", "go on"}, arguments...)...)
}

// signInToGemini adds to the home's settings what no flag can say, and gives what puts them back as they were.
func (w *world) signInToGemini() (restore func()) {
	w.t.Helper()
	const name = ".gemini/settings.json"
	before, err := os.ReadFile(w.home(name))
	head, rest, _ := strings.Cut(cmp.Or(string(before), "{}"), "{")
	if strings.TrimSpace(rest) != "}" {
		rest = "," + rest
	}
	const keys = `"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}`
	testenv.Write(w.t, w.home(), map[string]string{name: head + "{" + keys + rest})
	return func() {
		if err != nil {
			w.must(os.Remove(w.home(name)))
		} else {
			w.must(os.WriteFile(w.home(name), before, 0o600))
		}
	}
}

// codex runs `codex exec` on one prompt, as a person who trusts the project and has approved
// the hooks that are wired. The arguments need a --sandbox.
func (w *world) codex(lanes map[string][]turn, arguments ...string) hostRun {
	w.t.Helper()
	argv := w.codexLine("-c", "hooks.state="+w.codexApprovals(), "exec", "--skip-git-repo-check")
	return w.play(lanes, append(append(argv, arguments...), "go on")...)
}

func (w *world) codexLine(arguments ...string) []string {
	argv := []string{"codex"}
	for _, setting := range []string{
		`model="gpt-5.5"`, `model_provider="scripted"`, "check_for_update_on_startup=false", "analytics.enabled=false", "feedback.enabled=false",
		`otel={exporter="none",metrics_exporter="none"}`, fmt.Sprintf(`projects={%q={trust_level="trusted"}}`, w.root),
		`model_providers.scripted={name="scripted",base_url="http://` + modelAddress + `/v1",env_key="SCRIPTED_API_KEY",` +
			`wire_api="responses",request_max_retries=0,stream_max_retries=0}`,
	} {
		argv = append(argv, "-c", setting)
	}
	return append(argv, arguments...)
}

// codexApprovals gives, as a TOML table, what Codex records when a person approves each hook that it has found.
func (w *world) codexApprovals() string {
	w.t.Helper()
	job := w.job("codex", w.codexLine("app-server")...)
	job.Await = `"id":2`
	job.Input = fmt.Sprintf(`{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"0"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[%q]}}
`, w.root)
	var entries []string
	for line := range strings.Lines(w.runJob(job).Output) {
		var reply struct {
			Result struct {
				Data []struct {
					Hooks []struct{ Key, CurrentHash string }
				}
			}
		}
		if json.Unmarshal([]byte(line), &reply) != nil || len(reply.Result.Data) == 0 {
			continue
		}
		for _, hook := range reply.Result.Data[0].Hooks {
			declaration, content, inPlugin := strings.Cut(hook.CurrentHash, "/")
			entry := fmt.Sprintf("%q={trusted_hash=%q", hook.Key, declaration)
			if inPlugin {
				entry += fmt.Sprintf(",trusted_content_hash=%q", content)
			}
			entries = append(entries, entry+"}")
		}
	}
	return "{" + strings.Join(entries, ",") + "}"
}

// applyPatch is Codex's edit tool, given the lines between those that begin and end a patch.
func applyPatch(lines ...string) turn { return use("apply_patch", args{"input": patchOf(lines...)}) }

func patchOf(lines ...string) string {
	return "*** Begin Patch\n" + strings.Join(lines, "\n") + "\n*** End Patch\n"
}

// A hostStep is a turn of the model's, and what it must hear next, as heard.says takes it.
type hostStep struct {
	turn turn
	says []string
}

// follow has a host play some steps, after which the model says that it is done and is let go. It gives the model's first input.
func (w *world) follow(steps []hostStep, host func(lanes map[string][]turn, arguments ...string) hostRun, arguments ...string) heard {
	w.t.Helper()
	var script []turn
	for _, step := range steps {
		script = append(script, step.turn)
	}
	run := host(map[string][]turn{"": script}, arguments...)
	seen := run.Seen[""]
	for i := 0; i < len(steps) && i+1 < len(seen); i++ {
		heard{w.t, seen[i+1]}.says(steps[i].says...)
	}
	if len(seen) != len(steps)+1 {
		w.t.Fatalf("the model was asked %d times, not %d:\n%s", len(seen), len(steps)+1, run.Output)
	}
	return heard{w.t, seen[0]}
}
