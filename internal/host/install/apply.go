package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"squiggle/internal/fspath"
	"squiggle/internal/host/manifest"
	"squiggle/internal/message"
	"squiggle/internal/words"
	"squiggle/internal/workspace/atomicwrite"
)

// Apply makes the changes. It gives the folder with the settings as they were, if any were replaced.
func (p *Plan) Apply(ctx context.Context) (backups string, err error) {
	writer, notes, err := atomicwrite.Open(fspath.State())
	if err == nil && len(notes) > 0 {
		err = errors.New(strings.Join(notes, "; "))
	}
	if err != nil {
		return "", fmt.Errorf("the state folder %s cannot be used: %w; nothing was changed", Show(fspath.State()), err)
	}
	writes, backups, err := p.writes()
	if err == nil {
		err = writer.Apply(writes)
	}
	if err != nil {
		return "", fmt.Errorf("%w; nothing was changed", err)
	}
	p.tidy()
	for _, c := range p.changes {
		for _, argv := range c.commands {
			if err := run(ctx, argv); err != nil {
				return backups, message.New("`%s` failed: %w", strings.Join(argv[:3], " "), err).WithNote("the other changes were made").
					WithHelp("run this again once that command works")
			}
		}
	}
	return backups, nil
}

// writes are one transaction: the backups, the settings and the record.
func (p *Plan) writes() (list []atomicwrite.Write, backups string, err error) {
	folder := filepath.Join(fspath.Real(fspath.State()), "backups.1", time.Now().Format("2006-01-02T15-04-05.000000"))
	for _, c := range p.changes {
		if c.exists && !c.whole {
			backups = folder
			list = append(list, file{real: filepath.Join(folder, c.host.Name, filepath.Base(c.path))}.write(c.raw, 0o600))
		}
		if c.commands != nil {
			continue
		}
		raw, err := c.encoding.Encode([]byte(c.after))
		if err != nil {
			return nil, "", c.locate(err)
		}
		write := c.write(raw, 0)
		write.Delete = c.delete
		if c.host.Wiring.OwnsServers && c.path == c.host.serversPath("") {
			write.Mode = 0o600 // the host will keep the account in it
		}
		list = append(list, write)
	}
	// The stored record drops a folder with the last file in it. The plan keeps it, for tidy.
	kept := p.record
	kept.Folders = slices.Compact(slices.Sorted(slices.Values(kept.Folders)))
	kept.Folders = slices.DeleteFunc(kept.Folders, func(dir string) bool { return !p.record.holds(dir) })
	return append(list, p.recordFile.write(manifest.JSON(kept), 0o600)), backups, nil
}

func (r record) holds(dir string) bool {
	for name := range r.Files {
		if fspath.Within(name, dir) {
			return true
		}
	}
	return false
}

// tidy removes the folders that were made for files now deleted, as far as they are empty.
func (p *Plan) tidy() {
	for _, c := range p.changes {
		made := func(dir string) bool {
			return slices.Contains(p.record.Folders, dir) || c.unrecorded && fspath.Within(dir, fspath.Real(c.host.folder(p.Project)))
		}
		for dir := filepath.Dir(c.real); c.delete && made(dir) && os.Remove(dir) == nil; {
			dir = filepath.Dir(dir)
		}
	}
}

// run gives a host's command no terminal to ask on.
func run(ctx context.Context, argv []string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.WaitDelay = time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, words.Line(string(out), 300))
	}
	return nil
}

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
