package memory

import (
	"os"
	"os/exec"
	"testing"
)

func TestResidentIncludesChildren(t *testing.T) {
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		t.Skip("this system does not list a process's children")
	}
	// The shell holds 32 MiB in a variable of its subshell, says so, and waits for the end of its input.
	cmd := exec.Command("sh", "-c", `(x=$(head -c 33554432 /dev/zero | tr '\0' x); echo; read line); true`)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := out.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if held := Resident(cmd.Process.Pid); held < 32<<20 || held > Installed() {
		t.Errorf("it holds %d bytes of %d", held, Installed())
	}
	in.Close()
	if err := cmd.Wait(); err != nil || Resident(cmd.Process.Pid) != 0 {
		t.Errorf("after its end (%v) it holds %d bytes", err, Resident(cmd.Process.Pid))
	}
}
