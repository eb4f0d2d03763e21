package e2e

import "testing"

// Git's own warning, once it is too late, says which switches leave commits behind.
func TestTheGuardAsksWhereGitWouldWarnOfADetachedHead(t *testing.T) {
	w := newWorld(t, shop)
	w.shell("git checkout -q --detach")
	w.verdict("git checkout main").silent()
	w.shell("echo fix >> README.md; git commit -qam 'the fix'")
	w.verdict("git switch main").says("ask: ", "the fix", "git branch NAME")
	w.verdict("git reset --hard HEAD~1").says("ask: ", "the fix")
	heard{t, w.person("git checkout main; git checkout -q -")}.says("leaving 1 commit behind")
	w.shell("git branch kept")
	w.verdict("git checkout main").silent()
	heard{t, w.person("git checkout main")}.says("!leaving")
}

func TestARedTestThatIsRenamedHoldsNoStop(t *testing.T) {
	w := newWorld(t, tested)
	w.squiggle(0, "trust", "--yes")
	w.shell("git mv store/red_test.go store/known_test.go")
	w.edit("store/known_test.go", "TestAlwaysRed", "TestKnownBug")
	w.letGo().allWell()
	w.event("UserPromptSubmit")
	w.edit("store/store.go", "ToUpper", "ToLower")
	w.event("Stop").says("TestLookup", "!TestKnownBug")
}
