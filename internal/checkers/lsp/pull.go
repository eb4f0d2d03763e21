package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"squiggle/lint"
)

// maxMessage bounds a message, in bytes.
const maxMessage = 400

// A verdict is the outcome of checking one file.
type verdict struct {
	// errors is in order. A syntax error is there alone.
	errors []lint.Diagnostic
	loose  bool
	note   string
}

func (v verdict) broken() bool { return len(v.errors) > 0 && v.errors[0].Kind == lint.Syntax }

// judge checks a file of the shown tree.
func (s *server) judge(ctx context.Context, r *recipe, file string) (verdict, error) {
	text, err := s.tree.Read(file)
	if err != nil {
		return verdict{}, err
	}
	a, err := r.pull(ctx, s, file)
	if err != nil {
		return verdict{}, err
	}
	typed := !a.loose && !r.leavesOut(file)
	v, m := verdict{loose: a.loose, note: a.note}, newMapper(text)
	for _, raw := range a.items {
		if raw.Severity > severityError {
			continue
		}
		message := strings.ReplaceAll(raw.Message, filepath.ToSlash(s.base)+"/", "")
		d := lint.Diagnostic{Path: file, Kind: lint.Type, Checker: s.lang.name, Code: string(raw.Code), Message: oneLine(message)}
		d.Line, d.Col = m.lineCol(raw.Range.Start)
		if (r.grade == nil || r.grade(&d, raw)) && (typed || d.Kind == lint.Syntax) {
			v.errors = append(v.errors, d)
		}
	}
	lint.Sort(v.errors)
	if i := slices.IndexFunc(v.errors, func(d lint.Diagnostic) bool { return d.Kind == lint.Syntax }); i >= 0 {
		v.errors = v.errors[i : i+1]
	}
	return v, nil
}

// oneLine joins the lines of a message and bounds its length.
func oneLine(text string) string {
	var parts []string
	for line := range strings.Lines(text) {
		if line = strings.Join(strings.Fields(line), " "); line != "" {
			parts = append(parts, line)
		}
	}
	text = strings.ReplaceAll(strings.Join(parts, "; "), ".; ", ". ")
	if len(text) > maxMessage {
		return strings.ToValidUTF8(text[:maxMessage], "") + "..."
	}
	return text
}

// pullFile asks for the diagnostics of a file that need not be open.
func pullFile(ctx context.Context, s *server, file string) (answer, error) {
	var report diagnosticReport
	if err := s.call(ctx, "textDocument/diagnostic", s.about(file), &report); err != nil {
		return answer{}, err
	}
	// gopls leaves out the kind.
	if report.Kind != "full" && (report.Kind != "" || report.Items == nil) {
		return answer{}, s.fail(fmt.Errorf("%s gave an answer that is no report of diagnostics", s.tool))
	}
	return answer{items: report.Items}, nil
}

// pullDocument opens a file and asks for its diagnostics, or waits for them if the server only pushes.
func pullDocument(ctx context.Context, s *server, file string) (answer, error) {
	if !s.pushOnly {
		if err := s.open(ctx, file); err != nil {
			return answer{}, err
		}
		a, err := pullFile(ctx, s, file)
		if s.pushOnly = isRefusal(err, jsonrpc2.CodeMethodNotFound); !s.pushOnly {
			return a, err
		}
	}
	a, err := awaitPush(ctx, s, file)
	// Such a server keeps much for each open document, and none of it can be used again.
	if err == nil && s.onDisk(file) {
		err = s.close(ctx, file)
	}
	return a, err
}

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
// in vain. An empty push with none is how servers answer the closing of a file.
func (m *mailbox) deliver(push publishParams) {
	m.mu.Lock()
	defer m.mu.Unlock()
	current := push.Version != nil && *push.Version >= m.version
	if m.box != nil && uriPath(push.URI) == m.name && (current || push.Version == nil && len(push.Diagnostics) > 0) {
		m.box <- push
		m.box = nil
	}
}
