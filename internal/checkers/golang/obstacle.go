package golang

import (
	"fmt"
	"strings"

	"squiggle/lint"
)

// An obstacle is why something cannot be checked.
type obstacle struct {
	reason string
	// fault is the error behind it, if that is in a file of the workspace.
	fault *lint.Diagnostic
	// final is set if no later change can be expected to remove it.
	final bool
}

// blockedBy makes the obstacle that an error in a file is to all that depends on the file.
func blockedBy(s *source, d lint.Diagnostic) *obstacle {
	d.Path, d.Kind, d.Checker = s.path, lint.Syntax, typesChecker
	if s.path == "" {
		return &obstacle{reason: fmt.Sprintf("%s:%d:%d: %s", s.name, d.Line, d.Col, d.Message)}
	}
	return &obstacle{reason: fmt.Sprintf("an error at %s:%d:%d is in the way", s.path, d.Line, d.Col), fault: &d}
}

// block records that a file was not checked, and the fault that is to blame.
func (o *obstacle) block(result *lint.Result, path string) {
	skip := lint.Skip{Path: path, Reason: strings.TrimPrefix(o.reason, path+" cannot be read: "), Retry: !o.final}
	if o.fault != nil {
		skip.Behind = o.fault.Path
		result.Diagnostics = append(result.Diagnostics, *o.fault)
	}
	result.Skipped = append(result.Skipped, skip)
}
