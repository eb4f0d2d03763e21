package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// An argument is one word of a command of PowerShell or cmd.
type argument struct {
	values []string
	flag   bool // it starts with a dash outside quotes
	block  *syntax.ProcSubst
}

func (a argument) text() string { return strings.Join(a.values, "\n") }

// noInput is that of a command which starts a pipeline.
var noInput = Stream{Text: Unknown, Absent: true}

func (s *shell) argument(word *syntax.Word) argument {
	if block, ok := word.Parts[0].(*syntax.ProcSubst); ok {
		return argument{values: []string{Unknown}, block: block}
	}
	stdin := s.stdin
	s.stdin = noInput
	defer func() { s.stdin = stdin }()
	_, flag := word.Parts[0].(*syntax.Lit)
	if _, list := word.Parts[0].(*syntax.DblQuoted); list {
		return argument{values: Lines(s.literal(word))}
	}
	return argument{values: []string{s.literal(word)}, flag: flag}
}

func flatten(args []argument) (words []string) {
	for _, a := range args {
		words = append(words, a.values...)
	}
	return words
}

// windowsCall follows a command or an operator of PowerShell or cmd.
func (s *shell) windowsCall(call *syntax.CallExpr) status {
	s.recall(s.stdin.Sources)
	var all []argument
	for _, word := range call.Args {
		all = append(all, s.argument(word))
	}
	word, args := s.dialect.slashed(cmp.Or(all[0].text(), Unknown)), all[1:]
	name := strings.TrimPrefix(strings.ToLower(word), "microsoft.powershell.management/")
	switch {
	case call.Args[0].Lit() == "each":
		s.each(args[0].text(), func(string) { s.block(args[1].block.Stmts) })
		return either
	case s.dialect == PowerShell && Among(name, "foreach-object foreach % .foreach()"):
		s.forEach(args)
		return either
	case s.dialect == PowerShell && Among(name, "where-object where ? .where()"):
		s.where(args)
		return either
	}
	for _, a := range all { // any other command is taken to run the blocks that it is given
		if a.block != nil {
			s.perhaps(func() { s.block(a.block.Stmts) })
		}
	}
	typeName, _, _ := strings.Cut(name, "::")
	switch f, isFunction := s.funcs[name]; {
	case call.Args[0].Lit() != "":
		return s.operate(name, args)
	case s.dialect == Cmd:
		return s.cmdCall(word, flatten(args))
	case isFunction:
		outer := s.arguments
		s.arguments = args
		s.set("$args", strings.Join(flatten(args), "\n"))
		delete(s.funcs, name) // a call of itself does nothing new
		s.invoke(f, []string{name})
		s.funcs[name], s.arguments = f, outer
	case cmdlets[name] != nil:
		return s.cmdletCall(name, args)
	case Among(typeName, quietCommands):
		s.print(Opaque)
	case Among(strings.TrimSuffix(name, ".exe"), "xcopy robocopy findstr where"):
		return s.cmdCall(word, flatten(args))
	case !Among(name, silentCommands) && all[0].block == nil:
		s.program(word, flatten(args))
	}
	return either
}

// program follows one whose name Windows finds in any case, and without its extension.
func (s *shell) program(word string, args []string) {
	dir, name := path.Split(word)
	lower := strings.ToLower(name)
	if ext := path.Ext(lower); Among(ext, ".exe .com") || dir == "" && Among(ext, ".cmd .bat") {
		name = strings.TrimSuffix(lower, ext)
	} else if dir == "" && !strings.Contains(name, "-") {
		name = lower
	}
	s.external(append([]string{dir + name}, args...), nil)
}

// A binding has the values of the parameters that a command was given.
type binding map[string][]string

func (b binding) text(name string) string          { return strings.Join(b[name], "\n") }
func (b binding) has(name string) bool             { return b.text(name) != "" && b.text(name) != "False" }
func (b binding) or(name, otherwise string) string { return cmp.Or(b.text(name), otherwise) }

// bind gives arguments to parameters, whose names may be shortened. It reports whether they read as a Unix program's instead.
func (c *cmdlet) bind(args []argument) (b binding, unix bool) {
	b = binding{}
	switches, positional := c.switches+" "+commonSwitches, strings.Fields(c.positional)
	for i := range positional {
		positional[i], _, _ = strings.Cut(positional[i], "=")
	}
	known := slices.Concat(positional[:min(len(positional), 1)], strings.Fields(switches), positional, strings.Fields(valuedParameters))
	var operands []argument
	for i := 0; i < len(args); i++ {
		if !args[i].flag || args[i].text() == "-" {
			operands = append(operands, args[i])
			continue
		}
		name, value, attached := strings.Cut(args[i].text()[1:], ":")
		name = fullName(strings.ToLower(name), known)
		switch isSwitch := Among(name, switches) || !slices.Contains(known, name) && parameterAliases[name] == ""; {
		case attached:
			b[name] = Lines(value)
		case isSwitch || i+1 == len(args):
			b[name] = []string{"--" + name}
			unix = unix || !Among(name, switches) && (len(name) <= 3 || name[0] == '-')
		default:
			i++
			b[cmp.Or(parameterAliases[name], name)] = append([]string{}, args[i].values...)
		}
	}
	free := slices.DeleteFunc(slices.Clone(positional), func(name string) bool {
		return b[name] != nil || name == "path" && b["literalpath"] != nil
	})
	for i, a := range operands {
		if len(free) > 0 {
			name := free[min(i, len(free)-1)]
			b[name] = append(append([]string{}, b[name]...), a.values...)
		}
	}
	return b, unix || len(operands) > len(free)
}

// fullName gives the parameter that a name stands for, or else the name.
func fullName(name string, known []string) string {
	if slices.Contains(known, name) {
		return name
	}
	if alias, ok := parameterAliases[name]; ok {
		return alias
	}
	if i := slices.IndexFunc(known, func(full string) bool { return strings.HasPrefix(full, name) }); i >= 0 {
		return known[i]
	}
	return name
}

func (s *shell) cmdletCall(name string, args []argument) status {
	c := cmdlets[name]
	b, unix := c.bind(args)
	if unix && Among(name, unixNames) {
		s.external(append([]string{name}, s.globbed(flatten(args))...), nil)
		return either
	}
	if b.has("whatif") {
		return either
	}
	switch takesInput := strings.Contains(c.positional, "value") || Among(name, "tee-object tee"); {
	case b["value"] != nil:
		s.stdin = streamOf(b["value"])
	case b["path"] != nil || b["literalpath"] != nil || s.stdin.Absent || takesInput:
	case strings.HasPrefix(c.positional, "pattern"):
		if files := s.stdin.Files; files != nil {
			b["literalpath"], b["include"] = slices.Concat(files.operands, grepOptions(b["include"], b["exclude"])), nil
			b["exclude"] = nil
		}
	default:
		b["literalpath"] = append([]string{}, Lines(s.stdin.Text)...)
	}
	for spec := range strings.FieldsSeq(c.positional) {
		if name, value, _ := strings.Cut(spec, "="); value != "" && b[name] == nil && (name != "path" || b["literalpath"] == nil) {
			b[name] = []string{value}
		}
	}
	for name, values := range b {
		if strings.HasSuffix(name, "path") || Among(name, "destination outfile infile name newname workingdirectory") {
			b[name] = s.slashed(values)
		}
	}
	if c.act != nil {
		c.act(s, b)
		return either
	}
	paths := s.paths(b)
	if len(paths) == 0 && (b["path"] != nil || b["literalpath"] != nil) {
		return either
	}
	return s.translate(c, append([]string{strings.Fields(c.names)[0]}, flatten(args)...), paths, b)
}

var cmdSwitchToken = token(`((/-?[a-z])+|/(mir|purge|move?|n[fdj][lhs]|x[df]|mt|np))(:.*)?$`)

func (s *shell) cmdCall(word string, args []string) status {
	name := strings.TrimSuffix(strings.ToLower(word), ".exe")
	if i := strings.IndexAny(name, "./"); i > 0 && Among(name[:i], "echo cd rd rmdir del dir") { // as in "cd.."
		name, args = name[:i], append([]string{name[i:]}, args...)
	}
	isOption := func(arg string) bool { return arg == "" || arg == "/wait" || cmdSwitchToken().MatchString(arg) }
	c := cmdCommands[name]
	switch i := slices.IndexFunc(args, func(arg string) bool { return !isOption(arg) }); {
	case Among(name, "call start") && i >= 0:
		defer s.nest()()
		return s.cmdCall(s.dialect.slashed(args[i]), args[i+1:])
	case c == nil:
		s.program(word, args)
		return either
	}
	b, paths := binding{}, []string(nil)
	for _, arg := range args {
		switch names, value, _ := strings.Cut(arg, ":"); {
		case arg != "" && isOption(arg):
			for name := range strings.SplitSeq(strings.ToLower(names), "/") {
				b[name] = []string{cmp.Or(value, "True")}
			}
		case strings.EqualFold(arg, "nul"):
			paths = append(paths, "/dev/null")
		default:
			paths = append(paths, s.dialect.slashed(strings.Replace(arg, "*.*", "*", 1)))
		}
	}
	if c.positional == "" {
		paths = s.globbed(paths)
	}
	if c.act != nil {
		c.act(s, binding{"path": paths})
		return either
	}
	return s.translate(c, append([]string{name}, args...), paths, b)
}

// translator returns a shell for a cmdlet's Bash. It splits no words, and matches patterns as Windows does.
func (s *shell) translator(written []string) *shell {
	t := *s
	t.dialect, t.written, t.funcs, t.options = Bash, written, nil, map[string]bool{"dotglob": true, "nocaseglob": true}
	t.vars = map[string]expand.Variable{"IFS": scalar(""), "TMPDIR": s.Get("TMPDIR")}
	return &t
}

func (s *shell) translate(c *cmdlet, written, paths []string, b binding) status {
	t := s.translator(written)
	t.params = paths
	for name := range b {
		if b.has(name) {
			t.set(name, strings.Replace(b.text(name), "True", "--"+name, 1))
		}
	}
	p := parse(Bash, c.bash)
	t.text = p.text
	st := t.block(p.stmts)
	s.dir, s.oldDir, s.dirs = t.dir, t.oldDir, t.dirs
	return st
}
