package memory

import (
	"bytes"
	"os"
	"os/exec"
	"runtime"
	"testing"
)

const childHolds = 32 << 20

// TestMain lets this program be a parent, whose child holds memory, says so, and waits for the end of its input.
func TestMain(m *testing.M) {
	switch append(os.Args, "")[1] {
	case "parent":
		child := exec.Command(os.Args[0], "child")
		child.Stdin, child.Stdout = os.Stdin, os.Stdout
		_ = child.Run()
	case "child":
		held := bytes.Repeat([]byte{'x'}, childHolds)
		_, _ = os.Stdout.Write(held[:1])
		_, _ = os.Stdin.Read(held)
	default:
		m.Run()
	}
}

func TestResidentIncludesChildren(t *testing.T) {
	if _, err := os.Stat("/proc/thread-self/children"); err != nil && runtime.GOOS == "linux" {
		t.Skip("this system does not list a process's children")
	}
	cmd := exec.Command(os.Args[0], "parent")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := out.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if held := Resident(cmd.Process.Pid); held < childHolds || held > Installed() {
		t.Errorf("it holds %d bytes of %d", held, Installed())
	}
	in.Close()
	if err := cmd.Wait(); err != nil || Resident(cmd.Process.Pid) != 0 {
		t.Errorf("after its end (%v) it holds %d bytes", err, Resident(cmd.Process.Pid))
	}
}
