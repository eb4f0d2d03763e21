//go:build linux

package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"squiggle/internal/fspath"
	"squiggle/internal/testenv"
)

// eachJail runs a test with each way to get a namespace, with this kernel's Landlock and older ones, and with no supervisor.
func eachJail(t *testing.T, test func(*testing.T, landlockBackend, Launcher)) {
	confined(t)
	newest, _ := landlockABI()
	jails := map[string]landlockBackend{}
	for name, way := range map[string]namespace{"none": noNamespace, "privilege": byPrivilege, "all users": asAllUsers, "this user": asThisUser} {
		for _, abi := range []int{1, min(abiTCP, newest), newest} {
			jails[fmt.Sprint(name, " ABI ", abi)] = newLandlockBackend(abi, way)
		}
	}
	jails["bare"] = landlockBackend{abi: 1, mounts: never, supervises: never}
	for name, b := range jails {
		t.Run(name, func(t *testing.T) {
			if err := tryRun(b, run{argv: []string{"/bin/sh", "-c", ":"}, dir: "/"}); err != nil {
				t.Skip(err)
			}
			test(t, b, Launcher{Env: path(), backend: b})
		})
	}
}

func TestWritesInEachJail(t *testing.T) {
	eachJail(t, func(t *testing.T, b landlockBackend, l Launcher) {
		testWrites(t, l)
		testReadOnly(t, l, b.mounts())
	})
}

func TestSocketsInEachJail(t *testing.T) {
	eachJail(t, func(t *testing.T, b landlockBackend, l Launcher) {
		testNetwork(t, l)
		if b.namespace != noNamespace || b.abi >= abiTCP {
			testUnreachable(t, l, "tcp", "127.0.0.1:0")
		}
		dir, err := os.MkdirTemp("", "s") // an address is short
		if err != nil {
			t.Fatal(err)
		}
		defer os.RemoveAll(dir)
		testUnreachable(t, l, "unix", dir+"/stream")
		testUnreachable(t, l, "unixgram", dir+"/datagram")
		testUnreachable(t, l, "unix", "@"+dir)
		l.Root = fspath.Real(dir)
		testUnreachable(t, l, "unix", dir+"/in-workspace")

		own := map[[2]string]bool{
			{"tcp", "127.0.0.1:0"}: b.namespace != noNamespace,
			{"unix", "@own"}:       b.namespace != noNamespace,
			{"unix", "$TMPDIR/s"}:  b.abi >= abiNamedSocket || b.supervises(),
		}
		for address, reachable := range own {
			if !reachable {
				continue
			}
			if out, err := output(t, l, self(t, "serve", address[:]...)); out != "" || err != nil {
				t.Errorf("the program cannot use its own %s: %v: %s", address, err, out)
			}
		}
	})
}

func TestReadsInEachJail(t *testing.T) {
	eachJail(t, func(t *testing.T, b landlockBackend, l Launcher) {
		testReads(t, l)
		if !b.mounts() && !b.supervises() {
			return
		}
		l.Root = testenv.Project(t, map[string]string{".env": "dummy", "key.json": `{"key": "dummy \" :", "n": [-1.5e3, true]}`})
		l.Secrets = func() []string { return []string{l.Root + "/.env", l.Root + "/key.json"} }
		if out, err := output(t, l, shell(`cd "$1" && test -f .env && cat .env key.json`, l.Root)); out != `{"key": "", "n": [0, true]}` || err != nil {
			t.Errorf("the stand-ins are %q: %v", out, err)
		}
	})
}

// A server must either read a file that is saved beside a secret, or be known to be stale.
func TestFilesThatAppearLater(t *testing.T) {
	eachJail(t, func(t *testing.T, b landlockBackend, l Launcher) {
		l.Root = testenv.Project(t, map[string]string{".env": "dummy"})
		home, secrets := testenv.Project(t, map[string]string{".npmrc": "dummy"}), []string{l.Root + "/.env"}
		l.Env, l.Secrets = append(l.Env, "HOME="+home), func() []string { return secrets }
		view := l.View()
		cmd, release, err := l.Launch(t.Context(), shell(`echo; read go; cd "$1"; cat new ~/.aws/credentials ~/.npmrc 2>/dev/null`, l.Root))
		if err != nil {
			t.Fatal(err)
		}
		defer release()
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		_, _ = out.Read(make([]byte, 1))
		testenv.Write(t, l.Root, map[string]string{"new": "new"})
		testenv.Write(t, home, map[string]string{".aws/credentials": "dummy", "saved": "dummy"})
		if err := errors.Join(os.Rename(home+"/saved", home+"/.npmrc"), in.Close()); err != nil {
			t.Fatal(err)
		}
		text, _ := io.ReadAll(out)
		_ = cmd.Wait()
		follows := b.mounts() || b.supervises()
		if want := map[bool]string{true: "new"}[follows]; string(text) != want || (l.View() == view) != follows {
			t.Errorf("it read %q, want %q; the view went from %q to %q", text, want, view, l.View())
		}
		view, secrets = l.View(), append(secrets, l.Root+"/new")
		if l.View() == view {
			t.Error("a new secret does not change the view")
		}
	})
}

func TestOtherProcessesEnvironment(t *testing.T) {
	other := exec.CommandContext(t.Context(), "sleep", "600")
	other.Env = []string{"KEY=dummy"}
	if err := other.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = other.Wait() })
	read := shell(fmt.Sprintf("cat /proc/%d/environ", other.Process.Pid))
	if out, _ := output(t, withoutSandbox(true), read); !strings.Contains(out, "dummy") {
		t.Fatalf("unconfined: %q", out)
	}
	eachJail(t, func(t *testing.T, _ landlockBackend, l Launcher) {
		if out, _ := output(t, l, read); strings.Contains(out, "dummy") {
			t.Errorf("it read %q", out)
		}
	})
}

func TestAsOrdinaryUser(t *testing.T) {
	if confined(t); os.Geteuid() != 0 {
		t.Skip("the other tests ran as one")
	}
	dir, err := os.MkdirTemp("", "user-")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	const nobody = 65534
	program, err := os.ReadFile("/proc/self/exe")
	if err != nil || os.WriteFile(dir+"/test", program, 0o755) != nil || os.Chown(dir, nobody, nobody) != nil {
		t.Skip("cannot give another user a copy of the tests")
	}
	cmd := exec.Command(dir+"/test", "-test.skip=TestKeeperImports|TestGoCache")
	cmd.Dir, cmd.Env = dir, append(path(), "TMPDIR="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestLeftoversDieWithTheProgram(t *testing.T) {
	// A survivor would hold the output open, and the wait would fail.
	if out, err := output(t, confined(t), shell(`setsid sleep 600 & echo done`)); out != "done" || err != nil {
		t.Errorf("got %q, %v", out, err)
	}
}

func init() {
	launchRoles["supervise"] = func(l *Launcher) {
		l.Root, l.backend = fspath.Real(os.TempDir()), newLandlockBackend(1, noNamespace)
		l.Secrets = func() []string { return []string{l.Root + "/.env"} }
		_ = os.WriteFile(l.Root+"/.env", nil, 0o600)
	}
}

// The keeper has to read /proc to find them, when nobody answers its program's opens any more.
func TestDescendantsDieWithTheirSupervisor(t *testing.T) {
	confined(t)
	testDescendantsDie(t, "supervise")
}

func TestKeeperImports(t *testing.T) {
	out, err := testenv.Go(".", "list", "-deps", "./keeper")
	if imports := strings.Fields(out); err != nil || slices.Contains(imports, "time") || slices.Contains(imports, "unicode") {
		t.Errorf("the keeper would start after packages that are slow to initialize: %v, %v", imports, err)
	}
}

func TestTheTrialFailsWhereWritesAreNotRefused(t *testing.T) {
	if tryWrite(noBackend{}) == nil {
		t.Error("an unconfined program passed")
	}
}
