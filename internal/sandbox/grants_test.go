//go:build unix

package sandbox

import (
	"net"
	"os"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

// testReadOnly takes whether the backend lets a program add to a folder that holds a read-only path.
func testReadOnly(t *testing.T, l Launcher, adds bool) {
	root := testenv.Project(t, map[string]string{".git/config": "", "settings": "", "a": "", "src/a": "", "ci/hooks/a": "", "ci/a": ""})
	p := shell(`for script; do sh -c "$script" >/dev/null 2>&1 && echo "$script"; done; :`)
	p.Dir, p.Writable = root, []string{root}
	p.ReadOnly = []string{root + "/.git", root + "/settings", root + "/ci/hooks", root + "/absent"}
	var want []string
	for script, allowed := range map[string]bool{
		`echo >a`: true, `echo >src/b`: true, `rm src/a`: true, `echo >ci/a`: true, `cat .git/config`: true,
		`echo >b`: adds, `mkdir out && echo >out/a`: adds,
		`echo >.git/config`: false, `echo >.git/new`: false, `rm .git/config`: false, `mv .git src/moved`: false,
		`echo >settings`: false, `rm settings`: false, `ln settings src/link`: false, `echo >ci/hooks/a`: false,
	} {
		if p.Argv = append(p.Argv, script); allowed {
			want = append(want, script)
		}
	}
	if out, err := output(t, l, p); err != nil || out != strings.Join(want, "\n") {
		t.Errorf("%v; these succeeded:\n%s\nwant:\n%s", err, out, strings.Join(want, "\n"))
	}
	if err := os.WriteFile(root+"/.git/config", nil, 0o644); err != nil {
		t.Errorf("the path is read-only outside the sandbox too: %v", err)
	}
}

func testNetwork(t *testing.T, l Launcher) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	p := self(t, "dial", "tcp", listener.Addr().String())
	p.Network, p.ReadOnly = true, []string{t.TempDir()}
	if out, err := output(t, l, p); out != "" || err != nil {
		t.Errorf("a program that was given the network cannot use it: %v: %s", err, out)
	}
}

func TestConfinedNeedsASandboxEvenWhenTrusted(t *testing.T) {
	l := Launcher{Env: path(), Unconfined: true, backend: noBackend{}}
	p := shell(":")
	p.Confined = true
	if _, _, err := l.Launch(t.Context(), p); err == nil || strings.Contains(err.Error(), "trust") {
		t.Errorf("got %v", err)
	}
}
