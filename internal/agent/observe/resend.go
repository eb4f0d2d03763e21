package observe

import (
	"sync"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/request"
	"squiggle/internal/message"
	"squiggle/internal/workspace"
)

// Resend says again what a lost reply had, and nothing else would repeat. Only a daemon learns of a loss, so it stores nothing.
type Resend struct {
	noop
	mu          sync.Mutex
	model, user map[ledger.Key]message.List
}

// NewResend has nothing to resend yet.
func NewResend() *Resend {
	return &Resend{model: map[ledger.Key]message.List{}, user: map[ledger.Key]message.List{}}
}

// Observe implements Observer.
func (s *Resend) Observe(r *request.Request, _ *workspace.Snapshot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := r.Agent.Key
	if r.Reports {
		r.Tell(s.model[key]...)
		delete(s.model, key)
	}
	if r.Kind != "" {
		r.TellUser(s.user[key]...)
		delete(s.user, key)
	}
	r.OnLost(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.model[key], s.user[key] = append(s.model[key], r.Notices...), append(s.user[key], r.Reply.User...)
	})
}
