package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

// rawHook runs a hook on any input. It must exit 0, and write one JSON object or nothing.
func (w *world) rawHook(input string, argv ...string) heard {
	w.t.Helper()
	cmd := w.Command(argv...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	if err != nil || len(out) > 0 && !json.Valid(out) {
		w.t.Fatalf("%v; wrote %q", err, out)
	}
	return heard{w.t, string(out)}
}

func TestBadPayloads(t *testing.T) {
	w := newWorld(t, shop)
	w.rawHook("", w.Hook...).says("systemMessage", "not a hook payload")
	for _, input := range []string{
		"", "{", "null", "[]", "\x00\xff", `{"hook_event_name": 7}`, strings.Repeat("[", 1<<20),
		`{"hook_event_name": "Invented"}`,
		`{"hook_event_name": "PreToolUse"}`,
		`{"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": "text", "tool_response": null}`,
		`{"hook_event_name": "PostToolBatch", "tool_calls": [{}, {"tool_name": "mcp__", "tool_input": 1}]}`,
	} {
		w.rawHook(input, w.Hook...).silent()
		w.rawHook(input, w.Program, "hook", "--no-such-flag").silent()
	}
	huge := `{"hook_event_name": "Stop", "x": "` + strings.Repeat("x", 65<<20) + `"}`
	w.rawHook(huge, w.Hook...).says("over the limit")
	w.rawHook(`{"hook_event_name": "Stop"}`, w.Hook[0], "--host", "other").says("not supported")
}

func TestOffDoesNothing(t *testing.T) {
	w := newWorld(t, shop)
	w.setenv("SQUIGGLE_OFF=1")
	w.widen().silent()
	w.squiggle(0, "daemon", "status").says("no daemon")
}

func TestNoGoToolchain(t *testing.T) {
	w := newWorld(t, shop)
	bare := w.as("a", "")
	bare.setenv("PATH=" + w.top)
	bare.widen().says("not checked", "go command is not on PATH")
	bare.edit("store/store.go", "limit int", "most int").silent()
	bare.event("Stop").silent()
	// The first caller did not decide the daemon's environment.
	w.touch().says("api/api.go:6")
}

func TestTheHookWithoutItsProgram(t *testing.T) {
	w := newWorld(t, shop)
	w.person("cp '" + w.Hook[0] + "' ../squiggle-hook")
	w.Hook = []string{filepath.Join(w.top, "squiggle-hook")}
	w.widen().says("not checked", "is missing")
	w.touch().silent()
}

func TestTheLedgerSurvives(t *testing.T) {
	for name, end := range map[string]func(*world){
		"a stop": func(w *world) { w.squiggle(0, "daemon", "stop") },
		"a kill": (*world).killDaemon,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, shop)
			w.widen().says("2 new errors")
			end(w)
			w.person("{ echo '// Package api.'; cat api/api.go; } >../moved; mv ../moved api/api.go; echo 'var N int = \"\"' >> web/web.go")
			w.touch().silent()
			w.event("Stop").says("2 errors", "api/api.go:7", "web/web.go:5")
		})
	}
}

func TestTheDaemonDiesDuringACommand(t *testing.T) {
	for name, end := range map[string]func(*world){
		"a stop": func(w *world) { w.squiggle(0, "daemon", "stop") },
		"a kill": (*world).killDaemon,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, shop)
			w.touch()
			finish := w.begin(fakehost.Bash(rename))
			end(w)
			w.person(rename)
			finish().says("api/api.go:6", "may not be yours", "!old.go")
			w.event("Stop").silent()
		})
	}
}

func TestAStateFolderThatCannotBeUsed(t *testing.T) {
	w := newWorld(t, shop)
	w.person("echo file > ../state")
	w.widen().says("api/api.go:6")
	w.touch()
	w.touch().silent()
	w.event("Stop").says("api/api.go:6")
}

func TestAnUnreadableLedger(t *testing.T) {
	for name, text := range map[string]string{"corrupt": `{"version": 1, "sessions": {"a": null`, "newer": `{"version": 99}`} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, shop)
			w.touch()
			w.squiggle(0, "daemon", "stop")
			files, _ := filepath.Glob(filepath.Join(w.top, "state/workspaces/*/ledger.json"))
			w.must(os.WriteFile(files[0], []byte(text), 0o600))
			w.widen().says("api/api.go:6", "was not loaded")
			w.squiggle(0, "daemon", "stop")
			if after, _ := os.ReadFile(files[0]); (string(after) == text) != (name == "newer") {
				t.Errorf("the ledger is now %.80s", after)
			}
		})
	}
}

func TestManyCallersStartOneDaemon(t *testing.T) {
	w := newWorld(t, shop)
	var wg sync.WaitGroup
	for _, session := range strings.Fields("a b c d e f g h") {
		wg.Go(func() {
			if reply, err := w.as(session, "").Send(fakehost.Event{Name: "UserPromptSubmit"}); err != nil || reply != (fakehost.Reply{}) {
				t.Errorf("%+v, %v", reply, err)
			}
		})
	}
	wg.Wait()
	w.squiggle(0, "daemon", "status").says("agents     8")
}

func TestOnlyANewerBuildReplacesTheDaemon(t *testing.T) {
	w := newWorld(t, shop)
	w.widen()
	first := w.daemonPid()
	w.person("cp -R '" + bin + "' ../newer")
	w.must(os.Chtimes(filepath.Join(w.top, "newer/squiggle"), time.Time{}, time.Now().Add(time.Hour)))
	newer := w.as("a", "")
	newer.Hook = []string{filepath.Join(w.top, "newer/squiggle-hook")}
	newer.touch().silent()
	second := w.daemonPid()
	w.event("Stop").says("api/api.go:6")
	if third := w.daemonPid(); first == second || second != third {
		t.Errorf("the daemons were %d, %d and %d", first, second, third)
	}
}

func TestNewsThatWasNotDeliveredIsRepeated(t *testing.T) {
	testenv.Linux(t, "/dev/full")
	w := newWorld(t, shop)
	w.touch()
	call := fakehost.Bash(rename)
	w.send(fakehost.Event{Name: "PreToolUse", Call: call})
	w.person(rename)
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	w.must(err)
	defer full.Close()
	cmd := w.Command(w.Hook...)
	cmd.Stdin, cmd.Stdout = strings.NewReader(`{"hook_event_name": "PostToolBatch", "session_id": "a"}`), full
	w.must(cmd.Run())
	w.squiggle(0, "daemon", "stop") // which waits for the daemon to notice
	w.touch().says("2 new errors")
}

func TestKeysDoNotReachTheDaemon(t *testing.T) {
	testenv.Linux(t, "/proc")
	w := newWorld(t, shop)
	w.setenv("GOOGLE_API_KEY=dummy-value", "GOFLAGS=-tags=kept")
	w.touch()
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", w.daemonPid()))
	w.must(err)
	heard{t, string(text)}.says("-tags=kept", "!dummy-value")
}
