package inactive

import (
	"slices"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// lostNames gives those whose declarations a change altered or removed, in the languages that have braces and conditional compilation.
func lostNames(request lint.Request) map[string]bool {
	lost := map[string]bool{}
	for _, file := range request.Changed {
		if !slices.Contains([]lang.Family{lang.Rust, lang.C, lang.CSharp}, lang.Of(file).Family) {
			continue
		}
		old, _ := declarationsIn(request.Base, file)
		now, whole := declarationsIn(request.Tree, file)
		for head, name := range old {
			if whole && now[head] == "" {
				lost[name] = true
			}
		}
	}
	return lost
}

// declarations maps the head of each statement, field and variant outside functions to the name that it declares.
type declarations map[string]string

func declarationsIn(tree lint.Tree, file string) (found declarations, whole bool) {
	text, _ := tree.Read(file) // a file that is absent declares nothing
	list, whole := lang.Of(file).Syntax.Tree(string(text))
	found = declarations{}
	found.add(list)
	return found, whole
}

func (found declarations) add(list lang.Tree) {
	for start, i := 0, 0; start < len(list); i = list.After(i) {
		if i < len(list) && !list[i].In("; , {") {
			continue
		}
		head := list[start:i]
		name, isFunction := declared(head)
		start = list.After(i)
		if head.Has("use using") {
			continue
		}
		if name != "" && !head.At(0).In("impl") {
			found[head.String()] = name
		}
		if !isFunction {
			found.add(list.Inside(i))
		}
	}
}

// declared gives the last word of a head before its parameters, type or value, and whether parameters follow.
func declared(head lang.Tree) (name string, isFunction bool) {
	for i, angles := 0, 0; i < len(head); i = head.After(i) {
		switch t := head[i]; {
		case t.Text == "<":
			angles++
		case t.Text == ">":
			angles--
		case angles > 0:
		case t.Text == "(" && name != "" && !head.At(i-1).In("pub defined __attribute__"):
			return name, true
		case t.In(": ="):
			return name, false
		case t.IsWord():
			name = t.Text
		}
	}
	return name, false
}
