// Package loop notices an agent that is going in circles: the same failure
// again and again with no change in between, or a file that flips between two texts.
//
// It keeps everything in memory, because commands can hold secrets.
package loop

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Limits are the counts at which an agent is nudged, and at which the person has to decide. Zero turns one off.
type Limits struct{ Nudge, HandOver int }

// A Warning is for the model. If Person is set, the loop has reached the person.
type Warning struct{ Model, Person string }

// A Tracker follows one agent. The zero value is ready.
type Tracker struct {
	epoch    int
	failures map[string]*failure
	flips    map[string]*flip
	halted   map[string]int // commands whose next run needs the person, and how often they failed
}

type failure struct {
	count int
	tried []string
}

type flip struct {
	sums  [2]string // the text before the last change, and after it
	count int
}

// kept bounds each of a tracker's maps.
const kept = 1000

// Advance tells the tracker how many real changes the workspace has seen. A failure after one is not a repeat.
func (t *Tracker) Advance(epoch int) {
	if epoch != t.epoch || len(t.failures) > kept {
		t.epoch, t.failures, t.halted = epoch, nil, nil
	}
}

func (t *Tracker) fail(key, attempt string) *failure {
	if t.failures == nil {
		t.failures = map[string]*failure{}
	}
	if t.failures[key] == nil {
		t.failures[key] = new(failure)
	}
	f := t.failures[key]
	if f.count++; !slices.Contains(f.tried, attempt) {
		f.tried = append(f.tried, attempt)
	}
	return f
}

// volatile matches what differs between two runs that fail alike: times, addresses and ids.
var volatile = regexp.MustCompile(`0x[0-9a-f]+|[0-9]+`)

// Command records a command that failed, with its output and the tests that the output names as failed.
func (t *Tracker) Command(l Limits, command, output string, tests []string) Warning {
	attempt := quote(command)
	worst, what := t.fail("command\x00"+command+"\x00"+volatile.ReplaceAllString(output, ""), attempt), attempt+" has failed in the same way"
	for _, test := range tests {
		if f := t.fail("test\x00"+test, attempt); f.count > worst.count {
			worst, what = f, "the test "+quote(test)+" has failed"
		}
	}
	w := l.warn(worst.count, fmt.Sprintf("%s %d times, with no change in between", what, worst.count), worst.tried)
	if w.Person != "" {
		if t.halted == nil {
			t.halted = map[string]int{}
		}
		t.halted[command] = worst.count
	}
	return w
}

// Halted says why a command needs the person before it runs again, if it does. It asks once for each hand-over.
func (t *Tracker) Halted(command string) string {
	count := t.halted[command]
	if count == 0 {
		return ""
	}
	delete(t.halted, command)
	return fmt.Sprintf("%s has failed %d times, and nothing has changed since\nhelp: the person decides whether it runs again", quote(command), count)
}

// Miss records an edit whose text was not found in a file.
func (t *Tracker) Miss(l Limits, path, old string) Warning {
	first, _, _ := strings.Cut(strings.TrimSpace(old), "\n")
	f := t.fail("miss\x00"+path+"\x00"+strings.Join(strings.Fields(old), " "), "old_string "+quote(first))
	return l.warn(f.count, fmt.Sprintf("the same edit of %s has missed %d times", path, f.count), f.tried)
}

// Change records a file's change, by the sums of its texts.
func (t *Tracker) Change(l Limits, path, before, after string) Warning {
	if t.flips == nil || len(t.flips) > kept {
		t.flips = map[string]*flip{}
	}
	next := &flip{sums: [2]string{before, after}, count: 1}
	if last := t.flips[path]; last != nil && last.sums == [2]string{after, before} {
		next.count = last.count + 1
	}
	t.flips[path] = next
	// The first change is no repeat, and to take it back is ordinary.
	return l.warn(next.count-1, fmt.Sprintf("%s has flipped between the same two texts %d times", path, next.count-1), nil)
}

func (l Limits) warn(count int, fact string, tried []string) Warning {
	switch {
	case l.HandOver > 0 && count > 0 && count%l.HandOver == 0:
		model := "squiggle: " + fact
		if len(tried) > 0 {
			model += "\nnote: you have tried " + strings.Join(tried[max(0, len(tried)-4):], "; ")
		}
		return Warning{model + "\nhelp: stop here; tell the person what you tried and what stands in the way, and let them decide", "squiggle: the agent is in a loop: " + fact}
	case count > 0 && count == l.Nudge:
		return Warning{Model: "squiggle: " + fact + "\nhelp: the same again will not help; find the cause, or try another way"}
	}
	return Warning{}
}

// quote gives the start of a text, on one line.
func quote(text string) string {
	const most = 80
	runes := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' || r == 0x7f }), " "))
	if len(runes) > most {
		runes = append(runes[:most], '…')
	}
	return "`" + string(runes) + "`"
}
