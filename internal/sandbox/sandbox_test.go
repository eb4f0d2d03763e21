//go:build unix

package sandbox

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/lint"
)

// The test binary doubles as the programs that a shell cannot play.
func TestMain(m *testing.M) {
	Main()
	if role := os.Getenv("ROLE"); role != "" {
		if err := play(role, os.Args[1:]); err != nil {
			fmt.Println(err)
		}
		syscall.Exit(0) // without the race detector's pause
	}
	state, err := os.MkdirTemp("", "state-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(state)
	os.Setenv("SQUIGGLE_HOME", state)
	m.Run()
}

// launchRoles adapt the launcher of a test binary that plays squiggle.
var launchRoles = map[string]func(*Launcher){}

func play(role string, args []string) error {
	switch role {
	case "dial":
		_, err := net.Dial(args[0], args[1])
		return err
	case "serve":
		listener, err := net.Listen(args[0], os.ExpandEnv(args[1]))
		if err != nil {
			return err
		}
		return play("dial", []string{args[0], listener.Addr().String()})
	}
	l := Launcher{Env: path(), Unconfined: true}
	if adapt := launchRoles[role]; adapt != nil {
		adapt(&l)
	}
	cmd, _, err := l.Launch(context.Background(), shell(args[0]))
	if err != nil {
		return err
	}
	cmd.Stdout = os.Stdout
	return cmd.Run()
}

func path() []string { return []string{"PATH=" + os.Getenv("PATH")} }

func shell(script string, args ...string) lint.Program {
	return lint.Program{Argv: append([]string{"/bin/sh", "-c", script, "sh"}, args...), Dir: "/"}
}

func self(t testing.TB, role string, args ...string) lint.Program {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return lint.Program{Argv: append([]string{program}, args...), Dir: "/", Env: []string{"ROLE=" + role}}
}

func confined(t testing.TB, env ...string) Launcher {
	if _, err := Available(); err != nil {
		testenv.Missing(t, err.Error())
	}
	return Launcher{Env: append(path(), env...)}
}

func output(t testing.TB, l Launcher, p lint.Program) (string, error) {
	t.Helper()
	cmd, release, err := l.Launch(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func TestWrites(t *testing.T) { testWrites(t, confined(t)) }

func testWrites(t *testing.T, l Launcher) {
	testWritesOf(t, l, false)
	testWritesOf(t, l, true)
}

func testWritesOf(t *testing.T, l Launcher, approved bool) {
	top := testenv.Project(t, map[string]string{
		"project/a": "kept", "home/.cargo/bin/cargo": "", "home/.cargo/.package-cache": "", "home/.cache/go-build/trim": "",
	})
	l.Env = append(l.Env, "HOME="+top+"/home")
	p := shell(`out=$1; shift; for script; do sh -c "$script" sh "$out" >/dev/null 2>&1 && echo "$script"; done; :`, top+"/out")
	p.Dir, p.Writable, p.Approved = top+"/project", []string{top + "/out"}, approved
	var want []string
	for script, allowed := range map[string]bool{
		`cat a`:                          true,
		`echo >/dev/null`:                true,
		`echo >"$TMPDIR/a"`:              true,
		`echo >"$XDG_CACHE_HOME/a"`:      true,
		`echo >"$1/a"`:                   true,
		`echo >~/.cache/go-build/a`:      approved,
		`echo >~/.cargo/.package-cache`:  approved,
		`echo >a`:                        false,
		`echo >b`:                        false,
		`rm a`:                           false,
		`mkdir c`:                        false,
		`mv a "$TMPDIR"`:                 false,
		`ln -s "$PWD/a" "$1/l"; : >$1/l`: false,
		`echo >~/litter`:                 false,
		`echo >~/.cache/litter`:          false,
		`echo >~/.cargo/bin/cargo`:       false,
		`echo >"$TMPDIR/../litter"`:      false,
	} {
		if p.Argv = append(p.Argv, script); allowed {
			want = append(want, script)
		}
	}
	if out, err := output(t, l, p); err != nil || out != strings.Join(want, "\n") {
		t.Errorf("%v; these succeeded:\n%s\nwant:\n%s", err, out, strings.Join(want, "\n"))
	}
	if text, _ := os.ReadFile(top + "/project/a"); string(text) != "kept" {
		t.Errorf("the project's file now holds %q", text)
	}
}

func TestCacheAroundTheProjectStaysShut(t *testing.T) {
	p := shell("echo >a")
	p.Dir, p.Approved = testenv.Project(t, nil), true
	if _, err := output(t, confined(t, "GOCACHE="+filepath.Dir(p.Dir)), p); err == nil {
		t.Error("the project was written")
	}
}

func TestNetwork(t *testing.T) { testUnreachable(t, confined(t), "tcp", "127.0.0.1:0") }

// testUnreachable opens a listener that a program reaches without the sandbox, and must not within it.
func testUnreachable(t *testing.T, l Launcher, network, address string) {
	t.Helper()
	if network == "unixgram" {
		listener, err := net.ListenPacket(network, address)
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
	} else {
		listener, err := net.Listen(network, address)
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		address = listener.Addr().String()
	}
	dial := self(t, "dial", network, address)
	if l.Root != "" {
		dial.Writable = []string{l.Root}
	}
	if out, err := output(t, withoutSandbox(true), dial); out != "" || err != nil {
		t.Fatalf("unconfined: %v: %s", err, out)
	}
	if out, _ := output(t, l, dial); !strings.HasPrefix(out, "dial") {
		t.Errorf("the program reached the test's listener at %s: %q", address, out)
	}
}

func withoutSandbox(unconfined bool) Launcher {
	return Launcher{Env: path(), Unconfined: unconfined, backend: noBackend{}}
}

func TestRefusals(t *testing.T) {
	for want, p := range map[string]lint.Program{
		"absolute path":                    {Argv: []string{"sh"}},
		"cannot run /absent: no such file": {Argv: []string{"/absent"}},
	} {
		if _, _, err := withoutSandbox(true).Launch(t.Context(), p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, _, err := withoutSandbox(false).Launch(t.Context(), shell(":")); err == nil || !strings.Contains(err.Error(), "squiggle trust") {
		t.Errorf("with no sandbox and no trust: %v", err)
	}
}

func TestEnvironmentAndArguments(t *testing.T) {
	t.Setenv("API_KEY", "secret")
	p := shell(`printf '%s|' "$API_KEY$SQUIGGLE_KEEPER" "$A" "$B" "$@"`, "", "two\nlines")
	p.Env = []string{"B=own"}
	if out, _ := output(t, confined(t, "A=site", "B=site"), p); out != "|site|own||two\nlines|" {
		t.Errorf("got %q", out)
	}
}

func TestTemporaryFolderIsRemoved(t *testing.T) {
	out, err := output(t, confined(t), shell(`cd "$TMPDIR" && mkdir -p a/b && chmod 500 a && pwd`))
	if err != nil || !filepath.IsAbs(out) || exists(out) {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestExitStatus(t *testing.T) {
	want := map[string]string{"exit 7": "exit status 7", "kill -KILL $$": "signal: killed"}
	if runtime.GOOS == "linux" {
		want["kill -ABRT $$"] = "signal: aborted"
	}
	for script, status := range want {
		if out, err := output(t, confined(t), shell("ulimit -c 0; "+script)); fmt.Sprint(err) != status || out != "" {
			t.Errorf("%s: got %v, %q", script, err, out)
		}
	}
}

// family starts descendants that hold standard output, which therefore ends only when all are dead.
func family() string {
	if runtime.GOOS == "linux" {
		return `sleep 600 & (setsid sh -c 'sleep 600 & echo ready; wait' &); sleep 600`
	}
	return `sleep 600 & echo ready; wait`
}

func awaitFamily(t *testing.T, cmd *exec.Cmd, end func()) {
	t.Helper()
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	out := bufio.NewReader(pipe)
	if line, _ := out.ReadString('\n'); line != "ready\n" {
		t.Errorf("got %q", line)
	}
	end()
	if _, err := io.Copy(io.Discard, out); err != nil {
		t.Error(err)
	}
	_ = cmd.Wait()
}

func TestCancelKillsDescendants(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cmd, release, err := confined(t).Launch(ctx, shell(family()))
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	awaitFamily(t, cmd, cancel)
}

func TestDescendantsDieWithUs(t *testing.T) { testDescendantsDie(t, "launch") }

func testDescendantsDie(t *testing.T, role string) {
	p := self(t, role, family())
	cmd := exec.Command(p.Argv[0], p.Argv[1:]...)
	cmd.Env = append(os.Environ(), p.Env[0], "TMPDIR="+t.TempDir())
	awaitFamily(t, cmd, func() { _ = cmd.Process.Kill() })
}

func BenchmarkLaunch(b *testing.B) {
	p := lint.Program{Argv: []string{testenv.Tool(b, "true")}, Dir: "/"}
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			if err := exec.Command(p.Argv[0]).Run(); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("confined", func(b *testing.B) {
		for l := confined(b); b.Loop(); {
			if _, err := output(b, l, p); err != nil {
				b.Fatal(err)
			}
		}
	})
}
