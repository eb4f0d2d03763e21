// Package advice adds to new findings what the next edit needs: the declaration that caused one, and its fix.
//
// A fix is offered only if the checker agrees that it removes the error and adds none, and no other candidate does.
package advice

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"squiggle/internal/lazy"
	"squiggle/internal/linemap"
	"squiggle/internal/words"
	"squiggle/lint"
)

// Bounds on the work for one comparison: on the errors that get advice, and on the fixes that are tried for one.
const mostAdvised, mostTried = 8, 4

// Compare is lint.Compare, with advice on the new findings.
func Compare(ctx context.Context, checker lint.Checker, change lint.Change) (lint.Outcome, error) {
	out, err := lint.Compare(ctx, checker, change)
	if err != nil || len(out.New) == 0 {
		return out, err
	}
	addCauses(change, out.New)
	a := adviser{ctx: ctx, checker: checker, tree: change.After}
	// An error in time is worth more than its fix.
	last, given := cmp.Or(change.Due, time.Now().Add(10*time.Second)).Add(time.Second/2), map[[2]string]string{}
	missingIn := map[string]string{} // Most errors of one change have the same message, and the pattern is slow.
	for i := range out.New {
		f := &out.New[i]
		if _, seen := missingIn[f.Message]; !seen {
			missingIn[f.Message] = missingName(f.Message)
		}
		f.Missing = missingIn[f.Message]
		key := [2]string{f.Path, f.Message}
		help, again := given[key]
		if !again && f.Kind != lint.Syntax && len(given) < mostAdvised && time.Now().Before(last) && ctx.Err() == nil {
			help = a.advise(f)
			given[key] = help
		}
		f.Advice = help
	}
	return out, nil
}

type adviser struct {
	ctx     context.Context
	checker lint.Checker
	tree    lint.Tree
}

// advise words the remedy for a finding, and gives it its edit if there is one.
func (a adviser) advise(f *lint.Finding) string {
	if f.Fix != (lint.Edit{}) || f.Kind == lint.Lint && f.Missing == "" {
		return ""
	}
	if help := cmp.Or(installCommand(a.tree, f.Diagnostic), a.regenerate(f.Path)); help != "" || f.Help != "" {
		return help
	}
	var known lint.Advice
	if c, ok := a.checker.(lint.Adviser); ok {
		known = c.Advise(a.ctx, a.tree, f.Diagnostic, f.Missing)
	}
	suggested := suggestion(f.Message)
	if suggested != "" {
		known.Names = []string{suggested}
	}
	if fix, ok := a.sure(f.Diagnostic, known.Fixes, imports(a.tree, f.Diagnostic, f.Missing), a.respellings(f, known.Names, suggested)); ok {
		f.Fix = fix.Edit
		if fix.New == suggested {
			return "" // the message says so
		}
		return fix.Help
	}
	stale := a.regenerate(cmp.Or(known.Lacking, a.generatedImport(f.Diagnostic)))
	return strings.Trim(known.Help+"; "+stale, "; ")
}

// respellings replaces a missing name with each of some that it may be a slip for.
func (a adviser) respellings(f *lint.Finding, names []string, suggested string) (fixes []lint.Fix) {
	if f.Missing == "" || len(names) == 0 {
		return nil
	}
	text, _ := a.tree.Read(f.Path) // one that cannot be read has no such word
	offsets := words.Offsets(linemap.At(linemap.Split(text), f.Line), f.Missing)
	at := slices.IndexFunc(offsets, func(offset int) bool { return offset >= f.Col-1 })
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		// A short name is one letter away from many that mean something else.
		allowed := min(len(f.Missing)/4, 1+len(f.Missing)/12)
		near := name == suggested || words.Distance(strings.ToLower(name), strings.ToLower(f.Missing)) <= allowed
		if at >= 0 && name != f.Missing && near {
			edit := lint.Edit{Line: f.Line, Col: offsets[at] + 1, Old: f.Missing, New: name}
			fixes = append(fixes, lint.Fix{Help: "did you mean " + name + "?", Edit: edit})
		}
	}
	return fixes
}

// sure gives the one fix that works, from the first list in which any does.
func (a adviser) sure(d lint.Diagnostic, lists ...[]lint.Fix) (lint.Fix, bool) {
	for _, fixes := range lists {
		if len(fixes) == 0 || len(fixes) > mostTried {
			continue
		}
		before, _ := a.errorsIn(a.tree, d)
		working := slices.DeleteFunc(fixes, func(fix lint.Fix) bool { return !a.works(d, fix.Edit, before) })
		if len(working) > 0 {
			return working[0], len(working) == 1
		}
	}
	return lint.Fix{}, false
}

func (a adviser) works(d lint.Diagnostic, edit lint.Edit, before map[string]int) bool {
	text, _ := a.tree.Read(d.Path)
	text, applies := edit.Apply(text)
	if !applies {
		return false
	}
	after, checked := a.errorsIn(lint.Rewritten(a.tree, map[string][]byte{d.Path: text}), d)
	for message, n := range after {
		checked = checked && n <= before[message]
	}
	return checked && after[d.Message] < before[d.Message]
}

// errorsIn counts, by message, the errors in a diagnostic's file and the warnings of its class. It reports whether the file was checked.
func (a adviser) errorsIn(tree lint.Tree, d lint.Diagnostic) (counts map[string]int, checked bool) {
	target := lint.Target{Path: d.Path, Build: d.Build, Lint: d.Kind == lint.Lint}
	result, err := a.checker.Check(a.ctx, lint.Request{Tree: tree, Targets: []lint.Target{target}})
	counts = map[string]int{}
	for _, found := range result.Diagnostics {
		if found.Path == d.Path && (found.Kind != lint.Lint || found.Code == d.Code) {
			counts[found.Message]++
		}
	}
	skipped := slices.ContainsFunc(result.Skipped, func(s lint.Skip) bool { return s.Path == d.Path && !s.LintOnly && !s.Partial })
	return counts, err == nil && !skipped
}

// missingForms are how compilers say that a name has no declaration. NAME is its last part, and Q a quotation mark.
var missingForms = []string{
	// Go
	`^undefined: (?:\w+\.)?NAME`, `has no field or method NAME`, `^unknown field NAME in struct`, `^name NAME not exported by`,
	// TypeScript
	`^Cannot find (?:name|namespace) QNAMEQ`, `^Property QNAMEQ does not exist on type`, `has no exported member (?:named )?QNAMEQ`,
	// Python, and JavaScript's linters
	`^(?:Name )?QNAMEQ (?:is not defined|used when not defined|is unknown import symbol|is not a known attribute)`,
	`^Undefined name QNAMEQ`, `^Cannot access attribute QNAMEQ`, `has no (?:attribute|member) QNAMEQ`,
	// Rust
	`^cannot find [\w ,]+ QNAMEQ in`, `^no (?:method|field|variant|function|associated)[\w ]* QNAMEQ`, `use of undeclared type QNAMEQ`,
	// Java, C#, C and C++
	`symbol: +(?:class|method|variable) NAME`, `^The (?:type or namespace )?name QNAME(?:<,*>)?Q (?:does not exist|could not be found)`,
	`does not contain a definition for QNAMEQ`, `(?:undeclared (?:identifier|function)|[Nn]o member named|[Uu]nknown type name) QNAMEQ`,
}

var missing = lazy.Regexp(strings.NewReplacer("NAME", `([\pL_$][\pL\pN_$]*)`, "Q", "['\"`]").Replace(strings.Join(missingForms, "|")))

// missingName gives the name that a checker's message says has no declaration, or "".
func missingName(message string) string { return firstGroup(missing(), message) }

var suggests = lazy.Regexp(`(?:[Dd]id you mean|maybe) ['"]([\w$]+)['"]\?|but does have (?:field |method )?(\w+)\)`)

// suggestion gives the name that a message proposes instead, or "".
func suggestion(message string) string { return firstGroup(suggests(), message) }

func firstGroup(pattern *regexp.Regexp, text string) string {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return cmp.Or(m[1:]...)
	}
	return ""
}
