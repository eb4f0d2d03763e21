package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

// CI also runs this with -race in GOFLAGS, which builds the programs with the race detector.
func TestACrowd(t *testing.T) { crowd(t, filepath.Join(bin, "squiggle"), 2, 3, 120) }

func TestACrowdAtLength(t *testing.T) {
	testenv.Long(t)
	program := filepath.Join(t.TempDir(), "squiggle")
	if _, err := testenv.Go("../..", "build", "-race", "-o", program, "./cmd/squiggle"); err != nil {
		t.Fatal(err)
	}
	crowd(t, program, 5, 4, 10_000)
}

// crowd has agents work at once. Each breaks and mends a package of its own, and all of a worktree add to one file.
func crowd(t *testing.T, daemon string, worktrees, agents, steps int) {
	files := map[string]string{"go.mod": shop["go.mod"], ".gitignore": "trees/\n", "log.txt": "END\n", "old/old.go": "package old\n"}
	for i := range agents {
		files[fmt.Sprintf("p%d/lib.go", i)] = fmt.Sprintf("package p%d\n\nfunc F() int { return 0 }\n", i)
		files[fmt.Sprintf("p%d/use.go", i)] = fmt.Sprintf("package p%d\n\nvar V = F()\n", i)
	}
	top := newWorld(t, files)
	top.setenv("GORACE=halt_on_error=1 atexit_sleep_ms=0") // or a race-built hook would sleep for a second at each exit
	var all sync.WaitGroup
	for tree := range worktrees {
		top.person(fmt.Sprintf("git worktree add -q trees/%d", tree))
		w := top.in(fmt.Sprint("trees/", tree))
		pid := w.startDaemon(daemon).Process.Pid
		w.as(fmt.Sprint("first", tree), "").shell("echo 'var W = w' >> old/old.go && git commit -qam old").says("1 new error")
		all.Go(func() {
			t.Run(fmt.Sprint("worktree ", tree), func(t *testing.T) {
				w.t = t
				before, lines := descriptors(pid), make([][]string, agents)
				var peers sync.WaitGroup
				for i := range agents {
					peers.Go(func() {
						t.Run(fmt.Sprint("agent ", i), func(t *testing.T) {
							agent := w.as(fmt.Sprintf("s%d-%d", tree, i), "")
							agent.t = t
							lines[i] = agent.toil(i, steps/worktrees/agents, rand.New(rand.NewPCG(uint64(tree), uint64(i))))
						})
					})
				}
				peers.Wait()
				log := w.read("log.txt").text
				for _, own := range lines {
					for _, line := range own {
						if strings.Count(log, line) != 1 {
							t.Errorf("the edit %q was lost or doubled", line)
						}
					}
				}
				if w.daemonPid() != pid {
					t.Error("another daemon took over")
				}
				eventually(t, "the daemon has closed what it opened", func() bool { return descriptors(pid) <= before+2 })
			})
		})
	}
	all.Wait()
}

var packageAt = regexp.MustCompile(`p(\d+)/\w+\.go:\d`)

// toil is one agent's work. It gives the lines that it added to the shared file.
func (w *world) toil(own, steps int, random *rand.Rand) (lines []string) {
	s, lib, broken := w.serve(), fmt.Sprintf("p%d/lib.go", own), false
	onlyOwn := func(h heard) heard {
		for _, match := range packageAt.FindAllStringSubmatch(h.text, -1) {
			if match[1] != fmt.Sprint(own) {
				w.t.Fatalf("agent %d was told:\n%s", own, h.text)
			}
		}
		return h.says("!not checked", "!error: old_string", "!bug")
	}
	for step := range steps {
		old, now := "F()", fmt.Sprintf("F(a%d int)", step)
		if broken {
			old, now = regexp.MustCompile(`F\(a\d+ int\)`).FindString(w.read(lib).text), "F()"
		}
		var told heard
		switch random.IntN(5) {
		case 0:
			lines = append(lines, fmt.Sprintf("agent %d, step %d\n", own, step))
			onlyOwn(w.hookedTool(s, "edit_file", change("log.txt", "END", lines[len(lines)-1]+"END"))).says("edited")
			continue
		case 1: // a command that overlaps the others' edits, and changes nothing
			onlyOwn(w.heard(w.Do(fakehost.Bash("ls"), func() error { return nil })))
			continue
		case 2:
			told = w.hookedTool(s, "edit_file", change(lib, old, now))
		default:
			told = w.edit(lib, old, now)
		}
		if broken = !broken; broken {
			onlyOwn(told).says("1 new error", "use.go:3", "!may not be yours")
		} else {
			onlyOwn(told).says("1 fixed, none still open")
		}
		if random.IntN(10) == 0 {
			w.event("UserPromptSubmit")
		}
	}
	if open := onlyOwn(w.hookedTool(s, "run_checks", args{})); strings.Contains(open.text, "no open errors") == broken {
		w.t.Errorf("broken is %v, and run_checks says %s", broken, open.text)
	}
	return lines
}

// startDaemon runs a daemon as the test's own child, through a command line that ends with the
// program, and fails the test if that writes anything, such as the report of a race.
func (w *world) startDaemon(argv ...string) *exec.Cmd {
	w.t.Helper()
	t, cmd := w.t, w.Command(append(argv, "daemon", "run", w.Cwd)...)
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.Dir = &output, &output, "/"
	w.must(cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		if _ = cmd.Wait(); strings.Contains(output.String(), "DATA RACE") || strings.Contains(output.String(), "panic") {
			t.Errorf("the daemon wrote:\n%s", &output)
		}
	})
	eventually(t, "the daemon answers", func() bool { return strings.Contains(w.squiggle(0, "daemon", "status").text, "pid") })
	return cmd
}

// eventually waits for something that gives no sign of its own.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatalf("it never came to be that %s", what)
		}
	}
}

func descriptors(pid int) int {
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	return len(entries)
}

// alive does not count a process that has ended and that nobody has waited for.
func alive(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !bytes.Contains(stat, []byte(") Z "))
}
