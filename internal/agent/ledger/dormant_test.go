package ledger

import (
	"testing"

	"squiggle/internal/workspace/blob"
)

// broken has agent a add an error to f.
func broken(t *testing.T) *fixture {
	f := newFixture(t)
	f.write("a", "f", "use k,use x")
	f.hears("a", "new f:2 x")
	return f
}

func TestOnlyTheAgentsErrorIsItsOwnWhenAFileComesBack(t *testing.T) {
	f := broken(t)
	f.user("f", "use users,use k,use x")
	f.git("f", "use k")
	f.hears("a", "1 fixed")
	f.git("f", "use users,comment,use k,use x")
	f.hears("a", "new f:4 x")
}

func TestAnErrorComesBackWithItsCauseInAnotherFile(t *testing.T) {
	f := newFixture(t)
	f.write("a", "lib", "nothing")
	f.hears("a", "new f:1 k")
	f.user("lib", "def k", "f", "", "g", "use k")
	f.hears("a", "1 fixed")
	f.user("lib", "still nothing")
	f.hears("a", "new g:1 k")
}

func TestAnErrorComesBackInAFileThatMoved(t *testing.T) {
	f := broken(t)
	f.git("f", "use k")
	f.hears("a", "1 fixed")
	f.user("copy", "use x")
	f.hears("a", "")
	f.git("f", "", "g", "use k,use x")
	f.hears("a", "new g:2 x")
}

func TestAnOldErrorIsNotTakenForItsDormantCopy(t *testing.T) {
	f := newFixture(t)
	f.user("f", "top,use x")
	f.write("a", "f", "use x,one,two,top,use x")
	f.hears("a", "new f:1 x")
	f.git("f", "top,use x")
	f.hears("a", "1 fixed")
	f.git("f", "top,use x,comment")
	f.hears("a", "")
	f.git("f", "comment,use x,one,two,top,use x")
	f.hears("a", "new f:2 x")
}

func TestOnlyGitBringsBackWhatTheAgentFixed(t *testing.T) {
	f := broken(t)
	f.write("a", "f", "use k")
	f.hears("a", "1 fixed")
	f.user("f", "use k,comment")
	if !f.idle("a") {
		t.Error("the user's edit costs the agent a check")
	}
	f.git("f", "use k,use x")
	f.hears("a", "new f:2 x")
}

func TestADormantErrorCostsNoCheckUntilSomethingChanges(t *testing.T) {
	f := broken(t)
	f.user("f", "use k")
	f.hears("a", "1 fixed")
	if !f.idle("a") {
		t.Error("the queue is not idle")
	}
}

func TestADormantErrorIsSoughtAgainAfterTheCheckerFails(t *testing.T) {
	f := broken(t)
	f.user("f", "use k")
	f.hears("a", "1 fixed")
	f.user("f", "use k,use x")
	f.enter("a").Begin(fake).Fail("it crashed")
	f.hears("a", "new f:2 x")
}

func TestADormantErrorOutlastsItsProcessAndItsAgent(t *testing.T) {
	for name, end := range map[string]func(*fixture){
		"a restart":         func(f *fixture) { f.restart() },
		"a kill":            func(f *fixture) { f.kill() },
		"the session's end": func(f *fixture) { f.enter("a").EndSession() },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.write("a/sub", "f", "use k,use x")
			f.hears("a/sub", "new f:2 x")
			f.user("f", "use k")
			f.hears("a/sub", "1 fixed")
			f.enter("a/sub").Retire()
			end(f)
			f.user("f", "use x,use k")
			f.hears("a", "new f:1 x")
		})
	}
}

func TestAnErrorWhosePositionWasLostStillComesBack(t *testing.T) {
	f := broken(t)
	f.kill()
	f.user("f", "use k")
	f.hears("a", "1 fixed")
	f.user("f", "use x,use k")
	f.hears("a", "new f:1 x")
}

func TestAnErrorThatComesBackWhileNoProcessRunsIsFound(t *testing.T) {
	f := broken(t)
	f.user("f", "use k")
	f.hears("a", "1 fixed")
	f.put("f", "use k,use x")
	f.kill()
	f.hears("a", "new f:2 x")
}

func TestTheAgentsOwnFixesAreForgottenFirst(t *testing.T) {
	stashed := &dormant{WokenBy: byOthers}
	q := queue{Dormant: []*dormant{stashed}}
	for range dormantKept {
		q.addDormant([]*dormant{{WokenBy: byGit}})
	}
	if left := q.wokenBy(byOthers); len(q.Dormant) != dormantKept || len(left) != 1 {
		t.Errorf("%d are kept, and %d that others took away", len(q.Dormant), len(left))
	}
}

func TestAFaultyTextFromTheFirstReleaseIsTheAgentsWhenItComesBack(t *testing.T) {
	f := newFixture(t)
	f.must(f.ws.Close())
	sum := blob.Sum([]byte("use x\n"))
	f.open([]byte(`{"version":1,"sessions":{"a":{"seen":"2030-01-01T00:00:00Z","agents":{"":{"faulty":{"f":["` + sum + `"]}}}}}}`))
	f.git("f", "use y")
	f.hears("a", "")
	f.git("f", "use x")
	f.hears("a", "new f:1 x")
}
