package service

import (
	"squiggle/internal/ledger"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// A tracer feeds the sessions' traces.
type tracer struct{}

func openTracer(*Service) *tracer { return new(tracer) }

// changed hears of all changes, and of those among them whose agent is known. It is called with mu held.
func (t *tracer) changed(changes []workspace.Change, owned []ledger.Owned) {}

func (t *tracer) close() {}

// trace records a request that has been answered. The service may still be opening, or have failed to.
func (r *request) trace(reply wire.Reply) {}
