package daemon

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/testenv"
	"squiggle/internal/wire"
)

// TestMain lets this program play a hook.
func TestMain(m *testing.M) {
	if root := os.Getenv("HOOK_FOR"); root != "" {
		if err := prompt(root, os.Getenv("HOOK_SESSION")); err != nil {
			fmt.Println(err)
		}
		return
	}
	os.Exit(m.Run())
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
	t.Cleanup(func() { <-left })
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
	cmd := exec.Command("sh", "-c", `for i in 1 2; do sh -c '"$0"; sleep 0.1; :' "$0"; done; echo sent; exec sleep 1000`, os.Args[0])
	cmd.Env = append(os.Environ(), "HOOK_FOR="+root, "HOOK_SESSION="+session)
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
	host := exec.Command("sh", "-c", `sleep 1000 & echo $!; wait; echo ended; exec sleep 1000`)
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
	_ = syscall.Kill(hook, syscall.SIGKILL)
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
