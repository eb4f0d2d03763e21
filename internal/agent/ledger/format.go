package ledger

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"squiggle/internal/redact"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// formatVersion is that of the encoded ledger.
const formatVersion = 1

// ErrNewerFormat is the error for a ledger that a later release wrote. It must not be overwritten.
var ErrNewerFormat = errors.New("it was written by a newer squiggle")

// Versions are files by path. A nil file is absent.
type Versions map[string]*workspace.File

// Keep records a file's version unless an earlier one is there.
func (v *Versions) Keep(path string, file *workspace.File) {
	if *v == nil {
		*v = Versions{}
	}
	if _, ok := (*v)[path]; !ok {
		(*v)[path] = file
	}
}

// MarshalJSON writes the paths alone. EncodeWhole adds the sums of their texts.
func (v Versions) MarshalJSON() ([]byte, error) { return json.Marshal(slices.Sorted(maps.Keys(v))) }

// UnmarshalJSON reads paths, whose versions Decode fills in.
func (v *Versions) UnmarshalJSON(data []byte) error {
	var paths []string
	err := json.Unmarshal(data, &paths)
	for _, path := range paths {
		v.Keep(path, nil)
	}
	return err
}

// MarshalJSON leaves out any secret that a checker has quoted. The squiggle is still known by its code and place.
func (s Squiggle) MarshalJSON() ([]byte, error) {
	type plain Squiggle
	s.Message, s.Help, s.Advice, s.Fix = redact.Text(s.Message), redact.Text(s.Help), redact.Text(s.Advice), lint.Edit{}
	return json.Marshal(plain(s))
}

type stored struct {
	Version  int                 `json:"version"`
	Sessions map[string]*session `json:"sessions"`
	// Sums has a sum for each file that versions lists, or "" for an absent one. Only EncodeWhole writes it.
	Sums []map[string]string `json:"sums,omitempty"`
}

// A storedSet is a set of versions, with what to do about a file of it whose text does not survive a restart.
type storedSet struct {
	Versions
	lose func(path string)
}

// versions lists the ledger's sets in a fixed order. Those that the first release lacked come last.
func (l *Ledger) versions(lost Lost) []storedSet {
	var list, last []storedSet
	ignore := func(string) {}
	for _, name := range slices.Sorted(maps.Keys(l.sessions)) {
		s := l.sessions[name]
		list = append(list, storedSet{s.Unverified, func(path string) { lost.Unverified[name] = append(lost.Unverified[name], path) }})
		for _, id := range slices.Sorted(maps.Keys(s.Agents)) {
			a, key := s.Agents[id], Key{name, id}
			list = append(list, storedSet{a.Earlier, ignore})
			for _, checker := range a.checkers() {
				q := a.Queues[checker]
				list = append(list, storedSet{q.Origin, ignore})
				last = append(last, storedSet{q.OpenAt, func(string) { q.PositionsStale = true }})
				for _, b := range q.Batches {
					list = append(list, storedSet{b.Earlier, func(path string) { lost.Queued[key] = append(lost.Queued[key], path) }})
				}
			}
		}
	}
	return append(list, last...)
}

// Encode gives the ledger without earlier texts, which is quick enough for every step.
func (l *Ledger) Encode() ([]byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return json.Marshal(stored{Version: formatVersion, Sessions: l.sessions})
}

// EncodeWhole also names the earlier texts, and returns them for the caller to keep. Nothing may use the ledger meanwhile, or afterwards.
func (l *Ledger) EncodeWhole() (data []byte, texts []*workspace.File, err error) {
	for a := range l.agents() {
		for _, q := range a.Queues {
			q.keepOpenAt(l.now)
			for _, b := range q.Batches {
				if b.until != nil { // its end is not kept
					b.uncertainty = unknownAuthor
				}
			}
		}
	}
	s := stored{Version: formatVersion, Sessions: l.sessions}
	for _, set := range l.versions(Lost{}) {
		sums := map[string]string{}
		for path, file := range set.Versions {
			if file == nil {
				sums[path] = ""
			} else if sum, err := file.Sum(); err == nil {
				sums[path], texts = sum, append(texts, file)
			}
		}
		s.Sums = append(s.Sums, sums)
	}
	data, err = json.Marshal(s)
	return data, texts, err
}

// keepOpenAt records what the next process needs of openAt: the squiggles' files, and the absence of those they may have moved to.
func (q *queue) keepOpenAt(now *workspace.Snapshot) {
	q.PositionsStale = q.openAt == nil
	if q.PositionsStale || q.idle() {
		return
	}
	var paths []string
	for _, s := range q.Open {
		paths = append(paths, s.Path, cmp.Or(s.Cause.Path, s.Path))
	}
	for _, d := range q.Dormant {
		paths = append(paths, d.Path)
	}
	if slices.ContainsFunc(paths, func(path string) bool { return now.File(path) == nil }) {
		paths = append(paths, slices.DeleteFunc(lint.Diff(q.openAt, now), func(path string) bool { return lint.Has(q.openAt, path) })...)
	}
	for _, path := range paths {
		if version(q.openAt.File(path)) != version(now.File(path)) {
			q.OpenAt.Keep(path, q.openAt.File(path))
		}
	}
}

// Lost has the files whose earlier texts did not survive a restart: those that were queued, by agent, and the unverified, by session.
type Lost struct {
	Queued     map[Key][]string
	Unverified map[string][]string
}

// Decode fills a new ledger, which nothing else may use meanwhile. kept finds an earlier text, or returns nil.
func (l *Ledger) Decode(data []byte, kept func(path, sum string) *workspace.File) (Lost, error) {
	var s stored
	switch err := json.Unmarshal(data, &s); {
	case s.Version > formatVersion:
		return Lost{}, ErrNewerFormat
	case err != nil:
		return Lost{}, err
	case s.Version != formatVersion || !s.valid():
		return Lost{}, fmt.Errorf("it is not a ledger of version %d", formatVersion)
	}
	l.sessions = s.Sessions
	lost := Lost{map[Key][]string{}, map[string][]string{}}
	sets := l.versions(lost)
	s.Sums = append(s.Sums, make([]map[string]string, len(sets))...)
	for i, set := range sets {
		set.restore(s.Sums[i], kept)
	}
	for name, session := range l.sessions {
		for id, a := range session.Agents {
			a.key = Key{name, id}
			for _, q := range a.Queues {
				q.Batches = slices.DeleteFunc(q.Batches, func(b *batch) bool { return len(b.Earlier) == 0 })
			}
		}
	}
	l.expire()
	return lost, nil
}

// restore fills in the versions that were kept, and takes out the other files.
func (set storedSet) restore(sums map[string]string, kept func(path, sum string) *workspace.File) {
	for path := range set.Versions {
		sum, known := sums[path]
		if sum != "" {
			set.Versions[path] = kept(path, sum)
		}
		if !known || sum != "" && set.Versions[path] == nil {
			delete(set.Versions, path)
			set.lose(path)
		}
	}
}

// valid reports whether decoding left no nil where the ledger expects none.
func (s stored) valid() bool {
	broken := func(q *queue) bool {
		return q == nil || slices.Contains(q.Batches, nil) || slices.Contains(q.Open, nil) || slices.Contains(q.Dormant, nil) ||
			slices.Contains(q.Gaps, nil)
	}
	for _, session := range s.Sessions {
		if session == nil || session.Agents == nil {
			return false
		}
		for _, a := range session.Agents {
			if a == nil || slices.Contains(a.Claims, nil) || slices.ContainsFunc(slices.Collect(maps.Values(a.Queues)), broken) {
				return false
			}
		}
	}
	return s.Sessions != nil
}

// Resume sets the workspace from which the next changes start. intact says that it is the one that the last process left.
// Nothing else may use the ledger meanwhile.
func (l *Ledger) Resume(baseline *workspace.Snapshot, intact bool) {
	l.now = baseline
	for a := range l.agents() {
		for _, q := range a.Queues {
			if !intact { // nobody saw what changed meanwhile
				q.Disturbed = max(q.Disturbed, byOthers)
			} else if !q.PositionsStale {
				q.openAt = baseline.With(q.OpenAt)
			}
			q.OpenAt = nil
		}
	}
}

// ReplaceLost takes other versions for unverified files whose earlier texts were lost. They may hold anyone's work.
func (a Agent) ReplaceLost(changes []workspace.Change) {
	a.with(func(s *session, _ *agent) {
		for _, c := range changes {
			s.Unverified.Keep(c.Path, c.Before)
			if !s.Own[c.Path] {
				s.Shared.set(c.Path, "lost")
			}
		}
	})
}
