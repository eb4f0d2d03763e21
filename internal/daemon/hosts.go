package daemon

import (
	"slices"
	"sync"
	"time"
)

// A process is told from a later one with its number by when it started.
type process struct {
	pid     int
	started int64
}

func (p process) alive() bool {
	now, _ := processOf(p.pid)
	return now == p
}

// hosts finds the process behind each session, so that the daemon need not outlive them for long.
// A host may run its hooks through shells, so it is the nearest ancestor that two requests share,
// or that long outlasts one.
type hosts struct {
	mu       sync.Mutex
	sessions map[string]suspects
}

// suspects are the ancestors of a session's caller that may be its host, nearest first. There are none if they cannot be seen.
type suspects struct {
	list []process
	seen time.Time
}

// ancestry gives a process and those above it.
func ancestry(pid int) (list []process) {
	for pid > 0 {
		p, parent := processOf(pid)
		// On Windows a process keeps the number of a parent that has ended, which a later process may have.
		if p.pid == 0 || len(list) > 0 && p.started > list[len(list)-1].started || slices.Contains(list, p) {
			break
		}
		list, pid = append(list, p), parent
	}
	return list
}

// called takes note of the process that sent a session's request, and is waiting for the reply.
func (h *hosts) called(session string, caller func() int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	known := h.sessions[session].list
	if len(known) == 1 && known[0].alive() {
		return
	}
	if h.sessions == nil {
		h.sessions = map[string]suspects{}
	}
	now := ancestry(caller())
	if i := slices.IndexFunc(now, func(p process) bool { return slices.Contains(known, p) }); i >= 0 {
		now = now[i : i+1]
	}
	h.sessions[session] = suspects{now, time.Now()}
}

// gone reports whether there have been hosts, and none is left. A hook and its shell may linger after their request.
func (h *hosts) gone(linger time.Duration) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for session, s := range h.sessions {
		if i := slices.IndexFunc(s.list, process.alive); i < 0 && len(s.list) > 0 {
			delete(h.sessions, session)
		} else if i >= 0 && time.Since(s.seen) >= linger {
			h.sessions[session] = suspects{s.list[i : i+1], s.seen}
		}
	}
	return h.sessions != nil && len(h.sessions) == 0
}
