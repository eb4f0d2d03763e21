//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"squiggle/internal/eval"
	"squiggle/internal/testenv"
)

// The model's script is the same in both arms, so this shows that the measures are taken alike, and nothing of what squiggle is worth.
func TestEvalInClaudeCode(t *testing.T) {
	w := newPlainWorld(t, nil)
	script := []turn{
		use("Read", args{"file_path": "metric/counter.go"}),
		use("Edit", change("metric/counter.go", "func Absent", "x")),
		use("Edit", change("metric/counter.go", "(c Counter) Add", "(c *Counter) Add")),
		nil,
	}
	mend := use("Bash", args{"command": `sed -i 's/chunks, bytes/chunks, \&bytes/' upload/upload.go; sed -i 's/h.byPath.path..Add(1)/c := h.byPath[path]; c.Add(1); h.byPath[path] = c/' routes/routes.go`})
	// Only an agent that is held at its stop comes to the last turn.
	run := func(arm string) []string {
		job := w.job("claude", "squiggle", "eval", "run", "builtin", "--task", "go-pointer-receiver", "--repeats", "1", "--arm", arm, "--out", "out")
		job.Lanes = map[string][]turn{"": append(script, mend)}
		return w.runJob(job).Seen[""]
	}
	without, with := run("without"), run("with")
	heard{t, without[0]}.says("Give it a pointer receiver", "!squiggle__")
	heard{t, with[0]}.says("Give it a pointer receiver", "mcp__squiggle__edit_file")
	heard{t, without[3]}.says("!squiggle:")
	heard{t, with[3]}.says("2 new errors", "routes/routes.go")
	for arm, want := range map[string]struct {
		outcome              eval.Outcome
		errors, steps, turns int
	}{"without": {eval.Unsolved, 2, 3, 4}, "with": {eval.Solved, 0, 4, 6}} {
		r := w.evalResults()[arm]
		if r.Outcome != want.outcome || *r.ErrorsLeft != want.errors || *r.Steps != want.steps || *r.MissedEdits != 1 || *r.Tokens != 2*want.turns || r.Traced != (arm == "with") {
			t.Errorf("%s: %s", arm, w.read("out/results.jsonl").text)
		}
	}
	w.squiggle(0, "eval", "compare", "out").says("with against without", "0% → 100%", "2 → 0", "no clear difference")
	w.squiggle(0, "trace", "show", filepath.Join("out", "trials", "go-pointer-receiver", "with", "1", "trace.jsonl")).says("routes/routes.go")
}

func TestEvalWithClaudeCodeLoggedOut(t *testing.T) {
	w := newPlainWorld(t, nil)
	job := w.job("claude", "squiggle", "eval", "run", "builtin", "--task", "go-duration", "--arm", "without", "--repeats", "1")
	job.Env = append(job.Env, "ANTHROPIC_API_KEY=")
	run := w.tryJob(job)
	heard{t, run.Error + "\n" + run.Output}.says("exit status 2", "1 trial could not run", "Not logged in", "!unsolved")
}

// The arms are the manual's.
func TestEvalInCodexAndGemini(t *testing.T) {
	testenv.Long(t)
	const breaks = "sed -i 's/(c Counter) Add/(c *Counter) Add/' metric/counter.go"
	for host, script := range map[string][]turn{
		"codex": {codexShell(heredoc("*** Update File: metric/counter.go", "@@", "-absent", "+x")), codexShell(breaks)},
		"gemini": {
			use("replace", args{"file_path": "metric/counter.go", "old_string": "absent", "new_string": "x", "instruction": "x"}),
			use("run_shell_command", args{"command": breaks}),
		},
	} {
		t.Run(host, func(t *testing.T) {
			w := newWorld(t, nil)
			w.runJob(w.job(host, "squiggle", "install", "--host", host, "--only", "hooks", "--yes"))
			command := []string{"gemini", "-m", "gemini-2.5-pro", "--output-format", "stream-json", "--approval-mode", "yolo", "--skip-trust", "-p", "{prompt}"}
			if host == "codex" {
				command = w.codexLine("-c", "hooks.state="+w.codexApprovals(), "exec", "--json", "--sandbox", "workspace-write")
			} else {
				w.signInToGemini()
			}
			words, _ := json.Marshal(command)
			testenv.Write(t, w.root, map[string]string{"suite.toml": fmt.Sprintf("version = 1\ntasks = ['builtin:go-pointer-receiver']\nrepeats = 1\n"+
				"[[arm]]\nname = 'without'\ncommand = %[1]s\nenv = { SQUIGGLE_OFF = '1' }\n[[arm]]\nname = 'with'\ncommand = %[1]s\n", words)})
			for _, arm := range []string{"without", "with"} {
				job := w.job(host, "squiggle", "eval", "run", "suite.toml", "--arm", arm, "--out", "out")
				job.Lanes = map[string][]turn{"": script}
				w.runJob(job)
				if r := w.evalResults()[arm]; r.Host != host || r.Outcome != eval.Unsolved || *r.ErrorsLeft != 2 || *r.Steps != 2 || *r.MissedEdits != 1 || r.Traced != (arm == "with") {
					t.Errorf("%s: %s", arm, w.person("cat out/results.jsonl out/trials/*/"+arm+"/1/host.*"))
				}
			}
		})
	}
}
