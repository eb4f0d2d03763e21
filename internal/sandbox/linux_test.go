//go:build linux

package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"squiggle/internal/testenv"
)

func TestEachNamespace(t *testing.T) {
	confined(t)
	abi, _ := landlockABI()
	for name, way := range map[string]namespace{"none": noNamespace, "privilege": byPrivilege, "all users": asAllUsers, "this user": asThisUser} {
		t.Run(name, func(t *testing.T) {
			j := landlockJail{abi: abi, namespace: way}
			if err := try(j, "/bin/sh", "-c", ":"); err != nil {
				t.Skip(err)
			}
			j.mounts = j.tryMount
			l := launcher{env: path(), jail: func() (jail, error) { return j, nil }}
			testWrites(t, l)
			testReadOnly(t, l, j.mounts())
			testNetwork(t, l)
			if way != noNamespace || abi >= abiTCP {
				testUnreachable(t, l, "tcp", "127.0.0.1:0")
			}
			if abi >= abiNamedSocket {
				testUnreachable(t, l, "unix", filepath.Join(t.TempDir(), "s"))
			}
			if out, err := output(t, l, self(t, "serve")); way != noNamespace && (out != "" || err != nil) {
				t.Errorf("the program cannot use its own loopback: %v: %s", err, out)
			}
		})
	}
}

func TestOldestLandlock(t *testing.T) {
	confined(t)
	testWrites(t, launcher{env: path(), jail: func() (jail, error) { return landlockJail{abi: 1}, nil }})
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
	cmd := exec.Command(dir+"/test", "-test.skip=TestKeeperImports")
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

func TestKeeperImports(t *testing.T) {
	out, err := testenv.Go(".", "list", "-deps", "./keeper")
	if imports := strings.Fields(out); err != nil || slices.Contains(imports, "time") || slices.Contains(imports, "unicode") {
		t.Errorf("the keeper would start after packages that are slow to initialize: %v, %v", imports, err)
	}
}
