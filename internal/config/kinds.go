package config

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2/unstable"

	"squiggle/internal/agent/guard"
	"squiggle/internal/checkers/rules"
	"squiggle/internal/verify"
)

func (f *file) readRule(t table) {
	e := f.newEntry(t, "id", "paths", "pattern", "forbid_import", "message", "help")
	r := rules.Rule{ID: e.text("id"), Paths: e.paths(true), ForbidImport: e.text("forbid_import"), Message: e.text("message"),
		Help: e.text("help")}
	if re := e.pattern(); re != nil {
		r.Pattern = re.String()
	}
	if !doublestar.ValidatePattern(r.ForbidImport) {
		e.reject("forbid_import", "is not a valid glob")
	}
	if err := r.Validate(); err != nil {
		e.require(false, err.Error())
	}
	if !e.dropped {
		f.rules = append(f.rules, r)
	}
}

var formats = []string{"gnu", "sarif"}

func (f *file) readChecker(t table) {
	e := f.newEntry(t, "name", "paths", "command", "format", "pattern")
	c := Checker{Name: e.text("name"), Paths: e.paths(false), Format: e.text("format")}
	switch re := e.pattern(); {
	case re != nil && c.Format != "" && c.Format != "regex":
		e.reject("format", "cannot be given together with pattern")
	case re != nil && !locates(re):
		e.reject("pattern", "needs the groups (?P<path>...), (?P<line>...) and (?P<message>...)")
	case re != nil:
		c.Format, c.Pattern = "", re.String()
	case c.Format == "":
		c.Format = formats[0]
	case !slices.Contains(formats, c.Format):
		e.reject("format", fmt.Sprintf("%q is unknown; %s", c.Format, suggest(c.Format, formats)))
	}
	c.Command = e.command()
	f.checkers = keep(e, f.checkers, c, c.Paths)
}

// locates reports whether a pattern has the groups that make a line of output a diagnostic.
func locates(re *regexp.Regexp) bool {
	has := func(group string) bool { return re.SubexpIndex(group) >= 0 }
	return (has("path") || has("file")) && has("line") && has("message")
}

func (f *file) readServer(t table) {
	e := f.newEntry(t, "name", "language", "paths", "roots", "command")
	s := Server{Name: e.text("name"), Language: e.text("language"), Paths: e.paths(false), Roots: e.list("roots"), Command: e.command()}
	s.Language = cmp.Or(s.Language, s.Name)
	f.servers = keep(e, f.servers, s, s.Paths)
}

func (f *file) readVerify(t table) {
	e := f.newEntry(t, "name", "paths", "command", "dir", "timeout", "network", "report")
	v := Verify{Command: verify.Command{Name: e.text("name"), Argv: e.command(), Report: e.text("report")}, Paths: e.paths(true)}
	if !slices.ContainsFunc(v.Paths, func(glob string) bool { return !strings.HasPrefix(glob, "!") }) {
		v.Paths = append(v.Paths, "**")
	}
	if dir := path.Clean(cmp.Or(e.text("dir"), ".")); !filepath.IsLocal(dir) {
		e.reject("dir", "must be a folder of the workspace")
	} else if dir != "." {
		v.Dir = dir
	}
	if !doublestar.ValidatePattern(v.Report) {
		e.reject("report", "is not a valid glob")
	}
	if field, given := e.fields["network"]; given {
		v.Network = f.boolean(field, false)
	}
	if field, given := e.fields["timeout"]; given {
		v.Timeout = f.timeout(field)
	}
	f.verify = keep(e, f.verify, v, v.Paths)
}

// timeout reads a duration, or a number of seconds.
func (f *file) timeout(field field) time.Duration {
	if field.Kind == unstable.Integer {
		field.Text += "s"
	}
	d, err := time.ParseDuration(field.Text)
	if err != nil || d <= 0 || d > verify.MaxTime {
		f.reportf(field.Line, `timeout is left out, because it must be a time such as "90s" or "5m", of at most %d minutes`,
			verify.MaxTime/time.Minute)
		return 0
	}
	return d
}

func (f *file) readCommandRule(t table) {
	e := f.newEntry(t, "id", "match", "statement", "unless", "unless_test", "decision", "reason")
	r := guard.Rule{ID: e.text("id"), Match: e.list("match"), Statement: e.list("statement"),
		Unless: e.list("unless"), UnlessTest: guard.TestScope(e.text("unless_test")),
		Decision: guard.Decision(cmp.Or(e.text("decision"), string(guard.Deny))), Reason: e.text("reason")}
	if err := r.Validate(); err != nil {
		e.require(false, err.Error())
	}
	if !e.dropped {
		f.guard.Commands = append(f.guard.Commands, r)
	}
}

// keep adds an entry with a command to those of its file, if it is complete and its name is free.
func keep[T runnable[T]](e *entry, list []T, item T, paths []string) []T {
	name := item.grant().Name
	e.require(name != "", "it has no name")
	e.require(len(paths) > 0, `it has no paths, such as ["**/*.sql"]`)
	e.require(!slices.ContainsFunc(list, func(other T) bool { return other.grant().Name == name }),
		fmt.Sprintf("an earlier one is also named %q", name))
	if e.dropped {
		return list
	}
	return append(list, item)
}
