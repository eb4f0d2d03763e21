package outline

import "squiggle/internal/lang"

// statements splits a file at its top level. Semicolons are optional, so a
// word that starts a line starts a statement, unless the last one is unfinished.
func statements(list lang.Tree) (all []lang.Tree) {
	start, decorated := 0, false
	for i := 0; i < len(list); i = list.After(i) {
		t, last := list[i], list.At(i-1)
		fresh := t.Indent >= 0 && (t.IsWord() || t.Text == "@") &&
			!t.In("extends implements from as satisfies in instanceof with else catch finally")
		if i > start && (last.Text == ";" || fresh && !decorated && !unfinished(last) && (t.Indent == 0 || t.In(starters))) {
			all, start = append(all, list[start:i]), i
		}
		decorated = t.Text == "@" || decorated && t.Text != "class"
	}
	if start < len(list) {
		all = append(all, list[start:])
	}
	return all
}

const (
	declarers = "function class interface type enum namespace module const let var using import"
	starters  = declarers + " export declare abstract async @"
)

func unfinished(last lang.Node) bool {
	return last.In("= , . ? : | & + - * / < => export default declare extends implements new keyof typeof as satisfies await const let var")
}

// declaredNames lists the names that a statement may give a meaning. One that
// declares nothing may still add a property to, or narrow, any name in it.
func declaredNames(st lang.Tree) (names []string) {
	if !st[0].In(starters) {
		return wordsIn(st.String())
	}
	for i := 0; i < len(st); i = st.After(i) {
		last := st.At(i - 1)
		if last.In(declarers+" ,") || last.Text == "*" && st.At(i-2).Text == "function" {
			names = append(names, wordsIn(st[i:st.After(i)].String())...)
		}
	}
	return names
}

// withoutBodies leaves out the bodies of the functions that state their result's type.
func withoutBodies(st lang.Tree) (kept lang.Tree) {
	bodies := map[int]bool{}
	for i := 0; i < len(st); i++ {
		if bodies[i] {
			i += st[i].Span
		} else if st[i].Text == "(" && st.At(st.After(i)).Text == ":" {
			// After a name, `f(x) : y => {}` is the rest of a conditional.
			bodies[bodyAfterType(st, st.After(i)+1, !st.At(i-1).IsWord() || st[i-1].In("async return default"))] = true
		}
		kept = append(kept, st[i])
	}
	return kept
}

// bodyAfterType finds the brace that opens a function's body after the type
// that starts at i. It gives -1 if what is there is anything else.
func bodyAfterType(st lang.Tree, i int, arrow bool) int {
	for angles, complete := 0, false; i < len(st); i = st.After(i) {
		t := st[i]
		switch {
		case t.Text == "<":
			angles++
		case t.Text == ">":
			angles--
		case t.In("; ) ] } if else for while do switch try return function class const let async await"), angles < 0:
			return -1
		case angles > 0:
		case t.Text == "{" && complete:
			return i
		case t.Text == "=>" && st[i-1].Text != ")":
			if arrow && st.At(i+1).Text == "{" {
				return i + 1
			}
			return -1
		case t.In(", ="), complete && (t.Text == "(" || t.IsWord() && !t.In("is extends")):
			return -1
		}
		complete = t.In("> ( [ {") || t.IsString() || t.IsWord() && !t.In("is extends keyof typeof readonly infer asserts unique new")
	}
	return -1
}
