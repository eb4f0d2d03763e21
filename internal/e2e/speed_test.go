package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
	"squiggle/internal/wire"
)

// BenchmarkSpeed prints the rows of the table in docs/measurements.md. It takes -benchtime 1x.
func BenchmarkSpeed(b *testing.B) {
	// A program starts 0.5 ms later from the pages that the linker left in the cache than from a copy, such as a release's.
	linked := bin
	bin = copyOf(b, linked)
	defer func() { bin = linked }()
	b.Run("hook", idleHooks)
	b.Run("edits", func(b *testing.B) {
		e := warmed(b, xtools)
		edits(e, ", three hooks", 61)
		e.ours.Session, e.ours.Batches = "another", false
		edits(e, ", two hooks", 61)
	})
	b.Run("first", func(b *testing.B) { firstAnswer(b, xtools, "", 3) })
	b.Run("memory", memory)
	b.Run("search", searchesOfGoSources)
	b.Run("files", func(b *testing.B) {
		const where = ", among 100,000 files"
		e := newExperiment(b, subject{amongManyFiles, xtools.file, xtools.signature})
		warmingUp(e, where)
		e.body()
		edits(e, where, 11)
		searches(e.ours, where)
	})
	b.Run("project", func(b *testing.B) {
		parts := strings.SplitN(os.Getenv("SQUIGGLE_BENCH_PROJECT"), ":", 3)
		if len(parts) != 3 {
			b.Skip("set SQUIGGLE_BENCH_PROJECT to FOLDER:FILE:the first line of a function in it")
		}
		const where = ", in the large project"
		e := firstAnswer(b, subject{func(t testing.TB) string { return copyOf(t, parts[0]) }, parts[1], parts[2]}, where, 1)
		edits(e, where, 7)
		memoryRow("Memory"+where, residentMiB(e.ours.daemonPid()), residentMiB(e.gopls.cmd.Process.Pid))
		warmingUp(e, where)
	})
}

// A timing is of one piece of work on both sides.
type timing struct{ ours, theirs time.Duration }

// row prints the medians of some runs.
func row(work, peer string, runs int, once func() timing) {
	var ours, theirs []time.Duration
	for range runs {
		t := once()
		ours, theirs = append(ours, t.ours), append(theirs, t.theirs)
	}
	median := func(list []time.Duration) float64 { slices.Sort(list); return list[len(list)/2].Seconds() * 1000 }
	o, t := median(ours), median(theirs)
	ratio := fmt.Sprintf("%.1f times faster", t/o)
	if o > t {
		ratio = fmt.Sprintf("%.1f times its time", o/t)
	}
	fmt.Printf("| %s | %s | %.1f ms | %.1f ms | %s |\n", work, peer, o, t, ratio)
}

// timeOf runs a program on some input, and gives its output.
func (w *world) timeOf(input []byte, argv ...string) (time.Duration, string) {
	cmd := w.Command(argv...)
	cmd.Stdin = bytes.NewReader(input)
	start := time.Now()
	output, err := cmd.Output()
	took := time.Since(start)
	if cmd.ProcessState == nil {
		w.must(err)
	}
	return took, string(output)
}

func idleHooks(b *testing.B) {
	w, idle := newWorld(b, shop), testenv.Tool(b, "true")
	w.edit("api/api.go", "func Name", "// Name is one.\nfunc Name").silent()
	for _, c := range []struct {
		work, event string
		call        fakehost.Call
	}{
		{"before a command", "PreToolUse", fakehost.Bash("go test ./... | tail")},
		{"after a read", "PostToolUse", fakehost.NewCall("Read", args{"file_path": filepath.Join(w.root, "api/api.go")})},
	} {
		row("Hook with nothing to say, "+c.work, "`true`", 501, func() (t timing) {
			payload, _ := json.Marshal(args{"session_id": "a", "cwd": w.root, "hook_event_name": c.event, "tool_name": c.call.Tool, "tool_input": c.call.Input, "tool_use_id": c.call.ID})
			var said string
			t.ours, said = w.timeOf(payload, w.Hook...)
			heard{b, said}.silent()
			time.Sleep(5 * time.Millisecond) // what the daemon does after its reply is not on the peer's clock
			t.theirs, _ = w.timeOf(payload, idle)
			time.Sleep(5 * time.Millisecond)
			return t
		})
	}
}

func warmed(b *testing.B, s subject) *experiment {
	e := newExperiment(b, s)
	e.ours.event("SessionStart")
	e.body()
	return e
}

func edits(e *experiment, where string, runs int) {
	_, broken := e.widen()
	row("Clean body edit"+where, "`gopls mcp`", runs, e.body)
	row(fmt.Sprintf("Signature change with %d users%s", broken, where), "`gopls mcp`", runs, func() timing {
		t, _ := e.widen()
		return t
	})
}

// firstAnswer times a signature change from no process and empty caches, and gives the last run's experiment.
func firstAnswer(b *testing.B, s subject, where string, runs int) (e *experiment) {
	row("First answer, empty caches"+where, "`gopls mcp`", runs, func() timing {
		if e != nil {
			e.ours.squiggle(0, "daemon", "stop")
			_ = e.gopls.cmd.Process.Kill()
		}
		e = newExperiment(b, s)
		t, _ := e.widen()
		return t
	})
	return e
}

// memory makes the same edits on both sides, of which every twentieth changes the signature.
// A resident size swings with the collector, so it gives the highest of each quarter.
func memory(b *testing.B) {
	e := warmed(b, xtools)
	for quarter := range 4 {
		var ours, theirs float64
		for i := range 250 {
			text := e.clean()
			if i%20 == 10 {
				text = e.widened()
			}
			e.ourStep(text)
			e.theirStep(text)
			if i%10 == 9 {
				ours, theirs = max(ours, residentMiB(e.ours.daemonPid())), max(theirs, residentMiB(e.gopls.cmd.Process.Pid))
			}
		}
		memoryRow(fmt.Sprintf("Memory, edits %d to %d", quarter*250+1, quarter*250+250), ours, theirs)
	}
}

func memoryRow(work string, ours, theirs float64) {
	fmt.Printf("| %s | gopls | %.0f MiB | %.0f MiB | %.2f of it |\n", work, ours, theirs, ours/theirs)
}

// warmingUp has an agent change the signature as soon as its session starts, with no daemon and
// the usual wait limit, and then work on until it hears of the errors.
func warmingUp(e *experiment, where string) {
	e.ours.squiggle(0, "daemon", "stop")
	e.ours.person(`rm -rf "$SQUIGGLE_HOME"`)
	w, start, longest := e.ours.as("early", ""), time.Now(), time.Duration(0)
	w.setenv("SQUIGGLE_WAIT=")
	send := func(event fakehost.Event) string {
		defer func(began time.Time) { longest = max(longest, time.Since(began)) }(time.Now())
		return w.send(event).Model
	}
	send(fakehost.Event{Name: "SessionStart"})
	for first, told := true, ""; !strings.Contains(told, "new error"); first = false {
		call := fakehost.Bash("work")
		if send(fakehost.Event{Name: "PreToolUse", Call: call}); first {
			w.must(os.WriteFile(filepath.Join(w.root, e.file), []byte(e.widened()), 0o644))
		} else if time.Sleep(time.Second); time.Since(start) > 5*time.Minute {
			e.b.Fatal("the errors never came")
		}
		told = send(fakehost.Event{Name: "PostToolUse", Call: call}) + send(fakehost.Event{Name: "PostToolBatch", Calls: []fakehost.Call{call}})
	}
	fmt.Printf("| Longest hook while warming up%s | the wait limit | %d ms | %d ms | the errors came after %.0f s |\n",
		where, longest.Milliseconds(), wire.DefaultWait.Milliseconds(), time.Since(start).Seconds())
	w.must(os.WriteFile(filepath.Join(w.root, e.file), []byte(e.original), 0o644))
}

func copyOf(t testing.TB, dir string) string {
	root := testenv.Project(t, nil)
	if err := os.CopyFS(root, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	return root
}

// amongManyFiles adds to golang.org/x/tools 100,000 small text files in 5,000 folders.
func amongManyFiles(t testing.TB) string {
	root := testenv.CopyTools(t)
	for folder := range 5000 {
		files := map[string]string{}
		for i := range 20 {
			files[fmt.Sprintf("notes/%d/%d/%d.md", folder%70, folder, i)] = strings.Repeat(fmt.Sprintf("Note %d of folder %d, with some words in it.\n", i, folder), 20)
		}
		testenv.Write(t, root, files)
	}
	return root
}
