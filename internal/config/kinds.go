package config

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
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
	if re := e.pattern("pattern"); re != nil {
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
