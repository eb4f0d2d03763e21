package lsp

// statements splits a file at its top level. Semicolons are optional, so a
// word that starts a line starts a statement, unless the last one is unfinished.
func statements(list tokens) (all []tokens) {
	start, decorated := 0, false
	for i := 0; i < len(list); i = list.after(i) {
		t, last := list[i], list.at(i-1)
		fresh := t.indent >= 0 && (t.isWord() || t.text == "@") &&
			!t.in("extends implements from as satisfies in instanceof with else catch finally")
		if i > start && (last.text == ";" || fresh && !decorated && !unfinished(last) && (t.indent == 0 || t.in(starters))) {
			all, start = append(all, list[start:i]), i
		}
		decorated = t.text == "@" || decorated && t.text != "class"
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

func unfinished(last token) bool {
	return last.in("= , . ? : | & + - * / < => export default declare extends implements new keyof typeof as satisfies await const let var")
}

// declaredNames lists the names that a statement may give a meaning. One that
// declares nothing may still add a property to, or narrow, any name in it.
func declaredNames(st tokens) (names []string) {
	if !st[0].in(starters) {
		return wordsIn(st.String())
	}
	for i := 0; i < len(st); i = st.after(i) {
		last := st.at(i - 1)
		if last.in(declarers+" ,") || last.text == "*" && st.at(i-2).text == "function" {
			names = append(names, wordsIn(st[i:st.after(i)].String())...)
		}
	}
	return names
}

// withoutBodies leaves out the bodies of the functions that state their result's type.
func withoutBodies(st tokens) (kept tokens) {
	bodies := map[int]bool{}
	for i := 0; i < len(st); i++ {
		if bodies[i] {
			i += st[i].span
		} else if st[i].text == "(" && st.at(st.after(i)).text == ":" {
			// After a name, `f(x) : y => {}` is the rest of a conditional.
			bodies[bodyAfterType(st, st.after(i)+1, !st.at(i-1).isWord() || st[i-1].in("async return default"))] = true
		}
		kept = append(kept, st[i])
	}
	return kept
}

// bodyAfterType finds the brace that opens a function's body after the type
// that starts at i. It gives -1 if what is there is anything else.
func bodyAfterType(st tokens, i int, arrow bool) int {
	for angles, complete := 0, false; i < len(st); i = st.after(i) {
		t := st[i]
		switch {
		case t.text == "<":
			angles++
		case t.text == ">":
			angles--
		case t.in("; ) ] } if else for while do switch try return function class const let async await"), angles < 0:
			return -1
		case angles > 0:
		case t.text == "{" && complete:
			return i
		case t.text == "=>" && st[i-1].text != ")":
			if arrow && st.at(i+1).text == "{" {
				return i + 1
			}
			return -1
		case t.in(", ="), complete && (t.text == "(" || t.isWord() && !t.in("is extends")):
			return -1
		}
		complete = t.in("> ( [ {") || t.isString() || t.isWord() && !t.in("is extends keyof typeof readonly infer asserts unique new")
	}
	return -1
}
