package trace

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/wire"
	"squiggle/internal/words"
	"squiggle/internal/workspace"
	"squiggle/internal/workspace/git"
)

// A writer turns requests into records and writes them. One goroutine uses it.
type writer struct {
	store    Store
	root     string
	ws       *workspace.Workspace
	sessions map[string]*traceState
	known    known
}

// A traceState is what the writer knows of a trace.
type traceState struct {
	squiggles squiggles
	gaps      []Gap
	calls     map[string]bool // those whose input is written, and whether their output is
	failed    bool            // the last write did
}

func (s *writer) failed(session string) bool {
	return s.sessions[session] != nil && s.sessions[session].failed
}

// write records a backlog, and then a request unless that has no kind.
func (s *writer) write(request Request, b backlog) {
	path := s.store.Path(request.Session)
	info, err := os.Stat(path)
	if err == nil && info.Size() >= maxTrace {
		return
	}
	m := s.sessions[request.Session]
	based := err == nil && b.complete && (m == nil || !m.failed)
	if m == nil || !based {
		m = &traceState{calls: map[string]bool{}}
		s.sessions[request.Session] = m
	}
	m.failed = true
	defer func() { _ = recover() }() // a fault of ours costs a record, and not the daemon

	screen := screen{s.root, request.Policy, &s.known}
	s.known.learn(request.Now, screen)
	var records []Record
	if m.squiggles.open == nil {
		m.squiggles = readOpenSquiggles(path, s.root)
		m.gaps = skim(path, "coverage", nil).coverage()[s.root]
	}
	if !based {
		records = s.base(request, b.changes, screen)
	}
	records = append(records, s.changes(request.Session, b.changes, screen)...)
	if r := request.Record; r.Kind != "" {
		r.Away = r.Kind != Tool && r.Kind != Mend && r.Cwd != s.root && fspath.Root(r.Cwd, request.Project) != s.root
		records = append(records, m.shorten(screen.request(r)))
		remarks, squiggles := screen.remarks(request.Remarks), m.squiggles.update(screen.squiggles(request.Open), r.Agent)
		for _, later := range slices.Concat(remarks, squiggles, m.cover(request.Unchecked, screen)) {
			later.Time = r.Time
			records = append(records, later)
		}
	}
	for i := range records {
		records[i].Root, records[i].Time = s.root, records[i].Time.UTC()
	}
	m.failed = s.store.Append(request.Session, records...) != nil
	if request.Record.Kind == SessionEnd {
		delete(s.sessions, request.Session)
	}
}

// callsKept bounds the memory of calls. Past it, a call's texts may be written twice.
const callsKept = 256

// shorten leaves out the texts of calls that the trace has already.
func (m *traceState) shorten(r Record) Record {
	if len(m.calls) > callsKept {
		clear(m.calls)
	}
	for i := range r.Calls {
		c := &r.Calls[i]
		hasOutput, known := m.calls[c.ID]
		known = known && c.ID != "" && r.Kind != BeforeCall
		if known {
			c.Command, c.Input = "", ""
		}
		m.calls[c.ID] = known && hasOutput || c.Output != ""
		if known && hasOutput {
			c.Output = ""
		}
	}
	return r
}

// The bounds on what one request records of changes, and a Base of uncommitted files.
const (
	diffBudget = 4 << 20
	maxEarlier = 2000
)

func (s *writer) changes(session string, seen []Seen, screen screen) (records []Record) {
	budget := diffBudget
	for _, c := range seen {
		r := Record{Time: c.Time, Kind: Changed, Change: &Change{Path: c.Path, By: ByOther}}
		switch {
		case c.Time.IsZero():
			r.Change.By = Earlier
		case c.ByGit:
			r.Change.By = ByGit
		case c.Session == session:
			r.Agent, r.Change.By, r.Change.Call, r.Change.Tool = c.Agent, ByAgent, c.Call, c.Tool
		}
		if screen.secret(c.Path) || screen.secretVersion(c.Before) || screen.secretVersion(c.After) {
			r.Change.Omitted = Secret
		} else if budget <= 0 {
			r.Change.Omitted = TooLarge
		}
		r.Change.describe(c.Change, screen.text)
		budget -= len(r.Change.Diff)
		records = append(records, r)
	}
	return records
}

// base records the commit, and how the files differed from it before some changes.
func (s *writer) base(request Request, since []Seen, screen screen) []Record {
	base := &Base{Session: request.Session, Host: request.Host, Squiggle: wire.Version}
	at, before := request.Record.Time.Add(-request.Record.Spent), map[string]*workspace.File{}
	for _, c := range slices.Backward(since) {
		at, before[c.Path] = c.Time, c.Before
	}
	earlier, err := s.uncommitted(base, request.Now.With(before))
	if err != nil {
		base.Unknown = screen.text(err.Error())
	}
	records := append([]Record{{Kind: Began, Base: base}}, s.changes(request.Session, earlier, screen)...)
	for i := range records {
		records[i].Time = at
	}
	return records
}

// uncommitted sets a base's commit, and compares a snapshot with it. The workspace may have moved on since the snapshot.
func (s *writer) uncommitted(base *Base, then *workspace.Snapshot) (changes []Seen, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	rev := "HEAD"
	if id, err := git.Command(ctx, s.root, "rev-parse", "--verify", "--quiet", rev).Output(); err == nil {
		rev = strings.TrimSpace(string(id))
	}
	committed, _, err := s.ws.At(rev)
	if err != nil {
		return nil, err
	}
	if rev != "HEAD" {
		base.Commit = rev
	}
	differs := map[string]bool{}
	for _, f := range slices.Concat(then.Files(), committed.Files()) {
		if a, b := committed.File(f.Path), then.File(f.Path); a == nil || b == nil || a.Version != b.Version {
			differs[f.Path] = true
		}
	}
	if len(differs) > maxEarlier {
		return nil, errors.New(words.Count(len(differs), "file") + " were not committed, which is too many to record")
	}
	for _, path := range slices.Sorted(maps.Keys(differs)) {
		changes = append(changes, Seen{Change: workspace.Change{Path: path, Before: committed.File(path), After: then.File(path)}})
	}
	return changes, nil
}
