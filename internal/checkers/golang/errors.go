package golang

import (
	"fmt"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

// The names that diagnostics give for their checker.
const (
	typesChecker = "go"
	vetChecker   = "vet"
)

// A finding is a diagnostic and the file it is in.
type finding struct {
	lint.Diagnostic
	source *source
}

// locate finds the file and place of a position, in what the user wrote.
func (a *assembly) locate(pos token.Pos) (*part, token.Position) {
	for _, part := range a.parts {
		if t := part.outline.tokens; t.Base() <= int(pos) && int(pos) <= t.Base()+t.Size() {
			return part, t.PositionFor(pos, part.replaces != nil)
		}
	}
	return nil, token.Position{}
}

// report adds a finding to a list, unless the position is in a part that was cut down or generated.
func (a *assembly) report(list []finding, pos token.Pos, d lint.Diagnostic) []finding {
	part, at := a.locate(pos)
	if part == nil || part.original().path == "" || !a.judged(part, pos) {
		return list
	}
	d.Path, d.Line, d.Col = part.original().path, at.Line, max(at.Column, 1)
	d.Message = strings.ReplaceAll(oneLine(d.Message), a.view.abs(".")+string(filepath.Separator), "")
	if a.pkg.cgo {
		d.Message = cgoName().ReplaceAllString(d.Message, "C.$1$2")
	}
	return append(list, finding{d, part.original()})
}

func typeError(code, message string) lint.Diagnostic {
	unused := code == "UnusedImport" || code == "UnusedVar"
	return lint.Diagnostic{Kind: lint.Type, Checker: typesChecker, Code: code, Message: message, Unused: unused}
}

// judged reports whether all that bears on a position was checked. For an import, that is every use of it.
func (a *assembly) judged(p *part, pos token.Pos) bool {
	if p.want == nil || p.want.whole {
		return p.want != nil
	}
	for _, imp := range p.imports {
		if imp.spec.Pos() <= pos && pos < imp.spec.End() {
			name, uses := imp.localName(a.imports[imp.path].to), 0
			for i := range p.outline.decls {
				if d := &p.outline.decls[i]; d.mentions.uses(name) && !p.want.has(d) {
					return false
				} else if d.mentions.uses(name) {
					uses++
				}
			}
			return uses > 0
		}
	}
	decl := p.outline.declAt(pos)
	return decl != nil && p.want.has(decl)
}

var cgoName = lazy.Regexp(`\(\*?_C(?:func|var|[ifs]const)_(\w+)\)|\b_C(?:2?func|type|var|macro|[ifs]const)_(\w+)`)

// typeErrors converts the errors of go/types in the wanted declarations.
func (a *assembly) typeErrors(c *checked) (list []finding) {
	for i, e := range c.errors {
		if !strings.HasPrefix(e.Msg, "\t") && !isCascade(e.Msg) {
			list = a.report(list, e.Pos, typeError(codeOf(e), e.Msg+a.details(c.errors[i+1:])))
		}
	}
	// go/types leaves out a broken import, once it has said the same of an earlier file.
	for _, part := range a.parts {
		for _, imp := range part.imports {
			at, problem := imp.spec.Path.Pos(), a.imports[imp.path].problem
			if problem != "" && !slices.ContainsFunc(c.errors, func(e types.Error) bool { return e.Pos == at }) {
				list = a.report(list, at, typeError("BrokenImport", fmt.Sprintf("could not import %s (%s)", imp.path, problem)))
			}
		}
	}
	return list
}

// isCascade holds for an error that only follows from a broken declaration.
// go/types drops these too, but only after an earlier error in the same package.
func isCascade(message string) bool {
	return strings.Index(message, "invalid type") > 0 || strings.Index(message, "invalid operand") > 0
}

// details gives the notes that go/types sends after an error, such as where the other declaration is.
func (a *assembly) details(rest []types.Error) string {
	const most = 3
	var text string
	for _, e := range rest[:min(len(rest), most)] {
		if !strings.HasPrefix(e.Msg, "\t") {
			break
		}
		text += "\n" + e.Msg
		if part, at := a.locate(e.Pos); part != nil {
			text += fmt.Sprintf(" at %s:%d:%d", part.original().shown(), at.Line, at.Column)
		}
	}
	return text
}

// oneLine joins the lines of a message.
func oneLine(message string) string {
	lines := slices.DeleteFunc(strings.Split(message, "\n"), func(s string) bool { return strings.TrimSpace(s) == "" })
	var b strings.Builder
	for i, line := range lines {
		line = strings.TrimSpace(line)
		switch {
		case i == 0:
		case strings.HasSuffix(b.String(), ":"):
			b.WriteString(" ")
		case strings.HasPrefix(line, "want "):
			b.WriteString(", ")
		default:
			b.WriteString("; ")
		}
		b.WriteString(line)
	}
	return b.String()
}

// codeOf names an error's class. go/types offers the number through reflection alone.
func codeOf(e types.Error) string {
	field := reflect.ValueOf(e).FieldByName("go116code")
	if !field.IsValid() {
		return "type"
	}
	if name, ok := codeNames[field.Int()]; ok {
		return name
	}
	return "type" + strconv.FormatInt(field.Int(), 10)
}

// codeNames has the standard library's names for the common classes.
var codeNames = map[int64]string{
	6: "BrokenImport", 8: "UnusedImport", 9: "InvalidInitCycle", 10: "DuplicateDecl",
	11: "InvalidDeclCycle", 12: "InvalidTypeCycle", 17: "WrongAssignCount", 19: "NoNewVar", 21: "InvalidIfaceAssign",
	23: "IncompatibleAssign", 25: "NotAType", 33: "DuplicateFieldAndMethod", 34: "DuplicateMethod", 45: "UndefinedOp",
	46: "MismatchedTypes", 48: "NonNumericIncDec", 52: "InvalidIndex", 65: "InvalidStructLit", 66: "MissingLitField",
	72: "AmbiguousSelector", 73: "UndeclaredImportedName", 74: "UnexportedName", 75: "UndeclaredName",
	76: "MissingFieldOrMethod", 95: "ImpossibleAssert", 96: "InvalidConversion", 100: "UnusedExpr", 101: "UnusedVar",
	102: "MissingReturn", 103: "WrongResultCount", 109: "InvalidRangeExpr", 113: "DuplicateCase", 126: "WrongArgCount", 127: "InvalidCall",
	135: "UnsupportedFeature", 138: "CannotInferTypeArgs", 139: "InvalidTypeArg", 151: "TooNew",
}

// An obstacle is why something cannot be checked.
type obstacle struct {
	reason string
	// fault is the error behind it, if that is in a file of the workspace.
	fault *lint.Diagnostic
	// unreadable is the file that cannot be read, if that is the cause, and err says why.
	unreadable string
	err        error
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
	skip := lint.Skip{Path: path, Reason: o.reason, Retry: !o.final}
	if o.err != nil && o.unreadable == path {
		skip.Reason = o.err.Error()
	}
	if o.fault != nil {
		skip.Behind = o.fault.Path
		result.Diagnostics = append(result.Diagnostics, *o.fault)
	}
	result.Skipped = append(result.Skipped, skip)
}
