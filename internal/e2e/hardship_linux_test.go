package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

// startDaemonAfter runs the daemon in namespaces of its own, which a script has prepared.
func (w *world) startDaemonAfter(script string) {
	w.t.Helper()
	unshare := []string{testenv.Tool(w.t, "unshare"), "--map-current-user", "--keep-caps", "--mount", "sh", "-ec"}
	script = `mkdir -p "$SQUIGGLE_HOME"; ` + script
	if out, err := w.Command(append(unshare, script)...).CombinedOutput(); err != nil {
		testenv.Missing(w.t, fmt.Sprintf("no namespace can be prepared here: %s", out))
	}
	w.startDaemon(append(unshare, script+`; exec "$0" "$@"`, w.Program)...)
}

func TestAStateFolderThatTakesNoWrites(t *testing.T) {
	for name, script := range map[string]string{
		"full":      `mount -t tmpfs -o size=16k none "$SQUIGGLE_HOME"; cat /dev/zero > "$SQUIGGLE_HOME/filling" 2> /dev/null || true`,
		"read-only": `mount -t tmpfs -o ro none "$SQUIGGLE_HOME"`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, shop)
			w.startDaemonAfter(script)
			told := w.widen().says("api/api.go:6").text + w.touch().text + w.touch().text
			if n := strings.Count(told, "will not survive a restart"); n != 1 {
				t.Errorf("said %d times:\n%s", n, told)
			}
			w.touch().silent()
			w.tool(w.serve(), "edit_file", args{"edits": []args{change("api/api.go", "(id)", "(id, 1)"), change("web/web.go", `"title"`, `"title", 1`)}}).
				says("error: ", "nothing was changed")
			w.event("Stop").says("2 errors")
		})
	}
}

func TestNoWatchesLeft(t *testing.T) {
	for _, watches := range []string{"0", "2"} {
		t.Run(watches, func(t *testing.T) {
			w := newWorld(t, shop)
			w.startDaemonAfter("echo " + watches + " > /proc/sys/user/max_inotify_watches")
			w.shell(rename).says("2 new errors", "api/api.go:6")
			w.shell("mkdir new && echo 'package new; var V = w' > new/new.go").says("new/new.go:1")
		})
	}
}

func TestWithNoWatchesReadsDoNotSweepALargeProject(t *testing.T) {
	files := with(shop)
	for i := range 2100 {
		files[fmt.Sprintf("notes/%d.md", i)] = ""
	}
	w := newWorld(t, files)
	w.startDaemonAfter("echo 0 > /proc/sys/user/max_inotify_watches")
	read := func() heard {
		return w.begin(fakehost.NewCall("Read", args{"file_path": filepath.Join(w.root, "go.mod")}))()
	}
	w.touch().silent()
	w.person("mkdir -p .squiggle/guides; printf -- '---\\ndescription: Modules\\npaths: [go.mod]\\n---\\nText.\\n' > .squiggle/guides/mod.md; echo 'var V = w' >> web/web.go")
	read().silent() // only a look would find the guide
	w.shell(rename).says("2 new errors", "!undefined: w")
	w.person("git checkout store")
	read().says("2 fixed", "Modules")
}

func TestEveryStoredFileIsGarbage(t *testing.T) {
	w := newWorld(t, shop)
	w.squiggle(0, "trust", "--yes")
	w.tool(w.serve(), "edit_file", change("README.md", "shop", "store"))
	w.touch()
	w.squiggle(0, "daemon", "stop")
	w.person(`find "$SQUIGGLE_HOME" -type f -exec sh -c 'printf "{\"version\": 1, \"\\377" > "$0"' {} ';'`)
	w.widen().says("api/api.go:6", "was not loaded")
	w.touch().silent()
	w.tool(w.serve(), "edit_file", change("README.md", "store", "shop")).says("edited")
	w.squiggle(0, "undo")
	w.read("README.md").says("store")
	w.event("Stop").says("2 errors")
}

func TestADeletedWorkspace(t *testing.T) {
	w := newWorld(t, shop)
	w.widen()
	outside := w.in("..")
	outside.person("cp -R 'my project' copy; rm -rf 'my project'")
	outside.hookWith(args{"hook_event_name": "Stop", "cwd": w.root})
	outside.person("mv copy 'my project'")
	w.shell("echo 'var V = w' >> old/old.go").says("old/old.go:6")

	pid := w.daemonPid()
	outside.person("rm -rf 'my project'")
	eventually(t, "the daemon has left", func() bool { return !alive(pid) })
}

func TestACheckerThatHangsOrFloods(t *testing.T) {
	for name, script := range map[string]string{"hangs": "sleep 1000", "floods": "yes", "floods with findings": "yes 'a.sql:1: wrong'"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, with(shop, "a.sql", "one\n", ".squiggle.toml", fmt.Sprintf("[[checker]]\nname = 'sql'\npaths = ['*.sql']\ncommand = ['sh', '-c', %q]\n", script)))
			w.squiggle(0, "trust", "--yes")
			w.edit("api/api.go", "func Name", "// Name is one.\nfunc Name").silent()
			hasty := w.as("a", "")
			if name == "hangs" {
				hasty.setenv("SQUIGGLE_WAIT=200ms", "SQUIGGLE_STOP_WAIT=200ms")
			}
			hasty.edit("a.sql", "one", "two").says("not checked: a.sql")
			w.touch().silent() // which gives the other checkers their time
			if name == "hangs" {
				reply := hasty.send(fakehost.Event{Name: "Stop"})
				heard{t, reply.Model}.says("not checked: a.sql", "still running")
				heard{t, reply.User}.says("not checked: a.sql")
			}
			hasty.event("Stop").silent()
			children := strings.Fields(w.person(fmt.Sprintf("cat /proc/%d/task/*/children", w.daemonPid())))
			w.squiggle(0, "daemon", "stop")
			for _, child := range children {
				pid, _ := strconv.Atoi(child)
				eventually(t, "the checker has ended", func() bool { return !alive(pid) })
			}
		})
	}
}

// A host can be killed while another of its children keeps the server's input open.
func TestTheServerLeavesWithItsHost(t *testing.T) {
	w := newWorld(t, shop)
	input, keptOpen, err := os.Pipe()
	w.must(err)
	defer keptOpen.Close()
	host := w.Command("sh", "-c", `"$0" serve <&3 & echo $!; wait`, w.Program)
	host.ExtraFiles = []*os.File{input}
	output, _ := host.StdoutPipe()
	w.must(host.Start())
	var server int
	_, err = fmt.Fscanln(output, &server)
	w.must(err)
	fmt.Fprintln(keptOpen, `{"jsonrpc": "2.0", "id": 1, "method": "ping"}`)
	_, err = output.Read(make([]byte, 1))
	w.must(err)
	w.must(host.Process.Kill())
	eventually(t, "the server has left", func() bool { return !alive(server) })
	_ = host.Wait()
}

func TestTheDaemonLeavesAfterItsHostAtLength(t *testing.T) {
	testenv.Long(t)
	w := newWorld(t, shop)
	host := w.Command("sh", "-c", `for i in 1 2; do echo "$1" | "$0"; done; echo sent; exec sleep 1000`,
		w.Hook[0], string(fakehost.Encode(args{"hook_event_name": "UserPromptSubmit", "session_id": "a", "cwd": w.root})))
	output, _ := host.StdoutPipe()
	w.must(host.Start())
	_, err := output.Read(make([]byte, 1))
	pid := w.daemonPid()
	w.must(errors.Join(err, host.Process.Kill()))
	_ = host.Wait()
	eventually(t, "the daemon has left", func() bool { return !alive(pid) })
}

func TestDaemonsShareTheMemoryAtLength(t *testing.T) {
	testenv.Long(t)
	w := newWorld(t, shop)
	w.person("git worktree add -q ../second; echo 'MemTotal: 40000 kB' > ../meminfo")
	var pids []int
	for _, tree := range []*world{w, w.in("../second")} {
		tree.startDaemonAfter(fmt.Sprintf("mount --bind '%s/meminfo' /proc/meminfo", w.top))
		tree.event("UserPromptSubmit")
		pids = append(pids, tree.daemonPid())
	}
	eventually(t, "the daemon that was used first has left", func() bool { return !alive(pids[0]) })
}

func TestAnotherUserIsShutOut(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can act as another user")
	}
	w := newWorld(t, shop)
	w.squiggle(0, "trust", "--yes")
	w.tool(w.serve(), "edit_file", change("README.md", "shop", "store"))
	w.widen()
	for dir := w.top; dir != os.TempDir() && dir != "/"; dir = filepath.Dir(dir) {
		w.must(os.Chmod(dir, 0o755))
	}
	may := func(test, path string) bool {
		cmd := exec.Command("test", test, path)
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		return cmd.Run() == nil
	}
	if !may("-r", filepath.Join(w.root, "README.md")) {
		t.Fatal("the other user cannot even read the project")
	}
	w.person(`chmod 755 "$SQUIGGLE_HOME"`) // as when the person made it
	stored := 0
	w.must(filepath.WalkDir(filepath.Join(w.top, "state"), func(path string, entry fs.DirEntry, _ error) error {
		if stored++; stored > 1 && may("-r", path) {
			t.Errorf("another user can read %s", path)
		}
		return nil
	}))
	sockets, _ := filepath.Glob("/tmp/squiggle-0/*.sock")
	if stored < 10 || len(sockets) == 0 || may("-e", sockets[0]) {
		t.Errorf("%d stored files; the sockets are %q", stored, sockets)
	}
}
