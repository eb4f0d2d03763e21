// Package observe has what follows the agents' work beside the checks: loops, silenced errors, undo, guides and traces.
// Each observer keeps its own state, and none knows of another.
package observe

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/agent/request"
	"squiggle/internal/agent/statefile"
	"squiggle/internal/agent/tracker"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// An Observer is safe for concurrent use.
type Observer interface {
	// Changed hears of each sync that found something, in order.
	Changed(tracker.Update)
	// Observe hears of a request before its checks are worded, so what it tells has the first claim on the room.
	// now is the workspace as of the last sync.
	Observe(r *request.Request, now *workspace.Snapshot)
	// Finish hears of it again with the reply.
	Finish(r *request.Request, now *workspace.Snapshot)
	Close() error
}

// All is some observers as one, in the order in which they hear.
type All []Observer

// Changed implements Observer.
func (all All) Changed(u tracker.Update) {
	for _, o := range all {
		o.Changed(u)
	}
}

// Observe implements Observer.
func (all All) Observe(r *request.Request, now *workspace.Snapshot) {
	for _, o := range all {
		o.Observe(r, now)
	}
}

// Finish implements Observer.
func (all All) Finish(r *request.Request, now *workspace.Snapshot) {
	for _, o := range all {
		o.Finish(r, now)
	}
}

// Close implements Observer.
func (all All) Close() (err error) {
	for _, o := range all {
		err = errors.Join(err, o.Close())
	}
	return err
}

// noop is embedded for the methods that an observer does not need.
type noop struct{}

func (noop) Changed(tracker.Update)                        {}
func (noop) Observe(*request.Request, *workspace.Snapshot) {}
func (noop) Finish(*request.Request, *workspace.Snapshot)  {}
func (noop) Close() error                                  { return nil }

// records has an observer's record of each agent, and keeps them in a file.
type records[R any] struct {
	file *statefile.File

	mu       sync.Mutex
	Sessions map[string]*sessionRecords[R] `json:"sessions"`
}

type sessionRecords[R any] struct {
	Agents map[string]*R `json:"agents"`
	// Silenced is where the ledger had what is now in the main agent's silencedRecord.
	Silenced []report.Silencing `json:"silenced,omitempty"`
}

// openRecords reads the file name in a state folder. If there is none, the records are taken from
// the ledger's file, which has the same shape and had them before observers kept their own.
func openRecords[R any](stateDir, name string) *records[R] {
	rs, name := new(records[R]), filepath.Join(stateDir, name)
	own, err := os.ReadFile(name)
	data := own
	if err != nil {
		data, _ = os.ReadFile(tracker.LedgerFile(stateDir))
	}
	if json.Unmarshal(data, rs) != nil || rs.Sessions == nil {
		rs.Sessions = map[string]*sessionRecords[R]{}
	}
	maps.DeleteFunc(rs.Sessions, func(_ string, s *sessionRecords[R]) bool { return s == nil || s.Agents == nil })
	rs.file = statefile.New(name, own, rs.encode)
	return rs
}

func (rs *records[R]) encode() ([]byte, error) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return json.Marshal(rs)
}

// update runs f on an agent's record, under the lock.
func (rs *records[R]) update(key ledger.Key, f func(*R)) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.Sessions[key.Session] == nil {
		rs.Sessions[key.Session] = &sessionRecords[R]{Agents: map[string]*R{}}
	}
	agents := rs.Sessions[key.Session].Agents
	if agents[key.ID] == nil {
		agents[key.ID] = new(R)
	}
	f(agents[key.ID])
	rs.file.SaveSoon()
}

// retain runs f on every record, under the lock, and forgets those for which it is false.
func (rs *records[R]) retain(f func(ledger.Key, *R) bool) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	maps.DeleteFunc(rs.Sessions, func(session string, s *sessionRecords[R]) bool {
		maps.DeleteFunc(s.Agents, func(id string, record *R) bool {
			return record == nil || !f(ledger.Key{Session: session, ID: id}, record)
		})
		return len(s.Agents) == 0
	})
	rs.file.SaveSoon()
}

// prune forgets, at the events that follow an agent's end, those that have left the ledger.
func (rs *records[R]) prune(r *request.Request) {
	if r.Kind == wire.SessionStart || r.Kind == wire.AgentStop {
		rs.retain(func(key ledger.Key, _ *R) bool { return r.Agent.Ledger().Agent(key.Session, key.ID).Exists() })
	}
}

// Close saves the records.
func (rs *records[R]) Close() error { return rs.file.Close(rs.encode) }
