package eval

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

// made gives the results of arms a and b, in which each trial is a plain success until change has seen it.
func made(tasks, repeats int, change func(r *Result, task int)) (run Results) {
	for repeat := range repeats {
		for task := range tasks {
			for _, place := range []int{2, 1} {
				r := Result{Task: fmt.Sprint("t", task), Arm: " ab"[place : place+1], Place: place, Repeat: repeat + 1, Outcome: Solved, ErrorsLeft: new(0), Seconds: 60}
				change(&r, task)
				run.Trials = append(run.Trials, r)
			}
		}
	}
	return run
}

var usual = Query{FailOn: []string{"solved", "errors"}}

func TestConclusions(t *testing.T) {
	failsIn := func(arm string, tasks int) func(*Result, int) {
		return func(r *Result, task int) {
			if r.Arm == arm && task < tasks {
				r.Outcome = Unsolved
			}
		}
	}
	dearer := func(r *Result, task int) { r.Tokens = new(20000*r.Place + 1000*task) }
	for name, c := range map[string]struct {
		query Query
		run   Results
		want  string
	}{
		"alike":           {usual, made(20, 3, func(*Result, int) {}), "no clear difference\n"},
		"too few to tell": {usual, made(5, 1, failsIn("b", 5)), "no clear difference\n"},
		"one task of few": {usual, made(20, 3, failsIn("b", 1)), "no clear difference\n"},
		"worse":           {usual, made(4, 3, failsIn("b", 3)), "b is clearly worse in: solved\nregression: solved 100% → 25%\n"},
		"better":          {usual, made(4, 3, failsIn("a", 3)), "b is clearly better in: solved\n"},
		"another base":    {Query{Base: "b"}, made(4, 3, failsIn("b", 3)), "a is clearly better in: solved\n"},
		"dearer":          {usual, made(4, 3, dearer), "b is clearly worse in: tokens\n"},
		"too dear":        {Query{FailOn: []string{"tokens"}}, made(4, 3, dearer), "b is clearly worse in: tokens\nregression: tokens 21.5k → 41.5k\n"},
		"a trade": {usual, made(2, 10, func(r *Result, task int) {
			if r.Place == 2-task {
				r.Outcome = TimedOut
			}
		}), "regression: t0 solved 100% → 0%\n"},
		"a host that broke": {usual, made(10, 3, func(r *Result, task int) {
			if r.Arm == "b" && task > 0 {
				r.Outcome = Broken
			}
		}), "no clear difference\n"},
	} {
		list, err := Compare(c.query, c.run)
		if err != nil || len(list) != 1 {
			t.Fatalf("%s: %v, %d comparisons", name, err, len(list))
		}
		if got := list[0].conclusion(); got != c.want {
			t.Errorf("%s: want %q at the end of\n%s", name, c.want, list[0].text(true))
		}
	}
}

func TestOnlyAClearFallInATaskIsARegression(t *testing.T) {
	list, err := Compare(usual, made(2, 9, func(r *Result, task int) {
		if r.Arm == "b" && (task == 0 || r.Repeat == 1) {
			r.Outcome = Unsolved
		}
	}))
	if err != nil {
		t.Fatal(err)
	}
	if text := list[0].text(false); strings.Contains(text, "regression: t1") || !strings.Contains(text, "regression: t0 solved") {
		t.Error(text)
	}
}

func TestTwoRunsAreComparedOnlyOnTheSameTasks(t *testing.T) {
	before := made(3, 6, func(*Result, int) {})
	after := made(3, 6, func(r *Result, task int) {
		if r.ErrorsLeft = new(r.Place - 1); task == 2 {
			r.OfTask = "another"
		}
	})
	list, err := Compare(usual, before, after)
	if err != nil || len(list) != 2 || len(list[0].Regressions) != 0 {
		t.Fatal(list, err)
	}
	for _, want := range []string{"new b against old b: 2 tasks, 12 pairs", "changed between the runs: t2", "regression: errors left 0 → 1", "not known"} {
		if text := list[1].text(false); !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
}

// The exit status joins several tests, so it has a false-alarm rate of its own.
func TestArmsThatAreAlikeRarelyRegress(t *testing.T) {
	testenv.Long(t)
	for _, shape := range [][2]int{{20, 3}, {4, 12}} {
		random, alarms := rand.New(rand.NewPCG(8, 8)), 0
		const runs = 1000
		for range runs {
			list, err := Compare(usual, made(shape[0], shape[1], func(r *Result, task int) {
				if random.Float64() < (float64(task)+0.5)/float64(shape[0]) {
					r.Outcome, r.ErrorsLeft = Unsolved, new(random.IntN(4))
				}
			}))
			if err != nil {
				t.Fatal(err)
			}
			alarms += min(1, len(list[0].Regressions))
		}
		if t.Logf("%d tasks x %d: %d false alarms in %d", shape[0], shape[1], alarms, runs); alarms > runs/20 {
			t.Fail()
		}
	}
}

func TestATornLineCostsNoOtherResult(t *testing.T) {
	// The first line is of version 1, and must open in every later build.
	folder := testenv.Project(t, map[string]string{resultsFile: `{"version":1,"task":"t","arm":"a","armPlace":1,"repeat":1,"digests":{"task":"x","arm":"y","squiggle":"z"},` +
		`"outcome":"solved","started":"2026-01-01T00:00:00Z","traced":true,"errorsLeft":0,"missedEdits":null,"steps":4,"tokens":9,"seconds":1.5}` + "\n" + `{"version":1,"task":"t","ar`})
	lock, err := lockResults(folder)
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	if _, err := lockResults(folder); err == nil || !strings.Contains(err.Error(), "another run") {
		t.Errorf("a second writer got %v", err)
	}
	for _, outcome := range []Outcome{Broken, Unsolved} {
		if err := (Result{Task: "t", Arm: "b", Repeat: 1, Outcome: outcome}).appendTo(folder); err != nil {
			t.Fatal(err)
		}
	}
	got, err := ReadResults(folder)
	if err != nil || got.Damaged != 1 || len(got.Trials) != 2 || *got.Trials[0].Steps != 4 || got.Trials[0].OfArm != "y" || got.Trials[1].Outcome != Unsolved {
		t.Errorf("read %+v, %v", got, err)
	}
	if err := os.WriteFile(filepath.Join(folder, resultsFile), []byte(`{"version":2}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadResults(folder); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("newer results gave %v", err)
	}
}

func TestTheBarIsDrawnOnlyOnATerminal(t *testing.T) {
	for _, terminal := range []bool{false, true} {
		var out strings.Builder
		bar := io.Discard
		if terminal {
			bar = &out
		}
		p := progress{out: &out, terminal: bar, before: 1, done: 1, total: 4}
		p.report(Result{Task: "t", Arm: "a", Repeat: 1, Outcome: Solved, Seconds: 2})
		p.erase()
		const line = "[2/4] t a #1: solved, 2.0s\n"
		drawn := strings.Contains(out.String(), eraseLine+line+"[############            ] 2/4") && strings.HasSuffix(out.String(), eraseLine)
		if terminal && !drawn || !terminal && out.String() != line {
			t.Errorf("on a terminal: %v: %q", terminal, out.String())
		}
	}
}
