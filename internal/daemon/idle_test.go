package daemon

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"testing"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/testenv"
	"squiggle/internal/wire"
)

// TestMain lets this program play a host, a shell or a hook, as its first argument says.
func TestMain(m *testing.M) {
	through := func(role string) { // runs a child, which shares the streams
		cmd := exec.Command(os.Args[0], append([]string{role}, os.Args[2:]...)...)
		cmd.Stdout = os.Stdout
		_ = cmd.Run()
	}
	switch append(os.Args, "")[1] {
	case "host":
		through("shell")
		through("shell")
		fmt.Println("sent")
		time.Sleep(time.Hour)
	case "shell":
		through("hook")
		time.Sleep(100 * time.Millisecond)
	case "hook":
		if err := prompt(os.Args[2], os.Args[3]); err != nil {
			fmt.Println(err)
		}
	case "slow-host":
		through("slow-hook")
		fmt.Println("ended")
		time.Sleep(time.Hour)
	case "slow-hook":
		fmt.Println(os.Getpid())
		time.Sleep(time.Hour)
	default:
		m.Run()
	}
}

func prompt(root, session string) error {
	request := wire.NewRequest(root)
	request.Caller.Session, request.Event = session, &wire.Event{Kind: wire.Prompt}
	answer, err := wire.AskRunning(context.Background(), request)
	answer.Delivered()
	return err
}

// start runs a daemon. The channel is closed when that has left.
func start(t *testing.T, memory int64) (root string, left chan struct{}) {
	root, left = testenv.Project(t, map[string]string{"a.txt": "a\n"}), make(chan struct{})
	go func() {
		defer close(left)
		if err := run(t.Context(), root, limits{every: 20 * time.Millisecond, linger: time.Hour, idle: time.Hour, brief: 0, memory: memory}); err != nil {
			t.Error(err)
		}
	}()
	t.Cleanup(func() {
		<-left
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{}) // Windows removes no open file
	})
	for !wire.Running(root) && !leaves(left) {
	}
	return root, left
}

// leaves gives a daemon a moment, and reports whether it has left.
func leaves(left chan struct{}) bool {
	select {
	case <-left:
		return true
	case <-time.After(time.Millisecond):
		return false
	}
}

// host has sent two events, each through a shell of its own that lasts a few patrols longer, and lives on.
func host(t *testing.T, root, session string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "host", root, session)
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	if said, _ := bufio.NewReader(output).ReadString('\n'); said != "sent\n" {
		t.Fatalf("the host of session %s says %q", session, said)
	}
	return cmd
}

// patrols returns when a daemon has looked around a few more times, and fails if it left instead.
func patrols(t *testing.T, root string, left chan struct{}) {
	t.Helper()
	socket, _ := fspath.Socket(root)
	for range 4 {
		_ = os.Remove(socket + shareSuffix)
		for _, err := os.Stat(socket + shareSuffix); err != nil; _, err = os.Stat(socket + shareSuffix) {
			if leaves(left) {
				t.Fatal("the daemon has left")
			}
		}
	}
}

func TestTheDaemonLeavesAfterItsLastHost(t *testing.T) {
	t.Setenv("SQUIGGLE_HOME", t.TempDir())
	root, left := start(t, 1<<62)
	first, second := host(t, root, "a"), host(t, root, "b")
	patrols(t, root, left)
	_ = first.Process.Kill()
	patrols(t, root, left)
	_ = second.Process.Kill()
	<-left
}

func TestTheHostOfOneRequestIsWhatOutlastsIt(t *testing.T) {
	host := exec.Command(os.Args[0], "slow-host")
	output, _ := host.StdoutPipe()
	if err := host.Start(); err != nil {
		t.Fatal(err)
	}
	end := func() { _, _ = host.Process.Kill(), host.Wait() }
	t.Cleanup(end)
	var hook int
	if _, err := fmt.Fscanln(output, &hook); err != nil {
		t.Fatal(err)
	}
	var h hosts
	h.called("a", func() int { return hook })
	goneAtOnce := h.gone(time.Hour)
	if p, err := os.FindProcess(hook); err == nil {
		_ = p.Kill()
	}
	_, _ = fmt.Fscanln(output, new(string))
	if goneAtOnce || h.gone(0) {
		t.Fatal("the hook was taken for its host")
	}
	if end(); !h.gone(0) {
		t.Fatal("the host has ended, and is not missed")
	}
}

func TestADaemonMakesRoomForOneUsedLater(t *testing.T) {
	t.Setenv("SQUIGGLE_HOME", t.TempDir())
	_, left := start(t, 1)
	later, laterLeft := start(t, 1<<62)
	for !leaves(left) { // either may be the last to finish starting, which counts as a use
		if err := prompt(later, "a"); err != nil {
			t.Fatal(err)
		}
	}
	patrols(t, later, laterLeft)
}
