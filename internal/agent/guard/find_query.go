package guard

import (
	"io/fs"
	"math"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/pattern"

	"squiggle/internal/shell"
)

// A query is find's expression. A test that is not understood is taken to pass, also under "!".
type query struct {
	test               test
	actions            []*action
	names              []string // the patterns of -name
	unnamed            bool     // it may act on files with other names
	minDepth, maxDepth int

	args    []string // not yet parsed
	depth   int
	negated bool
}

type test func(*found) bool

type found struct {
	path, name string // the real path, and the one that find prints
	entry      fs.DirEntry
	pruned     bool
}

type action struct {
	kind    string
	command []string
	batch   bool
	files   []string
}

func parseQuery(args []string) *query {
	q := &query{args: args, maxDepth: math.MaxInt}
	q.test = q.either()
	if len(q.actions) == 0 {
		chosen, prints := q.test, q.act(&action{kind: "-print"})
		q.test = func(f *found) bool { return chosen(f) && prints(f) }
	}
	return q
}

// guess gives each action a name for what would be found under a folder that is not walked.
func (q *query) guess() {
	names := []string{shell.Unknown}
	if !q.unnamed && !slices.ContainsFunc(q.names, func(name string) bool { return !isArtifact(name, false) }) {
		names = q.names
	}
	for _, a := range q.actions {
		for _, name := range names {
			a.files = append(a.files, shell.Unknown+"/"+name)
		}
	}
}

func (q *query) next() (arg string) {
	if len(q.args) > 0 {
		arg, q.args = q.args[0], q.args[1:]
	}
	return arg
}

func (q *query) at(names string) bool { return len(q.args) > 0 && shell.Among(q.args[0], names) }

func (q *query) either() test {
	var tests []test
	for more := true; more; more = q.at("-o -or ,") && q.next() != "" {
		before := len(q.names)
		tests = append(tests, q.all())
		q.unnamed = q.unnamed || len(q.names) == before
	}
	return func(f *found) bool { return slices.ContainsFunc(tests, func(t test) bool { return t(f) }) }
}

func (q *query) all() test {
	var tests []test
	for len(q.args) > 0 && !q.at("-o -or , )") {
		tests = append(tests, q.primary())
	}
	return func(f *found) bool { return !slices.ContainsFunc(tests, func(t test) bool { return !t(f) }) }
}

func always(result bool) test { return func(*found) bool { return result } }

func (q *query) primary() test {
	q.depth++
	if q.depth > shell.MaxDepth {
		return always(q.next() != "")
	}
	defer func() { q.depth-- }()
	switch arg := q.next(); arg {
	case "(":
		defer q.next()
		return q.either()
	case "!", "-not":
		q.negated = !q.negated
		t := q.primary()
		q.negated = !q.negated
		return func(f *found) bool { return !t(f) }
	case "-prune":
		return func(f *found) bool { f.pruned = true; return true }
	case "-maxdepth":
		q.maxDepth, _ = strconv.Atoi(q.next()) // find refuses what is no number
	case "-mindepth":
		q.minDepth, _ = strconv.Atoi(q.next())
	case "-delete", "-print", "-print0":
		return q.act(&action{kind: arg})
	case "-exec", "-execdir", "-ok", "-okdir":
		a := &action{kind: arg}
		for len(q.args) > 0 && !q.at(";") && (!q.at("+") || !slices.Contains(a.command, "{}")) {
			a.command = append(a.command, q.next())
		}
		a.batch = q.next() == "+"
		return q.act(a)
	default:
		if t := q.property(arg); t != nil {
			return t
		}
	}
	return always(!q.negated)
}

func (q *query) act(a *action) test {
	q.actions, q.unnamed = append(q.actions, a), q.unnamed || len(q.names) == 0
	return func(f *found) bool {
		a.files = append(a.files, f.name)
		return true
	}
}

// property returns the test of a file's name, kind or age, or nil.
func (q *query) property(arg string) test {
	if arg == "-empty" {
		return isEmpty
	}
	if len(q.args) == 0 || q.at("( ) !") || strings.HasPrefix(q.args[0], "-") && !strings.HasSuffix(arg, "time") &&
		!shell.Among(arg, "-mmin -size -perm") ||
		shell.Among(arg, "-a -and -depth -xdev -true") {
		return nil
	}
	value, mode := q.next(), pattern.Mode(0)
	if strings.HasPrefix(arg, "-i") {
		mode = pattern.NoGlobCase
	}
	switch arg {
	case "-name", "-iname":
		if !q.negated {
			q.names = append(q.names, value)
		}
		return matching(globExpr(value, mode), path.Base)
	case "-path", "-ipath", "-wholename":
		return matching(globExpr(value, mode), strings.Clone)
	case "-regex", "-iregex":
		re, _ := regexp.Compile("(?i)^(?:" + strings.NewReplacer(`\|`, "|", `\(`, "(", `\)`, ")").Replace(value) + ")$")
		return matching(re, strings.Clone)
	case "-type":
		kinds := map[fs.FileMode]string{0: "f", fs.ModeDir: "d", fs.ModeSymlink: "l"}
		return func(f *found) bool { return slices.Contains(strings.Split(value, ","), kinds[f.entry.Type()]) }
	case "-mtime":
		return aged(value, 24*time.Hour)
	case "-mmin":
		return aged(value, time.Minute)
	}
	return nil
}

func matching(re *regexp.Regexp, part func(string) string) test {
	if re == nil {
		return nil
	}
	return func(f *found) bool { return re.MatchString(part(f.name)) }
}

func isEmpty(f *found) bool {
	if f.entry.IsDir() {
		entries, err := os.ReadDir(f.path)
		return err == nil && len(entries) == 0
	}
	info, err := f.entry.Info()
	return err == nil && info.Size() == 0
}

func aged(value string, unit time.Duration) test {
	n, err := strconv.Atoi(strings.TrimLeft(value, "+-"))
	if err != nil {
		return nil
	}
	return func(f *found) bool {
		info, err := f.entry.Info()
		if err != nil {
			return false
		}
		age := int(time.Since(info.ModTime()) / unit)
		return value[0] == '+' && age > n || value[0] == '-' && age < n || value[0] > '-' && age == n
	}
}
