package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"squiggle/lint"
)

func TestClaimsLapse(t *testing.T) {
	for _, c := range []struct {
		background bool
		after      time.Duration
		want       string
	}{
		{false, 19 * time.Minute, "new f:1 x"},
		{false, 21 * time.Minute, ""},
		{true, 119 * time.Minute, "uncertain f:1 x"},
		{true, 121 * time.Minute, ""},
	} {
		t.Run(c.after.String(), func(t *testing.T) {
			f := newFixture(t)
			f.enter("a").Claim(Claim{Call: "call", Since: f.time, Background: c.background})
			f.time = f.time.Add(c.after)
			f.user("f", "use x")
			f.hears("a", c.want)
		})
	}
}

func TestAnothersChangeSealsTheUncheckedBatch(t *testing.T) {
	f := newFixture(t)
	f.write("a", "f", "use k,use x")
	f.user("f", "use users,use k,use x")
	f.write("a", "f", "use users,use k,use x,use y")
	f.hears("a", "new f:3 x; new f:4 y")
}

func TestPredictGivesTheNextJobAndRecordsNothing(t *testing.T) {
	f := broken(t)
	f.write("a", "g", "unchecked")
	a := f.enter("a")
	a.Claim(Claim{Call: "edit", Since: f.time, Paths: []string{"f"}})
	before, _ := f.Encode()
	f.put("f", "use y")
	now, edits := f.ws.Peek()
	predicted := a.Predict(fake, now, edits)
	if after, _ := f.Encode(); !bytes.Equal(before, after) {
		t.Errorf("the ledger was\n%s\nand is\n%s", before, after)
	}
	other := a.Predict(fake, now, nil)
	f.sync(false)
	if j := a.Begin(fake); !predicted.Same(j) || other.Same(j) {
		t.Errorf("the job checks %v, and the prediction %v", j.Paths(), predicted.Paths())
	}
}

func TestALostReplyIsToldAgain(t *testing.T) {
	f := broken(t)
	f.write("a", "f", "use k,top,use y")
	retract := f.hears("a", "new f:3 y; 1 fixed")
	retract()
	f.hears("a", "new f:3 y; 1 fixed")
	f.hears("a", "still f:3 y")
}

func TestASubagentsRunningJobPassesToItsParent(t *testing.T) {
	f := newFixture(t)
	f.write("a/sub", "f", "use x")
	sub := f.enter("a/sub")
	j := sub.Begin(fake)
	sub.Retire()
	f.finish(j) // too late to count
	f.hears("a", "new f:1 x")
	if sub.Exists() || !f.enter("a").Gate().Changed {
		t.Error("the subagent is still there, or its parent's stop has nothing to look at")
	}
}

func TestSessionsExpire(t *testing.T) {
	f := newFixture(t)
	for i := range sessionsKept + 1 {
		f.time = f.time.Add(time.Minute)
		f.write(fmt.Sprint(i), "f", fmt.Sprint(i))
		f.enter(fmt.Sprint(i)).EndSession()
	}
	if f.Agent("0", "").Exists() || len(f.Agents()) != sessionsKept {
		t.Fatalf("after too many sessions: %v", f.Agents())
	}
	f.time = f.time.Add(keepFor - time.Second)
	f.restart()
	if left := f.Agents(); len(left) != 1 || left[0].Session != fmt.Sprint(sessionsKept) {
		t.Errorf("after two weeks: %v", left)
	}
}

func TestARestartKeepsUncheckedChanges(t *testing.T) {
	f := broken(t)
	f.write("a", "f", "use y,use k,use x")
	if lost := f.restart(); len(lost.Queued[Key{Session: "a"}])+len(lost.Unverified["a"]) > 0 {
		t.Errorf("lost: %v", lost)
	}
	f.hears("a", "new f:1 y; still f:3 x")
}

func TestAKillNamesWhatItLost(t *testing.T) {
	f := broken(t)
	f.write("a", "lib", "nothing")
	lost := f.kill()
	if !slices.Equal(lost.Queued[Key{Session: "a"}], []string{"lib"}) || len(lost.Unverified["a"]) != 2 {
		t.Errorf("lost: %v", lost)
	}
	f.hears("a", "still f:2 x")
}

func TestARestartKeepsTheTextThatAPositionIsIn(t *testing.T) {
	for want, files := range map[string][]string{
		"still g:2 x": {"f", "", "g", "use k,use x"},
		"still f:3 x": {"f", "use k,use users,use x"},
		"1 fixed":     {"f", "use k,use users"},
	} {
		t.Run(want, func(t *testing.T) {
			f := broken(t)
			f.user(files...)
			f.restart()
			f.restart()
			f.hears("a", want)
		})
	}
}

func TestDecodeRefusesWhatIsNotALedger(t *testing.T) {
	for text, newer := range map[string]bool{
		`{"version": 2}`: true,
		`{"version": 1}`: false,
		`{"version": 1, "sessions": {"a": {"agents": {"": {"lanes": {"go": {"dormant": [null]}}}}}}}`: false,
		`{"version": 1, "sessions": {"a": `: false,
	} {
		if _, err := New(time.Now).Decode([]byte(text), nil); err == nil || errors.Is(err, ErrNewerFormat) != newer {
			t.Errorf("%s: %v", text, err)
		}
	}
}

// A slow checker's result for one edit arrives while it checks the next, which may have fixed the error.
func TestAnErrorInTheWayIsNotToldWhileItsCheckerIsPending(t *testing.T) {
	f := newFixture(t)
	a := f.enter("a")
	f.write("a", "f", "broken")
	a.Begin(fake).Finish(lint.Outcome{Skipped: []lint.Skip{{Path: "f", Reason: "an error at f:1 is in the way", Behind: "f"}}})
	f.write("a", "f", "still broken, or not")
	if news, _ := a.Tell("", []string{fake}); len(news.Skipped) > 0 || !news.Incomplete {
		t.Fatalf("while it is pending: %+v", news)
	}
	a.Begin(fake).Finish(lint.Outcome{Skipped: []lint.Skip{{Path: "f", Reason: "an error at f:1 is in the way", Behind: "f"}}})
	if news, _ := a.Tell("", nil); len(news.Skipped) != 1 {
		t.Fatalf("once it has answered: %+v", news)
	}
}

func TestAnErrorThatMayBeOldAndComesLateIsNamedAtTheStop(t *testing.T) {
	f := newFixture(t)
	a := f.enter("a")
	f.write("a", "lib", "def j")
	a.Begin(fake).Finish(lint.Outcome{New: []lint.Finding{{Diagnostic: lint.Diagnostic{Path: "f", Line: 1}, Doubtful: true}}})
	for _, want := range []int{1, 0} {
		if skipped, _ := a.TellSkipped(); len(skipped) != want {
			t.Fatalf("got %+v, want %d", skipped, want)
		}
	}
}

func TestAFileThatIsGeneratedForTheFirstTimeIsNobodysChange(t *testing.T) {
	f := newFixture(t)
	f.write("a", ".gitignore", "gen")
	f.hears("a", "")
	f.ws.Last().List("gen")
	for _, step := range []struct {
		text   string
		queued bool
	}{{"first", false}, {"second", true}, {"", true}, {"third", true}, {"", true}, {"first", false}} {
		f.write("a", "gen/x", step.text)
		if f.idle("a") == step.queued {
			t.Fatalf("%+v", step)
		}
		f.hears("a", "")
	}
}
