package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"squiggle/internal/redact"
	"squiggle/internal/workspace"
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
	s.Message, s.Help = redact.Text(s.Message), redact.Text(s.Help)
	return json.Marshal(plain(s))
}

type stored struct {
	Version int `json:"version"`
	*Ledger
	// Sums has a sum for each file that versions yields, or "" for an absent one. Only EncodeWhole writes it.
	Sums []map[string]string `json:"sums,omitempty"`
}

// versions yields each of the ledger's sets of versions, in a fixed order.
func (l *Ledger) versions() (list []Versions) {
	for _, session := range slices.Sorted(maps.Keys(l.Sessions)) {
		agents := l.Sessions[session].Agents
		list = append(list, l.Sessions[session].Unverified)
		for _, id := range slices.Sorted(maps.Keys(agents)) {
			list = append(list, agents[id].Stepped)
			for _, lane := range agents[id].lanes() {
				list = append(list, lane.Origin)
				for _, w := range lane.Queue {
					list = append(list, w.Earlier)
				}
			}
		}
	}
	return list
}

// Encode gives the ledger without earlier texts, which is quick enough for every step.
func (l *Ledger) Encode() ([]byte, error) {
	return json.Marshal(stored{Version: formatVersion, Ledger: l})
}

// Leave records, for the next process, which lanes have yet to follow their squiggles into the present.
func (l *Ledger) Leave(now *workspace.Snapshot) {
	for a := range l.Agents() {
		for _, lane := range a.Lanes {
			lane.Adrift = slices.ContainsFunc(lane.Open, func(s *Squiggle) bool {
				return lane.OpenAt == nil || version(lane.OpenAt.File(s.Path)) != version(now.File(s.Path))
			})
		}
	}
}

// EncodeWhole also names the earlier texts, and returns them for the caller to keep.
func (l *Ledger) EncodeWhole() (data []byte, texts []*workspace.File, err error) {
	s := stored{Version: formatVersion, Ledger: l}
	for a := range l.Agents() {
		for _, lane := range a.Lanes {
			for _, w := range lane.Queue {
				w.Uncertain = w.Uncertain || w.until != nil // its end is not kept
			}
		}
	}
	for _, set := range l.versions() {
		sums := map[string]string{}
		for path, file := range set {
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

// Decode reads a ledger. kept finds an earlier text, or returns nil. The queued
// files whose earlier texts are gone are taken out, and returned by agent.
func Decode(data []byte, kept func(path, sum string) *workspace.File) (*Ledger, map[*Agent][]string, error) {
	var head struct{ Version int }
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, nil, err
	} else if head.Version > formatVersion {
		return nil, nil, ErrNewerFormat
	}
	s := stored{Ledger: New()}
	if err := json.Unmarshal(data, &s); err != nil {
		return nil, nil, err
	}
	if !s.whole() || s.Version != formatVersion {
		return nil, nil, fmt.Errorf("it is not a ledger of version %d", formatVersion)
	}
	for name, session := range s.Sessions {
		session.Lost = slices.Collect(maps.Keys(session.Unverified))
		for id, a := range session.Agents {
			a.Session, a.ID = name, id
		}
	}
	queued := map[*Agent][]string{}
	for a := range s.Agents() {
		queued[a] = a.unchecked()
	}
	for i, set := range s.versions() {
		for path := range set {
			var sum string
			known := false
			if i < len(s.Sums) {
				sum, known = s.Sums[i][path]
			}
			if sum != "" {
				set[path] = kept(path, sum)
			}
			if !known || sum != "" && set[path] == nil {
				delete(set, path)
			}
		}
	}
	for _, session := range s.Sessions {
		session.Lost = slices.DeleteFunc(session.Lost, func(path string) bool { _, kept := session.Unverified[path]; return kept })
	}
	for a, paths := range queued {
		for _, lane := range a.Lanes {
			lane.Queue = slices.DeleteFunc(lane.Queue, func(w *Work) bool { return len(w.Earlier) == 0 })
		}
		still := a.unchecked()
		queued[a] = slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(still, path) })
	}
	return s.Ledger, queued, nil
}

func (a *Agent) unchecked() (paths []string) {
	for _, lane := range a.Lanes {
		paths = append(paths, lane.Unchecked()...)
	}
	return paths
}

// whole reports whether decoding left no nil where the ledger expects none.
func (l *Ledger) whole() bool {
	for _, s := range l.Sessions {
		if s == nil || s.Agents == nil {
			return false
		}
		for _, a := range s.Agents {
			if a == nil || slices.Contains(a.Claims, nil) || slices.ContainsFunc(a.lanes(), func(l *Lane) bool {
				return l == nil || slices.Contains(l.Queue, nil) || slices.Contains(l.Open, nil)
			}) {
				return false
			}
		}
	}
	return l.Sessions != nil
}
