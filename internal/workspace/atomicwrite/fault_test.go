//go:build linux || darwin

package atomicwrite

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"squiggle/internal/testenv"
)

// With this variable set, the test binary is a child that meets a fault: its arguments are in child.
const childVariable = "SQUIGGLE_COMMIT_CHILD"

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) == "" {
		os.Exit(m.Run())
	}
	n, _ := strconv.Atoi(os.Args[2])
	if err := child(os.Args[1], n, os.Args[3], os.Args[4]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func child(fault string, n int, root, state string) error {
	w := &Writer{dir: filepath.Join(state, "commit"), step: func() {}}
	die := func() { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL); select {} }
	switch fault {
	case "kill", "kill recovery": // at step n
		w.step = func() {
			if n--; n < 0 {
				die()
			}
		}
	case "kill later": // after n microseconds of going back and forth
		time.AfterFunc(time.Duration(n)*time.Microsecond, die)
		for {
			if err := errors.Join(w.Apply(scenario(root)), w.Apply(reversed(scenario(root)))); err != nil {
				return err
			}
		}
	case "fill": // from step n on, no file may grow past a size that some of the new texts exceed
		signal.Ignore(syscall.SIGXFSZ)
		w.step = func() {
			if n--; n < 0 {
				_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 15_000, Max: 15_000})
			}
		}
	}
	if fault == "kill recovery" {
		return w.Apply(nil)
	}
	return w.Apply(scenario(root))
}

var (
	small, large = strings.Repeat("small\n", 2000), strings.Repeat("large!\n", 3000)
	tiny         = strings.Repeat("tiny\n", 200)

	oldTree = map[string]string{"a": small, "b": "b", "doomed": "d", "grows": small, "grows2": small, "shrinks": small, "shrinks2": small}
	newTree = map[string]string{
		"a": large, "b": "B", "grows": large, "grows2": large, "shrinks": tiny, "shrinks2": tiny,
		"x": "/", "x/y": "/", "x/y/new": "n", "x/other": "o",
	}
)

// scenario has every kind of write: by rename, in place, creating and deleting.
func scenario(root string) []Write {
	return []Write{
		create(root, "x/y/new", "n"), remove(root, "doomed", "d"), replace(root, "a", small, large), replace(root, "b", "b", "B"),
		create(root, "x/other", "o"), replace(root, "shrinks", small, tiny), replace(root, "grows", small, large),
	}
}

func reversed(writes []Write) []Write {
	for i, w := range writes {
		writes[i].Before, writes[i].After, writes[i].Create, writes[i].Delete = w.After, w.Before, w.Delete, w.Create
	}
	return writes
}

func project(t *testing.T) (root, state string) {
	root = testenv.Project(t, map[string]string{"a": small, "b": "b", "doomed": "d", "grows": small, "shrinks": small})
	for _, name := range []string{"grows", "shrinks"} {
		must(t, os.Link(filepath.Join(root, name), filepath.Join(root, name+"2")))
	}
	return root, t.TempDir()
}

// run returns the child's output and exit code, which is -1 if it was killed.
func run(t *testing.T, fault string, n int, root, state string) (string, int) {
	self, err := os.Executable()
	must(t, err)
	cmd := exec.Command(self, fault, strconv.Itoa(n), root, state)
	cmd.Env = append(os.Environ(), childVariable+"=1", "GORACE=atexit_sleep_ms=0")
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func TestKillAtEveryStep(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for step, code := 0, -1; code != 0; step++ {
		root, state := project(t)
		var out string
		if out, code = run(t, "kill", step, root, state); code > 0 || code == 0 && step < 15 {
			t.Fatalf("step %d: exit %d: %s", step, code, out)
		}
		if info, err := os.Stat(filepath.Join(state, "commit", "journal")); err == nil && info.Mode() != 0o600 {
			t.Errorf("the journal has mode %v", info.Mode())
		}
		for range 2 {
			if out, code := run(t, "kill recovery", random.IntN(12), root, state); code > 0 {
				t.Fatalf("step %d: %s", step, out)
			}
		}
		open(t, state)
		if code != 0 && !maps.Equal(tree(t, root), newTree) {
			wantTree(t, root, oldTree)
		} else {
			wantTree(t, root, newTree)
		}
	}
}

func TestKillAtRandomTimes(t *testing.T) {
	kills := 20
	if os.Getenv("SQUIGGLE_LONG") != "" {
		kills = 1000
	}
	random := rand.New(rand.NewPCG(2, 2))
	interrupted := 0
	for range kills {
		root, state := project(t)
		if out, code := run(t, "kill later", random.IntN(30_000), root, state); code != -1 {
			t.Fatalf("exit %d: %s", code, out)
		}
		if _, err := os.Stat(filepath.Join(state, "commit", "journal")); err == nil {
			interrupted++
		}
		open(t, state)
		if !maps.Equal(tree(t, root), newTree) {
			// Going back deletes the new files but not their folders.
			os.Remove(filepath.Join(root, "x", "y"))
			os.Remove(filepath.Join(root, "x"))
			wantTree(t, root, oldTree)
		}
	}
	t.Logf("%d kills, %d of them inside a transaction", kills, interrupted)
}

func TestRecoveryKeepsLaterWork(t *testing.T) {
	for step := 0; ; step++ {
		root, state := project(t)
		run(t, "kill", step, root, state)
		if tree(t, root)["a"] != large {
			continue
		}
		mine := map[string]string{"a": "mine", "grows": large[:len(large)-7], "grows2": large[:len(large)-7]}
		testenv.Write(t, root, mine)
		_, notes, err := Open(state)
		if err != nil || len(notes) != 2 {
			t.Fatal(notes, err)
		}
		_, copy, _ := strings.Cut(notes[0], "its earlier text is in ")
		if text, err := os.ReadFile(copy); string(text) != small {
			t.Error(notes, err)
		}
		want := maps.Clone(oldTree)
		maps.Copy(want, mine)
		wantTree(t, root, want)
		return
	}
}

func TestFailedWriteChangesNothing(t *testing.T) {
	failures := map[string]bool{}
	for step := 0; ; step++ {
		root, state := project(t)
		out, code := run(t, "fill", step, root, state)
		if code == 0 {
			break
		}
		if !strings.Contains(out, "file too large") || strings.Contains(out, tempPrefix) {
			t.Fatalf("step %d: %s", step, out)
		}
		failures[strings.NewReplacer(root, "", state, "").Replace(out)] = true
		wantTree(t, root, oldTree)
		wantTree(t, state, map[string]string{"commit": "/", "commit/lock": ""})
	}
	if len(failures) != 3 {
		t.Errorf("want failures of the journal, a staged file and a write in place; got %v", failures)
	}
}
