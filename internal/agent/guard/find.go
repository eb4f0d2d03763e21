package guard

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/access"
	"squiggle/internal/shell"
)

// find walks its folders only if what it finds is destroyed, or may be secret.
func (j *judge) find(c *shell.Command, _ shell.Options) shell.Stream {
	return j.findWith(c, c.Args[1:])
}

func (j *judge) findWith(c *shell.Command, args []string) shell.Stream {
	for len(args) > 0 && shell.Among(args[0], "-H -L -P -E -x") {
		args = args[1:]
	}
	n := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	if n < 0 {
		n = len(args)
	}
	starts, q := args[:n], parseQuery(args[n:])
	if n == 0 {
		starts = []string{"."}
	}
	walks := j.needsOutput() || slices.ContainsFunc(q.names, func(glob string) bool {
		name := strings.ReplaceAll(glob, "*", "")
		return access.MayBeSecret(name) || j.policy.NameMarks(filepath.Join(j.root, name)).Secret != nil
	}) || q.unnamed && slices.ContainsFunc(q.actions, func(a *action) bool {
		return len(a.command) > 0 && shell.Among(a.command[0], "cat head tail")
	})
	for _, start := range starts {
		if !walks || !shell.Known(c.Path(start)) || !j.search(q, c.Path(start), start) {
			q.guess()
		}
	}
	var out strings.Builder
	for _, a := range q.actions {
		out.WriteString(j.perform(c, a))
	}
	return shell.Stream{Text: out.String()}
}

// search gives each action of a query its files, and reports whether it saw them all.
func (j *judge) search(q *query, path, start string) bool {
	top := entry(path)
	return j.walk(top, func(path string, d fs.DirEntry) error {
		if j.shortOfTime() {
			return shell.ErrWork
		}
		rest := filepath.ToSlash(strings.TrimSuffix(path[len(strings.TrimSuffix(top, "/")):], "/"))
		f := &found{path: path, name: start, entry: d}
		if rest != "" {
			f.name = strings.TrimSuffix(start, "/") + rest
		}
		depth := strings.Count(rest, "/")
		if depth >= q.minDepth {
			q.test(f)
		}
		if d.IsDir() && (f.pruned || depth >= q.maxDepth || isArtifact(d.Name(), false)) {
			return fs.SkipDir
		}
		return nil
	})
}

// maxSpawns bounds the commands that are followed one for each file. Past it, they get all files at once.
const maxSpawns = 200

// perform follows an action on its files, and returns what it prints.
func (j *judge) perform(c *shell.Command, a *action) (printed string) {
	hole := slices.Index(a.command, "{}")
	switch {
	case a.kind == "-delete":
		for _, name := range a.files {
			j.remove(c, name, !shell.Known(name))
		}
	case len(a.command) == 0:
		return lines(a.files).Text
	case len(a.files) == 0:
	case hole >= 0 && (a.batch || len(a.files) > maxSpawns):
		return c.Spawn(c.Dir, slices.Concat(a.command[:hole], a.files, a.command[hole+1:])).Text
	default:
		var out strings.Builder
		for _, name := range a.files {
			dir := c.Dir
			if a.kind == "-execdir" {
				dir, name = filepath.Dir(c.Path(name)), "./"+filepath.Base(name)
			}
			out.WriteString(c.Spawn(dir, c.Fill(a.command, "{}", name)).Text)
		}
		return out.String()
	}
	return ""
}

// fd is followed as the find that takes at least the same files.
func (j *judge) fd(c *shell.Command, _ shell.Options) shell.Stream {
	args, command := c.Args[1:], []string(nil)
	if i := slices.IndexFunc(args, func(arg string) bool { return shell.Among(arg, "-x -X --exec --exec-batch") }); i >= 0 {
		args, command = args[:i], args[i+1:]
		if !slices.Contains(command, "{}") {
			command = append(slices.Clip(command), "{}")
		}
		command = slices.Concat([]string{"-exec"}, command, []string{"+"})
	}
	o := shell.Parse(args, "-e -t -d -E --extension --type --max-depth --exclude")
	test := []string{"-mindepth", "1", "-iregex", ".*(" + o.Operand(0) + ")[^/]*"}
	if o.Has("-g --glob") {
		test = []string{"-iname", o.Operand(0)}
	}
	if extensions := o.Values("-e --extension"); len(extensions) > 0 {
		test = append(test, "-iregex", `.*\.(`+strings.Join(extensions, "|")+")")
	}
	if !o.Has("-H -u --hidden") {
		test = append(test, "!", "-path", "*/.*")
	}
	return j.findWith(c, slices.Concat(o.From(1), test, command))
}
