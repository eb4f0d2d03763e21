// Package inactive tells when a change reaches code that conditional compilation leaves out of the checked build,
// such as that under `#ifdef _WIN32` on Linux. The compiler says nothing of such code, however broken it is.
package inactive

import (
	"maps"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/linemap"
	"squiggle/lint"
)

// Report adds a skip to a result for each file in whose inactive lines a request's change is, or whose inactive
// lines use a name that the change declares differently. lost has such names that the caller knows of.
func Report(request lint.Request, inactive map[string][]linemap.Span, lost map[string]bool, result *lint.Result) {
	if len(inactive) == 0 || len(request.Changed) == 0 || request.Base == nil {
		return
	}
	names := lostNames(request)
	maps.Copy(names, lost)
	for _, file := range slices.Sorted(maps.Keys(inactive)) {
		if slices.ContainsFunc(result.Skipped, func(s lint.Skip) bool { return s.Path == file && !s.LintOnly && !s.Partial }) {
			continue
		}
		if reason := reached(request, file, inactive[file], names); reason != "" {
			result.Skipped = append(result.Skipped, lint.Skip{Path: file, Reason: reason, Partial: true})
		}
	}
}

// reached says how a change reaches some lines of a file, or gives "".
func reached(request lint.Request, file string, spans []linemap.Span, lost map[string]bool) string {
	changed := slices.Contains(request.Changed, file)
	if len(spans) == 0 || !changed && len(lost) == 0 {
		return ""
	}
	const where = "code that is only for another platform or configuration"
	text, _ := request.Tree.Read(file)
	lines := linemap.Split(text)
	if changed {
		old, _ := request.Base.Read(file)
		if touches(linemap.New(linemap.Split(old), lines), spans) {
			return "the change is in " + where
		}
	}
	for _, s := range spans {
		s.From, s.To = min(s.From, len(lines)), min(s.To, len(lines)+1)
		for t := range lang.Of(file).Syntax.Tokens(strings.Join(s.Of(lines), "\n")) {
			if t.Kind == lang.Word && lost[t.Text] {
				return t.Text + " has changed, and is used in " + where
			}
		}
	}
	return ""
}

// touches reports whether a change wrote in some spans, or deleted from within them.
func touches(m *linemap.Map, spans []linemap.Span) bool {
	return slices.ContainsFunc(m.Blocks, func(b linemap.Block) bool {
		return !b.Same && slices.ContainsFunc(spans, func(s linemap.Span) bool { return b.New.From < s.To && s.From < b.New.To })
	})
}
