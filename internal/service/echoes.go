package service

import (
	"slices"
	"sync"
	"time"

	"squiggle/internal/wire"
)

// echoes notices an event that a host delivers twice, because both a plugin and its settings run the hook.
type echoes struct {
	mu     sync.Mutex
	recent []echo
}

type echo struct {
	digest, wiring string
	at             time.Time
}

// echoWithin is how far apart a host starts the hooks of one event.
const echoWithin = 30 * time.Second

// repeats reports whether the same payload has just come by another wiring.
// By the same wiring it is another event, such as a second stop with the same words.
func (e *echoes) repeats(event *wire.Event) bool {
	if event.Digest == "" {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.recent = slices.DeleteFunc(e.recent, func(old echo) bool { return time.Since(old.at) > echoWithin })
	var own, others int
	byWiring := map[string]int{}
	for _, old := range e.recent {
		if old.digest != event.Digest {
			continue
		} else if old.wiring == event.Wiring {
			own++
		} else {
			byWiring[old.wiring]++
			others = max(others, byWiring[old.wiring])
		}
	}
	const kept = 256
	e.recent = append(e.recent[max(0, len(e.recent)-kept):], echo{event.Digest, event.Wiring, time.Now()})
	return others > own
}
