// Package loop notices an agent that is going in circles: the same failure
// again and again with no change in between, or a file that flips between two texts.
package loop

import (
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/internal/message"
	"squiggle/internal/redact"
	"squiggle/internal/shell"
	"squiggle/internal/words"
	"squiggle/internal/workspace/blob"
)

// Limits are the counts at which an agent is nudged, and at which the user has to decide. Zero turns one off.
type Limits struct{ Nudge, HandOver int }

// A Warning is for the model. If it has a part for the user, the loop has been handed over.
type Warning struct{ Model, User message.List }

// Failing is a command, and how often it has failed since it last passed.
type Failing struct {
	Command string   `json:"command"`
	Tests   []string `json:"tests,omitempty"`
	Count   int      `json:"count"`
}

// A Tracker follows one agent. The zero value is ready. It is stored, and holds no secret.
type Tracker struct {
	// Failures are those since the last change, by a digest of what failed and how.
	Failures map[string]*Failure `json:"failures,omitempty"`
	// Halted has, by digest, the commands whose next run needs the user, and how often they failed.
	Halted map[string]int `json:"halted,omitempty"`
	// Flips are by path.
	Flips map[string]Flip `json:"flips,omitempty"`
	// Remedies has digests of the last commands that counted as changes.
	Remedies []string `json:"remedies,omitempty"`
}

// A Failure counts one way of failing, and has the last few attempts that ended in it.
type Failure struct {
	Count int      `json:"count"`
	Tried []string `json:"tried"`
}

// A Flip is a file's last change, by digests of its texts, and counts the changes between just those two.
type Flip struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Count int    `json:"count"`
}

// kept bounds each of a tracker's maps.
const kept = 64

// Changed says that a file has changed, so that no failure from now on is a repeat.
func (t *Tracker) Changed() { t.Failures, t.Halted = nil, nil }

func digest(parts ...string) string { return blob.Sum([]byte(strings.Join(parts, "\x00")))[:16] }

func (t *Tracker) fail(key, attempt string) *Failure {
	if t.Failures[key] == nil {
		if t.Failures == nil || len(t.Failures) >= kept {
			t.Failures = map[string]*Failure{}
		}
		t.Failures[key] = new(Failure)
	}
	f := t.Failures[key]
	f.Count++
	if !slices.Contains(f.Tried, attempt) {
		f.Tried = append(f.Tried[max(0, len(f.Tried)-3):], attempt)
	}
	return f
}

// volatile matches what differs between two runs that fail alike: times, addresses and ids.
var volatile = lazy.Regexp(`0x[0-9a-f]+|[0-9]+`)

// Command records a command that failed, with its output and the tests that the output names as failed.
// attempt is the command as it may be stored and shown.
func (t *Tracker) Command(l Limits, line *shell.Line, attempt, output string, tests []string) Warning {
	const mostTests = 8
	if waits(line) {
		return Warning{}
	}
	command := line.Text
	worst, what := t.fail(digest("command", command, volatile().ReplaceAllString(output, "")), attempt), attempt+" has failed in the same way"
	for _, test := range slices.Compact(slices.Sorted(slices.Values(tests[:min(len(tests), mostTests)]))) {
		if f := t.fail(digest("test", test), attempt); f.Count > worst.Count {
			worst, what = f, "the test "+Quote(test)+" has failed"
		}
	}
	w := l.warn(worst.Count, fmt.Sprintf("%s %d times, with no change in between", what, worst.Count), worst.Tried)
	if len(w.User) > 0 {
		t.Halted = map[string]int{digest(command): worst.Count}
	}
	return w
}

// Halt says why a command needs the user before it runs again, if it does. It asks once for each hand-over.
func (t *Tracker) Halt(command string) (why message.Message, halts bool) {
	if len(t.Halted) == 0 || t.Halted[digest(command)] == 0 {
		return why, false
	}
	why = message.Message{Code: message.Loop, Help: "the user decides whether it runs again",
		Text: fmt.Sprintf("this command has failed %d times, and nothing has changed since", t.Halted[digest(command)])}
	t.Halted = nil
	return why, true
}

// Miss records an edit whose text was not found in a file.
func (t *Tracker) Miss(l Limits, path, old string) Warning {
	f := t.fail(digest("miss", path, strings.Join(strings.Fields(old), " ")), "old_string "+Quote(old))
	return l.warn(f.Count, fmt.Sprintf("the same edit of %s has missed %d times", path, f.Count), f.Tried)
}

// Change records a file's change, by the sums of its texts.
func (t *Tracker) Change(l Limits, path, before, after string) Warning {
	last, known := t.Flips[path]
	if t.Flips == nil || !known && len(t.Flips) >= kept/4 {
		t.Flips = map[string]Flip{}
	}
	next := Flip{digest(before), digest(after), 1}
	if last.From == next.To && last.To == next.From {
		next.Count += last.Count
	}
	t.Flips[path] = next
	// It is ordinary to take a fix back, see the test fail, and put it in again.
	if l.Nudge > 0 {
		l.Nudge = max(l.Nudge, 4)
	}
	return l.warn(next.Count, fmt.Sprintf("%s has flipped between the same two texts %d times", path, next.Count), nil)
}

func (l Limits) warn(count int, fact string, tried []string) Warning {
	m := message.Message{Code: message.Loop, Text: fact}
	switch {
	case l.HandOver > 0 && count%l.HandOver == 0:
		if len(tried) > 0 {
			m = m.WithNote("you have tried %s", strings.Join(tried, "; "))
		}
		m.Help = "stop here; tell the user what you tried and what stands in the way, and let them decide"
		return Warning{message.List{m}, message.List{{Code: message.Loop, Text: "the agent is in a loop: " + fact}}}
	case count == l.Nudge:
		return Warning{Model: message.List{m.WithHelp("the same again will not help; find the cause, or try another way")}}
	}
	return Warning{}
}

// Quote gives the start of a command or text, on one line and with no secret.
func Quote(text string) string { return "`" + words.Line(redact.Text(text), 100) + "`" }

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
