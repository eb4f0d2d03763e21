package lsp

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"squiggle/internal/checkers/declared"
	"squiggle/internal/memory"
	"squiggle/internal/testenv"
	"squiggle/lint"
)

func newFakeSession(t *testing.T, mode string, files map[string]string) *session {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	s := newSession(t, testenv.Project(t, files))
	s.declare(declared.Server{Tool: declared.Tool{Name: "fake", Paths: []string{"**/*.x"}, Roots: []string{"root"}, Command: []string{self, fakeFlag, mode}}})
	return s
}

// processes lists the servers that are running, the last used first.
func (s *session) processes() (list []*process) {
	for _, slot := range s.pool.byRecency() {
		slot.mu.Lock()
		if slot.server != nil {
			list = append(list, slot.server.process)
		}
		slot.mu.Unlock()
	}
	return list
}

func wantReason(t *testing.T, out lint.Outcome, part string) {
	t.Helper()
	if reason := out.Skipped[0].Reason; !strings.Contains(reason, part) {
		t.Errorf("the reason is %q, which lacks %q", reason, part)
	}
}

func TestFaultIsASkip(t *testing.T) {
	t.Parallel()
	for firstError, reason := range map[string]string{
		"crash": "out of cheese", "hang": "gave no answer", "garble": "broke the protocol", "shapeless": "broke the protocol",
		"null": "no report", "refuse": "could not check",
	} {
		t.Run(firstError, func(t *testing.T) {
			t.Parallel()
			s := newFakeSession(t, "pull", map[string]string{"a.x": "good\ngood\n"})
			s.write("a.x", "good\nbad\n")
			s.want("before the fault", "a.x:2\n")
			if firstError == "hang" {
				s.processes()[0].timeout = 100 * time.Millisecond
			}
			s.write("a.x", firstError+"\nbad\n")
			wantReason(t, s.want("the fault", "hidden a.x\nskipped a.x\n"), reason)
			s.write("a.x", "good\nfine\n")
			s.want("after the fault", "fixed a.x\n")
		})
	}
}

func TestOnlyCurrentAnswersCount(t *testing.T) {
	t.Parallel()
	for _, mode := range append([]string{"pull", "push"}, unversioned...) {
		s := newFakeSession(t, mode, map[string]string{"a.x": "busy\nbad\n", "b.x": "bad\n"})
		s.write("a.x", "busy\nbad\ngood\nbad\n")
		s.want(mode, "a.x:4\n")
		s.write("a.x", "busy\nbad\ngood\n")
		s.want(mode, "fixed a.x\n")
	}
}

func TestPushesThatCannotBeShownFreshAreASkip(t *testing.T) {
	t.Parallel()
	s := newFakeSession(t, "deaf", map[string]string{"a.x": "good\n"})
	s.pool.timeout = 4 * time.Second
	s.write("a.x", "bad\n")
	wantReason(t, s.want("a server that overlooks the probe", "skipped a.x\n"), "sure to be of this version")
}

func TestRestartsBackOff(t *testing.T) {
	t.Parallel()
	s := newFakeSession(t, "pull", nil)
	s.pool.backOff = time.Hour
	s.write("a.x", "crash\n")
	s.want("the first crash", "skipped a.x\n")
	s.want("the second", "skipped a.x\n")
	s.write("a.x", "bad\n")
	wantReason(t, s.want("the pause", "skipped a.x\n"), "started again later")
	s.pool.byRecency()[0].retryAt = time.Time{}
	s.want("after it", "a.x:1\n")
}

func TestServerThatDiedBetweenChecksIsReplaced(t *testing.T) {
	t.Parallel()
	s := newFakeSession(t, "pull", nil)
	s.write("a.x", "good\n")
	s.want("the start", "")
	s.processes()[0].stop()
	s.write("a.x", "bad\n")
	s.want("the next check", "a.x:1\n")
}

func TestUnchangedTreeNeedsNoServer(t *testing.T) {
	t.Parallel()
	s := newFakeSession(t, "pull", map[string]string{"a.x": "good\n"})
	s.write("a.x", "bad\n")
	s.want("the error", "a.x:1\n")
	s.pool.byRecency()[0].idleAt = time.Time{}
	s.pool.byRecency()[0].stopIfIdle()
	s.write("notes.txt", "unrelated\n")
	if out := s.want("the countdown", ""); len(out.Known) != 1 || len(s.processes()) != 0 {
		t.Errorf("%d errors are open and %d servers run; want 1 and 0", len(out.Known), len(s.processes()))
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	s := newFakeSession(t, "pull", map[string]string{"a/root": "", "b/root": "", "c/root": "", "a/a.x": "", "b/b.x": "", "c/c.x": ""})
	warm := func(file string) *process {
		s.checker.(lint.Warmer).Warm(t.Context(), s.present.Load(), file)
		return append(s.processes(), nil)[0]
	}
	if warm("") != nil {
		t.Fatal("warming up with no path started a server")
	}
	s.pool.servers = 2
	a, b := warm("a/a.x"), warm("b/b.x")
	warm("a/a.x")
	c := warm("c/c.x")
	if !a.alive() || b.alive() || !c.alive() {
		t.Fatal("the server that was used longest ago is not the one that was stopped")
	}
	if memory.Resident(c.pid) > 0 {
		s.pool.memory = memory.Resident(c.pid) * 3 / 2
		if s.pool.trim(); a.alive() || !c.alive() {
			t.Fatal("the limit on memory did not stop just the older server")
		}
	}
	s.pool.Close()
	if c.alive() {
		t.Fatal("a server outlived Close")
	}
	s.write("c/c.x", "bad\n")
	if out := s.step(); len(out.Skipped) == 0 || len(s.processes()) > 0 {
		t.Fatalf("after Close, a check gave %+v", out)
	}
}

func TestIdleServerStops(t *testing.T) {
	t.Parallel()
	s := newFakeSession(t, "pull", nil)
	s.pool.idle = time.Millisecond
	s.write("a.x", "good\n")
	s.want("the start", "")
	for _, p := range s.processes() {
		<-p.exited
	}
}

func TestMissingToolSaysHowToInstallIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		language, file, remedy string
		project                map[string]string
	}{
		{"typescript", "a.ts", "npm install --save-dev typescript", nil},
		{"typescript", "a.ts", "Node.js", map[string]string{"node_modules/typescript/package.json": `{"version": "5.9.3"}`, "node_modules/typescript/bin/tsc": ""}},
		{"python", "a.py", "pyright", nil},
		{"c", "a.c", "CMAKE_EXPORT_COMPILE_COMMANDS", nil},
		{"c", "a.c", "install", map[string]string{"compile_commands.json": "[]"}},
	} {
		s := newSession(t, testenv.Project(t, c.project), onlyTools(t)).speak(c.language)
		s.write(c.file, "\n")
		wantReason(t, s.want(c.language, "skipped "+c.file+" generally\n"), c.remedy)
	}
}

func TestDependentsAreDeferredOnceAnAnswerIsDue(t *testing.T) {
	t.Parallel()
	files := map[string]string{"a.x": "good\n"}
	for i := range 20 {
		files[fmt.Sprintf("user%d.x", i)] = "bad\n"
	}
	s := newFakeSession(t, "pull", files)
	request := lint.Request{Base: s.present.Load(), Changed: []string{"a.x"}, Due: time.Now()}
	s.write("a.x", "changed\n")
	now, _ := s.ws.Sync()
	s.present.Store(now)
	request.Tree = now
	for _, want := range [][2]int{{1, 1}, {20, 0}} {
		got, err := s.checker.Check(t.Context(), request)
		if err != nil || [2]int{len(got.Diagnostics), len(got.Skipped)} != want {
			t.Errorf("got %+v, %v; want errors and skips to be %v", got, err, want)
		}
		request.Due = time.Time{}
	}
}
