package lsp

import (
	"context"
	"fmt"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
)

// awaitPush opens a file afresh and waits for diagnostics of that very version.
// A mere change may be answered from what the server knew of the file's imports.
func awaitPush(ctx context.Context, s *server, file string) (a answer, err error) {
	if err := s.close(ctx, file); err != nil {
		return a, err
	}
	box := s.pushes.expect(absolute(s.base, file), s.clock+1)
	if err := s.didOpen(ctx, file); err != nil {
		return a, err
	}
	var push publishParams
	err = s.exchange(ctx, func() error {
		select {
		case push = <-box:
			return nil
		case <-s.conn.DisconnectNotify():
			return jsonrpc2.ErrClosed
		}
	})
	if err == nil && push.Version == nil {
		err = s.fail(fmt.Errorf("%s does not say which version of a file its diagnostics are for", s.tool))
	}
	return answer{items: push.Diagnostics}, err
}

// A mailbox passes on the one push that is awaited, and drops all others.
type mailbox struct {
	mu      sync.Mutex
	name    string
	version int
	box     chan publishParams
}

// expect waits for a push about a file, from a version on.
func (m *mailbox) expect(name string, version int) <-chan publishParams {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.name, m.version, m.box = name, version, make(chan publishParams, 1)
	return m.box
}

// deliver also passes on findings with no version, which show that waiting is
// pointless. An empty push with none is how servers answer the closing of a file.
func (m *mailbox) deliver(push publishParams) {
	m.mu.Lock()
	defer m.mu.Unlock()
	current := push.Version != nil && *push.Version >= m.version
	if m.box != nil && uriPath(push.URI) == m.name && (current || push.Version == nil && len(push.Diagnostics) > 0) {
		m.box <- push
		m.box = nil
	}
}
