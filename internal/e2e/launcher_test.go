package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
	"squiggle/internal/wire"
)

// A plugin is the launcher in a world whose PATH has only the utilities that it may use.
type plugin struct {
	*world
	path, data string
}

func newPlugin(t *testing.T) plugin {
	testenv.Unix(t, "a script to run as a program")
	w := newWorld(t, map[string]string{"a.json": "[1]\n"})
	p := plugin{w, filepath.Join(w.top, "path"), filepath.Join(w.top, `da"ta`, "launch.1")}
	w.must(os.Mkdir(p.path, 0o700))
	for name := range strings.FieldsSeq("cat cp find git head mkdir mv rm sed sh sleep sort tr") {
		testenv.Symlink(t, testenv.Tool(t, name), filepath.Join(p.path, name))
	}
	if setsid, err := exec.LookPath("setsid"); err == nil { // macOS has none
		testenv.Symlink(t, setsid, filepath.Join(p.path, "setsid"))
	}
	w.setenv("PATH="+p.path, "CLAUDE_PLUGIN_DATA="+filepath.Dir(p.data))
	p.fetch(wire.Version)
	return p
}

// fetch puts a version of the plugin in a folder of its own, as a host does.
func (p plugin) fetch(version string) {
	launcher := filepath.Join(p.top, "plug in", version, "hooks", "launch")
	p.must(script("../..", `mkdir -p "${1%/*}"; sed "s/^version=.*/version=$2/; s/^releases=h.*/releases=/" hooks/launch >"$1"; chmod +x "$1"`, launcher, version))
	p.Hook, p.Program = []string{launcher, "hook", "--host", "claude"}, launcher
}

// withGo has a go whose builds are counted, wait for the gate, and then give the programs or fail as the gate says.
func (p plugin) withGo() plugin {
	p.program(filepath.Join(p.path, "go"), `echo build >>~/builds
		`+until("[ -s ~/gate ]")+`
		[ "$(cat ~/gate)" = pass ] || { echo no space left; exit 1; }
		while [ "$1" != -o ]; do shift; done
		cp '`+bin+`/squiggle' '`+bin+`/squiggle-hook' "$2"`)
	return p
}

// finish lets the build end, and waits for that.
func (p plugin) finish(how string) {
	p.t.Helper()
	p.person("echo " + how + " >~/gate; " + until(`[ ! -s '`+p.data+`/building' ]`) + "; rm ~/gate")
}

func (p plugin) builds() int { return strings.Count(p.person("cat ~/builds"), "\n") }

func (p plugin) start(session string) heard {
	p.t.Helper()
	return heard{p.t, p.as(session, "").send(fakehost.Event{Name: "SessionStart"}).User}
}

func (p plugin) breaks() heard {
	p.t.Helper()
	p.shell("echo '[1]' >a.json")
	return p.shell("echo '[1' >a.json")
}

func TestLauncherBuildsOnceInTheBackground(t *testing.T) {
	p := newPlugin(t).withGo()
	var starts sync.WaitGroup
	replies, errs := make([]fakehost.Reply, 6), make([]error, 6)
	for i := range replies {
		starts.Go(func() { replies[i], errs[i] = p.as(fmt.Sprint(i), "").Send(fakehost.Event{Name: "SessionStart"}) })
	}
	starts.Wait()
	for i, reply := range replies {
		p.heard(reply.User, errs[i]).says("being built")
	}
	p.start("0").silent()
	p.touch().says("not checked", "help: run the compiler")
	p.touch().silent()

	p.finish("pass")
	p.start("a").silent()
	p.breaks().says("a.json:")
	if files := p.person("cd '../plug in'; find . -type f"); p.builds() != 1 || strings.Count(files, "\n") != 1 {
		t.Errorf("%d builds; the plugin holds:\n%s", p.builds(), files)
	}
}

func TestLauncherAnswersAHostThatLeavesTheInputOpen(t *testing.T) {
	p := newPlugin(t)
	cmd := exec.CommandContext(t.Context(), p.Hook[0], p.Hook[1:]...)
	cmd.Env = []string{"PATH=" + p.path, "CLAUDE_PLUGIN_DATA=" + filepath.Dir(p.data)}
	in, err := cmd.StdinPipe()
	p.must(err)
	_, err = io.WriteString(in, `{"hook_event_name":"SessionStart","session_id":"s"}`)
	p.must(err)
	out, err := cmd.CombinedOutput()
	p.must(err)
	heard{t, string(out)}.says(`{"systemMessage":`, "go is not on PATH")
}

func TestLauncherSaysWhatToDo(t *testing.T) {
	p := newPlugin(t)
	p.start("no-go").says("go is not on PATH", "help: install Go")
	p.start("no-go").silent()

	p.withGo().as("doctor", "").touch().says("not built yet") // and no tool call starts a build
	p.start("a").says("being built")
	p.finish("fail")
	heard{t, p.send(fakehost.Event{Name: "UserPromptSubmit"}).User}.says("could not download or build", p.data+"/failed")
	p.read(`../da"ta/launch.1/failed`).says("no space left")

	// The next session tries again, though a build that was killed has left its mark.
	p.person(`echo 99999999 >'` + p.data + `/building'`)
	p.start("b")
	p.finish("pass")
	p.breaks().says("a.json:")
	if _, err := os.Stat(filepath.Join(p.data, "failed")); err == nil || p.builds() != 2 {
		t.Errorf("%d builds; the failure: %v", p.builds(), err)
	}

	p.setenv("CLAUDE_PLUGIN_DATA=" + filepath.Join(p.root, "a.json"))
	p.start("c").says("cannot write")
	p.touch().silent()
}

func TestANewerPluginReplacesProgramsAndDaemon(t *testing.T) {
	p := newPlugin(t).withGo()
	direct := *p.world
	direct.Program = filepath.Join(bin, "squiggle")
	p.fetch("0.9.0")
	p.start("a")
	p.finish("pass")
	p.breaks().says("a.json:")
	old := direct.daemonPid()

	p.fetch("0.10.0")
	p.start("a").silent()
	p.breaks().says("a.json:") // with the last build
	p.finish("pass")
	p.breaks().says("a.json:")
	if direct.daemonPid() == old {
		t.Error("the daemon is the old one")
	}

	p.fetch("0.9.0") // a session that began before the update
	p.start("a").silent()
	if version := p.read(`../da"ta/launch.1/bin/version`).text; version != "0.10.0\n" || p.builds() != 2 {
		t.Errorf("%d builds, of which the last is %s", p.builds(), version)
	}
}

func TestLauncherTakesAnInstallOfItsOwnVersionOnly(t *testing.T) {
	p := newPlugin(t)
	p.setenv("PATH=" + p.path + ":" + bin)
	p.start("a").silent()
	p.breaks().says("a.json:")
	p.fetch("9.0.0")
	p.start("b").says("go is not on PATH")
}

func TestLauncherHidesADamagedProgramsStatus(t *testing.T) {
	p := newPlugin(t)
	p.program(filepath.Join(p.data, "bin/squiggle-hook"), ": >~/ran; exit 2")
	testenv.Write(t, p.data, map[string]string{"bin/version": wire.Version + "\n"})
	for _, arguments := range [][]string{p.Hook[1:], nil, {"--host", "copilot"}} {
		p.must(p.Command(append([]string{p.Program}, arguments...)...).Run())
		p.person("rm ~/ran")
	}
}

func TestLauncherStandsInForTheServer(t *testing.T) {
	p := newPlugin(t).withGo()
	cmd := p.Command(p.Program, "serve")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	p.must(cmd.Start())
	lines := bufio.NewReader(out)
	next := func(message string) heard {
		t.Helper()
		_, _ = io.WriteString(in, message) // a failure shows in the reply
		line, err := lines.ReadString('\n')
		if err != nil || !json.Valid([]byte(line)) {
			t.Fatalf("%v: %s", err, line)
		}
		return heard{t, line}
	}
	next(`{"jsonrpc":"2.0","id":"d-1","method":"server/discover"}`+"\n").says(`"id":"d-1"`, "-32601")
	next(`{"method": "initialize", "params": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}, "jsonrpc": "2.0", "id": 0}`+"\n").
		says(`"id":0`, `"protocolVersion":"2025-11-25"`, `"listChanged":true`)
	next(`{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"+`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`+"\n").says(`"id":1`, `"tools":[]`)
	p.finish("pass")
	next("").says("notifications/tools/list_changed")
	next(`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`+"\n").says(`"id":2`, "edit_file")
	next(`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"read_file","arguments":{"file_path":"a.json"}}}`+"\n").says(`"id":3`, "[1]")
	in.Close()
	p.must(cmd.Wait())
}

// BenchmarkLauncher compares the processor time of a hook through the launcher with that of the hook alone, for an event that needs no check.
func BenchmarkLauncher(b *testing.B) {
	w := newWorld(b, map[string]string{"a.json": "[1]\n"})
	w.setenv("PATH="+bin+":"+os.Getenv("PATH"), "CLAUDE_PLUGIN_DATA="+w.home())
	launcher, _ := filepath.Abs("../../hooks/launch")
	cost := func(argv ...string) float64 {
		cmd := w.Command(argv...)
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name": "PreToolUse", "session_id": "a", "cwd": %q, "tool_name": "Glob"}`, w.root))
		out, err := cmd.Output()
		w.heard(string(out), err).silent()
		return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	}
	cost(launcher, "hook")
	var direct, launched float64
	for b.Loop() {
		direct, launched = direct+cost(w.Hook...), launched+cost(launcher, "hook")
	}
	b.ReportMetric(launched/direct, "launched/direct")
	b.ReportMetric((launched-direct)*1000/float64(b.N), "added-ms")
}
