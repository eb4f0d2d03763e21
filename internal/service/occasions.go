package service

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"squiggle/internal/agent/guide"
	"squiggle/internal/agent/ledger"
	"squiggle/internal/wire"
)

// occasions has what each agent has done since it could last be pointed to guides.
// Where each event is a process of its own, that goes from one to the next through a file.
type occasions struct {
	store    *store // nil in a daemon
	saved    []byte
	sessions map[string]map[string]*untold // by the ledger's keys
}

type untold struct {
	guide.Occasion
	// Answered has the calls that were answered one by one, before their host was known to send batches.
	Answered []string `json:"answered,omitempty"`
}

func openOccasions(options Options) *occasions {
	o := &occasions{}
	if !options.Resident {
		o.store = &store{name: filepath.Join(options.StateDir, "occasions.1.json")}
		if o.saved, _ = os.ReadFile(o.store.name); json.Unmarshal(o.saved, &o.sessions) != nil {
			o.sessions = nil
		}
	}
	if o.sessions == nil {
		o.sessions = map[string]map[string]*untold{}
	}
	return o
}

func (o *occasions) of(a *ledger.Agent) *untold {
	if o.sessions[a.Session] == nil {
		o.sessions[a.Session] = map[string]*untold{}
	}
	agents := o.sessions[a.Session]
	if agents[a.ID] == nil {
		agents[a.ID] = new(untold)
	}
	return agents[a.ID]
}

// save forgets the agents that have left the ledger, and stores the rest. If that fails, a guide waits for its next occasion.
func (o *occasions) save(l *ledger.Ledger) {
	maps.DeleteFunc(o.sessions, func(session string, agents map[string]*untold) bool {
		maps.DeleteFunc(agents, func(id string, _ *untold) bool {
			return l.Sessions[session] == nil || l.Sessions[session].Agents[id] == nil
		})
		return len(agents) == 0
	})
	if o.store == nil {
		return
	}
	if data, err := json.Marshal(o.sessions); err == nil && !slices.Equal(data, o.saved) {
		o.saved, _ = data, o.store.put(data, true)
	}
}

// unanswered gives the calls of an event that no earlier reply has covered.
func (u *untold) unanswered(e wire.Event, speaks bool) []wire.Call {
	calls := slices.Clone(e.Calls)
	switch {
	case e.Kind == wire.AfterBatch:
		calls = slices.DeleteFunc(calls, func(call wire.Call) bool { return slices.Contains(u.Answered, call.ID) })
		u.Answered = nil
	case speaks:
		for _, call := range calls {
			const longestBatch = 32
			u.Answered = append(u.Answered[max(0, len(u.Answered)-longestBatch):], call.ID)
		}
	}
	return calls
}
