package service

import (
	"bytes"
	"maps"
	"slices"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/silence"
	"squiggle/internal/workspace"
	"squiggle/internal/workspace/blob"
)

// silencings compares earlier versions with the present. marked has the lines of the earlier texts that had squiggles.
func (r *request) silencings(earlier ledger.Versions, now *workspace.Snapshot, marked map[string][]int) (list []ledger.Silencing) {
	const mostFiles = 300
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(earlier)), func(path string) bool { return !silence.Concerns(path) || r.policy.Hidden(path) })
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
		s := ledger.Silencing{Path: notice.Path, Line: notice.Line, What: notice.What}
		if sums := lineSums(now.File(s.Path)); notice.Directive && 0 < s.Line && s.Line <= len(sums) {
			s.Sum = sums[s.Line-1]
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
		sums = append(sums, blob.Sum(bytes.TrimSpace(line))[:16])
	}
	return sums
}

// stillSilenced gives those of some silencings that show in the session's work as a whole, at their present places.
func (r *request) stillSilenced(session *ledger.Session, told []ledger.Silencing) (list []ledger.Silencing) {
	if len(told) == 0 {
		return nil
	}
	var (
		earlier ledger.Versions
		now     *workspace.Snapshot
	)
	r.locked(func() { earlier, now = maps.Clone(session.Unverified), r.now })
	present := r.silencings(earlier, now, nil)
	for _, s := range told {
		if s.Sum != "" {
			sums := lineSums(now.File(s.Path))
			if s.Line > len(sums) || sums[s.Line-1] != s.Sum {
				s.Line = slices.Index(sums, s.Sum) + 1
			}
			if s.Line > 0 && !slices.Contains(list, s) {
				list = append(list, s)
			}
		} else if i := slices.IndexFunc(present, func(p ledger.Silencing) bool { return p.Path == s.Path && p.What == s.What }); i >= 0 {
			list, present = append(list, present[i]), slices.Delete(present, i, i+1)
		}
	}
	return list
}
