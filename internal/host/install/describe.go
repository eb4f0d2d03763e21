package install

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"squiggle/internal/fspath"
)

// Describe writes a line for each settings file, and for each set of our own files. full adds the changed lines and commands.
func (p *Plan) Describe(w io.Writer, full bool) {
	for i, c := range p.changes {
		if i == 0 || p.changes[i-1].host.Name != c.host.Name {
			fmt.Fprintln(w, c.host.Title)
		}
		sameSet := func(o change) bool { return c.whole && o.host.Name == c.host.Name && slices.Equal(o.parts, c.parts) }
		if slices.IndexFunc(p.changes[:i], sameSet) >= 0 {
			continue
		}
		verb, name := "add %s to %s", Show(c.path)
		if p.Remove || c.delete {
			verb = "remove %s from %s"
		}
		if _, err := os.Readlink(c.path); err == nil {
			name += " (a link to " + Show(c.real) + ")"
		}
		switch {
		case c.whole && fspath.Within(c.path, c.host.skillsPath(p.Project)):
			name = Show(c.host.skillsPath(p.Project))
		case c.commands != nil:
			name += ", with `" + c.host.Name + " mcp`"
		case c.delete:
			name += ", and delete it"
		case !c.exists:
			name += " (new)"
		}
		fmt.Fprintf(w, "  "+verb+"\n", strings.Join(c.parts, " and "), name)
		if full {
			c.detail(w)
		}
	}
	for _, note := range p.Notes {
		fmt.Fprintln(w, "note:", note)
	}
}

// detail gives no lines of context, since settings can hold keys.
func (c change) detail(w io.Writer) {
	for _, command := range c.commands {
		fmt.Fprintln(w, "    $", strings.Join(command, " "))
	}
	if c.commands != nil || c.whole {
		return
	}
	for line := range strings.Lines(string(diff.Diff("", []byte(c.text), "", []byte(c.after)))) {
		if strings.ContainsAny(line[:1], "+-") && line != "+++ \n" && line != "--- \n" {
			fmt.Fprintln(w, "    "+strings.TrimRight(line, "\r\n"))
		}
	}
}
