package config

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"squiggle/internal/agent/guard"
	"squiggle/internal/checkers/rules"
	"squiggle/internal/verify"
)

func (f *file) readRule(t table) {
	e := f.newEntry(t, "id", "paths", "pattern", "forbid_import", "message", "help")
	r := rules.Rule{ID: e.text("id"), Paths: e.paths(), Message: e.text("message"), Help: e.text("help"),
		Pattern: e.expression("pattern"), ForbidImport: e.glob("forbid_import")}
	if e.stands(r.Validate()) {
		f.rules = append(f.rules, r)
	}
}

func (f *file) readVerify(t table) {
	e := f.newEntry(t, "name", "paths", "command", "dir", "timeout", "network", "report")
	v := Verify{Command: verify.Command{Name: e.text("name"), Argv: e.command(), Report: e.glob("report")}, Paths: e.paths()}
	if !includesAny(v.Paths) {
		v.Paths = append(v.Paths, "**")
	}
	if dir := path.Clean(cmp.Or(e.text("dir"), ".")); !filepath.IsLocal(dir) {
		e.reject("dir", "must be a folder of the workspace")
	} else if dir != "." {
		v.Dir = dir
	}
	v.Network = e.flag("network")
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
	if e.stands(r.Validate()) {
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

// A runnable is an entry that holds a command.
type runnable[T any] interface {
	grant() Grant
	trusted() T
}

func (c Checker) grant() Grant     { return toolGrant("checker", c.Tool, "version_argument", c.Version) }
func (c Checker) trusted() Checker { c.Trusted = true; return c }
func (s Server) grant() Grant {
	return toolGrant("server", s.Tool, "options", s.Options, "settings", s.Settings)
}
func (s Server) trusted() Server { s.Trusted = true; return s }
func (v Verify) trusted() Verify { v.Trusted, v.Approved = true, true; return v }
func (v Verify) grant() Grant {
	return Grant{Kind: "verify", Name: v.Name, Argv: v.Argv, Network: v.Network}
}

// layer lays a project's entries over the user's. One takes the place of its
// namesake only once it is trusted, or else it could turn that one off.
func layer[T runnable[T]](user, project []T, trust record) (list []T) {
	for _, entry := range user {
		list = append(list, entry.trusted())
	}
	for _, entry := range project {
		approved := trust.allows(entry.grant())
		if approved {
			entry = entry.trusted()
		}
		if i := slices.IndexFunc(list, func(other T) bool { return other.grant().Name == entry.grant().Name }); i < 0 {
			list = append(list, entry)
		} else if approved {
			list[i] = entry
		}
	}
	return list
}
