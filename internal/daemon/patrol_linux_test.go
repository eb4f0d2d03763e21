package daemon

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"squiggle/internal/place"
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
		if err := run(t.Context(), root, limits{every: 20 * time.Millisecond, idle: time.Hour, brief: 0, memory: memory}); err != nil {
			t.Error(err)
		}
	}()
	t.Cleanup(func() { <-left })
	for !wire.Running(root) {
		time.Sleep(time.Millisecond)
	}
	return root, left
}

// host has sent two events, each through a shell of its own, and lives on.
func host(t *testing.T, root, session string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", `for i in 1 2; do sh -c '"$0"; :' "$0"; done; echo sent; exec sleep 1000`, os.Args[0])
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
	socket, _ := place.Socket(root)
	for range 4 {
		_ = os.Remove(socket + shareSuffix)
		for _, err := os.Stat(socket + shareSuffix); err != nil; _, err = os.Stat(socket + shareSuffix) {
			select {
			case <-left:
				t.Fatal("the daemon has left")
			case <-time.After(time.Millisecond):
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

func TestADaemonMakesRoomForOneUsedLater(t *testing.T) {
	t.Setenv("SQUIGGLE_HOME", t.TempDir())
	_, left := start(t, 1)
	later, laterLeft := start(t, 1<<62)
	if err := prompt(later, "a"); err != nil {
		t.Fatal(err)
	}
	<-left
	patrols(t, later, laterLeft)
}
