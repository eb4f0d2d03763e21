package command

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/internal/linemap"
	"squiggle/lint"
)

// A configuration reports whether an option, such as unix or feature="std", is set in one build.
type configuration func(option string) bool

// findInactive records the lines of each source that neither the default build nor that with all features compiles.
func (b build) findInactive(ctx context.Context, j *job, r *report) {
	options := sync.OnceValue(func() map[string]bool { return b.options(ctx, j) })
	var builds []configuration
	for _, tests := range []bool{false, true} {
		for _, all := range []bool{false, true} {
			builds = append(builds, func(option string) bool {
				return option == "test" && tests || option != "test" && (all && strings.HasPrefix(option, "feature=") || options()[option])
			})
		}
	}
	r.inactive = map[string][]linemap.Span{}
	texts, attributes := map[string]string{}, map[string]string{}
	for _, name := range rustSources(j) {
		text, _ := j.tree.Read(name)
		texts[name] = string(text)
		for _, m := range cfgMacro().FindAllStringSubmatch(texts[name], -1) {
			attributes[m[1]+"!"] = strings.Join(strings.Fields(m[2]), " ")
		}
	}
	for name, text := range texts {
		if len(attributes) > 0 {
			text = macroCall().ReplaceAllStringFunc(text, func(call string) string { return attributes[call] + call })
		}
		if r.unused[name] {
			r.inactive[name] = []linemap.Span{{From: 1, To: strings.Count(text, "\n") + 2}}
		} else if strings.Contains(text, "cfg") {
			r.inactive[name] = inactiveRust(text, builds)
		}
	}
}

// cfgMacro matches a macro that puts a cfg attribute on each item that it is given. Its uses are read as having that attribute.
var cfgMacro = lazy.Regexp(`macro_rules!\s*(\w+)\s*\{[^{}]*\{\s*\$\(\s*(#\[cfg\([^\]]*\])`)

var macroCall = lazy.Regexp(`\w+!`)

var cfgFlag = lazy.Regexp(`--cfg["',=\s]+(\w+)`)

// options gives those of the default build: its target's, its features, and what build scripts and cargo's settings add.
func (b build) options(ctx context.Context, j *job) map[string]bool {
	set, args := map[string]bool{}, []string{"--print", "cfg"}
	for _, m := range b {
		for _, option := range m.Cfgs {
			set[option] = true
		}
		if _, own := j.resolve(m.Target.SrcPath); !own {
			continue
		}
		for _, feature := range m.Features {
			set[`feature="`+feature+`"`] = true
		}
		for _, file := range m.Filenames { // those for another target than this machine are in a folder of its name
			inside, _ := filepath.Rel(cargoTarget(j), file)
			if folder, _, _ := strings.Cut(filepath.ToSlash(inside), "/"); strings.Contains(folder, "-") {
				args = []string{"--print", "cfg", "--target", folder}
			}
		}
	}
	settings, _ := lint.Nearest(j.tree, j.dir, ".cargo/config.toml")
	text, _ := j.tree.Read(settings.Path)
	for _, m := range cfgFlag().FindAllSubmatch(text, -1) {
		set[string(m[1])] = true
	}
	rustc := *j
	rustc.program, _ = j.site.Find(j.dir, "rustc")
	out, _ := rustc.exec(ctx, args, "RUSTUP_AUTO_INSTALL=0") // without an answer, the code for every platform counts as left out
	for option := range strings.FieldsSeq(string(out.stdout)) {
		set[option] = true
	}
	return set
}

// inactiveRust finds the lines that all of some builds leave out, by a cfg attribute or a branch of cfg_if! or cfg_select!.
func inactiveRust(text string, builds []configuration) (spans []linemap.Span) {
	list, _ := lang.Of("_.rs").Syntax.Tree(text)
	var visit func(list lang.Tree, builds []configuration, macro string)
	// branch takes the code under a predicate, which is active in the builds that pass it. It gives those that do not.
	branch := func(predicate, code lang.Tree, builds []configuration, inner lang.Tree) (rest []configuration) {
		rest = slices.DeleteFunc(slices.Clone(builds), func(c configuration) bool { return c.holds(predicate) })
		if len(rest) < len(builds) {
			visit(inner, slices.DeleteFunc(slices.Clone(builds), func(c configuration) bool { return !c.holds(predicate) }), "")
		} else if len(code) > 0 {
			from, to := strings.Count(text[:code[0].Offset], "\n"), strings.Count(text[:code[len(code)-1].Offset], "\n")
			spans = append(spans, linemap.Span{From: from + 1, To: to + 2})
		}
		return rest
	}
	visit = func(list lang.Tree, builds []configuration, macro string) {
		left := builds // for the next branch of a macro
		for i := 0; i < len(list); {
			next := list.After(i)
			switch t := list[i]; {
			case macro == "cfg_select":
				arrow := i + list[i:].Index(">")
				next = max(itemEnd(list, arrow+1), next)
				left = branch(list[i:max(arrow-1, i)], list[i:next], left, list[min(arrow+1, next):next])
			case macro == "cfg_if" && t.Text == "{":
				left = branch(nil, list[i:next], left, list.Inside(i))
			case t.Text == "#" && list.At(i+1).Text == "!" && list.At(i+3).Text == "cfg":
				next = len(list)
				branch(list.Inside(i+4), list[i:], builds, list[list.After(i+2):])
			case t.Text == "#" && list.At(i+2).Text == "cfg" && macro == "cfg_if":
				next = min(list.After(list.After(i+1)), len(list))
				left = branch(list.Inside(i+3), list[i:next], left, list[list.After(i+1):next])
			case t.Text == "#" && list.At(i+2).Text == "cfg":
				next = itemEnd(list, list.After(i+1))
				branch(list.Inside(i+3), list[i:next], builds, list[list.After(i+1):next])
			case t.Span > 0:
				visit(list.Inside(i), builds, list.At(i-2).Text)
			}
			i = next
		}
	}
	visit(list, builds, "")
	return spans
}

// itemEnd gives the index after the item, statement, field or match arm that starts at an index.
func itemEnd(list lang.Tree, i int) int {
	declares := false // and so may have commas between its generic parameters
	for ; i < len(list); i = list.After(i) {
		t := list[i]
		declares = declares || t.In("fn impl struct enum union trait type let const static")
		if t.Text == ";" || t.Text == "," && !declares || t.Text == "{" && !list.At(list.After(i)).In("else . ? = | ; ,") {
			return list.After(i)
		}
	}
	return len(list)
}

// holds evaluates a predicate. An empty one, or _, is the last branch of a macro.
func (c configuration) holds(predicate lang.Tree) bool {
	var operands []bool
	inner := predicate.Inside(1)
	for start, i := 0, 0; start < len(inner); i = inner.After(i) {
		if i == len(inner) || inner[i].Text == "," {
			operands, start = append(operands, c.holds(inner[start:i])), i+1
		}
	}
	switch predicate.At(0).Text {
	case "", "_", "true":
		return true
	case "all":
		return !slices.Contains(operands, false)
	case "any":
		return slices.Contains(operands, true)
	case "not":
		return !slices.Contains(operands, true)
	}
	return c(strings.ReplaceAll(predicate.String(), " ", ""))
}
