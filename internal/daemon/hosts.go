package daemon

import (
	"slices"
	"sync"
)

// A process is told from a later one with its number by when it started.
type process struct {
	pid     int
	started string
}

func (p process) alive() bool {
	now, _ := processOf(p.pid)
	return now == p
}

// hosts finds the process behind each session, so that the daemon need not outlive them for long.
// A host may run its hooks through shells, so it is the nearest ancestor that outlasts a request.
type hosts struct {
	mu sync.Mutex
	// suspects has, by session, the callers' ancestors that may be the host, nearest first. It is empty if they cannot be seen.
	suspects map[string][]process
}

// ancestry gives a process and those above it.
func ancestry(pid int) (list []process) {
	for pid > 0 {
		p, parent := processOf(pid)
		if p.pid == 0 {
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
	known := h.suspects[session]
	if len(known) == 1 && known[0].alive() {
		return
	}
	if h.suspects == nil {
		h.suspects = map[string][]process{}
	}
	now := ancestry(caller())
	if i := slices.IndexFunc(now, func(p process) bool { return slices.Contains(known, p) }); i >= 0 {
		now = now[i : i+1]
	}
	h.suspects[session] = now
}

// gone reports whether there have been hosts, and none is left. No request may be in progress.
func (h *hosts) gone() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for session, list := range h.suspects {
		if i := slices.IndexFunc(list, process.alive); i >= 0 {
			h.suspects[session] = list[i : i+1]
		} else if len(list) > 0 {
			delete(h.suspects, session)
		}
	}
	return h.suspects != nil && len(h.suspects) == 0
}
