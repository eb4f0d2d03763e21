package edit

import (
	"crypto/sha256"
	"fmt"
	"sync"
)

// missesKept is the size of one generation of remembered misses.
const missesKept = 1024

// Misses remembers recent refused edits, to tell an agent that is going in circles.
// The zero value is ready, and safe for concurrent use.
type Misses struct {
	mu            sync.Mutex
	recent, older map[[sha256.Size]byte]int
}

// Repeat records a miss. If the agent has sent the same old_string for the same file before,
// it returns a note that says so.
func (m *Misses) Repeat(agent string, e Edit) (notes []string) {
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %s", agent, e.Path, e.Old))
	m.mu.Lock()
	defer m.mu.Unlock()
	times := max(m.recent[key], m.older[key]) + 1
	if m.recent == nil || len(m.recent) >= missesKept {
		m.recent, m.older = map[[sha256.Size]byte]int{}, m.recent
	}
	m.recent[key] = times
	if times == 1 {
		return nil
	}
	return []string{fmt.Sprintf("the same old_string has now been refused %d times; sending it again will not help", times)}
}
