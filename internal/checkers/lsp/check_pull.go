package lsp

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"squiggle/internal/lazy"
	"squiggle/internal/linemap"
	"squiggle/internal/words"
	"squiggle/lint"
)

// maxMessage bounds a message, in bytes.
const maxMessage = 400

// A verdict is the outcome of checking one file.
type verdict struct {
	// errors is in order. A syntax error is there alone.
	errors []lint.Diagnostic
	loose  bool
	// These are those of an answer.
	partial, skip string
	inactive      []linemap.Span
}

func (v verdict) broken() bool { return len(v.errors) > 0 && v.errors[0].Kind == lint.Syntax }

// diagnose checks a file of the shown tree.
func (s *server) diagnose(ctx context.Context, r *spec, file string) (verdict, error) {
	text, err := s.tree.Read(file)
	if err != nil {
		return verdict{}, err
	}
	a, err := r.pull(ctx, s, file)
	if err != nil {
		return verdict{}, err
	}
	v, m := verdict{loose: a.loose, partial: a.partial, skip: a.skip, inactive: a.inactive}, newMapper(text)
	for _, raw := range a.items {
		if raw.Severity > severityError {
			continue
		}
		message := strings.ReplaceAll(raw.Message, filepath.ToSlash(s.base)+"/", "")
		d := lint.Diagnostic{Path: file, Kind: lint.Type, Checker: s.lang.name, Code: string(raw.Code), Message: oneLine(message)}
		d.Line, d.Col = m.lineColAt(m.offset(raw.Range.Start))
		d.Above = raw.above
		if (r.classify == nil || r.classify(&d)) && (!a.loose || d.Kind == lint.Syntax) {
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
	return words.Line(strings.ReplaceAll(lineBreaks().ReplaceAllString(strings.TrimSpace(text), "; "), ".; ", ". "), maxMessage)
}

var lineBreaks = lazy.Regexp(`\s*\n\s*`)

var errNoReport = errors.New("its answer is no report of diagnostics")

// pullFile asks for the diagnostics of a file that need not be open.
func pullFile(ctx context.Context, s *server, file string) (answer, error) {
	var report diagnosticReport
	if err := s.call(ctx, "textDocument/diagnostic", s.about(file), &report); err != nil {
		return answer{}, err
	}
	// gopls leaves out the kind.
	if report.Kind != "full" && (report.Kind != "" || report.Items == nil) {
		return answer{}, errNoReport
	}
	return answer{items: report.Items, inactive: mapped(report.Inactive, withConditions)}, nil
}

// pullDocument opens a file and asks for its diagnostics, or waits for them if the server only pushes.
func pullDocument(ctx context.Context, s *server, file string) (answer, error) {
	if !s.pushOnly {
		if err := s.open(ctx, file); err != nil {
			return answer{}, err
		}
		a, err := pullFile(ctx, s, file)
		// One that never said that it takes pulls may refuse them in any way.
		_, refused := declined(err)
		s.pushOnly = isRefusal(err, jsonrpc2.CodeMethodNotFound) || !s.pulls.Load() && (refused || errors.Is(err, errNoReport))
		if !s.pushOnly {
			return a, err
		}
	}
	a, err := awaitPush(ctx, s, file)
	return a, cmp.Or(err, s.release(ctx, file))
}

// release closes a document that is as on disk. A server that only pushes keeps much for each, and none of it can be used again.
func (s *server) release(ctx context.Context, file string) error {
	if !s.onDisk(file) {
		return nil
	}
	return s.close(ctx, file)
}

// withConditions gives the lines of an inactive range, with the line on either side, so that a deletion at its edge is within them.
func withConditions(r textRange) linemap.Span {
	return linemap.Span{From: max(r.Start.Line, 1), To: r.End.Line + 3}
}
