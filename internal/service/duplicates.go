package service

import (
	"slices"
	"sync"
	"time"

	"squiggle/internal/wire"
)

// duplicates notices an event that a host delivers twice, because both a plugin and its settings run the hook.
type duplicates struct {
	mu     sync.Mutex
	recent []delivery
}

type delivery struct {
	digest, wiring string
	at             time.Time
}

// duplicateWithin is how far apart a host starts the hooks of one event.
const duplicateWithin = 30 * time.Second

// repeats reports whether the same payload has just come by another wiring.
// By the same wiring it is another event, such as a second stop with the same words.
func (d *duplicates) repeats(event *wire.Event) bool {
	if event.Digest == "" {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.recent = slices.DeleteFunc(d.recent, func(old delivery) bool { return time.Since(old.at) > duplicateWithin })
	byWiring, most := map[string]int{}, 0
	for _, old := range d.recent {
		if old.digest == event.Digest {
			byWiring[old.wiring]++
			most = max(most, byWiring[old.wiring])
		}
	}
	const kept = 256
	d.recent = append(d.recent[max(0, len(d.recent)-kept):], delivery{event.Digest, event.Wiring, time.Now()})
	return most > byWiring[event.Wiring]
}
