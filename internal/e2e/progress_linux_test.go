package e2e

import (
	"bufio"
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

func TestRunningTestsShowProgressAndCanBeCancelled(t *testing.T) {
	w := newWorld(t, with(shop, "store/hang_test.go", `package store

import (
	"testing"
	"time"
)

func TestHang(t *testing.T) { time.Sleep(time.Hour) }
`))
	server := w.Command(w.Program, "serve")
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	w.must(server.Start())
	defer func() { _, _ = in.Close(), server.Wait() }()
	fmt.Fprintln(in, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"0"}}}`)
	lines := bufio.NewScanner(out)
	lines.Scan()
	fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	fmt.Fprintln(in, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"run_checks","arguments":{"tests":true,"all":true},"_meta":{"progressToken":"p"}}}`)
	lines.Scan()
	heard{t, lines.Text()}.says("notifications/progress", `"progressToken":"p"`, "running")

	hanging := func() bool {
		out, _ := exec.Command("sh", "-c", "readlink /proc/[0-9]*/cwd").Output()
		return strings.Contains(string(out), w.root+"/store\n")
	}
	eventually(t, "the test runs", hanging)
	fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`)
	eventually(t, "the test has ended", func() bool { return !hanging() })
}
