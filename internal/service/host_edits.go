package service

import "squiggle/internal/wire"

// foresee looks at the host's own edits before they run.
func (r *request) foresee(calls []wire.Call) wire.Reply { return wire.Reply{} }

// mend gives the edit that a host's own should be.
func (r *request) mend(in wire.Replacement) wire.Reply { return wire.Reply{} }
