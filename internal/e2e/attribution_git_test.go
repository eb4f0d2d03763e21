package e2e

import (
	"testing"

	"squiggle/internal/host/fakehost"
)

func TestAnErrorKeepsItsAuthorInASharedFile(t *testing.T) {
	t.Parallel()
	awayAndBack := func(w *world) {
		w.shell("git switch -qc work && git add -A && git commit -qm work && git switch -q main").says("1 fixed")
		w.shell("git switch -q work").says("1 new error", "!may not")
	}
	for name, steps := range map[string]func(*world){
		"a branch": awayAndBack,
		"a branch, after a move": func(w *world) {
			w.shell("mv web/web.go web/page.go")
			awayAndBack(w)
		},
		"a stash, after the user's comment": func(w *world) {
			w.person("echo '// End.' >> web/web.go")
			w.shell("git stash -q").says("1 fixed")
			w.shell("git stash pop -q").says("1 new error", "!may not")
		},
		"another agent's stash": func(w *world) {
			w.as("b", "").shell("git stash -q")
			w.shell("true").says("1 fixed")
			w.as("b", "").shell("git stash pop -q")
			w.as("b", "").letGo()
		},
		"a stash, after an uncertain error": func(w *world) {
			end := w.begin(fakehost.Bash("make"))
			w.as("b", "").shell("echo 'var U = unsure' >> web/web.go")
			end().says("may not be yours")
			w.shell("git stash -q")
			w.shell("git stash pop -q")
		},
		"a restart, after the user's move": func(w *world) {
			w.person("mv web/web.go web/page.go")
			w.as("b", "").shell("true")
			w.squiggle(0, "daemon", "stop")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, shop)
			w.person("echo 'var M = mine' >> web/web.go")
			w.shell("echo 'var A = agents' >> web/web.go").says("1 new error")
			steps(w)
			w.event("Stop").says("undefined: agents", "!mine", "!unsure")
		})
	}
}
