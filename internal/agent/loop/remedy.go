package loop

import (
	"regexp"
	"slices"
	"sync"
)

const (
	commandStart = `(?m)(?:^|[;&|(])\s*(?:sudo\s+)?`
	managers     = `go|npm|npx|pnpm|yarn|bun|pip3?|python3?|uv|poetry|conda|cargo|rustup|gem|bundle|composer|make|apt|apt-get|brew|docker|docker-compose|systemctl|service`
	verbs        = `i|install|uninstall|add|get|ci|sync|download|clean|start|restart|up|migrate`
)

var (
	// remedy matches commands that change what a failure may depend on, perhaps outside the project's files:
	// installed packages, services, ignored files and scratch scripts.
	remedy = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(commandStart + `(?:(?:rm|mv|cp|ln|mkdir|touch|chmod|chown|tee|kill|pkill|killall|createdb|dropdb)\s` +
			`|sed\s+-\w*i|(?:cat|echo|printf)\b[^;&|\n]*[^2]>\s*(?:[^&\s/]|/[^d])` +
			`|(?:\S*/)?(?:` + managers + `)\s+(?:[\w./=-]+\s+){0,3}(?:` + verbs + `)(?:\s|;|$))`)
	})
	// waiting matches a line that starts by waiting for something else to happen.
	waiting = regexp.MustCompile(`^\s*sleep\s`)
	// pause matches a line that does nothing else.
	pause = regexp.MustCompile(`^\s*sleep\s+\S+\s*$`)
)

// Begin records a command that is about to run. One that may mend a failure counts
// as a change, but only the first time, since the same remedy again is part of the loop.
// A pause always counts: what follows it is polling.
func (t *Tracker) Begin(command string) {
	const read = 4 << 10
	if pause.MatchString(command) {
		t.Changed()
	}
	if !remedy().MatchString(command[:min(len(command), read)]) || slices.Contains(t.Remedies, digest(command)) {
		return
	}
	t.Remedies = append(t.Remedies[max(0, len(t.Remedies)-kept/4):], digest(command))
	t.Changed()
}
