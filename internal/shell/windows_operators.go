package shell

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// streamOf takes several lines, unless nothing is known of them, for a text that was typed.
func streamOf(values []string) Stream {
	text := strings.Join(values, "\n")
	if text == "" {
		return Stream{}
	}
	return Stream{Text: text + "\n", Typed: strings.Contains(text, "\n") && strings.Trim(text, "\n"+Unknown) != ""}
}

func (s *shell) printValues(values ...string) { s.print(streamOf(values)) }
func (s *shell) printTruth(st status)         { s.printValues([...]string{Unknown, "True", "False"}[st]) }

func truthOf(value string) status {
	value = strings.TrimSpace(value)
	if !Known(value) {
		return either
	}
	return statusOf(value != "" && value != "False" && value != "0")
}

// operate follows an operator, whose left operand is the input.
func (s *shell) operate(name string, args []argument) status {
	left, values := strings.TrimSuffix(s.stdin.Text, "\n"), flatten(args)
	right := strings.Join(values, "\n")
	switch name {
	case "print":
		s.printValues(values...)
	case "discard":
	case "true?":
		return truthOf(left)
	case "=", "+=":
		for _, variable := range values {
			s.store(variable, left, name == "+=")
		}
	case "param":
		b, _ := (&cmdlet{positional: args[0].text(), switches: args[1].text()}).bind(s.arguments)
		for name := range b {
			s.set("$"+name, b.text(name))
		}
	case "leave":
		if right != "throw" { // which may be caught
			s.builtin(right, nil)
		}
	case "cmd":
		s.fork().scriptIn(Cmd, right)
	case "exist":
		s.testPath(binding{"path": s.slashed(values)})
	case "property":
		s.printProperty(Lines(left), right)
	case "-not":
		s.printTruth(truthOf(left).not())
	case "-and":
		s.printTruth(both(truthOf(left), truthOf(right)))
	case "-or":
		s.printTruth(both(truthOf(left).not(), truthOf(right).not()).not())
	case "+":
		s.printValues(sum(left, right))
	default:
		s.printTruth(compare(left, name, right))
	}
	return either
}

// store keeps no truth value from a branch that may not be taken, since it would decide later branches.
// A single item that is added to may be a list or a text, so it becomes unknown.
func (s *shell) store(name, value string, appends bool) {
	switch old := s.Get(name).String(); {
	case appends && (old == "" || strings.Contains(old, "\n")):
		value = old + "\n" + value
	case appends, s.unsure && (Among(value, "True False") || isNumber(value)):
		value = Unknown
	}
	s.set(name, value)
}

func isNumber(text string) bool {
	return text != "" && strings.Trim(text, "0123456789.") == "" && strings.Trim(text, ".") != ""
}

func sum(left, right string) string {
	switch {
	case isNumber(left):
		return Unknown
	case strings.Contains(left, "\n"):
		return left + "\n" + right
	}
	return left + right
}

func both(a, b status) status {
	if a == fails || b == fails {
		return fails
	}
	return min(a, b)
}

// compare gives either for an operator that is no comparison of texts, and for a list, which the operator filters.
func compare(left, op, right string) status {
	if op == "-contains" || op == "-notcontains" {
		left, op, right = right, strings.Replace(op, "contains", "in", 1), left
	}
	if !Known(left+right) || strings.Contains(left, "\n") {
		return either
	}
	switch op {
	case "-ne", "-notin", "-notlike", "-notmatch":
		return compare(left, cmp.Or(map[string]string{"-ne": "-eq"}[op], "-"+op[min(len(op), 4):]), right).not()
	case "-eq", "-in":
		return statusOf(slices.ContainsFunc(strings.Split(right, "\n"), func(item string) bool { return strings.EqualFold(left, item) }))
	case "-like":
		return statusOf(isLike(left, right))
	case "-match":
		if re, err := regexp.Compile("(?i)" + right); err == nil {
			return statusOf(re.MatchString(left) || re.MatchString(strings.ReplaceAll(left, "/", `\`)))
		}
	}
	return either
}

// isLike matches a pattern in any case. A slash is like a backslash, and a star matches both.
func isLike(text, pattern string) bool {
	plain := strings.NewReplacer("/", "\x00", `\`, "\x00", Unknown, "*")
	matched, _ := path.Match(plain.Replace(strings.ToLower(pattern)), plain.Replace(strings.ToLower(text)))
	return matched
}

// each follows a round for each item of the input, with a variable set to it.
func (s *shell) each(name string, round func(item string)) {
	items, outer := Lines(s.stdin.Text), s.Get(name)
	s.stdin = noInput
	s.rounds(items, func(item string) {
		s.set(name, item)
		round(item)
	})
	s.vars[name] = outer
}

func (s *shell) forEach(args []argument) {
	s.each("$_", func(item string) {
		for i, a := range args {
			if a.block != nil {
				s.block(a.block.Stmts)
			} else if i == 0 && Among(strings.ToLower(a.text()), "delete moveto copyto") {
				s.stdin = streamOf([]string{item})
				s.windowsCall(&syntax.CallExpr{Args: []*syntax.Word{textWord("." + a.text() + "()")}})
			} else if i == 0 && !a.flag {
				s.printProperty([]string{item}, "."+a.text())
			}
		}
	})
}

// where keeps the items that may meet a condition.
func (s *shell) where(args []argument) {
	args = slices.DeleteFunc(args, func(a argument) bool { return Among(strings.ToLower(a.text()), "-filterscript -property -value") })
	inner := s.fork()
	inner.stdin = noInput
	out := streamOf(slices.DeleteFunc(Lines(s.stdin.Text), func(item string) bool { return inner.meets(item, args) == fails }))
	if files := s.stdin.Files; files != nil {
		out.Files = &Files{files.operands, func(path string) bool { return files.Keeps(path) && inner.meets(path, args) != fails }}
	}
	out.Typed = false
	s.print(out)
}

// meets tries an item on a block, on a property, or on a property with an operator and a value.
func (s *shell) meets(item string, condition []argument) status {
	if len(condition) == 0 {
		return either
	}
	s.set("$_", item)
	value := s.capture(func() {
		if block := condition[0].block; block != nil {
			s.perhaps(func() { s.block(block.Stmts) })
		} else {
			s.printProperty([]string{item}, "."+condition[0].text())
		}
	}).Text
	switch len(condition) {
	case 1:
		return truthOf(value)
	case 3:
		return compare(strings.TrimSuffix(value, "\n"), strings.ToLower(condition[1].text()), condition[2].text())
	}
	return either
}
