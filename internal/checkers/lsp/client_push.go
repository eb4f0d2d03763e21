package lsp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

// awaitPush opens a file afresh and waits for diagnostics of that very version.
// A mere change may be answered from what the server knew of the file's imports.
func awaitPush(ctx context.Context, s *server, file string) (a answer, err error) {
	if err := s.close(ctx, file); err != nil {
		return a, err
	}
	text, err := s.text(file)
	if err != nil {
		return a, err
	}
	s.pushes.expect(absolute(s.base, file))
	if !s.versioned {
		return probe(ctx, s, file, text)
	}
	if err := s.didOpen(ctx, file, text); err != nil {
		return a, err
	}
	push, err := s.nextPush(ctx, 0, func(p publishParams) bool { return p.from(s.clock) })
	return answer{items: push.Diagnostics}, err
}

// probeText is a syntax error in any language.
const probeText = ") ] } ) ] } @ = = ) ] }"

// probe gets diagnostics that are sure to be fresh from a server that may give no versions, or say nothing of a clean file.
//
// The file is opened with a syntax error on a line beyond any that it has had. A push with an error there is of that text. The real
// text follows, and the server has to withdraw the error. So the first push without it is of the real text.
func probe(ctx context.Context, s *server, file, text string) (a answer, err error) {
	stored, _ := s.known.tree.Read(file)
	lines := len(newMapper([]byte(text)).starts)
	s.probeLine = max(s.probeLine, lines, len(newMapper(stored).starts)) + 1
	marked := func(p publishParams) bool {
		return slices.ContainsFunc(p.Diagnostics, func(d diagnostic) bool {
			return d.Range.Start.Line >= s.probeLine || d.Range.End.Line == s.probeLine
		})
	}
	began, patience := time.Now(), s.timeout/4
	if err := s.didOpen(ctx, file, text+strings.Repeat("\n", s.probeLine-lines+1)+probeText); err != nil {
		return a, err
	}
	first, err := s.nextPush(ctx, patience, func(p publishParams) bool { return p.from(s.clock) || p.Version == nil && marked(p) })
	// Some servers clear a file before they check it, or report in stages. They get as long as this took, and half again.
	quiet := min(max(time.Since(began)*3/2, 50*time.Millisecond), 2*time.Second)
	if err == nil && !marked(first) {
		if _, err = s.nextPush(ctx, quiet, marked); errors.Is(err, errNoPush) {
			s.versioned = true // It answers an opening whatever it finds.
			return awaitPush(ctx, s, file)
		}
	}
	if failed := s.didChange(ctx, file, text); err != nil || failed != nil {
		return a, cmp.Or(err, failed)
	}
	// lua-language-server can put the new version on the probe's errors.
	fresh := func(p publishParams) bool { return !marked(p) && (p.Version == nil || p.from(s.clock)) }
	last, err := s.nextPush(ctx, patience, fresh)
	for err == nil && time.Since(began) < s.timeout {
		a.items = last.Diagnostics
		if err := s.awaitIdle(ctx); err != nil {
			return a, err
		}
		if last, err = s.nextPush(ctx, quiet, fresh); errors.Is(err, errNoPush) {
			return a, nil
		}
	}
	return a, cmp.Or(err, errNoPush)
}

var errNoPush = errors.New("it sent no diagnostics that are sure to be of this version")

// nextPush waits for a push about the expected file that passes a test. Unless patience is zero, it gives up after that long.
func (s *server) nextPush(ctx context.Context, patience time.Duration, wanted func(publishParams) bool) (push publishParams, err error) {
	var expired <-chan time.Time
	if patience > 0 {
		expired = time.After(patience)
	}
	found := false
	err = s.exchange(ctx, func() error {
		for !found {
			select {
			case push = <-s.pushes.box:
				found = wanted(push)
			case <-expired:
				return nil
			case <-s.conn.DisconnectNotify():
				return jsonrpc2.ErrClosed
			}
		}
		return nil
	})
	if err == nil && !found {
		err = errNoPush
	}
	return push, err
}

// from reports whether a push says that it is of some version or a later one.
func (p publishParams) from(version int) bool { return p.Version != nil && *p.Version >= version }

// A mailbox passes on the latest pushes about one file, and drops all others. With no file, it passes on all that have errors.
// Only the server's user calls expect, and reads box.
type mailbox struct {
	mu   sync.Mutex
	name string
	box  chan publishParams
}

// take gives the errors that have come, after waiting a while for some.
func (m *mailbox) take(patience time.Duration) (items []diagnostic) {
	if patience > 0 {
		select {
		case push := <-m.box:
			items = push.Diagnostics
		case <-time.After(patience):
		}
	}
	for {
		select {
		case push := <-m.box:
			items = append(items, push.Diagnostics...)
		default:
			return items
		}
	}
}

func (m *mailbox) expect(name string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.name, m.box = name, make(chan publishParams, 16)
}

func (m *mailbox) deliver(push publishParams) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.name == "" && len(push.Diagnostics) == 0 || m.name != "" && uriPath(push.URI) != m.name {
		return
	}
	if len(m.box) == cap(m.box) {
		select {
		case <-m.box:
		default:
		}
	}
	m.box <- push
}
