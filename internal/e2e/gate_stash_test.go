package e2e

import "testing"

const personsError = `echo 'var N int = "mine"' >> api/api.go`

func TestAStashKeepsAPersonsErrorTheirsInAFileThatTheAgentChanged(t *testing.T) {
	bothWays(t, shop, func(t *testing.T, w *world) {
		w.person(personsError)
		w.edit("api/api.go", "func Name", "// Name is one.\nfunc Name").silent()
		w.shell("git stash -q").silent()
		w.shell("git stash pop -q").silent()
		w.letGo().allWell()

		w.edit("api/api.go", "Lookup(id)", "Lookup(1)").says("api/api.go:7")
		w.shell("git stash -q").says("1 fixed")
		w.shell("git stash pop -q").says("api/api.go:7", "!mine")
		w.event("Stop").says("api/api.go:7", "!mine")
	})
}

func TestAnErrorFromAnEarlierStashHoldsOnlyItsAuthor(t *testing.T) {
	w := newWorld(t, shop)
	w.person(personsError)
	w.shell("git stash -q")
	w.widen().says("2 new errors")
	w.shell("git stash -q")
	w.event("UserPromptSubmit")
	w.shell("git stash pop -q 'stash@{1}'").says("mine", "may not be yours")
	w.shell("git stash -q").silent()
	w.shell("git stash pop -q").silent()
	w.letGo().allWell()
	w.shell("git stash pop -q").says("2 new errors", "!may not")
	w.event("Stop").says("web/web.go:5", "!mine")
}

func TestAFailureFromAnEarlierStashHoldsOnlyItsAuthor(t *testing.T) {
	bothWays(t, word, func(t *testing.T, w *world) {
		w.squiggle(0, "trust", "--yes")
		stashForATurn := func() {
			w.shell("git stash -q")
			w.letGo().allWell()
			w.event("UserPromptSubmit")
			w.shell("git stash pop -q")
		}
		w.person("echo bad > a.txt")
		w.edit("a.txt", "bad", "worse")
		stashForATurn()
		w.letGo().allWell()

		w.person("git checkout -q a.txt")
		w.edit("a.txt", "good", "bad")
		stashForATurn()
		w.event("Stop").says("a is wrong")
	})
}

func TestTheAgentsStashIsStillItsOwnAfterAPull(t *testing.T) {
	w := newWorld(t, tested)
	w.squiggle(0, "trust", "--yes")
	w.person("git switch -qc other; echo '// End.' >> store/store.go; git commit -qam end; git switch -q main")
	w.edit("store/store.go", "// Lookup finds", "var N int = \"n\"\n\n// Lookup finds")
	w.edit("store/store.go", "import \"strings\"", "import \"strings\"\n\nfunc init() { panic(strings.ToLower(\"EARLY\")) }")
	w.shell("git stash -q")
	w.shell("git merge -q other")
	w.shell("git stash pop -q").says("1 new error", "!may not")
	w.edit("store/store.go", "N int", "N")
	w.event("Stop").says("panic: early")
}

func TestAStashHidesNoErrorInAFileThatAPersonTouched(t *testing.T) {
	w := newWorld(t, shop)
	w.widen()
	w.person("echo '// End.' >> store/store.go")
	w.shell("git stash -q").says("2 fixed")
	w.shell("git stash pop -q").says("2 new errors")
}

func TestWhatACommandWritesBesideAPopIsTheAgents(t *testing.T) {
	bothWays(t, with(shop, "a.txt", word["a.txt"], ".squiggle.toml", word[".squiggle.toml"]), func(t *testing.T, w *world) {
		w.squiggle(0, "trust", "--yes")
		w.person(personsError + "; echo 'package web; var M int = \"mine\"' > web/new.go; git stash -qu")
		w.shell("git stash pop -q && echo bad > a.txt").says("api/api.go", "web/new.go", "may not be yours")
		w.event("Stop").says("a is wrong", "!mine")

		w.event("UserPromptSubmit")
		w.shell("git stash pop -q || true; "+rename).says("2 new errors", "!may not")
		w.event("Stop").says("web/web.go:5", "!mine")
	})
}

func TestTheAgentsFailureIsStillItsOwnAfterASecondStash(t *testing.T) {
	bothWays(t, word, func(t *testing.T, w *world) {
		w.squiggle(0, "trust", "--yes")
		w.edit("a.txt", "good", "bad")
		w.shell("git stash -q")
		w.shell("git stash pop -q")
		w.shell("git stash -q")
		w.letGo().allWell()
		w.event("UserPromptSubmit")
		w.shell("git stash pop -q")
		w.event("Stop").says("a is wrong")
	})
}

func TestAPopThatMergesAPersonsWork(t *testing.T) {
	t.Parallel()
	const top = `sed -i.bak 's/^package api/& \/\/ Upstream./' api/api.go; rm api/api.go.bak`
	for name, c := range map[string]struct {
		upstream string
		agent    func(*world)
		held     string
	}{
		"cleanly":              {top, func(*world) {}, ""},
		"with a conflict":      {"echo '// End.' >> api/api.go", func(*world) {}, "api/api.go:8"},
		"with the agent's too": {top, func(w *world) { w.edit("api/api.go", "Lookup(id)", "Lookup(1)") }, "api/api.go:6"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, shop)
			w.person("git switch -qc other; " + c.upstream + "; git commit -qam other; git switch -q main; " + personsError)
			c.agent(w)
			w.shell("git stash -q")
			w.shell("git merge -q other")
			if w.shell("git stash pop -q || true"); c.held == "" {
				w.letGo().allWell()
			} else {
				w.event("Stop").says(c.held)
			}
		})
	}
}
