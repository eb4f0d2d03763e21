package ledger

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"squiggle/lint"
)

// Coverage is where an agent's changes stand. A file that it changed or can have broken, and that is named nowhere here,
// was checked and found clean, or is not code.
type Coverage struct {
	Open []lint.Finding
	// Skipped has the files that are not checked, and Pending those whose checks are still running.
	Skipped, Pending []lint.Skip
}

// Unchecked lists all that has no result.
func (c Coverage) Unchecked() []lint.Skip { return slices.Concat(c.Skipped, c.Pending) }

// A gap is a skip that stands until a check gets through to its file.
type gap struct {
	lint.Skip
	// Changed is set if the agent changed the file itself.
	Changed bool `json:"changed,omitempty"`
	// Told is set once the model has heard of it, and Shown once the user has at the end of a turn.
	Told  bool `json:"told,omitempty"`
	Shown bool `json:"shown,omitempty"`
	tick  int  // its checker's, when it was found
	// version is the file's, when it was found.
	version uint64
}

type gaps []*gap

// MarshalJSON keeps only the latest, since the ledger is written after each step.
func (list gaps) MarshalJSON() ([]byte, error) {
	const kept = 200
	return json.Marshal([]*gap(list[max(0, len(list)-kept):]))
}

// blocked reports whether the last check left files that it will try again.
func (q *queue) blocked() bool {
	return slices.ContainsFunc(q.Gaps, func(g *gap) bool { return g.Retry })
}

// cover records what a job skipped. A file that a later step's check gets through may still have an
// earlier step's errors, which then pass for old. So only a job that starts from the origin closes a gap,
// or one that starts from the very text that did not parse, for which the origin stands in.
func (q *queue) cover(j *Job, skipped []lint.Skip) {
	b, earlier := cmp.Or(j.batch, new(batch)), map[string]*gap{}
	again := map[string]bool{}
	for _, skip := range skipped {
		again[skip.Path] = !skip.Retry
	}
	q.Gaps = slices.DeleteFunc(q.Gaps, func(g *gap) bool {
		from, checked := b.Earlier[g.Path]
		earlier[g.Path] = g
		mended := checked && g.Behind == g.Path && g.version == version(from)
		return g.Retry || again[g.Path] || mended || b.whole && (checked || !g.Changed)
	})
	for _, skip := range skipped {
		g, old := &gap{Skip: skip, tick: j.Tick, version: version(j.after.Listed(skip.Path))}, earlier[skip.Path]
		_, g.Changed = b.Earlier[skip.Path]
		file := cmp.Or(j.after.Listed(skip.Path), b.Earlier[skip.Path])
		if old != nil {
			g.Changed, g.Shown = g.Changed || old.Changed, old.Shown && (b.whole || j.batch == nil || skip.Retry && !g.Changed)
		} else if file != nil && file.Ignored && (b.Shell || b.whole) && !skip.Retry {
			continue // a build's output
		}
		q.Gaps = append(q.Gaps, g)
	}
}

// NoChecker names the checker that stands in for all that no other covers.
const NoChecker = "none"

// Skip records a gap that no checker can know of. It stands for the rest of the session.
func (a Agent) Skip(skip lint.Skip) {
	a.with(func(_ *session, a *agent) {
		if q := a.queue(NoChecker); !slices.ContainsFunc(q.Gaps, func(g *gap) bool { return g.Skip == skip }) {
			q.Gaps = append(q.Gaps, &gap{Skip: skip, Changed: true})
		}
	})
}

// Recheck queues all of the agent's changes again for each checker that may by now get through what it skipped.
// It reports whether one of those had other work first, so that it has to be called again.
func (a Agent) Recheck() (busy bool) {
	a.with(func(_ *session, b *agent) {
		for checker, q := range b.Queues {
			outdated := func(g *gap) bool { return g.General || g.tick != a.ledger.ticks[checker] }
			if slices.ContainsFunc(q.Gaps, outdated) && !q.queueWhole() {
				busy = busy || len(q.Origin) > 0 && !q.blocked()
			}
		}
	})
	return busy
}

// queueWhole queues all of the agent's changes as one, unless there are none or others are waiting.
func (q *queue) queueWhole() bool {
	if len(q.Batches) > 0 || q.running != nil || len(q.Origin) == 0 {
		return false
	}
	q.Batches = []*batch{{Earlier: maps.Clone(q.Origin), whole: true}}
	return true
}

// gaps leaves out what stands behind the agent's own syntax error, which is checked when that is fixed,
// and what stands behind any error of a pending checker, which may be fixed already.
func (a *agent) gaps(pending []string) (list []*gap) {
	broken := map[string]bool{}
	for _, s := range a.current(nil) {
		broken[s.Path] = broken[s.Path] || s.Kind == lint.Syntax && (s.blamed() || !s.Told)
	}
	for _, checker := range a.checkers() {
		for _, g := range a.Queues[checker].Gaps {
			if g.Behind == "" || !broken[g.Behind] && !slices.Contains(pending, checker) {
				list = append(list, g)
			}
		}
	}
	return list
}

// Skipped lists what is not checked.
func (a Agent) Skipped() (list []lint.Skip) {
	a.with(func(_ *session, a *agent) {
		for _, g := range a.gaps(nil) {
			list = append(list, g.Skip)
		}
	})
	return list
}

// SessionSkipped is Skipped for all of the session's agents, with the files whose checks they gave up waiting for.
func (a Agent) SessionSkipped() (list []lint.Skip) {
	for _, b := range append(a.Subagents(), a.Main()) {
		list = append(list, b.Skipped()...)
		for _, q := range b.Queues() {
			for _, path := range b.Unchecked(q.Checker) {
				if q.Slow {
					list = append(list, lint.Skip{Path: path, Reason: q.Checker + " has not answered"})
				}
			}
		}
	}
	return list
}

// TellSkipped takes what was not checked and has not been told. That includes a file whose error may be old.
func (a Agent) TellSkipped() (skipped []lint.Skip, retract func()) {
	retract = a.tell(func(a *agent, undo *retraction) {
		skipped = a.takeSkipped(undo, nil)
		for _, s := range a.current(nil) {
			if s.Doubtful && !s.Uncertain && !s.Told && !s.Echo {
				skipped = append(skipped, lint.Skip{Path: s.markTold(undo).Path, Reason: "it has an error that may be old"})
			}
		}
	})
	return skipped, retract
}

// takeSkipped tells a general reason once, with all the files that it holds for at that time.
func (a *agent) takeSkipped(undo *retraction, pending []string) (skipped []lint.Skip) {
	told := map[string]bool{}
	for _, g := range a.gaps(pending) {
		if g.Told {
			continue
		}
		g.Told = true
		undo.add(func() { g.Told = false })
		key := []string{g.Path, cmp.Or(g.Behind, g.Reason)}
		if g.General {
			key = key[1:]
		}
		if g.General && told[g.Reason] || a.firstTime(undo, key...) {
			skipped, told[g.Reason] = append(skipped, g.Skip), true
		}
	}
	return skipped
}

// A Turn is what the user has not been shown of an agent's work.
type Turn struct {
	// Caught counts the squiggles that the model was told of and fixed.
	Caught int
	// Skipped has the gaps that are new, and Earlier counts the other files that are still not checked.
	Skipped []lint.Skip
	Earlier int
}

// TakeTurn gives the turn so far, and starts the next.
func (a Agent) TakeTurn() (turn Turn) {
	a.with(func(_ *session, a *agent) {
		turn.Caught, a.Gate.Caught = a.Gate.Caught, 0
		for _, q := range a.Queues {
			turn.Caught, q.Displaced = turn.Caught+len(q.Displaced), nil
		}
		earlier := map[string]bool{}
		for _, g := range a.gaps(nil) {
			if g.Shown {
				earlier[g.Path] = true
			} else {
				turn.Skipped, g.Shown = append(turn.Skipped, g.Skip), true
			}
		}
		for _, skip := range turn.Skipped {
			delete(earlier, skip.Path)
		}
		turn.Earlier = len(earlier)
	})
	return turn
}
