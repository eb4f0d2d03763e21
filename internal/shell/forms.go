package shell

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Forms gives the words of the line's commands in each way that a pattern may name them: with and without wrappers and
// launchers, and as written, which includes builtins and what would not run. What is not valid shell is split roughly.
func (l *Line) Forms() (forms [][]string) {
	for _, c := range l.Commands {
		forms = append(append(forms, c.Forms...), c.Args, Launched(c.Args))
	}
	for _, node := range l.nodes() {
		if call, ok := node.(*syntax.CallExpr); ok {
			words := make([]string, len(call.Args))
			for i, arg := range call.Args {
				words[i] = cmp.Or(arg.Lit(), Unknown)
			}
			forms = append(forms, words)
		}
	}
	if own := l.scripts[l.own]; own.err != nil && len(l.Text) <= MaxSize { // as for another shell's syntax
		for part := range strings.FieldsFuncSeq(own.rest(), func(r rune) bool { return strings.ContainsRune("\n;|&", r) }) {
			forms = append(forms, strings.Fields(part))
		}
	}
	slices.SortFunc(forms, slices.Compare)
	return slices.DeleteFunc(slices.CompactFunc(forms, slices.Equal), func(words []string) bool { return len(words) == 0 })
}

// Texts gives the line's commands for matching a host's rules: as they are written, and expanded with and without their wrappers.
func (l *Line) Texts() (texts []string) {
	for _, c := range l.Commands {
		for _, form := range append(slices.Clip(c.Forms), c.Args) {
			texts = append(texts, strings.ReplaceAll(strings.Join(form, " "), Unknown, "$_"))
		}
	}
	for text, node := range l.nodes() {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			texts = append(texts, sourceOf(text, call))
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// HidesStatus reports whether the line may run a program that fails and exit 0 all the same, and does not just show an earlier run's log.
func (l *Line) HidesStatus() (hides bool) {
	if first := l.First(); first == nil || Among(first.Args[0], "cat head tail grep rg sed awk less git gh curl") {
		return false
	}
	for _, node := range l.nodes() {
		switch node := node.(type) {
		case *syntax.File:
			hides = hides || len(node.Stmts) > 1
		case *syntax.Subshell:
			hides = hides || len(node.Stmts) > 1
		case *syntax.BinaryCmd:
			hides = hides || node.Op != syntax.AndStmt
		case *syntax.Block, *syntax.IfClause, *syntax.ForClause, *syntax.WhileClause:
			hides = true
		}
	}
	return hides
}

// MergesErrors reports whether a command of the line sends its errors to its output, with 2>&1 or |&.
func (l *Line) MergesErrors() bool {
	for _, node := range l.nodes() {
		if r, ok := node.(*syntax.Redirect); ok && r.Op == syntax.DplOut && r.N != nil && r.N.Value == "2" && r.Word.Lit() == "1" {
			return true
		}
		if pipe, ok := node.(*syntax.BinaryCmd); ok && pipe.Op == syntax.PipeAll {
			return true
		}
	}
	return false
}

// nodes yields each node of the line's scripts, in no fixed order, with the text of its script.
func (l *Line) nodes() iter.Seq2[string, syntax.Node] {
	return func(yield func(string, syntax.Node) bool) {
		for _, p := range l.scripts {
			for node := range syntax.Preorder(&syntax.File{Stmts: p.stmts}) {
				if !yield(p.text, node) {
					return
				}
			}
		}
	}
}
