package shell

import (
	"maps"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func (s *shell) call(call *syntax.CallExpr) status {
	if s.dialect != Bash {
		return s.windowsCall(call)
	}
	s.deleting = len(call.Args) > 0 && call.Args[0].Lit() == "rm"
	args := s.fields(call.Args...)
	s.deleting = false
	if len(args) > 0 && len(call.Assigns) > 0 {
		outer := maps.Clone(s.vars)
		defer func() {
			for _, a := range call.Assigns {
				if a.Name != nil {
					s.restore(a.Name.Value, outer)
				}
			}
		}()
	}
	for _, a := range call.Assigns {
		s.assign(a)
	}
	if len(args) == 0 {
		return either
	}
	if f, ok := s.funcs[args[0]]; ok {
		return s.invoke(f, args)
	}
	for len(args) > 1 && (args[0] == "builtin" || args[0] == "command") && !strings.HasPrefix(args[1], "-") {
		args = args[1:]
	}
	if st, ok := s.builtin(args[0], args[1:]); ok {
		return st
	}
	if s.written != nil {
		s.external(args, [][]string{s.written})
	} else {
		s.external(args, nil)
	}
	return either
}

func (s *shell) restore(name string, outer map[string]expand.Variable) {
	if v, ok := outer[name]; ok {
		s.vars[name] = v
	} else {
		delete(s.vars, name)
	}
}

func (s *shell) invoke(f function, args []string) status {
	text, params := s.text, s.params
	s.text, s.params = f.text, args[1:]
	s.perhaps(func() { s.block([]*syntax.Stmt{f.body}) })
	s.text, s.params = text, params
	return either
}

// builtin follows the commands that change or ask about the shell itself.
func (s *shell) builtin(name string, args []string) (st status, ok bool) {
	switch name {
	case ":", "true":
		return succeeds, true
	case "false":
		return fails, true
	case "exit", "return":
		s.left = true
	case "break", "continue":
		s.left = s.unsure // the round of a loop ends where it began
	case "cd", "pushd", "popd":
		return s.cd(name, Parse(args, "").Operands), true
	case "[":
		return s.test(args[:max(len(args)-1, 0)]), true
	case "test":
		return s.test(args), true
	case "eval":
		return s.script(strings.Join(args, " ")), true
	case "trap":
		if operands := Parse(args, "").Operands; len(operands) > 1 {
			s.fork().script(operands[0])
		}
	case "read":
		s.read(args)
	case "mapfile", "readarray":
		for _, name := range Parse(args, "-d -n -O -s -u").Operands {
			s.vars[name] = list(Lines(s.stdin.Text))
		}
	case "unset":
		for _, name := range args {
			s.vars[name] = expand.Variable{}
		}
	case "shift":
		if len(s.params) > 0 && Known(s.params[0]) {
			s.params = s.params[1:]
		}
	case "set":
		s.setOptions(args)
	case "shopt":
		for _, option := range args {
			s.options[option] = slices.Contains(args, "-s")
		}
	default:
		return either, false
	}
	return either, true
}

func (s *shell) setOptions(args []string) {
	for i, arg := range args {
		switch {
		case arg == "--":
			s.params = args[i+1:]
			return
		case arg == "errexit" && i > 0:
			s.options[arg] = strings.HasPrefix(args[i-1], "-")
		case strings.IndexAny(arg, "-+") == 0 && strings.Contains(arg, "e"):
			s.options["errexit"] = arg[0] == '-'
		}
	}
}

// cd fails, and stays where it is, if the folder is missing and nothing before it can have made it.
func (s *shell) cd(name string, args []string) status {
	var dir string
	switch {
	case name == "popd" && len(s.dirs) > 0:
		dir, s.dirs = s.dirs[len(s.dirs)-1], s.dirs[:len(s.dirs)-1]
	case name != "cd" && len(args) == 0:
		dir = Unknown
	case len(args) == 0:
		dir = s.Get("HOME").String()
	case args[0] == "-":
		dir = s.oldDir
	default:
		dir = s.within(args[0])
	}
	st := s.fileTest("-d", dir)
	if st == fails {
		return fails
	}
	if name == "pushd" {
		s.dirs = append(slices.Clip(s.dirs), s.dir)
	}
	s.spend(len(dir) + len(s.dirs))
	s.oldDir, s.dir = s.dir, dir
	return st
}

func (s *shell) test(args []string) status {
	switch {
	case len(args) > 1 && len(args) <= 4 && args[0] == "!":
		return s.test(args[1:]).not()
	case len(args) == 2 && (args[0] == "-n" || args[0] == "-z") && Known(args[1]):
		return statusOf(args[1] == "" == (args[0] == "-z"))
	case len(args) == 2:
		return s.fileTest(args[0], args[1])
	case len(args) == 3 && Among(args[1], "= == !=") && Known(args[0]+args[2]) && !strings.ContainsAny(args[2], "*?[("):
		return statusOf(args[0] == args[2] == (args[1] != "!="))
	}
	return either
}

func (s *shell) fileTest(op, name string) status {
	path := join(s.dir, name)
	if !Known(path) || op != "-e" && op != "-f" && op != "-d" {
		return either
	}
	info, err := os.Stat(path)
	switch {
	case err == nil:
		return statusOf(name != "" && (op == "-e" || info.IsDir() == (op == "-d")))
	case s.changed:
		return either
	}
	return fails
}

func (s *shell) testExpr(expr syntax.TestExpr) status {
	switch expr := expr.(type) {
	case *syntax.UnaryTest:
		if expr.Op == syntax.TsNot {
			return s.testExpr(expr.X).not()
		}
		if word, ok := expr.X.(*syntax.Word); ok {
			return s.test([]string{expr.Op.String(), s.literal(word)})
		}
	case *syntax.BinaryTest:
		x, isWord := expr.X.(*syntax.Word)
		if y, ok := expr.Y.(*syntax.Word); ok && isWord {
			return s.test([]string{s.literal(x), expr.Op.String(), s.literal(y)})
		}
	}
	s.substitutions(expr)
	return either
}
