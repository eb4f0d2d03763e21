package loop

import (
	"slices"

	"squiggle/internal/shell"
)

const (
	// changers change files or processes, whatever their arguments, and managers do with one of their verbs.
	changers = "rm mv cp ln mkdir touch chmod chown tee kill pkill killall createdb dropdb"
	managers = `go npm npx pnpm yarn bun pip pip3 python python3 uv poetry conda cargo rustup gem bundle composer make apt apt-get brew
		docker docker-compose systemctl service`
	verbs = "i install uninstall add get ci sync download clean start restart up migrate"
)

// Begin records a command that is about to run. One that may fix a failure counts
// as a change, but only the first time, since the same remedy again is part of the loop.
// A pause always counts: what follows it is polling.
func (t *Tracker) Begin(line *shell.Line) {
	if waits(line) && len(line.Commands) == 1 {
		t.Changed()
	}
	if !slices.ContainsFunc(line.Commands, isRemedy) || slices.Contains(t.Remedies, digest(line.Text)) {
		return
	}
	t.Remedies = append(t.Remedies[max(0, len(t.Remedies)-kept/4):], digest(line.Text))
	t.Changed()
}

// waits reports whether a line starts by waiting for something else to happen.
func waits(line *shell.Line) bool {
	first := line.First()
	return first != nil && first.Args[0] == "sleep"
}

// isRemedy reports whether a command changes what a failure may depend on, perhaps outside the project's files:
// installed packages, services, ignored files and scratch scripts.
func isRemedy(c *shell.Command) bool {
	switch name := c.Args[0]; {
	case shell.Among(name, changers):
		return true
	case name == "sed":
		return shell.Parse(c.Args[1:], "-e -f").Has("-i --in-place")
	case shell.Among(name, "cat echo printf"):
		return c.ToFile
	}
	isVerb := func(word string) bool { return shell.Among(word, verbs) }
	return slices.ContainsFunc(c.Forms, func(form []string) bool {
		return shell.Among(shell.Program(form[0]), managers) && slices.ContainsFunc(form[1:min(len(form), 5)], isVerb)
	})
}
