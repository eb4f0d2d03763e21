package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

func TestKills(t *testing.T) { kills(t, 15) }

func TestKillsAtLength(t *testing.T) {
	testenv.Long(t)
	kills(t, 1000)
}

// kills ends the daemon at random points of edits and undos, each of which takes a dozen files to one generation.
func kills(t *testing.T, times int) {
	body := strings.Repeat("a line of some length, so that a file takes several pages\n", 400)
	text := func(generation string) string { return generation + "\n" + body }
	files, names := map[string]string{}, []string{}
	for i := range 12 {
		names = append(names, fmt.Sprintf("d%d/%d.txt", i%3, i))
		files[names[i]] = text("generation 0.")
	}
	w := newWorld(t, files)
	s := w.serve()
	generations := func() (list []string) {
		for _, name := range names {
			got := w.read(name).text
			first, _, _ := strings.Cut(got, "\n")
			if list = append(list, first); got != text(first) || !strings.HasPrefix(first, "generation ") {
				t.Fatalf("%s is torn: it has %d bytes, and starts %.40q", name, len(got), got)
			}
		}
		slices.Sort(list)
		return slices.Compact(list)
	}
	edits := 0
	edit := func() {
		var list []args
		edits++
		for from, i := generations()[0], 0; i < len(names); i++ {
			list = append(list, change(names[i], from, fmt.Sprintf("generation %d.", edits)))
		}
		if _, err := s.Call(fakehost.NewCall("edit_file", args{"edits": list})); err != nil {
			t.Error(err)
		}
	}
	undo := func() { _ = w.Command(w.Program, "undo").Run() }

	random, mixed, applied := rand.New(rand.NewPCG(1, 1)), 0, 0
	for i := range times {
		act := []func(){edit, undo}[i%2]
		edit()
		edit()
		start := time.Now()
		act()
		took, before := time.Since(start), generations()[0]
		daemon, err := os.FindProcess(w.daemonPid())
		w.must(err)
		killed := make(chan error)
		time.AfterFunc(time.Duration(random.Int64N(int64(took))), func() { killed <- daemon.Kill() })
		act()
		w.must(<-killed)
		if len(generations()) > 1 {
			mixed++
		}

		w.touch().says("!not loaded", "!bug")
		after := generations()
		if len(after) != 1 {
			t.Fatalf("kill %d: after recovery the files are at %q", i, after)
		} else if after[0] != before {
			applied++
		}
		heard{t, w.person("git status --porcelain --ignored -- d0 d1 d2")}.says("!??")
		ledgers, _ := filepath.Glob(filepath.Join(w.top, "state/workspaces/*/ledger.json"))
		if data, _ := os.ReadFile(ledgers[0]); !json.Valid(data) {
			t.Fatalf("kill %d: the ledger is %q", i, data)
		}
	}
	t.Logf("%d kills: %d left some files old and some new until recovery; %d ended new and %d old", times, mixed, applied, times-applied)
}
