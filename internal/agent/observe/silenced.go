package observe

import (
	"bytes"
	"maps"
	"slices"
	"strconv"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/agent/request"
	"squiggle/internal/agent/silence"
	"squiggle/internal/linemap"
	"squiggle/internal/trace"
	"squiggle/internal/workspace"
)

// Silenced tells an agent of the errors that it hides, and the user at the stop of those that are still hidden.
type Silenced struct {
	noop
	untold *records[silencedRecord] // the main agent's has the whole session's
}

type silencedRecord struct {
	Silenced []report.Silencing `json:"silenced,omitempty"`
}

// OpenSilenced keeps its state in a workspace's state folder.
func OpenSilenced(stateDir string) Silenced {
	s := Silenced{untold: openRecords[silencedRecord](stateDir, "silenced.1.json")}
	for _, session := range s.untold.Sessions {
		if len(session.Silenced) > 0 {
			session.Agents[""], session.Silenced = &silencedRecord{session.Silenced}, nil
		}
	}
	return s
}

// Observe implements Observer.
func (s Silenced) Observe(r *request.Request, now *workspace.Snapshot) {
	main := r.Agent.Main().Key
	if earlier := unstashed(r, now); len(earlier) > 0 {
		// To remove a test that the agent has just written is no silencing.
		found := stillSilenced(r, now, silencings(r, earlier, now, r.Step.Marked))
		found = slices.DeleteFunc(found, func(s report.Silencing) bool {
			return r.Reports && !r.Agent.FirstTime("silenced", s.Path, s.What, strconv.Itoa(s.Line))
		})
		for _, item := range found {
			r.Remark(trace.Silenced, item.Path, item.What)
			s.untold.update(main, func(record *silencedRecord) { record.Silenced = append(record.Silenced, item) })
		}
		if r.Reports {
			r.Tell(r.Style(report.HookBudget / 3).Silenced(found)...)
		}
	}
	if r.Released {
		var untold []report.Silencing
		s.untold.update(main, func(record *silencedRecord) { untold, record.Silenced = record.Silenced, nil })
		r.TellUser(r.Style(report.HookBudget).StillSilenced(stillSilenced(r, now, untold))...)
	}
	s.untold.prune(r)
}

// Close implements Observer.
func (s Silenced) Close() error { return s.untold.Close() }

// unstashed gives the files of a step as they were, but for those that may only have gone to git's stash.
func unstashed(r *request.Request, now *workspace.Snapshot) ledger.Versions {
	earlier := maps.Clone(r.Step.Earlier)
	if usesStash(r) {
		maps.DeleteFunc(earlier, func(path string, _ *workspace.File) bool {
			return now.File(path) == nil || now.Committed(now.File(path))
		})
	}
	return earlier
}

// silencings compares earlier versions with the present. marked has the lines of the earlier texts that had squiggles.
func silencings(r *request.Request, earlier ledger.Versions, now *workspace.Snapshot, marked map[string][]int) (list []report.Silencing) {
	const mostFiles = 300
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(earlier)), func(path string) bool {
		return !silence.Concerns(path) || r.Policy.Hidden(path)
	})
	if len(paths) > mostFiles { // with only some, a test that was moved would look deleted
		return nil
	}
	var changes []silence.Change
	for _, path := range paths {
		before, known := smallText(earlier[path])
		if after, ok := smallText(now.File(path)); ok && known {
			changes = append(changes, silence.Change{Path: path, Before: before, After: after, Squiggles: marked[path]})
		}
	}
	for _, notice := range silence.Find(changes) {
		s := report.Silencing{Path: notice.Path, Line: notice.Line, What: notice.What}
		if notice.Directive {
			s.Sum = linemap.At(lineSums(now.File(s.Path)), s.Line)
		}
		list = append(list, s)
	}
	return list
}

// smallText gives nil for a file that is absent, but not for one that is empty.
func smallText(f *workspace.File) (text []byte, ok bool) {
	if f == nil || f.Size > 1<<20 {
		return nil, f == nil
	}
	text, err := f.Text()
	return append([]byte{}, text...), err == nil
}

func lineSums(f *workspace.File) (sums []string) {
	text, _ := smallText(f)
	for line := range bytes.SplitSeq(text, []byte("\n")) {
		sums = append(sums, ledger.Digest(string(bytes.TrimSpace(line))))
	}
	return sums
}

// stillSilenced gives those of some silencings that show in the session's work as a whole, at their present places.
func stillSilenced(r *request.Request, now *workspace.Snapshot, told []report.Silencing) (list []report.Silencing) {
	if len(told) == 0 {
		return nil
	}
	earlier, _ := r.Agent.Main().Unverified()
	present := silencings(r, earlier, now, nil)
	for _, s := range told {
		if s.Sum != "" {
			sums := lineSums(now.File(s.Path))
			if linemap.At(sums, s.Line) != s.Sum {
				s.Line = slices.Index(sums, s.Sum) + 1
			}
			if s.Line > 0 && !slices.Contains(list, s) {
				list = append(list, s)
			}
		} else if i := slices.IndexFunc(present, func(p report.Silencing) bool { return p.Path == s.Path && p.What == s.What }); i >= 0 {
			list, present = append(list, present[i]), slices.Delete(present, i, i+1)
		}
	}
	return list
}
