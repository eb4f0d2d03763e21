package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A wrapper is a program that runs the rest of its words.
type wrapper struct {
	verb   string // the subcommands that do so, if it has any
	valued string // its options that take a value
	skip   int    // operands before the command
	chdir  string // options that name the command's folder
	script string // options whose value is a command line
	idle   string // options with which it runs nothing
}

var wrappers = map[string]wrapper{
	"sudo":       {valued: "-u -g -h -p -C -D -R -T -U --user --group --chdir", chdir: "-D --chdir", idle: "-l -v -K"},
	"doas":       {valued: "-u -C"},
	"env":        {valued: "-u -C -S --unset --chdir --split-string", chdir: "-C --chdir", script: "-S --split-string"},
	"timeout":    {valued: "-k -s --kill-after --signal", skip: 1},
	"nice":       {valued: "-n --adjustment"},
	"ionice":     {valued: "-c -n"},
	"stdbuf":     {valued: "-i -o -e"},
	"time":       {valued: "-f -o --format --output"},
	"exec":       {valued: "-a"},
	"command":    {idle: "-v -V"},
	"flock":      {valued: "-w -E --timeout", skip: 1},
	"taskset":    {skip: 1},
	"caffeinate": {valued: "-t -w"},
	"npx":        {valued: "-p -c --package --call", script: "-c --call"},
	"uv":         {verb: "run", valued: "-p --python --with --group --extra --directory --project --env-file", chdir: "--directory"},
	"poetry":     {verb: "run"},
	"pipenv":     {verb: "run"},
	"bundle":     {verb: "exec"},
	"npm":        {verb: "exec"},
	"pnpm":       {verb: "exec dlx"},
	"yarn":       {verb: "exec dlx"},
	"pdm":        {verb: "run"},
	"hatch":      {verb: "run"},
	"rye":        {verb: "run"},
	"pipx":       {verb: "run", valued: "--spec"},
	"conda":      {verb: "run", valued: "-n -p --name --prefix --cwd", chdir: "--cwd"},
	"dotenv":     {valued: "-e -f -v"},
	"dotenvx":    {verb: "run", valued: "-e -f --env --env-file"},
	"doppler":    {verb: "run", valued: "-p -c --project --config"},
	"railway":    {verb: "run", valued: "-s -e --service --environment"},
	"op":         {verb: "run", valued: "--env-file"},
	"aws-vault":  {verb: "exec", skip: 1},
	"direnv":     {verb: "exec", skip: 1},

	"wsl":   {valued: "-d -u --distribution --user --cd", chdir: "--cd"},
	"gsudo": {valued: "-u -i --user --integrity"},

	"nohup": {}, "setsid": {}, "busybox": {}, "chronic": {}, "unbuffer": {}, "noglob": {}, "bunx": {}, "uvx": {}, "shx": {},
	"cross-env": {}, "pnpx": {},
}

const (
	shells = "sh bash zsh dash ksh ash"
	// These make no files, so what is missing before them is missing after them.
	makeNoFiles = "echo printf pwd ls cat head tail grep rg wc dirname basename which date sleep rm"
	// Package managers run these with no verb.
	packaged = "rimraf del-cli shx dotenv cross-env"
	// Homebrew installs GNU's tools under these names.
	gnuNames = "grm gmv gcp gsed gfind gxargs gtimeout ggrep gawk gtar"
)

// Program gives the bare name of the program that a word runs.
func Program(word string) string {
	name := strings.TrimSuffix(path.Base(word), ".exe")
	if Among(name, gnuNames) {
		return name[1:]
	}
	if strings.HasPrefix(name, "python3.") {
		return "python3"
	}
	if bare, _, _ := strings.Cut(name, "@"); bare != "" { // as npx takes a version
		return bare
	}
	return name
}

// external follows a program, through its wrappers. forms are the words of those passed so far.
func (s *shell) external(args []string, forms [][]string) {
	if len(args) == 0 {
		return
	}
	forms = append(slices.Clip(forms), args)
	name := Program(args[0])
	if w, ok := wrappers[name]; ok && s.fork().unwrap(w, args[1:], forms) {
		return
	}
	c := s.place()
	c.Args, c.Forms = append([]string{name}, args[1:]...), forms
	out := s.host.Run(c)
	switch dialect, text, dir := c.handedOver(); {
	case dialect != Bash:
		s.print(c.Script(dialect, s.within(dialect.slashed(dir)), text, nil))
	case Among(name, shells) || name == "su":
		s.subshell(c, out)
	case name == "xargs":
		s.xargs(c)
	case name == "watch":
		c.Script(Bash, s.dir, strings.Join(ParseLeading(args[1:], "-n --interval").Operands, " "), nil)
	default:
		s.print(out)
	}
	s.changed = s.changed || !Among(name, makeNoFiles)
}

// unwrap reports false if the wrapper runs no command.
func (s *shell) unwrap(w wrapper, args []string, forms [][]string) bool {
	defer s.nest()()
	if w.verb != "" && (len(args) == 0 || !Among(args[0], packaged)) {
		if len(args) == 0 || !Among(args[0], w.verb) {
			return false
		}
		args = args[1:]
	}
	o := ParseLeading(args, w.valued)
	rest := o.From(w.skip)
	for len(rest) > 0 && (rest[0] == "-" || rest[0] == "--" || strings.Index(rest[0], "=") > 0) {
		name, value, _ := strings.Cut(rest[0], "=")
		s.set(name, value)
		rest = rest[1:]
	}
	if o.Has(w.chdir) {
		s.dir = s.within(o.Value(w.chdir))
	}
	switch {
	case o.Has(w.script):
		s.script(strings.Join(append(o.Values(w.script), rest...), " "))
	case len(rest) == 0 || o.Has(w.idle):
		return false
	case rest[0] == "-c": // as flock takes it
		s.external(append([]string{"sh"}, rest...), forms)
	default:
		s.external(rest, forms)
	}
	return true
}

// subshell follows a shell that is given its script as a word or on its input.
func (s *shell) subshell(c *Command, out Stream) {
	o := ParseLeading(c.Args[1:], "-o -O --rcfile --init-file")
	child := s.fork()
	child.options["errexit"] = o.Has("-e")
	switch {
	case c.Args[0] == "su":
		child.script(Parse(c.Args[1:], "-c --command").Value("-c --command"))
	case o.Has("-n"):
	case o.Has("-c"):
		child.params = o.From(2)
		child.set("0", cmp.Or(o.Operand(1), "sh"))
		child.script(o.Operand(0))
	case len(o.Operands) == 0 || o.Has("-s") || o.Operand(0) == "-":
		child.params, child.stdin = o.Operands, Opaque
		child.script(c.Stdin.Text)
	default:
		s.print(out)
	}
}

func (s *shell) xargs(c *Command) {
	o := ParseLeading(c.Args[1:], "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-lines")
	input, command := c.Stdin.Text, o.Operands
	if o.Has("-a --arg-file") {
		input = Unknown
	}
	if len(command) == 0 {
		command = []string{"echo"}
	}
	items := Lines(input)
	if !o.Has("-I -J -i --replace") {
		if !o.Has("-0 --null -d --delimiter") && !strings.Contains(input, "\x00") {
			items = strings.Fields(input)
		}
		if len(items) > 0 {
			s.print(c.Spawn(s.dir, slices.Concat(command, items)))
		}
		return
	}
	hole := cmp.Or(o.Value("-I -J -i --replace"), "{}")
	s.rounds(items, func(item string) { s.print(c.Spawn(s.dir, c.Fill(command, hole, item))) })
}

// Fill returns words with each hole replaced by an item, as xargs and find do.
func (c *Command) Fill(words []string, hole, item string) []string {
	filled := make([]string, len(words))
	for i, word := range words {
		c.shell.spend(len(word) + strings.Count(word, hole)*len(item))
		filled[i] = strings.ReplaceAll(word, hole, item)
	}
	return filled
}

const (
	// launchers run a script, a module or a package's program that their first operand names.
	launchers = "python python3 py php ruby node tsx ts-node deno bun npm pnpm yarn go sail spring"
	// launcherVerbs and launcherOptions may come before it. Each of those options takes a value.
	launcherVerbs   = "exec dlx x run tool"
	launcherOptions = "-C -F -W -X --filter --dir --cwd --prefix --workspace --require --import --loader --env-file -tags"
)

// Launched returns the words from the program that a launcher starts, as `manage.py flush`, or nil.
func Launched(args []string) []string {
	name := Program(args[0])
	if !Among(name, launchers) {
		return nil
	}
	valued := launcherOptions + map[string]string{"node": " -r", "ts-node": " -r", "npm": " -w", "php": " -d"}[name]
	args = ParseLeading(args[1:], valued).Operands
	if len(args) > 2 && args[0] == "workspace" {
		args = args[2:]
	}
	if len(args) > 0 && Among(args[0], launcherVerbs) {
		args = ParseLeading(args[1:], valued).Operands
	} else if name == "go" || name == "npm" {
		return nil
	}
	return args
}
