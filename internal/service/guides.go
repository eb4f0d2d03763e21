package service

import (
	"squiggle/internal/ledger"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// A library keeps the workspace's guides current.
type library struct{}

func openLibrary(*Service) *library { return new(library) }

// changed hears of all changes, and of those among them whose agent is known. It is called with mu held.
func (l *library) changed(changes []workspace.Change, owned []ledger.Owned) {}

// guides points an agent to those that an event fires. batches says whether its
// host tells the end of a batch, and told is what the reply has so far.
func (r *request) guides(agent *ledger.Agent, e wire.Event, batches bool, told string) string {
	return ""
}
